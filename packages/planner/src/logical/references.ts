import { type ColumnRef, columnsOf, type Expr, substitute, transformUp } from '@coppice/core';
import { idsOf } from './build.ts';
import type { ColumnIds } from './context.ts';
import type { Plan } from './plan.ts';
import { exprsOf, mapExprs, planInputs, transformPlanUp } from './tree.ts';

/** The operators of a plan, each before its inputs. */
export function operatorsOf(plan: Plan): Plan[] {
  const operators: Plan[] = [];
  const visit = (operator: Plan): void => {
    operators.push(operator);
    for (const input of planInputs(operator)) visit(input);
  };
  visit(plan);
  return operators;
}

/** Every use of a column that the plan reads but does not make, from the top down. */
export function outerReferences(plan: Plan): ColumnRef[] {
  const operators = operatorsOf(plan);
  const own = idsOf(operators.flatMap(declaredColumns));
  const references: ColumnRef[] = [];
  for (const expr of operators.flatMap(exprsOf)) {
    const outer = idsOf(columnsOf([expr]).filter(({ id }) => !own.has(id)));
    if (outer.size === 0) continue;
    transformUp(expr, (node) => {
      if (node.kind === 'column' && outer.has(node.id)) references.push(node);
      return node;
    });
  }
  return references;
}

export function substituteInPlan(plan: Plan, replacements: ReadonlyMap<number, Expr>): Plan {
  return transformPlanUp(plan, (operator) => mapExprs(operator, (expr) => substitute(expr, replacements)));
}

/** The same plan with new ids for the columns that it makes, so that it can be joined with the original. */
export function copyPlan(plan: Plan, ids: ColumnIds): Plan {
  const copies = new Map<number, ColumnRef>();
  const copy = (column: ColumnRef): ColumnRef => {
    const first = copies.get(column.id) ?? ids.newColumn(column.name, column.type, column.nullable);
    copies.set(column.id, first);
    return { ...column, id: first.id };
  };
  // A reference keeps its own nullability, which above an outer join is not that of the declaration.
  const rename = (node: Expr): Expr => (node.kind === 'column' && copies.has(node.id) ? copy(node) : node);
  return transformPlanUp(plan, (operator) =>
    mapExprs(mapDeclared(operator, copy), (expr) => transformUp(expr, rename)),
  );
}

function declaredColumns(plan: Plan): ColumnRef[] {
  const columns: ColumnRef[] = [];
  mapDeclared(plan, (column) => {
    columns.push(column);
    return column;
  });
  return columns;
}

/** Rewrites the columns that an operator lists as its own. */
function mapDeclared(plan: Plan, rewrite: (column: ColumnRef) => ColumnRef): Plan {
  const declare = <T extends { readonly column: ColumnRef }>(item: T): T => ({ ...item, column: rewrite(item.column) });
  switch (plan.kind) {
    case 'scan':
    case 'local':
    case 'union':
      return { ...plan, columns: plan.columns.map((column) => rewrite(column)) };
    case 'project':
      return { ...plan, items: plan.items.map(declare) };
    case 'aggregate':
      return { ...plan, keys: plan.keys.map(declare), aggregates: plan.aggregates.map(declare) };
    case 'join':
      return plan.mark ? { ...plan, mark: declare(plan.mark) } : plan;
    case 'window':
      return { ...plan, calls: plan.calls.map(declare) };
    case 'generate':
      return { ...plan, position: plan.position && rewrite(plan.position), element: rewrite(plan.element) };
    case 'range':
      return declare(plan);
    case 'filter':
    case 'sort':
    case 'limit':
      return plan;
  }
}
