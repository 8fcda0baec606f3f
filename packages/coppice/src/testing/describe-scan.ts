import type { HiddenPartition } from '@coppice/planner';
import { type JudgedScan, prunedBy } from './scans.ts';

/** A scan's classification with every reason and rewrite, for whoever must find out why a check failed. */
export function describeScan(scan: JudgedScan, heading: string, isAboutPruning: boolean): string {
  const { partitionColumns, hiddenPartitions, bucketColumns, prunedStatically, prunedDynamically, report } = scan;
  const lines = [
    `Partitioned by: ${listed([...partitionColumns, ...hiddenPartitions.map(({ term }) => term)])}`,
    ...(bucketColumns.length > 0 ? [`Bucketed by: ${listed(bucketColumns)}`] : []),
    `Pruned by: ${listed([...prunedStatically, ...prunedDynamically.map((name) => `${name} (dynamically)`)])}`,
    `Reads: ${listed(scan.read)}`,
    ...report.reasons.flatMap(({ kind, filter, reason, rewrite }) => [
      `${kind} ${filter}: ${reason}`,
      ...(rewrite ? [`  Rewrite: ${rewrite}`] : []),
    ]),
    ...scan.remarks,
    ...(isAboutPruning && scan.joinedUnfiltered.length > 0 ? [unfilteredJoin(scan.joinedUnfiltered)] : []),
    ...(isAboutPruning && prunedBy(scan).length === 0 && !scan.hasHeldCondition ? [whyWhole(scan)] : []),
  ];
  return [heading, ...lines].join('\n  ');
}

/** Names one of the scans that a query makes of a table, which are in the order of its plan. */
export function scanName(scan: JudgedScan, all: readonly JudgedScan[]): string {
  const name = `Scan of ${scan.report.table}`;
  if (all.length === 1) return name;
  return `${name} at index ${all.indexOf(scan)}, one of ${all.length}${scan.reader ? ` (for ${scan.reader})` : ''}`;
}

function unfilteredJoin(columns: readonly string[]): string {
  return (
    `The join on ${listed(columns)} does not count: its other side has no filter, so its keys may name every partition. ` +
    'Filter that side, or run the query (analyze) to show that partitions are skipped.'
  );
}

const HIDDEN_REMEDIES: Readonly<Record<HiddenPartition['tells'], (path: string) => string>> = {
  value: (path) => `add a condition on ${path} alone, with AND`,
  range: (path) => `test ${path} with =, <, > or IN`,
  hash: (path) => `test ${path} with = or IN`,
};

function whyWhole({ partitionColumns, hiddenPartitions, bucketColumns, report }: JudgedScan): string {
  const remedies = [
    ...(partitionColumns.length > 0 ? [`add a condition on ${partitionColumns.join(' or ')} alone, with AND`] : []),
    ...new Set(hiddenPartitions.map(({ path, tells }) => HIDDEN_REMEDIES[tells](path))),
    ...(bucketColumns.length > 0 ? [`test ${bucketColumns.join(' and ')} with = or IN`] : []),
  ];
  if (remedies.length === 0) return 'The table has no partitions or buckets, so no filter keeps a file closed.';
  const onlyNull = report.partitionFilters.length > 0 ? 'Its partition filters rule out no value but NULL. ' : '';
  return `${onlyNull}To prune, ${remedies.join(', or ')}.`;
}

export function listed(names: readonly string[]): string {
  return names.length > 0 ? names.join(', ') : 'nothing';
}
