import type { Value } from '../types/value.ts';
import type { Selection, Vector } from '../vectors/vector.ts';

/** Evaluates a lambda once for each entry of `rows`, which names the outer row that the entry belongs to. */
export type LambdaCall = (rows: Selection, params: readonly Vector[]) => Vector;

/**
 * How an operation computes. `row` defines it; the other two are faster ways to the same answer,
 * and either may decline a batch, which then goes row by row.
 */
export interface Compute {
  /** One result from one `Value` per argument. It sees NULLs only if the operation says that it handles them. */
  readonly row?: (...args: never[]) => Value;
  /**
   * The same on doubles, for arguments and a result that are all numbers or booleans (0 or 1), with decimals unscaled.
   * It is inlined into a generated loop and also runs on the garbage under NULLs, so it must not throw.
   * It declines by returning NaN, or anything else that the result type cannot hold exactly.
   */
  readonly narrow?: (...args: number[]) => number;
  /** A whole batch at once. Lambdas are not among `args`. NULL arguments need no care if NULLs propagate. */
  readonly vector?: (args: readonly Vector[], length: number, lambdas: readonly LambdaCall[]) => Vector | undefined;
}

/** A computation together with what the evaluator must know to apply it. */
export interface Operation {
  readonly compute: Compute;
  /** Any NULL argument makes the result NULL. */
  readonly propagatesNulls: boolean;
  readonly deterministic: boolean;
}
