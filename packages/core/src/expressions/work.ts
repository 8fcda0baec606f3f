import { definitionOf } from '../functions/registry.ts';
import { CHARACTERS_PER_ELEMENT } from '../functions/work.ts';
import { atOnce, type Steps } from '../memory/steps.ts';
import { type CallCost, Stride } from '../memory/stride.ts';
import { isNested } from '../types/data-type.ts';
import type { Value } from '../types/value.ts';
import { columnsOf } from './columns.ts';
import type { Expr } from './expr.ts';
import { isRegisteredCall } from './properties.ts';
import { forEachNodeInSteps } from './stepping.ts';
import { childrenOf, isLeaf, someNode } from './tree.ts';

// Most functions take time in proportion to their input. `sequence(1, n)` does not, and nothing can pause it.
// What the plan tells of such calls decides whether they are folded, and on which thread they run.

/** About what a turn of the event loop has time for. */
export const ELEMENTS_PER_TURN = 8192;
const FIRST_PLAIN_ROWS = 1024;
/** A number or a text goes into the set of an IN as it is, whereas a row or an array must first be spelled. */
const MEMBER_ELEMENTS = { plain: 1 / 16, nested: 2 } as const;

/** How many elements the node may make or visit for one row, or 0 if that just follows the size of its input. */
export function workOf(node: Expr): number {
  if (node.kind !== 'call') return 0;
  if (!node.args.some(isLambda)) return definitionOf(node).work?.(node.args, sizeOf) || 0;
  const lambdas = node.args.filter(isLambda);
  // Each element may lead to a walk over another whole collection.
  if (columnsOf(lambdas).some(({ type }) => type.kind === 'array' || type.kind === 'map')) return Infinity;
  return largestOf(node.args.filter(({ kind }) => kind !== 'lambda')) * largestOf(lambdas);
}

export function mayNeverEnd(node: Expr): boolean {
  return node.kind === 'call' && definitionOf(node).backtracks?.(node.args) === true;
}

/** Whether it calls a registered function for one element after another. */
export function callsSingly(node: Expr): boolean {
  if (node.kind !== 'call' || !definitionOf(node).sequential) return false;
  return node.args.some((arg) => isLambda(arg) && someNode(arg, isRegisteredCall));
}

function isLambda({ kind }: Expr): boolean {
  return kind === 'lambda';
}

/** Whether one row may make or visit more elements than a turn has time for, however small its input. */
export function mayMakeMuch(expr: Expr): boolean {
  return someNode(expr, (node) => workOf(node) > ELEMENTS_PER_TURN);
}

/** Whether one row may take longer than a turn, for that reason or because of large literals. */
export function mayTakeLong(expr: Expr): boolean {
  return someNode(expr, (node) => Math.max(workOf(node), literalElementsOf(node)) > ELEMENTS_PER_TURN);
}

/** How many elements the literals hold that the node is called with. The size of the data does not tell of these. */
export function literalElementsOf(node: Expr): number {
  if (node.kind === 'in') return node.list.length * MEMBER_ELEMENTS[isNested(node.input.type) ? 'nested' : 'plain'];
  if (node.kind !== 'call') return 0;
  return node.args.reduce((sum, arg) => sum + (arg.kind === 'literal' ? elementsIn(arg.value) : 0), 0);
}

/** Only the call of a registered function has one. */
export function callCostOf(node: Expr): CallCost | undefined {
  return node.kind === 'call' ? node.definition?.registered : undefined;
}

/** For computing an expression on many values outside a pipeline. */
export function strideFor(expr: Expr): Stride {
  return atOnce(strideForInSteps(expr));
}

export function* strideForInSteps(expr: Expr): Steps<Stride> {
  const costs: CallCost[] = [];
  let [nodes, isPlain] = [0, true];
  yield* forEachNodeInSteps([expr], (node) => {
    if (!isLeaf(node)) nodes++;
    const cost = callCostOf(node);
    if (cost) costs.push(cost);
    isPlain &&= !cost && workOf(node) === 0;
  });
  const first = isPlain ? Math.min(FIRST_PLAIN_ROWS, Math.ceil(ELEMENTS_PER_TURN / nodes)) : 1;
  return new Stride({ first, least: 1, most: ELEMENTS_PER_TURN }, costs);
}

/** A column counts as one element, since its real size is weighed with the data. */
function sizeOf(expr: Expr): number {
  if (expr.kind === 'literal') return elementsIn(expr.value);
  return workOf(expr) || largestOf(childrenOf(expr));
}

function largestOf(exprs: readonly Expr[]): number {
  return exprs.reduce((most, expr) => Math.max(most, sizeOf(expr)), 1);
}

function elementsIn(value: Value): number {
  if (Array.isArray(value)) return value.reduce((sum: number, element) => sum + Math.max(1, elementsIn(element)), 0);
  return typeof value === 'string' || value instanceof Uint8Array ? value.length / CHARACTERS_PER_ELEMENT : 1;
}
