import { isDeepStrictEqual } from 'node:util';
import { atOnce, repeatInSteps, type Steps } from '@coppice/core';
import { parseJson } from '@coppice/storage/json';
import { stringify } from 'lossless-json';
import * as v from 'valibot';
import { damaged, decodingFailure } from '../errors.ts';

/** Checks a value that came from JSON. */
export type Shape<T> = v.GenericSchema<unknown, T>;

export const INTEGER: Shape<number> = v.pipe(v.number(), v.integer());
export const LONG: Shape<bigint> = v.pipe(
  v.union([INTEGER, v.bigint()]),
  v.transform((value) => BigInt(value)),
);
export const PROPERTIES: Shape<Record<string, string>> = byName(v.string());

/** One that may be long, whose items are left to `checkedItems`. */
export const LIST: Shape<unknown[]> = v.custom<unknown[]>(Array.isArray);

/** `v.record` would drop a branch or a property named `prototype`, `constructor` or `__proto__`. */
export function byName<T>(shape: Shape<T>): Shape<Record<string, T>> {
  return v.pipe(
    v.custom<object>((value) => typeof value === 'object' && value !== null),
    v.transform((members) => new Map(Object.entries(members))),
    v.map(v.string(), shape),
    v.transform((members) => Object.fromEntries(members)),
  );
}

/** Writers leave out, or give as null, what they do not have. */
export function maybe<T>(shape: Shape<T>): v.OptionalSchema<Shape<T | undefined>, undefined> {
  const orNull: Shape<T | undefined> = v.pipe(
    v.nullable(shape),
    v.transform((value) => value ?? undefined),
  );
  return v.optional(orNull);
}

export function* readJson(bytes: Uint8Array, path: string): Steps<unknown> {
  try {
    return yield* parseJson(bytes);
  } catch (error) {
    throw decodingFailure(path, error);
  }
}

/** Snapshot ids are bigints, which `JSON.stringify` refuses. */
export function formatJson(value: unknown): string {
  return stringify(value) ?? 'null';
}

/** `within` are the keys that lead to the value, if it is only a part of its file. */
export function checked<T>(shape: Shape<T>, value: unknown, path: string, ...within: (string | number)[]): T {
  const result = v.safeParse(shape, value, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const place = [...within, v.getDotPath(issue) ?? []].flat().join('.');
  throw damaged(path, place === '' ? 'it is not Iceberg metadata' : `its "${place}" is missing or not valid`);
}

export function* checkedItems<T>(shape: Shape<T>, items: readonly unknown[], path: string, key: string): Steps<T[]> {
  const valid: T[] = [];
  yield* repeatInSteps(items.length, (i) => valid.push(checked(shape, items[i], path, key, i)));
  return valid;
}

/** Whether two values would be written alike, but for the order of their keys. */
export function sameJson(a: unknown, b: unknown): boolean {
  const reread = (value: unknown): unknown => atOnce(parseJson(Buffer.from(formatJson(value))));
  return isDeepStrictEqual(reread(a), reread(b));
}
