import { commonType } from '../../coercion/common-type.ts';
import { alignedWith } from '../../coercion/field-order.ts';
import { listTypes, sqlTypeName, typeMismatch } from '../../coercion/mismatch.ts';
import { cast } from '../../expressions/build.ts';
import type { Expr } from '../../expressions/expr.ts';
import { checkOrderable } from '../../expressions/resolve.ts';
import { arrayType, type DataType, isOrderable, layoutOf, mapType, VOID } from '../../types/data-type.ts';
import { type Value, valueKey } from '../../types/value.ts';
import { fail } from '../failure.ts';
import type { Entries } from '../operators/subscripts.ts';
import { type TypeRule, typeRule } from '../signature.ts';

export type Elements = readonly Value[];

export function elementType({ type }: Pick<Expr, 'type'>): DataType {
  return type.kind === 'array' ? type.element : VOID;
}

/** The type in which an array's elements meet other values. Unlike in a comparison, text is not read as a number. */
function meetingType(types: readonly DataType[]): DataType | undefined {
  const type = commonType(types);
  return type?.kind === 'string' || types.every(({ kind }) => kind !== 'string') ? type : undefined;
}

/** Casts an array, and a value that is to be among its elements, to agree. */
export function unifyElement(args: readonly Expr[], name: string): Expr[] {
  const value = args[1].kind === 'literal' ? alignedWith(args[1], elementType(args[0])) : args[1];
  const array = alignedWith(args[0], arrayType(value.type));
  const type = meetingType([elementType(array), value.type]);
  if (type) return [cast(array, arrayType(type)), cast(value, type)];
  throw typeMismatch(
    'ARRAY_FUNCTION_DIFF_TYPES',
    `${name} cannot match ${sqlTypeName(value.type)} with the elements of ${sqlTypeName(array.type)}.`,
  );
}

/** The same for a value that is compared with the elements. */
export function unifySought(args: readonly Expr[], name: string): Expr[] {
  if (args[1].type.kind === 'void')
    throw typeMismatch('NULL_TYPE', `${name} cannot look for an untyped NULL.`, 'Use exists(array, x -> x IS NULL).');
  const unified = unifyElement(args, name);
  checkOrderable(unified[1].type);
  return unified;
}

/** Casts arrays whose elements are compared with each other to one type. */
export function unifyCompared(arrays: readonly Expr[], name: string): Expr[] {
  const type = meetingType(arrays.map(elementType));
  if (!type)
    throw typeMismatch('BINARY_ARRAY_DIFF_TYPES', `${name} needs arrays of one type, but got ${listTypes(arrays)}.`);
  checkOrderable(type);
  return arrays.map((array) => cast(array, arrayType(type)));
}

/** Checks the entries of a new map. */
export function checkedEntries(entries: Entries): Entries {
  const seen = new Set<string>();
  for (const [key] of entries) {
    if (key === null)
      fail('NULL_MAP_KEY', 'The key of a map cannot be NULL.', 'Filter out NULL keys, or replace them with coalesce.');
    const text = valueKey(key);
    if (seen.has(text))
      fail('DUPLICATED_MAP_KEY', `The key ${text} occurs twice in a map.`, 'Make the keys distinct first.');
    seen.add(text);
  }
  return entries;
}

export function checkedMapType(key: DataType, value: DataType): DataType {
  if (isOrderable(key)) return mapType(key, value);
  throw typeMismatch(
    'INVALID_MAP_KEY_TYPE',
    'The key of a map cannot hold a map.',
    'Use map_entries to turn it into an array.',
  );
}

export function keyType({ type }: Pick<Expr, 'type'>): DataType {
  return type.kind === 'map' ? type.key : VOID;
}

export const ARRAY_OR_MAP: TypeRule = typeRule(
  'an array or a map',
  (type) => layoutOf(type) === 'list',
  arrayType(VOID),
);
