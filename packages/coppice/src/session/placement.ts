import type { WriteSummary } from '@coppice/executor';
import type { ExplainedPlan, ExplainMode, QueryProfile } from '@coppice/planner';
import type { PlacedWrite } from '../cluster/remote-write.ts';
import type { StatementContext } from './context.ts';
import type { Outcome } from './outcome.ts';
import type { PreparedQuery } from './prepared-query.ts';

/** Where a query runs, and why. */
export interface Placement {
  readonly where: 'local' | 'remote';
  /** The cluster that it runs on, without any secret. */
  readonly cluster?: string;
  readonly reason: string;
}

/** A planned query, in this process or on a cluster. */
export interface PlacedQuery extends Outcome {
  /** Only this process measures in this form. */
  readonly profile?: QueryProfile;
  explain(mode: ExplainMode, hasRun: boolean): Promise<{ text: string; json(): ExplainedPlan }>;
}

export interface Placed {
  readonly query: PlacedQuery;
  /** Absent where there was no choice. */
  readonly placement?: Placement;
  /** Present for a write that the cluster does. */
  write?(): Promise<WriteSummary>;
}

export function place(query: PreparedQuery, context: StatementContext, write?: PlacedWrite): Placed | Promise<Placed> {
  return context.cluster && !query.standsForNoQuery ? context.cluster.place(query, context, write) : { query };
}

export function placementText({ cluster = 'this process', reason }: Placement): string {
  return `== Placement ==\nRuns on: ${cluster}\nReason: ${reason}\n\n`;
}
