import type { Compute } from '../evaluator/compute.ts';
import type { Value } from '../types/value.ts';

/** One cast between two scalar types. */
export interface Conversion {
  /** Gives undefined for a value that the new type cannot hold. It never sees NULL. */
  readonly convert: (value: never) => Value | undefined;
  readonly narrow?: Compute['narrow'];
  readonly vector?: Compute['vector'];
}
