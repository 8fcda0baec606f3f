import { CoppiceError, type Span } from '@coppice/core';
import type { Plan } from '../logical/plan.ts';
import { inputsThroughScans } from '../logical/tree.ts';

// Later stages walk trees recursively, and these keep them well inside the stack.
export const MAX_EXPRESSION_DEPTH = 500;
export const MAX_PLAN_DEPTH = 500;
// A chain of CTEs that each use the last one twice doubles at every link.
const MAX_PLAN_STEPS = 50_000;

export function checkExpressionDepth(depth: number, span: Span): void {
  if (depth <= MAX_EXPRESSION_DEPTH) return;
  throw new CoppiceError({
    code: 'FAILED_TO_PARSE_TOO_COMPLEX',
    message: `The expression is more than ${MAX_EXPRESSION_DEPTH} operators deep.`,
    span,
    hint: 'Split a long chain into groups with parentheses: (a + b + ...) + (c + d + ...).',
  });
}

export function checkPlanSize(plan: Plan, span: Span): void {
  const { levels, steps } = sizeOf(plan);
  const depth = levels.reduce((sum, level) => sum + level, 0);
  if (depth <= MAX_PLAN_DEPTH && steps <= MAX_PLAN_STEPS) return;
  throw new CoppiceError({
    code: 'FAILED_TO_PARSE_TOO_COMPLEX',
    message:
      depth > MAX_PLAN_DEPTH
        ? `The query stacks more than ${MAX_PLAN_DEPTH} steps on each other, counting a projection or a filter as half.`
        : `The query has more than ${MAX_PLAN_STEPS} steps, counting a CTE each time that it is used.`,
    span,
    hint: 'Merge some of its CTEs, subqueries, joins, pipe operators or DataFrame calls.',
  });
}

interface PlanSize {
  /** What each level counts for, from the top: as much as its heaviest step. */
  readonly levels: readonly number[];
  readonly steps: number;
}

const STEP: PlanSize = { levels: [1], steps: 1 };
/** Projections and filters take the least stack, and a program that adds columns in a loop makes hundreds. */
const LIGHT_STEP: PlanSize = { levels: [0.5], steps: 1 };

/** A plan is checked again with each step that is put on top of it. A small one is quicker to measure than to keep. */
const sizes = new WeakMap<Plan, PlanSize>();
const LEAST_REMEMBERED_STEPS = 32;

function sizeOf(root: Plan): PlanSize {
  const levels: number[] = [];
  let steps = 0;
  for (let level = [root], top = 0; level.length > 0; top++) {
    const below: Plan[] = [];
    for (const plan of level) {
      const known = sizes.get(plan);
      const part = known ?? (plan.kind === 'project' || plan.kind === 'filter' ? LIGHT_STEP : STEP);
      for (let i = 0; i < part.levels.length; i++) levels[top + i] = Math.max(levels[top + i] ?? 0, part.levels[i]);
      steps += part.steps;
      if (!known) for (const input of inputsThroughScans(plan)) below.push(input);
    }
    level = below;
  }
  if (steps >= LEAST_REMEMBERED_STEPS) sizes.set(root, { levels, steps });
  return { levels, steps };
}
