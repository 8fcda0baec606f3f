import type { Settings, Steps } from '@coppice/core';
import type { PlanningContext } from './logical/context.ts';
import type { CommonQuery, Plan } from './logical/plan.ts';
import type { RuleFiring } from './optimizer/driver.ts';
import { optimizeQuery, type SharedQuery } from './optimizer/shared-queries.ts';
import type { DynamicFilter } from './physical/dynamic-filter.ts';
import { operatorsOf, type PhysicalPlan } from './physical/plan.ts';
import { PhysicalPlanner, type PlannedScan } from './physical/planner.ts';

/** Every stage of one query's plan. Only `physical` is needed to run it; the rest explains it. */
export interface QueryPlan {
  readonly analyzed: Plan;
  readonly optimized: Plan;
  readonly shared: ReadonlyMap<CommonQuery, SharedQuery>;
  /** Its output matches that of `analyzed` by position, which has the result's column names. */
  readonly physical: PhysicalPlan;
  readonly trace: readonly RuleFiring[];
  readonly scans: readonly PlannedScan[];
  /** The dynamic filters that joins give to each scan, by the scan's id. */
  readonly joinFilters: ReadonlyMap<number, readonly DynamicFilter[]>;
  readonly context: Settings;
}

export function* planQuery(analyzed: Plan, context: PlanningContext): Steps<QueryPlan> {
  const { settings } = context;
  const { plan: optimized, trace, shared } = yield* optimizeQuery(analyzed, context);
  const planner = new PhysicalPlanner(settings, shared);
  const physical = yield* planner.plan(optimized);
  yield;
  const { scans } = planner;
  return {
    analyzed,
    optimized,
    shared,
    physical,
    trace,
    scans,
    joinFilters: joinFiltersOf(physical),
    context: settings,
  };
}

function joinFiltersOf(physical: PhysicalPlan): Map<number, DynamicFilter[]> {
  const byScan = new Map<number, DynamicFilter[]>();
  for (const filter of operatorsOf(physical).flatMap((each) => (each.kind === 'join' ? each.dynamicFilters : [])))
    byScan.set(filter.scan, [...(byScan.get(filter.scan) ?? []), filter]);
  return byScan;
}
