import { asUnordered } from '@coppice/core';
import type { Parameter, ParameterLookup } from '@coppice/planner';
import { inferType, toSqlValue } from '../values/infer.ts';

/** An array for `?` markers, or an object for `:name` markers. A record type would refuse an interface. */
export type QueryParameters = readonly unknown[] | object;

/** Takes the values as they are now, whatever the caller then does with them. */
export function bindParameters(params: QueryParameters = []): ParameterLookup {
  if (Array.isArray(params)) return byPosition([...params]);
  // An undefined property is far more often a slip than a NULL, so it counts as not given.
  const given = Object.entries(params).filter(([, value]) => value !== undefined);
  const byName = new Map<unknown, Parameter>(
    given.map(([name, value]) => [name, parameterOf(value, `Parameter :${name}`)]),
  );
  return (key) => byName.get(key);
}

/** A list may be too long to convert in one turn, so what cannot change is left to the analysis, which pauses. */
function byPosition(values: readonly unknown[]): ParameterLookup {
  const convert = (position: number): Parameter => parameterOf(values[position], `Parameter ${position + 1}`);
  const objects = new Map<number, Parameter>();
  values.forEach((value, position) => {
    if (typeof value === 'object' && value !== null) objects.set(position, convert(position));
  });
  return (key) => (typeof key === 'number' && key < values.length ? (objects.get(key) ?? convert(key)) : undefined);
}

export function parameterOf(value: unknown, subject: string): Parameter {
  const type = inferType(value, subject);
  return { type: asUnordered(type), value: toSqlValue(value, type) };
}
