import { cast } from '../expressions/build.ts';
import type { Expr } from '../expressions/expr.ts';
import { atOnce, forEachRunInSteps, mapInSteps, type Steps } from '../memory/steps.ts';
import { type DataType, isNested, isNumeric, sameType, VOID } from '../types/data-type.ts';
import { commonType, isDatetime, isInterval, partsMatch } from './common-type.ts';
import { alignedWith } from './field-order.ts';
import { listTypes, typeMismatch } from './mismatch.ts';

/** Whether Spark casts a value by itself when it is stored in a column of another type. */
export function canStoreAssign(from: DataType, to: DataType): boolean {
  if (from.kind === 'void' || sameType(from, to)) return true;
  if (isNested(from)) return partsMatch(from, to, canStoreAssign);
  if (to.kind === 'string') return true;
  if (isInterval(from)) return from.kind === to.kind;
  return (isNumeric(from) && isNumeric(to)) || (isDatetime(from) && isDatetime(to));
}

/** The expression as an argument of type `wanted`, or `undefined` if that takes an explicit cast. */
export function implicitCast(given: Expr, wanted: DataType): Expr | undefined {
  const expr = alignedWith(given, wanted);
  const readsText = expr.type.kind === 'string' && !isNested(wanted) && wanted.kind !== 'void';
  return readsText || canStoreAssign(expr.type, wanted) ? cast(expr, wanted) : undefined;
}

/** Casts the expressions to their common type. `subject` names them in the error: "The arguments of coalesce". */
export function unify(exprs: readonly Expr[], subject: string): Expr[] {
  return atOnce(unifyInSteps(exprs, subject));
}

export function* unifyInSteps(exprs: readonly Expr[], subject: string, hint?: string): Steps<Expr[]> {
  const type = yield* commonTypeInSteps(exprs);
  if (type) return yield* mapInSteps(exprs, (expr) => cast(expr, type));
  throw typeMismatch('DATA_DIFF_TYPES', `${subject} must have a common type, but are ${listTypes(exprs)}.`, hint);
}

function* commonTypeInSteps(exprs: readonly Expr[]): Steps<DataType | undefined> {
  let common: DataType | undefined = VOID;
  yield* forEachRunInSteps(exprs, (run) => {
    common &&= commonType([common, ...run.map(({ type }) => type)]);
  });
  return common;
}
