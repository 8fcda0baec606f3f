import {
  type Expr,
  forEachExprInSteps,
  forEachNodeInSteps,
  internalError,
  type Steps,
  someNode,
  study,
} from '@coppice/core';
import type { PlanningContext } from '../logical/context.ts';
import type { Plan } from '../logical/plan.ts';
import { rewriteUp } from '../logical/plan-walk.ts';
import { exprsOf, planInputs } from '../logical/tree.ts';
import type { NodeKind, Rule } from './rule.ts';

export interface RuleBatch {
  readonly name: string;
  /** `settle` repeats the rules until none of them changes the plan. */
  readonly runs: 'once' | 'settle';
  readonly rules: readonly Rule[];
}

/** One change that a rule made. Plans share what did not change, so keeping both costs little. */
export interface RuleFiring {
  readonly batch: string;
  readonly rule: string;
  readonly before: Plan;
  readonly after: Plan;
}

export interface Optimization {
  readonly plan: Plan;
  readonly trace: readonly RuleFiring[];
}

/** A batch gets these and one more for each operator, since a rule may move one past just one other in a pass. */
const SPARE_PASSES = 100;

export function* runBatches(start: Plan, batches: readonly RuleBatch[], context: PlanningContext): Steps<Optimization> {
  const { settings } = context;
  // Spark names a rule by its class, package included.
  const excluded = new Set(settings.excludedRules.map((name) => name.slice(name.lastIndexOf('.') + 1)));
  const trace: RuleFiring[] = [];
  const lastSeen = new Map<Rule, Plan>();
  let plan = start;
  let kinds = yield* studiedKindsIn(plan);

  function* passChanges(batch: RuleBatch): Steps<boolean> {
    const firings = trace.length;
    for (const rule of batch.rules) {
      if (lastSeen.get(rule) === plan || excluded.has(rule.name)) continue;
      if (rule.needs && !rule.needs.some((kind) => kinds.has(kind))) continue;
      const applied = rule.apply(plan, context);
      const after = 'next' in applied ? yield* applied : applied;
      yield;
      lastSeen.set(rule, plan);
      if (after === plan) continue;
      trace.push({ batch: batch.name, rule: rule.name, before: plan, after });
      plan = after;
      kinds = yield* studiedKindsIn(plan);
    }
    return trace.length > firings;
  }

  const mostPasses = SPARE_PASSES + operatorsIn(start);
  for (const batch of batches) {
    for (let passes = 1; (yield* passChanges(batch)) && batch.runs === 'settle'; passes++) {
      if (passes < mostPasses) continue;
      const { rule } = trace[trace.length - 1];
      throw internalError(`The optimizer's batch "${batch.name}" does not settle: ${rule} still changes the plan.`);
    }
  }
  return { plan, trace };
}

function operatorsIn(plan: Plan): number {
  return planInputs(plan).reduce((sum, input) => sum + operatorsIn(input), 1);
}

/** Gives the kinds of the plan's nodes. It also studies its long expressions, since most rules ask without a pause. */
function* studiedKindsIn(plan: Plan): Steps<Set<NodeKind>> {
  const kinds = new Set<NodeKind>();
  const note = ({ kind }: Expr): boolean => {
    kinds.add(kind);
    return false;
  };
  function* studyLong(expr: Expr): Steps<void> {
    yield* forEachNodeInSteps([expr], note);
    yield* study(expr);
  }
  yield* rewriteUp(plan, function* (node) {
    kinds.add(node.kind);
    yield* forEachExprInSteps(exprsOf(node), (expr) => someNode(expr, note), studyLong);
    return node;
  });
  return kinds;
}
