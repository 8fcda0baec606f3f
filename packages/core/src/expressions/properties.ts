import { castCanFail, castMonotonicity } from '../casts/cast-rules.ts';
import type { Direction } from '../functions/definition.ts';
import { definitionOf } from '../functions/registry.ts';
import type { Steps } from '../memory/steps.ts';
import { columnsOfInSteps } from './columns.ts';
import type { EvalContext, Expr } from './expr.ts';
import { type Remembered, searchFor } from './remembering.ts';
import { childrenOf, someNode } from './tree.ts';

// What the planner and the pruner may assume about an expression. For functions, the answers come from the registry.

const isRandom = searchFor((node) => node.kind === 'call' && definitionOf(node).deterministic === false);

export function isDeterministic(expr: Expr): boolean {
  return !isRandom(expr);
}

/** Whether it calls a JavaScript function that a connection registered. */
export function isRegisteredCall(node: Expr): boolean {
  return node.kind === 'call' && node.definition !== undefined;
}

const MOST_COPIED_NODES = 2000;

/**
 * Whether a form that reads it several times may simply repeat it. Two copies of `rand()` would be two numbers,
 * and nested forms that each copy their input would double at every level.
 */
export function isRepeatable(expr: Expr): boolean {
  let nodes = 0;
  return !someNode(expr, () => ++nodes > MOST_COPIED_NODES) && isDeterministic(expr);
}

/** Whether it has the same value on every row. */
export function isFoldable(expr: Expr): boolean {
  if (expr.kind === 'literal' || (expr.kind === 'cast' && expr.input.kind === 'literal')) return true;
  return expr.kind !== 'lambda' && !readsColumn(expr) && isDeterministic(expr);
}

/** It stops at the first column, since folding asks this at every level of a tree. */
function readsColumn(expr: Expr): boolean {
  const params: number[] = [];
  return someNode(expr, (node) => {
    if (node.kind === 'lambda') for (const { id } of node.params) params.push(id);
    return node.kind === 'column' && !params.includes(node.id);
  });
}

/** Whether some row could make it raise an error. */
export const canFail: Remembered<boolean> = searchFor((node) => {
  if (node.kind === 'cast') return node.mode === 'ansi' && castCanFail(node.input.type, node.type);
  return node.kind === 'call' && definitionOf(node).total !== true;
});

export const readsField: Remembered<boolean> = searchFor((node) => node.kind === 'field');

/** Works out with pauses what is asked of a long expression most often, so that asking is quick. */
export function* study(long: Expr): Steps<void> {
  yield* isRandom.inSteps(long);
  yield* canFail.inSteps(long);
  yield* readsField.inSteps(long);
  yield* columnsOfInSteps([long]);
}

export function isNullable(expr: Expr): boolean {
  switch (expr.kind) {
    case 'literal':
      return expr.value === null;
    case 'column':
      return expr.nullable;
    case 'isNull':
    case 'isNotNull':
      return false;
    case 'field':
      return true;
    case 'cast':
      return (
        expr.mode === 'try' ||
        expr.input.type.kind === 'float' ||
        expr.input.type.kind === 'double' ||
        isNullable(expr.input)
      );
    case 'compare':
      return expr.op !== '<=>' && childrenOf(expr).some(isNullable);
    case 'case':
      return !expr.otherwise || isNullable(expr.otherwise) || expr.branches.some(({ result }) => isNullable(result));
    case 'coalesce':
      return expr.args.every(isNullable);
    case 'call':
      return definitionOf(expr).nulls !== 'exactly' || expr.args.some(isNullable);
    default:
      return childrenOf(expr).some(isNullable);
  }
}

/**
 * The children whose NULL makes the expression NULL, as far as Spark knows that.
 * Keeping to what Spark knows keeps the `isnotnull` filters that we infer the same as its own.
 */
export function nullIntolerantChildren(expr: Expr): readonly Expr[] {
  switch (expr.kind) {
    case 'field':
    case 'cast':
    case 'not':
      return [expr.input];
    case 'compare':
      return expr.op === '<=>' ? [] : [expr.left, expr.right];
    case 'call': {
      const { nulls, infersNotNull } = definitionOf(expr);
      return nulls === 'handled' || infersNotNull === false ? [] : expr.args;
    }
    default:
      return [];
  }
}

export interface MonotonicStep {
  readonly input: Expr;
  readonly direction: Direction;
}

/**
 * For a cast, or a call whose other arguments are literals: the one input that varies, and how the result follows it.
 * An input within [lo, hi] then puts the result between its values at lo and hi, where neither fails or is NULL.
 */
export function monotonicity(expr: Expr, context: EvalContext): MonotonicStep | undefined {
  if (expr.kind === 'cast') {
    return castMonotonicity(expr.input.type, expr.type, context)
      ? { input: expr.input, direction: 'non-decreasing' }
      : undefined;
  }
  if (expr.kind !== 'call') return undefined;
  const varying = expr.args.flatMap((arg, i) => (arg.kind === 'literal' ? [] : [i]));
  if (varying.length !== 1 || expr.args.some((arg) => arg.kind === 'literal' && arg.value === null)) return undefined;
  const { monotonic } = definitionOf(expr);
  const [position] = varying;
  const direction =
    typeof monotonic === 'function' ? monotonic(expr, position, context) : position === 0 ? monotonic : undefined;
  return direction && { input: expr.args[position], direction };
}
