import { implicitCast, unify } from '../../coercion/implicit.ts';
import { unexpectedInput } from '../../coercion/mismatch.ts';
import { cast, literal } from '../../expressions/build.ts';
import type { Expr } from '../../expressions/expr.ts';
import { arrayType, INT, isNested, STRING } from '../../types/data-type.ts';
import type { Value } from '../../types/value.ts';
import { asBytes } from '../../vectors/narrowing.ts';
import { callText, planWith } from '../call-text.ts';
import { firstType, type Primitive, type ScalarFunction, scalar } from '../definition.ts';
import { fail } from '../failure.ts';
import { checkTextLength } from '../limits.ts';
import { ANY, defaulted, optional, rest, TEXT_OR_BINARY, type TypeRule, typeRule } from '../signature.ts';
import { countIn, textOfLength } from '../work.ts';
import { characterCount, offsetAfter, onTextOrBytes } from './characters.ts';
import { joinedTexts } from './utf8-kernels.ts';

function unifyParts(parts: readonly Expr[], name: string): readonly Expr[] {
  if (parts.some(({ type }) => isNested(type))) {
    const arrays = unify(parts, `The arguments of ${name}`);
    if (arrays[0].type.kind !== 'array') throw unexpectedInput(name, 0, 'text, binary or an array', arrays[0]);
    return arrays;
  }
  return parts.every(({ type }) => type.kind === 'binary') ? parts : parts.map((part) => cast(part, STRING));
}

function repeat(text: string, times: number): string {
  checkTextLength('repeat', text.length * times);
  return text.repeat(Math.max(0, times));
}

function padder(name: string, where: string, join: (text: string, padding: string) => string): Primitive {
  const pad = (text: string, length: number, filler: string): string => {
    const missing = length - characterCount(text);
    if (missing <= 0 || filler === '') return text.slice(0, offsetAfter(text, length));
    checkTextLength(name, length);
    const padding = filler.repeat(Math.ceil(missing / characterCount(filler)));
    return join(text, padding.slice(0, offsetAfter(padding, missing)));
  };
  return scalar({
    name,
    summary: `Brings a value to a length, by cutting its end or by filling at its ${where} with spaces, zero bytes or a filler.`,
    params: { text: TEXT_OR_BINARY, length: INT, filler: optional(TEXT_OR_BINARY) },
    unify([text, length, given]) {
      const filler = given ?? literal(text.type.kind === 'binary' ? new Uint8Array(1) : ' ', text.type);
      const type = text.type.kind === filler.type.kind ? text.type : STRING;
      return [cast(text, type), length, cast(filler, type)];
    },
    returns: firstType,
    nulls: 'exactly',
    columnName: ([text, length, filler = ' ']) => callText(name, [text, length, filler]),
    work: ([, length]) => textOfLength(length),
    prepare: ({ type }) => ({ row: onTextOrBytes(type, pad) }),
  });
}

const TEXTS: TypeRule = {
  description: 'text or an array of text',
  coerce: (arg) => implicitCast(arg, arg.type.kind === 'array' ? arrayType(STRING) : STRING),
};

export const JOINING: readonly ScalarFunction[] = [
  scalar({
    name: 'concat',
    summary: 'Texts, binary values or arrays, one after another.',
    params: { part: rest(ANY) },
    rewrite: (parts) => (parts.length === 0 ? literal('', STRING) : undefined),
    unify: unifyParts,
    returns: firstType,
    nulls: 'exactly',
    infersNotNull: false,
    total: true,
    prepare: ({ type }) =>
      type.kind === 'array'
        ? { row: (...arrays: Value[][]) => ([] as Value[]).concat(...arrays) }
        : {
            row: onTextOrBytes(type, (...parts: string[]) => parts.join('')),
            vector: (parts) => joinedTexts(parts.map(asBytes)),
          },
  }),
  scalar({
    name: 'concat_ws',
    summary: 'Texts and arrays of text with a separator between them. NULLs are left out.',
    params: { separator: STRING, part: rest(TEXTS) },
    returns: STRING,
    nulls: 'handled',
    total: true,
    row: (separator: string | null, ...parts: (string | null | (string | null)[])[]) =>
      separator === null
        ? null
        : parts
            .flat()
            .filter((part) => part !== null)
            .join(separator),
  }),
  scalar({
    name: 'repeat',
    summary: 'The text several times over.',
    params: { text: STRING, times: INT },
    returns: STRING,
    nulls: 'exactly',
    work: ([text, times], sizeOf) => sizeOf(text) * countIn(times),
    row: repeat,
  }),
  scalar({
    name: 'space',
    summary: 'A run of spaces.',
    params: { length: INT },
    returns: STRING,
    nulls: 'exactly',
    work: ([length]) => textOfLength(length),
    row: (length: number) => repeat(' ', length),
  }),
  padder('lpad', 'start', (text, padding) => padding + text),
  padder('rpad', 'end', (text, padding) => text + padding),
  scalar({
    name: 'replace',
    summary: 'Replaces, or removes, every occurrence of a part.',
    params: { text: STRING, part: STRING, replacement: defaulted(STRING, '') },
    returns: STRING,
    nulls: 'exactly',
    row(text: string, part: string, replacement: string) {
      const kept = part === '' ? [text] : text.split(part);
      checkTextLength('replace', (kept.length - 1) * replacement.length);
      return kept.join(replacement);
    },
  }),
  scalar({
    name: 'reverse',
    summary: 'A text or an array, back to front.',
    params: { value: typeRule('text or an array', ({ kind }) => kind === 'array', STRING) },
    returns: firstType,
    nulls: 'exactly',
    total: true,
    row: (value: string | Value[]) => (typeof value === 'string' ? [...value].reverse().join('') : value.toReversed()),
  }),
  scalar({
    name: 'elt',
    summary: 'The nth of the texts or binary values that follow, counted from 1.',
    params: { n: INT, first: TEXT_OR_BINARY, more: rest(TEXT_OR_BINARY) },
    unify: ([n, ...choices], name) => [n, ...unifyParts(choices, name)],
    returns: ([, first]) => first.type,
    nulls: 'handled',
    planText: planWith('true'),
    row(n: number | null, ...choices: Value[]) {
      if (n === null) return null;
      if (n >= 1 && n <= choices.length) return choices[n - 1];
      return fail('INVALID_ARRAY_INDEX', `elt has no choice ${n}.`, `Pass a number from 1 to ${choices.length}.`);
    },
  }),
];
