import { nameKey } from '@coppice/core';
import type { ScanDescription, ScanUsage } from '@coppice/planner';
import { respellQuotedNames } from '@coppice/sql';
import { publicName, resolveLocation } from '@coppice/storage';
import { invalidArgument } from '../api/arguments.ts';

/** A scan's filters, by where they act. */
export type ScanPlan = Omit<ScanDescription, 'id'>;

/** What `lake.plan`, `db.explain` and `db.query` give. */
export interface PlanWithScans {
  readonly scans: readonly ScanPlan[];
}

export interface JudgedScan extends ScanUsage {
  readonly report: ScanPlan;
}

/** Kept beside the reports, so that a result neither pays for the judgement nor carries its tables' schemas as JSON. */
const origins = new WeakMap<ScanPlan, Origin>();

interface Origin {
  readonly usage: () => ScanUsage;
  readonly hasPrunedValues?: boolean;
  /** Resolved, for a table of several paths. */
  readonly paths?: readonly string[];
}

export function rememberScan(report: ScanPlan, origin: Origin): void {
  origins.set(report, origin);
}

/** Whether `name` is that of the scan's table, or any of its paths. */
export function isScanOf(report: ScanPlan, name: string): boolean {
  if (tableKey(report.table) === tableKey(name)) return true;
  const paths = origins.get(report)?.paths ?? [];
  return paths.length > 0 && paths.includes(publicName(resolveLocation(name)));
}

/** A join with an unfiltered table counts as pruning only on the caller's word, or once a run has shown that it does. */
export function judge(report: ScanPlan, anyJoin = false): JudgedScan {
  const origin = origins.get(report);
  if (origin === undefined) throw invalidArgument('A scan', 'one that coppice gave, and not a copy', report);
  const scan = { ...origin.usage(), report };
  const isProved = origin.hasPrunedValues && prunedBy(scan).length === 0;
  if (!anyJoin && !isProved) return scan;
  return { ...scan, prunedDynamically: [...scan.prunedDynamically, ...scan.joinedUnfiltered], joinedUnfiltered: [] };
}

/** The columns by which a scan leaves files unopened. With none, it reads its table whole. */
export function prunedBy({ prunedStatically, prunedDynamically }: JudgedScan): string[] {
  return [...new Set([...prunedStatically, ...prunedDynamically])];
}

/** Spellings of one table's name have one key. */
export function tableKey(name: string): string {
  const unquoted = respellQuotedNames(name, (part) => part);
  return nameKey(unquoted).replace(/^(?:spark_catalog\.)?(?:default\.)?/, '');
}
