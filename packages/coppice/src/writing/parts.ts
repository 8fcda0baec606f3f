import { type BindContext, type DataType, type Expr, partsMatch, resolveCall } from '@coppice/core';
import type { ColumnIds } from '@coppice/planner';

/** Whether the test holds for two types, or for two parts at one position in them, at any depth. */
export function somePart(from: DataType, to: DataType, test: (from: DataType, to: DataType) => boolean): boolean {
  if (test(from, to)) return true;
  return partsMatch(from, to, () => true) && !partsMatch(from, to, (a, b) => !somePart(a, b, test));
}

/** An array with each element converted, or a map with each key and value. `undefined` unless both types are one of those. */
export function convertEntries(
  value: Expr,
  to: DataType,
  convert: (part: Expr, type: DataType) => Expr,
  { context, ids }: { readonly context: BindContext; readonly ids: ColumnIds },
): Expr | undefined {
  const mapped = (name: string, input: Expr, types: readonly DataType[], changed: number, type: DataType): Expr => {
    const params = types.map((each) => ids.newColumn('part', each));
    const body = convert(params[changed], type);
    if (body === params[changed]) return input;
    return resolveCall(name, [input, { kind: 'lambda', type: body.type, params, body }], context);
  };
  const from = value.type;
  if (from.kind === 'array' && to.kind === 'array') return mapped('transform', value, [from.element], 0, to.element);
  if (from.kind !== 'map' || to.kind !== 'map') return undefined;
  const withKeys = mapped('transform_keys', value, [from.key, from.value], 0, to.key);
  return mapped('transform_values', withKeys, [to.key, from.value], 1, to.value);
}
