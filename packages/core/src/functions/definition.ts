import type { Compute } from '../evaluator/compute.ts';
import type { Call, EvalContext, Expr } from '../expressions/expr.ts';
import type { CallCost } from '../memory/stride.ts';
import type { DataType } from '../types/data-type.ts';
import type { Signature } from './signature.ts';

/** What resolving a call may depend on. */
export interface BindContext extends EvalContext {
  /** When the statement began, in microseconds. */
  readonly now: bigint;
  /** The one that USE chose, if any. */
  readonly database?: string;
  readonly functions?: RegisteredFunctions;
  /** Reads a type or a list of columns. */
  parseType(ddl: string): DataType;
}

/** A connection's own functions, by `nameKey`. */
export type RegisteredFunctions = ReadonlyMap<string, Primitive>;

export type Direction = 'non-decreasing' | 'non-increasing';

interface Entry extends Signature {
  readonly aliases?: readonly string[];
  /** One sentence, for the reference. */
  readonly summary: string;
  /** The arguments that decide the result's type, and so are computed before the call is checked. */
  readonly constants?: (position: number) => boolean;
  /** Spark's name for an unaliased column, where that is not `name(arguments)`. Left-out arguments are not in `args`. */
  readonly columnName?: (args: readonly string[], nameAsWritten: string) => string;
}

/** A function that only stands for another expression, as `nvl` does for `coalesce`. */
export interface Macro extends Entry {
  /** Its expansion reads the first argument twice. */
  readonly repeatsFirst?: true;
  expand(args: readonly Expr[], context: BindContext): Expr;
}

/**
 * Everything about one function. The analyzer, constant folding, the pruner and the executor all read this entry.
 * It computes as its `Compute` fields say, or as `prepare` says when that depends on types, literals or the time zone.
 */
export interface Primitive extends Entry, Compute {
  /** May throw when the arguments do not go together. */
  readonly returns: DataType | ((args: readonly Expr[], context: BindContext) => DataType);
  readonly prepare?: (call: Call, context: EvalContext) => Compute;
  /** Stands for another expression when its arguments have certain types, as `+` does for a date. */
  readonly rewrite?: (args: readonly Expr[], context: BindContext) => Expr | undefined;
  /**
   * By default a NULL argument gives NULL, and so may others. `exactly` says that no others do.
   * With `handled`, the function sees NULLs and decides.
   */
  readonly nulls?: 'exactly' | 'handled';
  /** False where NULLs propagate but Spark does not infer `isnotnull` from that. */
  readonly infersNotNull?: false;
  /** No argument makes it fail. */
  readonly total?: true;
  readonly deterministic?: false;
  /** It belongs to one connection, so its calls carry this entry with them. */
  readonly registered?: CallCost;
  /** How many elements one call may make or visit, where that can far exceed the size of its arguments. */
  readonly work?: (args: readonly Expr[], sizeOf: (arg: Expr) => number) => number;
  /** Whether one call on a short text may never end. */
  readonly backtracks?: (args: readonly Expr[]) => boolean;
  /** Each call of its lambda waits for the one before, so a row's elements make no batch. */
  readonly sequential?: true;
  /** It gives one element of its first argument, an array or a map, without looking inside, so unread fields can be pruned. */
  readonly picksElement?: true;
  /** How the result follows the first argument, or the argument at `position`, while the others are literals. */
  readonly monotonic?: Direction | ((call: Call, position: number, context: EvalContext) => Direction | undefined);
  /** Spark's text in plans, where that is not `name(arguments)`. */
  readonly planText?: (args: readonly string[], call: Call, context: EvalContext) => string;
  /** The call as SQL, where that is not `name(arguments)`. */
  readonly sqlText?: (args: readonly string[]) => string;
}

export type ScalarFunction = Macro | Primitive;

export function scalar(definition: Primitive): Primitive {
  return definition;
}

export function macro(definition: Macro): Macro {
  return definition;
}

/** For `returns`: the type of the first argument. */
export function firstType([first]: readonly Expr[]): DataType {
  return first.type;
}
