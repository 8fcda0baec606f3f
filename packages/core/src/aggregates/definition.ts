import type { AggregateCall, Expr } from '../expressions/expr.ts';
import type { Signature, TypeRule } from '../functions/signature.ts';
import type { DataType } from '../types/data-type.ts';
import type { Value } from '../types/value.ts';
import type { Accumulator } from './accumulator.ts';

/** Everything about one aggregate. Its inputs are its arguments, then the keys of WITHIN GROUP. */
export interface AggregateFunction extends Signature {
  readonly aliases?: readonly string[];
  /** One sentence, for the reference. */
  readonly summary: string;
  /** Whether the result depends on the order of the rows, other than by rounding. */
  readonly orderSensitive: boolean;
  /** Whether even no rows give a value. */
  readonly neverNull: boolean;
  /** Its state is a sketch or the values themselves, and so is slow to copy. */
  readonly largeState?: true;
  /** Throws if the inputs have the right types and still cannot be taken. */
  readonly check?: (inputs: readonly Expr[]) => void;
  readonly returns: DataType | ((inputs: readonly Expr[]) => DataType);
  /** The parameters whose arguments must read no column. They are folded to literals. */
  readonly constants?: readonly string[];
  /** The BOOLEAN parameter that IGNORE NULLS sets. */
  readonly ignoreNulls?: string;
  readonly withinGroup?: WithinGroup;
  /**
   * `harmless` repeats cannot change the result, so DISTINCT has nothing to do. `removed` ones never reach the
   * accumulator. With `counted`, it gets each distinct row once, and as a last column how often it came.
   */
  readonly repeats?: 'harmless' | 'removed' | 'counted';
  accumulator(call: AggregateCall): Accumulator;
}

/** WITHIN GROUP either sorts the rows that the accumulator gets, or has one key that is the value to aggregate. */
export type WithinGroup =
  | { readonly role: 'sort' }
  | {
      readonly role: 'value';
      readonly accepts: TypeRule;
      /** How many arguments go with the clause. With as few as these, the clause is required. */
      readonly argumentCount: number;
    };

type Defaulted = 'orderSensitive' | 'neverNull';

export function aggregate(
  definition: Omit<AggregateFunction, Defaulted> & Partial<Pick<AggregateFunction, Defaulted>>,
): AggregateFunction {
  return { orderSensitive: false, neverNull: false, ...definition };
}

export function aggregateInputs({ args, order = [] }: Pick<AggregateCall, 'args' | 'order'>): Expr[] {
  return [...args, ...order.map((key) => key.expr)];
}

/** The value of an argument that is among the entry's `constants`, or NULL if it was left out. */
export function constantAt(args: readonly Expr[], position: number): Value {
  const arg = args.at(position);
  return arg?.kind === 'literal' ? arg.value : null;
}
