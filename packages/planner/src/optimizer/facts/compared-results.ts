import { aggregateInputs, columnsOf, type Expr, type Steps, someNode } from '@coppice/core';
import { outputOf, type Plan } from '../../logical/plan.ts';
import { rewriteUp } from '../../logical/plan-walk.ts';
import { exprsOf } from '../../logical/tree.ts';
import { dependsOnOrder } from './order-dependence.ts';

/** The aggregates that have a result which depends on the order of rows, and is compared with such a result of another. */
export function* comparedAggregates(root: Plan): Steps<Set<Plan>> {
  const compared = new Set<Plan>();
  /** By a column's id, the aggregates that have a say in its last bits. */
  const origins = new Map<number, readonly Plan[]>();
  /** The columns that are computed from two such results, as a difference is. */
  const mixed = new Set<number>();
  const resultsIn = (exprs: readonly Expr[]): number[] =>
    columnsOf(exprs).flatMap(({ id }) => (origins.has(id) ? id : []));
  const originsOf = (results: readonly number[]): Plan[] => [
    ...new Set(results.flatMap((id) => origins.get(id) ?? [])),
  ];
  const mixes = (results: readonly number[]): boolean => results.length > 1 || mixed.has(results[0]);

  function note(results: readonly number[]): void {
    const plans = originsOf(results);
    if (plans.length > 1) for (const plan of plans) compared.add(plan);
  }

  function noteTest(node: Expr): boolean {
    const results = isTest(node) ? resultsIn([node]) : [];
    if (mixes(results)) note(results);
    return false;
  }

  yield* rewriteUp(root, (plan) => {
    if (origins.size > 0) {
      for (const expr of exprsOf(plan)) if (mixes(resultsIn([expr]))) someNode(expr, noteTest);
      // A union can have put two results into one column.
      for (const expr of comparedAcrossRows(plan)) note(resultsIn([expr]));
      for (const [id, sources] of sourcesIn(plan)) {
        const results = resultsIn(sources);
        if (results.length > 0) origins.set(id, originsOf(results));
        if (plan.kind === 'union' ? results.some((each) => mixed.has(each)) : mixes(results)) mixed.add(id);
      }
    }
    if (plan.kind !== 'aggregate') return plan;
    for (const { column, call } of plan.aggregates)
      if (dependsOnOrder(call)) origins.set(column.id, [plan, ...(origins.get(column.id) ?? [])]);
    return plan;
  });
  return compared;
}

function isTest({ kind, type }: Expr): boolean {
  return kind === 'compare' || kind === 'in' || (kind === 'call' && type.kind === 'boolean');
}

/** The values of which an operator asks whether two rows have the same. */
function comparedAcrossRows(plan: Plan): Expr[] {
  if (plan.kind === 'window') return [...plan.partition, ...plan.order.map(({ expr }) => expr)];
  if (plan.kind !== 'aggregate') return [];
  const distinct = plan.aggregates.flatMap(({ call }) => (call.distinct ? call.args : []));
  return [...plan.keys.map(({ expr }) => expr), ...distinct];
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
    case 'generate':
      return [[plan.element.id, [plan.array]]];
    case 'union': {
      const outputs = plan.inputs.map(outputOf);
      return plan.columns.map(({ id }, i) => [id, outputs.map((output) => output[i])]);
    }
    default:
      return [];
  }
}
