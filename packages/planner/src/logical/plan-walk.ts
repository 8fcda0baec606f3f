import { boundedSize, NODES_PER_STEP, type Steps } from '@coppice/core';
import type { Plan } from './plan.ts';
import { exprsOf, mapInputs, planInputs } from './tree.ts';

/** A rewrite that may take long gives its steps. */
export type Rewritten = Plan | Steps<Plan>;

/** The root is at depth 0. */
type Rewrite = (plan: Plan, depth: number) => Rewritten;

/** Rewrites each operator after its inputs. It pauses before a large one, and among many. */
export function rewriteUp(root: Plan, rewrite: Rewrite): Steps<Plan> {
  return walk(root, undefined, rewrite);
}

/** The same, before its inputs. */
export function rewriteDown(root: Plan, rewrite: Rewrite): Steps<Plan> {
  return walk(root, rewrite, undefined);
}

/** For a rewrite that chooses its own way down. */
export function* rewriteInputs(plan: Plan, rewrite: (input: Plan) => Steps<Plan>): Steps<Plan> {
  const inputs = planInputs(plan);
  for (let i = 0; i < inputs.length; i++) inputs[i] = yield* rewrite(inputs[i]);
  return withInputs(plan, inputs);
}

interface Visit {
  readonly plan: Plan;
  /** The first `done` of them have been rewritten. */
  readonly inputs: Plan[];
  done: number;
  isChanged: boolean;
}

/** It keeps a stack of its own, since a pause deep in recursive generators costs time for each of them. */
function* walk(root: Plan, before: Rewrite | undefined, after: Rewrite | undefined): Steps<Plan> {
  const stack: Visit[] = [{ plan: root, inputs: [root], done: 0, isChanged: false }];
  for (let nodes = 0; stack[0].done === 0; ) {
    const visit = stack[stack.length - 1];
    const isEntering = visit.done < visit.inputs.length;
    if (!isEntering) stack.pop();
    const rewrite = isEntering ? before : after;
    let plan = isEntering
      ? visit.inputs[visit.done]
      : visit.isChanged
        ? withInputs(visit.plan, visit.inputs)
        : visit.plan;
    if (rewrite) {
      nodes += weightOf(plan);
      if (nodes >= NODES_PER_STEP) {
        nodes = 0;
        yield;
      }
      const rewritten = rewrite(plan, stack.length - 1);
      if (rewritten !== plan) plan = 'kind' in rewritten ? rewritten : yield* rewritten;
    }
    if (isEntering) stack.push({ plan, inputs: planInputs(plan), done: 0, isChanged: false });
    else replaceInput(stack[stack.length - 1], plan);
  }
  return stack[0].inputs[0];
}

function replaceInput(visit: Visit, plan: Plan): void {
  visit.isChanged ||= plan !== visit.inputs[visit.done];
  visit.inputs[visit.done++] = plan;
}

/** An operator counts for this many nodes besides those of its expressions. */
const OPERATOR_NODES = 16;

const weights = new WeakMap<Plan, number>();

/** It stops counting once there are too many nodes for a step. */
function weightOf(plan: Plan): number {
  let weight = weights.get(plan);
  if (weight === undefined) {
    weight = exprsOf(plan).reduce(
      (sum, expr) => (sum < NODES_PER_STEP ? sum + boundedSize(expr) : sum),
      OPERATOR_NODES,
    );
    weights.set(plan, weight);
  }
  return weight;
}

function withInputs(plan: Plan, inputs: readonly Plan[]): Plan {
  let next = 0;
  return mapInputs(plan, () => inputs[next++]);
}
