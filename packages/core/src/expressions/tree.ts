import { typeName } from '../types/data-type.ts';
import { literalKey } from '../types/value.ts';
import type { Expr } from './expr.ts';

type Rewrite = (expr: Expr) => Expr;

/** `items.map(change)`, except that it returns `items` itself when nothing changed. */
export function mapPreserving<T>(items: readonly T[], change: (item: T) => T): readonly T[] {
  let mapped: T[] | undefined;
  for (let i = 0; i < items.length; i++) {
    const item = change(items[i]);
    if (item === items[i]) continue;
    mapped ??= items.slice();
    mapped[i] = item;
  }
  return mapped ?? items;
}

/** `{ ...node, ...parts }`, except that it returns `node` itself when nothing changed. */
export function withParts<T extends object, K extends keyof T>(node: T, parts: Pick<T, K>): T {
  for (const key in parts) if (parts[key] !== node[key]) return { ...node, ...parts };
  return node;
}

/**
 * With `someChild`, all that knows each node's children. An untouched node comes back as the same object.
 * The commonest kinds do without `withParts`, which would allocate at each node of every walk.
 */
export function mapChildren(expr: Expr, rewrite: Rewrite): Expr {
  switch (expr.kind) {
    case 'literal':
    case 'column':
      return expr;
    case 'field':
    case 'cast':
    case 'not':
    case 'isNull':
    case 'isNotNull': {
      const input = rewrite(expr.input);
      return input === expr.input ? expr : { ...expr, input };
    }
    case 'call':
    case 'coalesce': {
      const args = mapPreserving(expr.args, rewrite);
      return args === expr.args ? expr : { ...expr, args };
    }
    case 'lambda':
      return withParts(expr, { body: rewrite(expr.body) });
    case 'compare':
    case 'and':
    case 'or': {
      const left = rewrite(expr.left);
      const right = rewrite(expr.right);
      return left === expr.left && right === expr.right ? expr : { ...expr, left, right };
    }
    case 'in':
      return withParts(expr, { input: rewrite(expr.input), list: mapPreserving(expr.list, rewrite) });
    case 'case': {
      const branches = mapPreserving(expr.branches, (branch) =>
        withParts(branch, { when: rewrite(branch.when), result: rewrite(branch.result) }),
      );
      return withParts(expr, { branches, otherwise: expr.otherwise && rewrite(expr.otherwise) });
    }
  }
}

/** Tests the children in the order of `mapChildren`. Unlike that, it can stop early, and allocates nothing. */
export function someChild(expr: Expr, test: (child: Expr) => boolean): boolean {
  switch (expr.kind) {
    case 'literal':
    case 'column':
      return false;
    case 'field':
    case 'cast':
    case 'not':
    case 'isNull':
    case 'isNotNull':
      return test(expr.input);
    case 'call':
    case 'coalesce':
      return expr.args.some(test);
    case 'lambda':
      return test(expr.body);
    case 'compare':
    case 'and':
    case 'or':
      return test(expr.left) || test(expr.right);
    case 'in':
      return test(expr.input) || expr.list.some(test);
    case 'case':
      // An iterator would take several times as long in a walk that V8 has yet to optimise.
      for (let i = 0; i < expr.branches.length; i++)
        if (test(expr.branches[i].when) || test(expr.branches[i].result)) return true;
      return expr.otherwise !== undefined && test(expr.otherwise);
  }
}

export function isLeaf({ kind }: Expr): boolean {
  return kind === 'literal' || kind === 'column';
}

export function childrenOf(expr: Expr): Expr[] {
  // Growing a list of half a million would copy it several times.
  if (expr.kind === 'in') return expr.list.toSpliced(0, 0, expr.input);
  const children: Expr[] = expr.kind === 'case' ? new Array(2 * expr.branches.length + (expr.otherwise ? 1 : 0)) : [];
  let count = 0;
  someChild(expr, (child) => {
    children[count++] = child;
    return false;
  });
  return children;
}

export function transformUp(expr: Expr, rewrite: Rewrite): Expr {
  const visit: Rewrite = (node) => rewrite(mapChildren(node, visit));
  return visit(expr);
}

export function transformDown(expr: Expr, rewrite: Rewrite): Expr {
  const visit: Rewrite = (node) => mapChildren(rewrite(node), visit);
  return visit(expr);
}

export function someNode(expr: Expr, test: (node: Expr) => boolean): boolean {
  const visit = (node: Expr): boolean => test(node) || someChild(node, visit);
  return visit(expr);
}

/** An expression of up to this many nodes is short, and any walk over it is one step. */
export const NODES_PER_STEP = 500;

/** It stops counting once there are too many for a step. The elements of a constant array count as nodes. */
export function boundedSize(expr: Expr): number {
  if (isLeaf(expr)) return ownSize(expr);
  let nodes = 0;
  someNode(expr, (node) => {
    nodes += ownSize(node);
    return nodes > NODES_PER_STEP;
  });
  return nodes;
}

function ownSize(node: Expr): number {
  return node.kind === 'literal' && Array.isArray(node.value) ? 1 + Math.min(node.value.length, NODES_PER_STEP) : 1;
}

export function isShort(expr: Expr): boolean {
  return boundedSize(expr) <= NODES_PER_STEP;
}

export function substitute(expr: Expr, replacements: ReadonlyMap<number, Expr>): Expr {
  return transformUp(expr, (node) => (node.kind === 'column' ? (replacements.get(node.id) ?? node) : node));
}

const keys = new WeakMap<Expr, string>();
/** A shorter one is quick to spell again, and a map of very many grows in steps that take ever longer. */
const SHORTEST_REMEMBERED_KEY = 512;

/** A text that two expressions share exactly when they are written alike, positions and column names aside. */
export function exprKey(expr: Expr): string {
  let key = keys.get(expr);
  if (key === undefined) {
    key = `${nodeKey(expr)}(${childrenOf(expr).map(exprKey).join()})`;
    if (key.length >= SHORTEST_REMEMBERED_KEY) keys.set(expr, key);
  }
  return key;
}

export function sameExpr(a: Expr, b: Expr): boolean {
  if (a === b) return true;
  if (!sameNode(a, b)) return false;
  const ofB = childrenOf(b);
  let next = 0;
  return !someChild(a, (child) => next === ofB.length || !sameExpr(child, ofB[next++])) && next === ofB.length;
}

/** Leaves are the commonest, and are mostly decided without spelling them. */
function sameNode(a: Expr, b: Expr): boolean {
  if (a.kind === 'column' && b.kind === 'column') return a.id === b.id;
  if (a.kind === 'literal' && b.kind === 'literal' && typeof a.value !== 'object')
    return Object.is(a.value, b.value) && (a.type === b.type || typeName(a.type) === typeName(b.type));
  return a.kind === b.kind && nodeKey(a) === nodeKey(b);
}

function nodeKey(expr: Expr): string {
  switch (expr.kind) {
    case 'literal':
      return `${typeName(expr.type)} ${literalKey(expr.value)}`;
    case 'column':
      return `#${expr.id}`;
    case 'field':
      return `.${expr.index}`;
    case 'cast':
      return `${expr.mode} ${typeName(expr.type)}`;
    case 'call':
      return `${expr.name} ${typeName(expr.type)}`;
    case 'lambda':
      return `lambda ${expr.params.map((param) => param.id).join(' ')}`;
    case 'compare':
      return expr.op;
    default:
      return expr.kind;
  }
}
