import { columnsOf, type Expr, isDeterministic, mapChildren, sameExpr, substitute } from '@coppice/core';
import { definitionsOf, idsOf } from '../../logical/build.ts';
import { generatedColumns, JOIN_SIDES, type JoinSide, keepsUnmatched, otherSide } from '../../logical/plan.ts';
import { windowExprs } from '../../logical/tree.ts';
import { treatsEqualValuesAlike } from '../../optimizer/facts/equal-terms.ts';
import { beforeGrouping, isOnGroupKeys, keyIdsOf } from '../../optimizer/facts/group-keys.ts';
import { isPerPartition, readsOnlyKeys } from '../../optimizer/facts/independent-rows.ts';
import type { FileScanExec, JoinExec, MemoryScanExec, PhysicalPlan } from '../plan.ts';

/** An expression in terms of the scan that its columns come from. */
export interface Origin {
  readonly scan: FileScanExec | MemoryScanExec;
  readonly expr: Expr;
  /** The way down went through the side of a join whose keys prune its other side. */
  readonly feedsPruning: boolean;
}

/**
 * The scans at which rows may be dropped for their value of `expr`, with no other change to what `plan` gives.
 * Columns that are not the plan's are left as they are.
 */
export function originsOf(plan: PhysicalPlan, expr: Expr): Origin[] {
  const ownIds = idsOf(plan.output);
  const read = columnsOf([expr]).filter(({ id }) => ownIds.has(id));
  if (read.length === 0 || !isDeterministic(expr)) return [];
  switch (plan.kind) {
    case 'fileScan':
    case 'memoryScan':
      return [{ scan: plan, expr, feedsPruning: false }];
    case 'sort':
      return originsOf(plan.input, expr);
    case 'filter':
      return isDeterministic(plan.condition) ? originsOf(plan.input, expr) : [];
    case 'project':
      // A seeded rand() would give the remaining rows other numbers.
      return plan.items.every((item) => isDeterministic(item.expr))
        ? originsOf(plan.input, substitute(expr, definitionsOf(plan.items)))
        : [];
    case 'hashAggregate':
      return isOnGroupKeys(expr, read, keyIdsOf(plan.keys))
        ? originsOf(plan.input, beforeGrouping(expr, plan.keys))
        : [];
    case 'window':
      return isPerPartition(expr, plan.partition, plan.output) && windowExprs(plan).every(isDeterministic)
        ? originsOf(plan.input, expr)
        : [];
    case 'generate':
      return readsOnlyKeys(expr, [], generatedColumns(plan)) && isDeterministic(plan.array)
        ? originsOf(plan.input, expr)
        : [];
    case 'union':
      return plan.inputs.flatMap((input) =>
        originsOf(input, substitute(expr, new Map(plan.output.map(({ id }, i) => [id, input.output[i]])))),
      );
    case 'join':
      return originsInJoin(
        plan,
        expr,
        read.map(({ id }) => id),
      );
    // Dropping a row below a limit lets another take its place.
    case 'limit':
    case 'topK':
    // Its other scans need the rows too.
    case 'sharedScan':
    case 'localScan':
    case 'range':
      return [];
  }
}

/** Dropping a row of a side that is padded with NULLs would turn its matches into padded rows. */
function originsInJoin(join: JoinExec, expr: Expr, read: readonly number[]): Origin[] {
  const side = JOIN_SIDES.find((each) => read.every((id) => join[each].output.some((column) => column.id === id)));
  if (side === undefined || keepsUnmatched(join.type, otherSide(side))) return [];
  const twin = twinOf(join, side, expr, read);
  const within = (each: typeof side, of: Expr): Origin[] => {
    const feeds = each === join.first && join.dynamicFilters.length > 0;
    return originsOf(join[each], of).map((origin) => ({ ...origin, feedsPruning: origin.feedsPruning || feeds }));
  };
  return [...within(side, expr), ...(twin && join.type === 'inner' ? within(otherSide(side), twin) : [])];
}

/** An expression of one side's keys, restated over the other side's. `read` are its columns from the first. */
function twinOf({ keys }: JoinExec, side: JoinSide, expr: Expr, read: readonly number[]): Expr | undefined {
  const restated = (node: Expr): Expr => {
    const key = keys.find((each) => sameExpr(each[side], node));
    return key && (node === expr || treatsEqualValuesAlike(expr, node.type))
      ? key[otherSide(side)]
      : mapChildren(node, restated);
  };
  const twin = restated(expr);
  return columnsOf([twin]).some(({ id }) => read.includes(id)) ? undefined : twin;
}
