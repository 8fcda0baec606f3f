import type { Steps } from '@coppice/core';
import type { PlanningContext } from '../logical/context.ts';
import { type CommonQuery, outputOf, type Plan, passThrough, type Scan } from '../logical/plan.ts';
import { rewriteDown } from '../logical/plan-walk.ts';
import { BATCHES } from './batches.ts';
import { type Optimization, type RuleFiring, runBatches } from './driver.ts';

/** The query of a CTE that runs once for all of its scans. */
export interface SharedQuery {
  readonly plan: Plan;
  /** What the scans call its columns, by position. */
  readonly names: readonly string[];
}

export interface OptimizedQuery extends Optimization {
  readonly shared: ReadonlyMap<CommonQuery, SharedQuery>;
}

/**
 * Optimizes a plan and the random CTEs that it scans. One that is scanned once takes the place of its scan. Any other
 * is optimized by itself, after all that scan it, for just the columns that those still read.
 */
export function* optimizeQuery(analyzed: Plan, context: PlanningContext): Steps<OptimizedQuery> {
  const uses = yield* usesIn(analyzed);
  if (uses.size === 0) return { ...(yield* runBatches(analyzed, BATCHES, context)), shared: new Map() };

  const trace: RuleFiring[] = [];
  const columnsRead = new Map<CommonQuery, Set<string>>();
  function* optimize(start: Plan): Steps<Plan> {
    const whole = yield* forEachScan(start, (scan, common) => (uses.get(common) === 1 ? inlined(scan, common) : scan));
    const optimized = yield* runBatches(whole, BATCHES, context);
    for (const firing of optimized.trace) trace.push(firing);
    return yield* forEachScan(optimized.plan, (scan, common) => {
      columnsRead.set(common, new Set([...(columnsRead.get(common) ?? []), ...scan.columns.map(({ name }) => name)]));
      return scan;
    });
  }

  const plan = yield* optimize(analyzed);
  const shared = new Map<CommonQuery, SharedQuery>();
  for (const common of [...uses.keys()].sort((a, b) => b.number - a.number)) {
    const read = columnsRead.get(common);
    if (!read) continue;
    const columns = outputOf(common.query).filter(({ name }) => read.has(name));
    const narrowed = yield* optimize({ kind: 'project', items: columns.map(passThrough), input: common.query });
    shared.set(common, { plan: narrowed, names: columns.map(({ name }) => name) });
  }
  return { plan, trace, shared };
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
