import { dottedPath, nameKey, structType, typeName } from '@coppice/core';
import type { ScanCounters, ScanDescription, ScanUsage, TableInfo } from '@coppice/planner';
import { newScanProfile } from '@coppice/scanner';
import { type OperatorMetrics, type SparkScan, splitList } from '@coppice/spark';
import { respellQuotedNames } from '@coppice/sql';
import { hadoopPath } from './table-reads.ts';

/** A filter that waits for another part of the query. */
const DYNAMIC = /^dynamicpruningexpression\(|subquery#\d/;

/** Spark's plan names files, so a scan is of the table whose location begins most like them. */
export function tableOf({ table: named, location }: SparkScan, tables: readonly TableInfo[]): TableInfo {
  const inCatalog = tables.filter((table) => table.location === '');
  const same = inCatalog.find(({ name }) => `.${nameKey(named)}`.endsWith(`.${nameKey(name)}`));
  // A table behind one of the cluster's views has no name in the query.
  if (named !== '' && inCatalog.length > 0) return same ?? { ...inCatalog[0], key: '', name: named };
  const spelled = `${location.replaceAll('file:///', 'file:/')}]`;
  const likeness = (table: TableInfo): number => {
    const own = `${hadoopPath(table.location)}]`;
    let length = 0;
    while (length < own.length && own[length] === spelled[length]) length++;
    return length;
  };
  return tables.reduce((best, table) => (likeness(table) > likeness(best) ? table : best));
}

/** Spark derives no filters, and does not say which are residual or why. */
export function describe(scan: SparkScan, table: TableInfo): ScanDescription {
  const { id, readSchema, pushedFilters } = scan;
  const texts = (filters: readonly string[], dynamic: boolean): string[] =>
    filters
      .filter((filter) => DYNAMIC.test(filter) === dynamic)
      .map((filter) => filter.replace(/(?<!pruning|subquery|=)#\d+L?/g, ''));
  return {
    id,
    table: table.name,
    readSchema,
    partitionFilters: texts(scan.partitionFilters, false),
    dataFilters: texts(scan.dataFilters, false),
    pushedFilters,
    residualFilters: [],
    derivedFilters: [],
    dynamicFilters: texts([...scan.partitionFilters, ...scan.dataFilters], true),
    reasons: [],
  };
}

/** What Spark does not tell is NaN, which passes no test of a count. Before a run, all are 0. */
export function countersOf(metrics: OperatorMetrics | undefined, hasRun: boolean): ScanCounters {
  const { counters } = newScanProfile();
  if (!hasRun) return counters;
  const told = (name: string): number => (metrics?.values[name] ? (metrics.values[name].value ?? 0) : Number.NaN);
  const untold = Object.fromEntries(Object.keys(counters).map((name) => [name, Number.NaN]));
  return {
    ...counters,
    ...untold,
    filesRead: told('numFiles'),
    bytesRead: told('filesSize'),
    rowsRead: told('numOutputRows'),
  };
}

/** As for a local scan, a filter that only excludes NULL counts for nothing. */
export function usageOf(scan: SparkScan, { location, columns, partitionColumns }: TableInfo): ScanUsage {
  const paths = leavesOf('', typeName(structType(columns)));
  const pruning = (dynamic: boolean): string[] => {
    const filters = scan.partitionFilters.filter((filter) => DYNAMIC.test(filter) === dynamic);
    const text = ` ${filters.join(' ').replace(/(?<!NOT )isnotnull\([^()]*#\d+L?\)/g, '')}`;
    return columns
      .map(({ name }) => name)
      .filter((name) => [' ', '(', ',', '-'].some((before) => text.includes(`${before}${name}#`)));
  };
  const pushed = respellQuotedNames(scan.pushedFilters.join().replace(/IsNotNull\([^()]*\)/g, ''), dottedPath);
  return {
    location,
    columns: paths,
    partitionColumns: [...new Set([...partitionColumns, ...pruning(false), ...pruning(true)])],
    hiddenPartitions: [],
    bucketColumns: [],
    read: leavesOf('', scan.readSchema),
    prunedStatically: pruning(false).map((name) => dottedPath(name)),
    prunedDynamically: pruning(true).map((name) => dottedPath(name)),
    joinedUnfiltered: [],
    pushed: paths.filter((path) => pushed.includes(`(${path},`) || pushed.includes(`(${path})`)),
    derived: [],
    residual: undefined,
    remarks: [
      `In Spark's plan, PartitionFilters: [${scan.partitionFilters.join(', ')}], PushedFilters: [${scan.pushedFilters.join(', ')}]`,
    ],
  };
}

/** The dotted paths of the innermost fields of a type, which is spelled as Spark prints it. */
function leavesOf(path: string, type: string): string[] {
  const [, kind, inside] = /^(array|struct)<(.*)>$/s.exec(type) ?? [];
  if (kind === undefined) return [path];
  if (kind === 'array') return leavesOf(path, inside);
  return splitList(inside, ',', '(<').flatMap((field) => {
    const colon = field.indexOf(':');
    return leavesOf(`${path && `${path}.`}${dottedPath(field.slice(0, colon))}`, field.slice(colon + 1));
  });
}
