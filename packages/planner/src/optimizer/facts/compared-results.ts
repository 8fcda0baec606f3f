import { aggregateInputs, childrenOf, columnsOf, type Expr, type Steps, someNode } from '@coppice/core';
import { outputOf, type Plan } from '../../logical/plan.ts';
import { rewriteUp } from '../../logical/plan-walk.ts';
import { exprsOf } from '../../logical/tree.ts';
import { dependsOnOrder } from './order-dependence.ts';

/** The aggregates that have a result which depends on the order of rows, and is compared with such a result of another. */
export function* comparedAggregates(root: Plan): Steps<Set<Plan>> {
  const compared = new Set<Plan>();
  /** By a column's id, the aggregates that have a say in its last bits. */
  const origins = new Map<number, readonly Plan[]>();
  const originsOf = (exprs: readonly Expr[]): Plan[] =>
    origins.size === 0 ? [] : [...new Set(columnsOf(exprs).flatMap(({ id }) => origins.get(id) ?? []))];

  function noteComparison(node: Expr): boolean {
    if (node.kind !== 'compare') return false;
    const [left, right] = childrenOf(node).map((side) => originsOf([side]));
    const both = new Set([...left, ...right]);
    if (left.length > 0 && right.length > 0 && both.size > 1) for (const plan of both) compared.add(plan);
    return false;
  }

  yield* rewriteUp(root, (plan) => {
    if (origins.size === 0 && plan.kind !== 'aggregate') return plan;
    for (const expr of exprsOf(plan)) if (originsOf([expr]).length > 1) someNode(expr, noteComparison);
    for (const [id, sources] of sourcesIn(plan)) {
      const inherited = originsOf(sources);
      if (inherited.length > 0) origins.set(id, inherited);
    }
    if (plan.kind !== 'aggregate') return plan;
    for (const { column, call } of plan.aggregates)
      if (dependsOnOrder(call)) origins.set(column.id, [plan, ...(origins.get(column.id) ?? [])]);
    return plan;
  });
  return compared;
}

/** What each column that an operator makes is computed from, by its id. */
function sourcesIn(plan: Plan): [id: number, sources: readonly Expr[]][] {
  switch (plan.kind) {
    case 'project':
      return plan.items.map(({ column, expr }) => [column.id, [expr]]);
    case 'aggregate':
      return [
        ...plan.keys.map(({ column, expr }): [number, Expr[]] => [column.id, [expr]]),
        ...plan.aggregates.map(({ column, call }): [number, Expr[]] => [column.id, aggregateInputs(call)]),
      ];
    case 'window':
      return plan.calls.map(({ column, call }) => [column.id, call.args]);
    case 'union': {
      const outputs = plan.inputs.map(outputOf);
      return plan.columns.map(({ id }, i) => [id, outputs.map((output) => output[i])]);
    }
    default:
      return [];
  }
}
