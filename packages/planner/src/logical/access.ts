import { type Call, type DataType, definitionOf, type Expr } from '@coppice/core';

/** For a call that picks one element of an array or one value of a map: that array or map. */
export function containerOf(call: Call): Expr | undefined {
  return definitionOf(call).picksElement ? call.args[0] : undefined;
}

export function elementTypeOf(container: DataType): DataType {
  if (container.kind === 'array') return container.element;
  return container.kind === 'map' ? container.value : container;
}
