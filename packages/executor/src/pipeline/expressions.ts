import { type Expr, isRegisteredCall, mapChildren } from '@coppice/core';

/** The expression nodes in a part of a pipeline, but for columns and literals. Any field of an operator may hold some. */
export function nodesIn(part: unknown, found: Expr[] = []): Expr[] {
  if (typeof part !== 'object' || part === null || ArrayBuffer.isView(part)) return found;
  if (isExpr(part)) addNodes(part, found);
  else for (const field of Object.values(part)) nodesIn(field, found);
  return found;
}

function addNodes(root: Expr, found: Expr[]): void {
  const visit = (expr: Expr): Expr => {
    if (expr.kind !== 'literal' && expr.kind !== 'column') found.push(expr);
    return mapChildren(expr, visit);
  };
  visit(root);
}

/** A closure cannot be sent to a worker, so such a part runs on the calling thread. */
export function callsRegistered(part: unknown): boolean {
  return nodesIn(part).some(isRegisteredCall);
}

/** A join's `type` is a word, and a vector has a length. */
function isExpr(node: object): node is Expr {
  return 'kind' in node && 'type' in node && typeof node.type === 'object' && !('length' in node);
}
