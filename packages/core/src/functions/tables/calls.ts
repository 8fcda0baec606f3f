import { internalError } from '../../errors/common.ts';
import { literal } from '../../expressions/build.ts';
import type { Expr } from '../../expressions/expr.ts';
import { arrayType, BOOLEAN, type DataType, INT, STRING } from '../../types/data-type.ts';
import type { Value } from '../../types/value.ts';
import { type Primitive, scalar } from '../definition.ts';
import { ANY } from '../signature.ts';
import { type PartitionTransform, partitionTransform } from './transforms.ts';

/** The way to a part of a nested value: the positions of struct fields, and this for any element or map entry. */
export const EACH_ELEMENT = -1;

const partitionValue = scalar({
  name: 'partition_value',
  summary: 'The partition that a transform puts a value in.',
  params: { value: ANY, transform: STRING },
  returns: (args) => transformIn(args).resultType,
  prepare: ({ args }) => ({ row: transformIn(args).apply }),
});

const hasNullAt = scalar({
  name: 'has_null_at',
  summary: 'Whether a part of a nested value is NULL although what holds it is not.',
  params: { value: ANY, way: arrayType(INT) },
  returns: BOOLEAN,
  row: (value: Value, way: readonly number[]) => isNullAt(value, way, 0),
});

/** What a write to a table computes on its rows. SQL has no names for them. */
export const TABLE_FUNCTIONS: readonly Primitive[] = [partitionValue, hasNullAt];

export function partitionValueOf(transform: string, value: Expr): Expr {
  const args = [value, literal(transform, STRING)];
  return transform === 'identity' ? value : callTo(partitionValue, args, transformIn(args).resultType);
}

export function nullPartOf(value: Expr, way: readonly number[]): Expr {
  return callTo(hasNullAt, [value, literal(way, arrayType(INT))], BOOLEAN);
}

function callTo({ name }: Primitive, args: readonly Expr[], type: DataType): Expr {
  return { kind: 'call', type, name, args };
}

function transformIn([value, name]: readonly Expr[]): PartitionTransform {
  const transform = name.kind === 'literal' ? partitionTransform(String(name.value), value.type) : undefined;
  if (transform === undefined) throw internalError('A write has a partition transform that does not suit its column.');
  return transform;
}

function isNullAt(value: Value, way: readonly number[], depth: number): boolean {
  if (depth === way.length) return value === null;
  if (!Array.isArray(value)) return false;
  const parts = way[depth] === EACH_ELEMENT ? value : [value[way[depth]]];
  return parts.some((part) => isNullAt(part, way, depth + 1));
}
