import {
  type AggregateCall,
  type Bound,
  type Expr,
  mapPreserving,
  type SortKey,
  type WindowCall,
  withParts,
} from '@coppice/core';
import type { Plan, Window } from './plan.ts';

type PlanRewrite = (plan: Plan) => Plan;
type ExprRewrite = (expr: Expr) => Expr;

/** With `planInputs`, all that knows each operator's inputs. An untouched operator comes back as the same object. */
export function mapInputs(plan: Plan, rewrite: PlanRewrite): Plan {
  switch (plan.kind) {
    case 'scan':
    case 'local':
    case 'range':
      return plan;
    case 'filter':
    case 'project':
    case 'aggregate':
    case 'sort':
    case 'limit':
    case 'window':
    case 'generate':
      return withParts(plan, { input: rewrite(plan.input) });
    case 'join':
      return withParts(plan, { left: rewrite(plan.left), right: rewrite(plan.right) });
    case 'union':
      return withParts(plan, { inputs: mapPreserving(plan.inputs, rewrite) });
  }
}

export function planInputs(plan: Plan): Plan[] {
  switch (plan.kind) {
    case 'scan':
    case 'local':
    case 'range':
      return [];
    case 'join':
      return [plan.left, plan.right];
    case 'union':
      return [...plan.inputs];
    default:
      return [plan.input];
  }
}

/** The same, where the scan of a CTE has its query for an input. */
export function inputsThroughScans(plan: Plan): Plan[] {
  return plan.kind === 'scan' && plan.table.common ? [plan.table.common.query] : planInputs(plan);
}

export function transformPlanUp(plan: Plan, rewrite: PlanRewrite): Plan {
  return rewrite(mapInputs(plan, (input) => transformPlanUp(input, rewrite)));
}

/** The one function that knows each operator's own expressions. It enters neither them nor the operator's inputs. */
export function mapExprs(plan: Plan, rewrite: ExprRewrite): Plan {
  switch (plan.kind) {
    case 'scan':
    case 'local':
    case 'range':
    case 'limit':
    case 'union':
      return plan;
    case 'join': {
      const mark = plan.mark?.test ? withParts(plan.mark, { test: rewrite(plan.mark.test) }) : plan.mark;
      return withParts(plan, { condition: rewrite(plan.condition), mark });
    }
    case 'filter':
      return withParts(plan, { condition: rewrite(plan.condition) });
    case 'project':
      return withParts(plan, { items: mapItems(plan.items, rewrite) });
    case 'sort':
      return withParts(plan, { keys: mapItems(plan.keys, rewrite) });
    case 'generate':
      return withParts(plan, { array: rewrite(plan.array) });
    case 'window':
      return withParts(plan, {
        partition: mapPreserving(plan.partition, rewrite),
        order: mapItems(plan.order, rewrite),
        calls: mapCalls(plan.calls, (call) => mapFrame(mapOperands(call, rewrite), rewrite)),
      });
    case 'aggregate':
      return withParts(plan, {
        keys: mapItems(plan.keys, rewrite),
        aggregates: mapCalls(plan.aggregates, (call) => mapOperands(call, rewrite)),
      });
  }
}

/** Each rule asks, and listing those of thousands of aggregates takes a step. */
const ownExprs = new WeakMap<Plan, readonly Expr[]>();

export function exprsOf(plan: Plan): readonly Expr[] {
  const known = ownExprs.get(plan);
  if (known) return known;
  const exprs: Expr[] = [];
  mapExprs(plan, (expr) => {
    exprs.push(expr);
    return expr;
  });
  ownExprs.set(plan, exprs);
  return exprs;
}

/** What a window evaluates, be it logical or physical. */
export function windowExprs(window: Omit<Window, 'input'>): readonly Expr[] {
  return exprsOf({ ...window, input: { kind: 'local', columns: [], rows: [] } });
}

// These do without `withParts`, which would allocate for each of thousands of items in every walk.

function mapItems<T extends { readonly expr: Expr }>(items: readonly T[], rewrite: ExprRewrite): readonly T[] {
  return mapPreserving(items, (item) => {
    const expr = rewrite(item.expr);
    return expr === item.expr ? item : { ...item, expr };
  });
}

function mapCalls<T extends { readonly call: unknown }>(
  items: readonly T[],
  change: (call: T['call']) => T['call'],
): readonly T[] {
  return mapPreserving(items, (item) => {
    const call = change(item.call);
    return call === item.call ? item : { ...item, call };
  });
}

function mapOperands<T extends Pick<AggregateCall, 'args' | 'filter' | 'order'>>(call: T, rewrite: ExprRewrite): T {
  const args = mapPreserving(call.args, rewrite);
  const filter = call.filter && rewrite(call.filter);
  const order = call.order && mapItems<SortKey>(call.order, rewrite);
  if (args === call.args && filter === call.filter && order === call.order) return call;
  // A spread that adds `filter` or `order` would give each copy a hidden class of its own.
  return Object.assign({}, call, { args, filter, order });
}

function mapFrame(call: WindowCall, rewrite: ExprRewrite): WindowCall {
  const { frame } = call;
  const start = mapBound(frame.start, rewrite);
  const end = mapBound(frame.end, rewrite);
  return start === frame.start && end === frame.end ? call : { ...call, frame: { ...frame, start, end } };
}

function mapBound(bound: Bound, rewrite: ExprRewrite): Bound {
  return bound.kind === 'value' ? withParts(bound, { expr: rewrite(bound.expr), key: rewrite(bound.key) }) : bound;
}
