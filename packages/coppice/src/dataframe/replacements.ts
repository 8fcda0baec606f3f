import { types } from 'node:util';
import { CoppiceError } from '@coppice/core';
import type { ReplaceValues } from '@coppice/sql';
import { invalidArgument } from '../api/arguments.ts';
import { isRecord } from '../values/infer.ts';
import { valueSyntax } from './plans/syntax.ts';

// The forms in which `replace` is told what becomes what.

type Pair = readonly [from: unknown, to: unknown];

const KINDS: Readonly<Record<string, string>> = {
  boolean: 'boolean',
  number: 'number',
  bigint: 'number',
  string: 'string',
};

/** The entries of a Map or an object, and `undefined` for anything else. */
export function entriesOf(given: unknown): Pair[] | undefined {
  if (types.isMap(given)) return [...given];
  if (!isRecord(given)) return undefined;
  const entries = Object.entries(given);
  // With any other key or value, the object shows that it means strings, or else it mixes types.
  if (entries.length === 0 || !entries.every(([from, to]) => to === null && spellsOtherKind(from))) return entries;
  const [[key]] = entries;
  throw new CoppiceError({
    code: 'INVALID_ARGUMENT',
    message: `The key ${key} may or may not be meant as a string, which every key of an object is.`,
    hint: `Write replace(${key}, null) or replace('${key}', null), or give a Map.`,
  });
}

function spellsOtherKind(key: string): boolean {
  return [Number(key), true, false].map(String).includes(key);
}

/** Two arrays pair up by position, and a single new value stands for all. */
export function pairsOf(from: unknown, to: unknown): Pair[] {
  const values: readonly unknown[] = Array.isArray(from) ? from : [from];
  if (!Array.isArray(to)) return Array.from(values, (value) => [value, to]);
  if (to.length === values.length) return Array.from(values, (value, i) => [value, to[i]]);
  throw invalidArgument('The new values', `one value, or an array of ${values.length}`, to);
}

export function replacementSyntax(pairs: readonly Pair[]): ReplaceValues['pairs'] {
  const kinds = new Set<string>();
  const syntax = pairs.map(([from, to]) => {
    kinds.add(kindOf('The value to replace', from, 'a number, a string or a boolean. For NULL, use na.fill'));
    if (to !== null) kinds.add(kindOf('The new value', to, 'a number, a string, a boolean or null'));
    return { from: valueSyntax(from), to: valueSyntax(to) };
  });
  if (kinds.size <= 1) return syntax;
  throw new CoppiceError({
    code: 'MIXED_TYPE_REPLACEMENT',
    message: `One replace cannot mix ${[...kinds].map((kind) => `${kind}s`).join(' and ')}.`,
    hint: 'Call it once for each type. The keys of an object are strings, so give numbers in a Map.',
  });
}

function kindOf(subject: string, value: unknown, expected: string): string {
  const kind = KINDS[typeof value];
  if (kind === undefined) throw invalidArgument(subject, expected, value);
  return kind;
}
