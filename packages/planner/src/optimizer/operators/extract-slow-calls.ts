import {
  type AggregateCall,
  allOf,
  compare,
  type Expr,
  isDeterministic,
  isRegisteredCall,
  mayTakeLong,
  resolveCase,
  someNode,
} from '@coppice/core';
import type { PlanningContext } from '../../logical/context.ts';
import { Extraction } from '../../logical/extraction.ts';
import { type Join, outputOf, type Plan, passThrough } from '../../logical/plan.ts';
import { exprsOf, mapExprs, mapInputs } from '../../logical/tree.ts';
import { termsOf } from '../../physical/joins/keys.ts';
import type { JoinKey } from '../../physical/plan.ts';
import type { Rule } from '../rule.ts';

/**
 * Computes what calls a JavaScript function in a projection below the sort, aggregate, window or join that reads it.
 * The function cannot leave the calling thread, and would keep the operator's long steps there with it.
 * A condition on both sides of a join stays, since it is computed for pairs.
 * A join key that may take long moves too, since the calling thread computes keys for dynamic filters.
 */
export const extractSlowCalls: Rule = {
  name: 'ExtractSlowCalls',
  needs: ['call'],
  apply: withSameOutput,
};

/** Only the root and the inputs of a union go by position. Elsewhere a column more does no harm. */
function withSameOutput(plan: Plan, context: PlanningContext): Plan {
  const input = extractedBelow(plan, context);
  if (input === plan) return plan;
  const output = outputOf(plan);
  return outputOf(input).length === output.length ? input : { kind: 'project', items: output.map(passThrough), input };
}

function extractedBelow(original: Plan, context: PlanningContext): Plan {
  const rewrite = original.kind === 'union' ? withSameOutput : extractedBelow;
  const plan = mapInputs(original, (input) => rewrite(input, context));
  if (plan.kind === 'project' || plan.kind === 'filter') return plan;
  if (!exprsOf(plan).some(plan.kind === 'join' ? leavesJoin : callsRegistered)) return plan;
  switch (plan.kind) {
    case 'sort':
      return withOperandsBelow(plan, context);
    case 'aggregate':
      return plan.aggregates.every(canGuard)
        ? withOperandsBelow({ ...plan, aggregates: plan.aggregates.map(guarded) }, context)
        : plan;
    case 'window':
      return withOperandsBelow({ ...plan, calls: plan.calls.map(guarded) }, context);
    case 'join':
      return withKeysBelow(plan, context);
    default:
      return plan;
  }
}

function callsRegistered(expr: Expr): boolean {
  return someNode(expr, isRegisteredCall);
}

function leavesJoin(key: Expr): boolean {
  return callsRegistered(key) || mayTakeLong(key);
}

function withOperandsBelow(plan: Plan, context: PlanningContext): Plan {
  const extraction = new Extraction(context, callsRegistered);
  const reading = mapExprs(plan, (expr) => extraction.columnFor(expr));
  return mapInputs(reading, (input) => extraction.over(input));
}

function withKeysBelow(join: Join, context: PlanningContext): Plan {
  const { keys, condition, markKey } = termsOf(join);
  if (![...keys, markKey ?? []].flat().some((key) => leavesJoin(key.left) || leavesJoin(key.right))) return join;
  const [left, right] = [new Extraction(context, leavesJoin), new Extraction(context, leavesJoin)];
  const equality = (key: JoinKey): Expr =>
    compare(key.nullSafe ? '<=>' : '=', left.columnFor(key.left), right.columnFor(key.right));
  const terms = [...keys.map(equality), ...(condition ? [condition] : [])];
  const mark = join.mark && markKey ? { ...join.mark, test: equality(markKey) } : join.mark;
  return { ...join, condition: allOf(terms), mark, left: left.over(join.left), right: right.over(join.right) };
}

interface Filtered {
  readonly call: Pick<AggregateCall, 'args' | 'filter' | 'order'>;
}

/** A guard repeats the filter, and one that is not deterministic could then say otherwise. A window's is a column by now. */
function canGuard({ call: { filter, args, order = [] } }: Filtered): boolean {
  return !filter || isDeterministic(filter) || ![...args, ...order.map(({ expr }) => expr)].some(callsRegistered);
}

/** `sum(f(x)) FILTER (WHERE x > 0)` must not call `f` on the other rows, where it may throw. */
function guarded<Item extends Filtered>(item: Item): Item {
  const { filter, args, order } = item.call;
  if (!filter) return item;
  const guard = (result: Expr): Expr =>
    callsRegistered(result) ? resolveCase([{ when: filter, result }], undefined, 'case') : result;
  const keys = order?.map((key) => ({ ...key, expr: guard(key.expr) }));
  return { ...item, call: { ...item.call, args: args.map(guard), order: keys } };
}
