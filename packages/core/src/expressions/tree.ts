import { typeName } from '../types/data-type.ts';
import { valueKey } from '../types/value.ts';
import type { ColumnRef, Expr } from './expr.ts';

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
 * The one function that knows each node's children. An untouched node comes back as the same object.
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

export function childrenOf(expr: Expr): Expr[] {
  const children: Expr[] = [];
  mapChildren(expr, (child) => {
    children.push(child);
    return child;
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
  let isFound = false;
  const visit: Rewrite = (node) => {
    isFound ||= test(node);
    return isFound ? node : mapChildren(node, visit);
  };
  visit(expr);
  return isFound;
}

/** Adds the nodes of an expression, but for columns and literals, to `found`. */
export function innerNodesOf(root: Expr, found: Expr[] = []): Expr[] {
  const visit: Rewrite = (expr) => {
    if (expr.kind !== 'literal' && expr.kind !== 'column') found.push(expr);
    return mapChildren(expr, visit);
  };
  visit(root);
  return found;
}

/** The columns that the expressions read, each once, in order of appearance. A lambda's parameters are not among them. */
export function columnsOf(exprs: readonly Expr[]): ColumnRef[] {
  const found = new Map<number, ColumnRef>();
  const visit = (expr: Expr): Expr => {
    if (expr.kind === 'column' && !found.has(expr.id)) found.set(expr.id, expr);
    mapChildren(expr, visit);
    if (expr.kind === 'lambda') for (const param of expr.params) found.delete(param.id);
    return expr;
  };
  for (const expr of exprs) visit(expr);
  return [...found.values()];
}

export function substitute(expr: Expr, replacements: ReadonlyMap<number, Expr>): Expr {
  return transformUp(expr, (node) => (node.kind === 'column' ? (replacements.get(node.id) ?? node) : node));
}

const keys = new WeakMap<Expr, string>();

/** A text that two expressions share exactly when they are written alike, positions and column names aside. */
export function exprKey(expr: Expr): string {
  // Remembering the key of a plain leaf costs more than spelling it again.
  if (expr.kind === 'column' || (expr.kind === 'literal' && typeof expr.value !== 'object'))
    return `${nodeKey(expr)}()`;
  let key = keys.get(expr);
  if (key === undefined) {
    key = `${nodeKey(expr)}(${childrenOf(expr).map(exprKey).join()})`;
    keys.set(expr, key);
  }
  return key;
}

export function sameExpr(a: Expr, b: Expr): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind || nodeKey(a) !== nodeKey(b)) return false;
  const [ofA, ofB] = [childrenOf(a), childrenOf(b)];
  return ofA.length === ofB.length && ofA.every((child, i) => sameExpr(child, ofB[i]));
}

function nodeKey(expr: Expr): string {
  switch (expr.kind) {
    case 'literal':
      return `${typeName(expr.type)} ${Object.is(expr.value, -0) ? '-0' : valueKey(expr.value)}`;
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
