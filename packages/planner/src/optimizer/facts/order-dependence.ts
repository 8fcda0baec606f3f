import { type AggregateCall, aggregateFunction, isFloating } from '@coppice/core';

/** Arithmetic on floating-point values rounds differently in another order. */
export function dependsOnOrder({ name, args, type }: AggregateCall): boolean {
  const rounds = isFloating(type) && args.some((arg) => isFloating(arg.type)) && name !== 'min' && name !== 'max';
  return rounds || aggregateFunction(name)?.orderSensitive !== false;
}
