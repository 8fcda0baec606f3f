import { type Expr, innerNodesOf, isRegisteredCall } from '@coppice/core';

/** The expression nodes in a part of a pipeline, but for columns and literals. Any field of an operator may hold some. */
export function nodesIn(part: unknown, found: Expr[] = []): Expr[] {
  if (typeof part !== 'object' || part === null || ArrayBuffer.isView(part)) return found;
  if (isExpr(part)) innerNodesOf(part, found);
  else for (const field of Object.values(part)) nodesIn(field, found);
  return found;
}

const nodesByOperator = new WeakMap<object, readonly Expr[]>();

/** The same for a whole source, step or sink, which is asked about several times before it runs. */
export function nodesOfOperator(operator: object): readonly Expr[] {
  const nodes = nodesByOperator.get(operator) ?? nodesIn(operator);
  nodesByOperator.set(operator, nodes);
  return nodes;
}

/** A closure cannot be sent to a worker, so such a part runs on the calling thread. */
export function callsRegistered(part: object): boolean {
  return nodesOfOperator(part).some(isRegisteredCall);
}

/** A join's `type` is a word, and a vector has a length. */
function isExpr(node: object): node is Expr {
  return 'kind' in node && 'type' in node && typeof node.type === 'object' && !('length' in node);
}
