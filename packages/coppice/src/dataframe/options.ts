import { nameKey } from '@coppice/core';
import { checkString, invalidArgument } from '../api/arguments.ts';
import type { Properties } from '../catalog/format.ts';
import { isRecord } from '../values/infer.ts';

export type OptionValue = string | number | boolean | URL;

/** The options of a reader, a writer or a function, with more of them. Their names ignore letter case. */
export function withOptions(options: Properties, more: Readonly<Record<string, unknown>>): Properties {
  if (!isRecord(more)) throw invalidArgument('The options', 'an object of names and values', more);
  const added = Object.entries(more).map(([name, value]) => {
    if (value instanceof URL) return [name, value.href];
    if (typeof value !== 'number' && typeof value !== 'boolean') checkString(`The option ${name}`, value);
    return [name, String(value)];
  });
  const replaced = new Set(added.map(([name]) => nameKey(name)));
  return Object.fromEntries([...Object.entries(options).filter(([name]) => !replaced.has(nameKey(name))), ...added]);
}

export function flagNamed(options: Properties, name: string): boolean | undefined {
  const text = optionNamed(options, name);
  if (text === undefined) return undefined;
  if (/^(?:true|false)$/i.test(text)) return nameKey(text) === 'true';
  throw invalidArgument(name, 'true or false', text);
}

export function optionNamed(options: Properties, name: string): string | undefined {
  return Object.entries(options).find(([key]) => nameKey(key) === nameKey(name))?.[1];
}
