import type { Parameter } from '@coppice/planner';
import { inferType, toSqlValue } from '../values/infer.ts';

/** An array for `?` markers, or an object for `:name` markers. */
export type QueryParameters = readonly unknown[] | Readonly<Record<string, unknown>>;

export function bindParameters(params: QueryParameters = []): readonly Parameter[] | ReadonlyMap<string, Parameter> {
  if (Array.isArray(params)) return Array.from(params, (value, i) => parameterOf(value, `Parameter ${i + 1}`));
  // An undefined property is far more often a slip than a NULL, so it counts as not given.
  const given = Object.entries(params).filter(([, value]) => value !== undefined);
  return new Map(given.map(([name, value]) => [name, parameterOf(value, `Parameter :${name}`)]));
}

export function parameterOf(value: unknown, subject: string): Parameter {
  const type = inferType(value, subject);
  return { type, value: toSqlValue(value, type) };
}
