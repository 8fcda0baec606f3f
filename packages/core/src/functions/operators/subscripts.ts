import { implicitCast } from '../../coercion/implicit.ts';
import { sqlTypeName, unexpectedInput } from '../../coercion/mismatch.ts';
import type { Compute } from '../../evaluator/compute.ts';
import type { Expr } from '../../expressions/expr.ts';
import { type DataType, VOID } from '../../types/data-type.ts';
import type { Value } from '../../types/value.ts';
import { keyFinder } from '../collections/finder.ts';
import { indexing, searching, valuesAtKeys } from '../collections/picking.ts';
import { type Primitive, scalar } from '../definition.ts';
import { fail } from '../failure.ts';
import { ANY, ARRAY, INTEGRAL, MAP } from '../signature.ts';

export type Entries = readonly (readonly [Value, Value])[];

/** The type of an array's elements, or of a map's values. */
export function itemType([{ type }]: readonly Pick<Expr, 'type'>[]): DataType {
  return type.kind === 'array' ? type.element : type.kind === 'map' ? type.value : VOID;
}

export function unifyMapKey([map, key]: readonly Expr[], name: string): Expr[] {
  const keyType = map.type.kind === 'map' && map.type.key.kind !== 'void' ? map.type.key : key.type;
  const coerced = implicitCast(key, keyType);
  if (!coerced) throw unexpectedInput(name, 1, sqlTypeName(keyType), key);
  return [map, coerced];
}

export function lookingUp(keyType: DataType): Compute {
  const find = keyFinder();
  return {
    row: (entries: Entries, key: Value) => entries[find(entries, key)]?.[1] ?? null,
    vector: searching(keyType, valuesAtKeys),
  };
}

const text = ([base, index]: readonly string[]): string => `${base}[${index}]`;
const spelling = { planText: text, sqlText: text, columnName: text };

export const arrayItem: Primitive = scalar({
  name: 'array[]',
  summary: 'The element at a position, counted from 0.',
  params: { array: ARRAY, index: INTEGRAL },
  returns: itemType,
  picksElement: true,
  ...spelling,
  vector: indexing(0, 'fails'),
  row(elements: readonly Value[], index: number | bigint) {
    if (index >= 0 && index < elements.length) return elements[Number(index)];
    const message = `The index ${index} is outside an array of ${elements.length} elements.`;
    return fail('INVALID_ARRAY_INDEX', message, 'Use get(array, index) to get NULL instead.');
  },
});

export const mapItem: Primitive = scalar({
  name: 'map[]',
  summary: 'The value at a key, or NULL.',
  params: { map: MAP, key: ANY },
  unify: unifyMapKey,
  returns: itemType,
  picksElement: true,
  total: true,
  ...spelling,
  prepare: ({ args: [, key] }) => lookingUp(key.type),
});
