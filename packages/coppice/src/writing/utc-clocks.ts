import {
  type BindContext,
  type DataType,
  type Expr,
  isNotNull,
  literal,
  resolveCall,
  resolveCase,
  resolveStructField,
  STRING,
  TIMESTAMP_NTZ,
} from '@coppice/core';
import type { ColumnIds } from '@coppice/planner';
import { isWallClock } from '../values/convert.ts';

/**
 * Wherever `type` has a day or a wall clock for a JavaScript Date, at any depth, puts the Date's UTC fields.
 * A cast would take those of the session's zone, and so shift rows that are read and written back.
 */
export function withUtcClocks(value: Expr, type: DataType, context: BindContext, ids: ColumnIds): Expr {
  const from = value.type;
  const call = (name: string, ...args: Expr[]): Expr => resolveCall(name, args, context);
  const mapped = (name: string, input: Expr, types: readonly DataType[], changed: number, to: DataType): Expr => {
    const params = types.map((each) => ids.newColumn('part', each));
    const body = withUtcClocks(params[changed], to, context, ids);
    return body === params[changed] ? input : call(name, input, { kind: 'lambda', type: body.type, params, body });
  };
  if (from.kind === 'timestamp' && isWallClock(type))
    return call('timestampadd', literal('MICROSECOND', STRING), call('unix_micros', value), literal(0n, TIMESTAMP_NTZ));
  if (from.kind === 'array' && type.kind === 'array')
    return mapped('transform', value, [from.element], 0, type.element);
  if (from.kind === 'map' && type.kind === 'map') {
    const entry = [from.key, from.value];
    const withKeys = mapped('transform_keys', value, entry, 0, type.key);
    if (withKeys !== value) return withUtcClocks(withKeys, type, context, ids);
    return mapped('transform_values', value, entry, 1, type.value);
  }
  if (from.kind !== 'struct' || type.kind !== 'struct') return value;
  const fields = from.fields.map(({ name }) => resolveStructField(value, name));
  const converted = fields.map((field, i) => withUtcClocks(field, type.fields[i].type, context, ids));
  if (converted.every((field, i) => field === fields[i])) return value;
  const result = call('named_struct', ...from.fields.flatMap(({ name }, i) => [literal(name, STRING), converted[i]]));
  return resolveCase([{ when: isNotNull(value), result }], undefined, 'case');
}
