import { inspect } from 'node:util';
import { CoppiceError, suggestName } from '@coppice/core';
import { isRecord } from '../values/infer.ts';

// Callers may be untyped JavaScript, so the public functions check what the compiler could not.

export function invalidArgument(name: string, expected: string, actual: unknown): CoppiceError {
  return new CoppiceError({
    code: 'INVALID_ARGUMENT',
    message: `${name} cannot be ${inspect(actual, { depth: 0, maxStringLength: 80, maxArrayLength: 3, breakLength: Infinity })}.`,
    hint: `It must be ${expected}.`,
  });
}

export function checkString(name: string, value: unknown): asserts value is string {
  if (typeof value !== 'string') throw invalidArgument(name, 'a string', value);
}

export function checkFlag(name: string, value: unknown): void {
  if (typeof value !== 'boolean') throw invalidArgument(name, 'true or false', value);
}

export function checkNames(name: string, value: unknown): void {
  const isNames = Array.isArray(value) && value.every((item) => typeof item === 'string');
  if (value !== undefined && !isNames) throw invalidArgument(name, 'an array of column names', value);
}

/** A misspelled option is refused, because ignoring it would quietly change what the caller asked for. */
export function checkOptions(owner: string, options: unknown, known: readonly string[]): void {
  if (!isRecord(options))
    throw invalidArgument(`The options of ${owner}`, `an object with any of: ${known.join(', ')}`, options);
  const stray = Object.keys(options).find((key) => !known.includes(key));
  if (stray === undefined) return;
  throw new CoppiceError({
    code: 'INVALID_ARGUMENT',
    message: `${owner} has no option "${stray}".`,
    hint: suggestName(stray, known, 'Its options'),
  });
}
