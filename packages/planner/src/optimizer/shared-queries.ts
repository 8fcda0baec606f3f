import {
  allOf,
  anyOf,
  type ColumnRef,
  canFail,
  columnsOf,
  conjunctsOf,
  type Expr,
  isDeterministic,
  type Steps,
  substitute,
} from '@coppice/core';
import { filterBy } from '../logical/build.ts';
import type { PlanningContext } from '../logical/context.ts';
import { distinctExprs, Meanings } from '../logical/equivalence.ts';
import { type CommonQuery, outputOf, type Plan, passThrough, type Scan } from '../logical/plan.ts';
import { rewriteDown } from '../logical/plan-walk.ts';
import { readsOnly } from '../logical/predicates.ts';
import { BATCHES } from './batches.ts';
import { shareComparedAggregates } from './compared-aggregates.ts';
import { type Optimization, type RuleFiring, runBatches } from './driver.ts';

/** A random CTE or a compared aggregate, which runs once for all of its scans. */
export interface SharedQuery {
  readonly plan: Plan;
  /** What the scans call its columns, by position. */
  readonly names: readonly string[];
}

export interface OptimizedQuery extends Optimization {
  readonly shared: ReadonlyMap<CommonQuery, SharedQuery>;
}

/**
 * Optimizes a plan and the common queries that it scans. One that is scanned once takes the place of its scan. Any other
 * is optimized by itself, after all that scan it, for just what those still read.
 */
export function* optimizeQuery(analyzed: Plan, context: PlanningContext): Steps<OptimizedQuery> {
  const root = yield* shareComparedAggregates(analyzed, context.ids);
  const uses = yield* usesIn(root);
  if (uses.size === 0) return { ...(yield* runBatches(root, BATCHES, context)), shared: new Map() };

  const trace: RuleFiring[] = [];
  const readings = new Map<CommonQuery, Reading[]>([...uses.keys()].map((common) => [common, []]));
  function* optimize(start: Plan): Steps<Plan> {
    const whole = yield* forEachScan(start, (scan, common) => (uses.get(common) === 1 ? inlined(scan, common) : scan));
    const optimized = yield* runBatches(whole, BATCHES, context);
    for (const firing of optimized.trace) trace.push(firing);
    const conditions = new Map<Plan, Expr>();
    return yield* rewriteDown(optimized.plan, (node) => {
      if (node.kind === 'filter') conditions.set(node.input, node.condition);
      if (node.kind !== 'scan' || !node.table.common) return node;
      readings.get(node.table.common)?.push({ scan: node, condition: conditions.get(node) });
      return node;
    });
  }

  const plan = yield* optimize(root);
  const shared = new Map<CommonQuery, SharedQuery>();
  for (const [common, all] of [...readings].sort(([a], [b]) => b.number - a.number)) {
    if (all.length === 0) continue;
    const wanted = narrowed(common.query, all);
    shared.set(common, { plan: yield* optimize(wanted), names: outputOf(wanted).map(({ name }) => name) });
  }
  return { plan, trace, shared };
}

/** A scan of a CTE, and the filter right above it. */
interface Reading {
  readonly scan: Scan;
  readonly condition: Expr | undefined;
}

/** The columns and the rows that some scan wants. */
function narrowed(query: Plan, readings: readonly Reading[]): Plan {
  const byName = new Map(outputOf(query).map((column) => [column.name, column]));
  const filters = readings.map(({ scan, condition }) => {
    const own = new Map(scan.columns.map((column) => [column.id, byName.get(column.name) ?? column]));
    const conjuncts = condition ? conjunctsOf(condition).filter(isDeterministic) : [];
    return conjuncts.map((conjunct) => substitute(conjunct, own));
  });
  const read = new Set(readings.flatMap(({ scan }) => scan.columns.map(({ name }) => name)));
  const columns = outputOf(query).filter(({ name }) => read.has(name));
  return { kind: 'project', items: columns.map(passThrough), input: filterBy(wantedByAny(filters), query) };
}

/** Conjuncts that hold wherever all those of one filter do. */
function wantedByAny(filters: readonly (readonly Expr[])[]): Expr[] {
  const meanings = filters.map((conjuncts) => new Meanings(conjuncts));
  const isCommon = (conjunct: Expr): boolean => meanings.every((each) => each.has(conjunct));
  // One that can fail needs the guards before it.
  const unguarded = filters[0].findIndex((conjunct) => conjunct.kind !== 'isNotNull' && !isCommon(conjunct));
  const common = filters[0].filter((each, i) => isCommon(each) && (unguarded < 0 || i < unguarded || !canFail(each)));
  // In an OR, one that can fail may be moved ahead of its guard.
  const others = filters.map((conjuncts) => conjuncts.filter((each) => !isCommon(each) && !canFail(each)));
  // An OR that also reads an aggregate's results stays above it, so each column gets one of its own too.
  const onColumn = ({ id }: ColumnRef): Expr[][] =>
    others.map((conjuncts) => conjuncts.filter((each) => readsOnly(each, new Set([id]))));
  const choices = [others, ...columnsOf(others[0]).map(onColumn)];
  const ors = choices
    .filter((sides) => sides.every(({ length }) => length > 0))
    .map((sides) => anyOf(sides.map(allOf)));
  return distinctExprs([...common, ...ors]);
}

/** A scan inside a CTE counts once, however often that is scanned. */
function* usesIn(plan: Plan): Steps<Map<CommonQuery, number>> {
  const uses = new Map<CommonQuery, number>();
  yield* forEachScan(plan, (scan, common) => {
    uses.set(common, (uses.get(common) ?? 0) + 1);
    return uses.get(common) === 1 ? inlined(scan, common) : scan;
  });
  return uses;
}

/** Visits the scans of CTEs, and goes on into what `visit` puts in their place. */
function forEachScan(plan: Plan, visit: (scan: Scan, common: CommonQuery) => Plan): Steps<Plan> {
  return rewriteDown(plan, (node) =>
    node.kind === 'scan' && node.table.common ? visit(node, node.table.common) : node,
  );
}

function inlined({ columns }: Scan, { query }: CommonQuery): Plan {
  return { kind: 'project', items: outputOf(query).map((expr, i) => ({ column: columns[i], expr })), input: query };
}
