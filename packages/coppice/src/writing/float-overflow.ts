import {
  and,
  anyOf,
  type BindContext,
  cast,
  compare,
  type DataType,
  DOUBLE,
  type Expr,
  literal,
  not,
  resolveCall,
  resolveStructField,
} from '@coppice/core';
import type { ColumnIds } from '@coppice/planner';

/**
 * The conditions under which a cast to `type` makes a finite DOUBLE, at any depth, an infinite FLOAT.
 * They use only functions that Spark has too, so that a cluster can check them.
 */
export function floatOverflows(value: Expr, type: DataType, context: BindContext, ids: ColumnIds): Expr[] {
  const from = value.type;
  const call = (name: string, ...args: Expr[]): Expr => resolveCall(name, args, context);
  const inElements = (array: Expr, fromElement: DataType, toElement: DataType): Expr[] => {
    const element = ids.newColumn('element', fromElement);
    return floatOverflows(element, toElement, context, ids).map((body) =>
      call('exists', array, { kind: 'lambda', type: body.type, params: [element], body }),
    );
  };
  if (from.kind === 'double' && type.kind === 'float')
    return [and(isInfinite(cast(cast(value, type), DOUBLE)), not(isInfinite(value)))];
  if (from.kind === 'array' && type.kind === 'array') return inElements(value, from.element, type.element);
  if (from.kind === 'map' && type.kind === 'map') {
    const inKeys = inElements(call('map_keys', value), from.key, type.key);
    return [...inKeys, ...inElements(call('map_values', value), from.value, type.value)];
  }
  if (from.kind !== 'struct' || type.kind !== 'struct') return [];
  return from.fields.flatMap(({ name }, i) =>
    floatOverflows(resolveStructField(value, name), type.fields[i].type, context, ids),
  );
}

function isInfinite(double: Expr): Expr {
  return anyOf([Infinity, -Infinity].map((end) => compare('=', double, literal(end, DOUBLE))));
}
