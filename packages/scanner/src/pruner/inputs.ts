import {
  type ColumnRef,
  columnRef,
  columnsOf,
  type DataType,
  type Expr,
  isShort,
  mapChildren,
  NODES_PER_STEP,
  readsField,
  type Steps,
  someChild,
} from '@coppice/core';

/** A column, or the struct field at `path` below it: the unit that facts are about. */
export interface ColumnPath {
  readonly column: ColumnRef;
  readonly path: readonly string[];
}

export interface PrunerInput extends ColumnPath {
  /** Whether it is tested for equality, so that a bloom filter could help. */
  readonly bloomMayHelp: boolean;
}

/** What an expression names, if it is only a column or a chain of struct fields. */
export function columnPathOf(expr: Expr): ColumnPath | undefined {
  if (expr.kind === 'column') return { column: expr, path: [] };
  if (expr.kind !== 'field' || expr.input.type.kind !== 'struct') return undefined;
  const parent = columnPathOf(expr.input);
  return parent && { column: parent.column, path: [...parent.path, expr.name] };
}

/** The facts that a pruner for `predicate` may ask for, each once, so that a caller can load only those. */
export function* prunerInputs(predicate: Expr): Steps<PrunerInput[]> {
  const probed = yield* probedIn(predicate);
  return [...pathsIn([predicate])].map(([key, { column, path }]) => ({ column, path, bloomMayHelp: probed.has(key) }));
}

export interface IsolatedInput extends ColumnPath {
  readonly standIn: ColumnRef;
}

interface TypedPath extends ColumnPath {
  readonly type: DataType;
}

export type InputKey = number | string;
export type Inputs = ReadonlyMap<InputKey, IsolatedInput>;

/** The columns and fields that `expr` reads, each with a column of its own to stand in for it. */
export function inputsOf(expr: Expr): Inputs {
  const inputs = new Map<InputKey, IsolatedInput>();
  for (const [key, { column, path, type }] of pathsIn([expr])) {
    // Negative ids cannot collide with those of a lambda's parameters.
    inputs.set(key, { column, path, standIn: columnRef(-1 - inputs.size, column.name, type) });
  }
  return inputs;
}

/** The columns and fields that the expressions read, in order of appearance. A lambda's parameters are not among them. */
export function pathsIn(exprs: readonly Expr[]): Map<InputKey, TypedPath> {
  const found = new Map<InputKey, TypedPath>();
  const params = new Set<number>();
  const visit = (node: Expr): boolean => {
    if (node.kind === 'column' && found.has(node.id)) return false;
    if (node.kind === 'lambda') for (const { id } of node.params) params.add(id);
    const named = columnPathOf(node);
    if (named === undefined || params.has(named.column.id)) return someChild(node, visit);
    const { column, path } = named;
    if (!found.has(pathKey(named))) found.set(pathKey(named), { column, path, type: node.type });
    return false;
  };
  // The columns of a long expression are remembered, which spares a walk.
  for (const expr of exprs) (isShort(expr) || readsField(expr) ? [expr] : columnsOf([expr])).forEach(visit);
  return found;
}

/** Rewrites `expr` to read the stand-ins of its inputs. */
export function isolated(expr: Expr, inputs: Inputs): Expr {
  const visit = (node: Expr): Expr => {
    const named = columnPathOf(node);
    return (named && inputs.get(pathKey(named))?.standIn) ?? mapChildren(node, visit);
  };
  return visit(expr);
}

/** A bloom filter proves only that an equality fails, which skips nothing under a NOT. */
function* probedIn(predicate: Expr): Steps<Set<InputKey | undefined>> {
  const found = new Set<InputKey | undefined>();
  const pending = [{ expr: predicate, isNegated: false }];
  for (let visited = 1, next = pending.pop(); next; visited++, next = pending.pop()) {
    const { expr, isNegated } = next;
    if (expr.kind === 'not') pending.push({ expr: expr.input, isNegated: !isNegated });
    else if (expr.kind === 'and' || expr.kind === 'or')
      pending.push({ expr: expr.left, isNegated }, { expr: expr.right, isNegated });
    else if (!isNegated) for (const operand of equalityOperands(expr)) found.add(keyOf(operand));
    if (visited % NODES_PER_STEP === 0) yield;
  }
  return found;
}

function equalityOperands(expr: Expr): Expr[] {
  if (expr.kind === 'in') return [expr.input];
  return expr.kind === 'compare' && (expr.op === '=' || expr.op === '<=>') ? [expr.left, expr.right] : [];
}

function keyOf(expr: Expr): InputKey | undefined {
  const named = columnPathOf(expr);
  return named && pathKey(named);
}

export function pathKey({ column, path }: ColumnPath): InputKey {
  return path.length === 0 ? column.id : JSON.stringify([column.id, ...path]);
}
