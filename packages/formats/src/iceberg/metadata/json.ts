import { isDeepStrictEqual } from 'node:util';
import { isInteger, parse, stringify } from 'lossless-json';
import * as v from 'valibot';
import { damaged, decoding } from '../errors.ts';

/** Checks a value that came from JSON. */
export type Shape<T> = v.GenericSchema<unknown, T>;

export const INTEGER: Shape<number> = v.pipe(v.number(), v.integer());
export const LONG: Shape<bigint> = v.pipe(
  v.union([INTEGER, v.bigint()]),
  v.transform((value) => BigInt(value)),
);
export const PROPERTIES: Shape<Record<string, string>> = v.record(v.string(), v.string());

/** Writers leave out, or give as null, what they do not have. */
export function maybe<T>(shape: Shape<T>): v.OptionalSchema<Shape<T | undefined>, undefined> {
  const orNull: Shape<T | undefined> = v.pipe(
    v.nullable(shape),
    v.transform((value) => value ?? undefined),
  );
  return v.optional(orNull);
}

/** Snapshot ids take all of 64 bits, which `JSON.parse` would round. */
export function parseJson(text: string, path: string): unknown {
  const exactly = (digits: string): number | bigint =>
    isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits);
  return decoding(path, () => parse(text, null, exactly));
}

export function formatJson(value: unknown): string {
  return stringify(value) ?? 'null';
}

export function checked<T>(shape: Shape<T>, value: unknown, path: string): T {
  const result = v.safeParse(shape, value, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const place = v.getDotPath(issue);
  throw damaged(path, place === null ? 'it is not Iceberg metadata' : `its "${place}" is missing or not valid`);
}

/** Whether two values would be written alike, but for the order of their keys. */
export function sameJson(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(parse(formatJson(a)), parse(formatJson(b)));
}
