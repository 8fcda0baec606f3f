import {
  allOf,
  anyOf,
  compare,
  conjunctsOf,
  disjunctsOf,
  type Expr,
  exprKey,
  isDeterministic,
  MIRRORED,
  mapChildren,
  sameType,
  someNode,
} from '@coppice/core';

/**
 * Equal for expressions that differ at most in the order of operands, as `1 < a` and `a > 1` do.
 * Two uses of `rand()` give different values, so a nondeterministic expression equals nothing, not even itself.
 */
export type Meaning = string | symbol;

const meanings = new WeakMap<Expr, string | null>();

export function meaningOf(expr: Expr): Meaning {
  let meaning = meanings.get(expr);
  if (meaning === undefined) {
    meaning = isDeterministic(expr) && !someNode(expr, isHugeList) ? exprKey(canonical(expr)) : null;
    meanings.set(expr, meaning);
  }
  return meaning ?? Symbol();
}

/** Spelling out such a list would cost more than the rest of planning, and missing a repeat costs little. */
function isHugeList(expr: Expr): boolean {
  return expr.kind === 'in' && expr.list.length > 1000;
}

export function sameMeaning(a: Expr, b: Expr): boolean {
  return a.kind === b.kind && meaningOf(a) === meaningOf(b);
}

export function meaningsOf(exprs: readonly Expr[]): Set<Meaning> {
  return new Set(exprs.map(meaningOf));
}

/** The first expression of each meaning, leaving out the meanings of `known`. */
export function distinctExprs(exprs: readonly Expr[], known: readonly Expr[] = []): Expr[] {
  // A repeat is of the same kind, so a long junction that has no rival is never spelled out.
  const counts = new Map<Expr['kind'], number>();
  for (const { kind } of exprs) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  const rivals = known.filter(({ kind }) => counts.has(kind));
  const isAlone = ({ kind }: Expr): boolean => counts.get(kind) === 1 && !rivals.some((rival) => rival.kind === kind);
  const seen = meaningsOf(rivals);
  return exprs.filter((expr) => isAlone(expr) || seen.size !== seen.add(meaningOf(expr)).size);
}

function canonical(expr: Expr): Expr {
  if (expr.kind === 'and') return allOf(sorted(conjunctsOf(expr).map(canonical)));
  if (expr.kind === 'or') return anyOf(sorted(disjunctsOf(expr).map(canonical)));
  const node = mapChildren(expr, canonical);
  if (node.kind === 'compare' && exprKey(node.left) > exprKey(node.right)) {
    return compare(MIRRORED[node.op], node.right, node.left);
  }
  if (node.kind !== 'call' || (node.name !== '+' && node.name !== '*')) return node;
  return sameType(node.args[0].type, node.args[1].type) ? { ...node, args: sorted(node.args) } : node;
}

function sorted(exprs: readonly Expr[]): Expr[] {
  return [...exprs].sort((a, b) => (exprKey(a) < exprKey(b) ? -1 : 1));
}
