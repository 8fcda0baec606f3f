import { CoppiceError, type Span } from '@coppice/core';
import type { Plan } from '../logical/plan.ts';
import { planInputs } from '../logical/tree.ts';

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
  let [depth, steps] = [0, 0];
  for (let level = [plan]; level.length > 0; ) {
    // These take the least stack, and a program that adds columns in a loop makes hundreds.
    depth += level.every(({ kind }) => kind === 'project' || kind === 'filter') ? 0.5 : 1;
    steps += level.length;
    const below: Plan[] = [];
    for (const step of level) for (const input of planInputs(step)) below.push(input);
    level = below;
  }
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
