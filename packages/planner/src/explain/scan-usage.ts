import { columnsOf, compare, type DataType, dottedPath, type Expr, formatExpr, internalError } from '@coppice/core';
import type { ClassifiedFilter } from '../classify/classify.ts';
import { HiddenPartitions } from '../classify/hidden-partitions.ts';
import { listsValuesOf, narrowedPaths, pathsIn } from '../classify/narrowing.ts';
import { idsOf } from '../logical/build.ts';
import type { HiddenPartition } from '../logical/plan.ts';
import { type FileScanExec, inputsOf, type JoinExec, type PhysicalPlan } from '../physical/plan.ts';
import type { PlannedScan } from '../physical/planner.ts';
import { isSelection } from '../physical/selection.ts';
import type { QueryPlan } from '../plan-query.ts';
import { heldConditions } from './held-conditions.ts';
import { operatorInWords } from './operator-words.ts';

/** What a scan does with each column. A field of a struct is a `dottedPath`, and all are spelled as in the table. */
export interface ScanUsage {
  readonly location: string;
  /** What takes its rows, which tells it from other scans of its table. */
  readonly reader?: string;
  /** Every column of the table, down to its innermost fields. */
  readonly columns: readonly string[];
  readonly partitionColumns: readonly string[];
  readonly hiddenPartitions: readonly HiddenPartition[];
  readonly bucketColumns: readonly string[];
  /** Those of `columns` that are read from files. */
  readonly read: readonly string[];
  /** The columns of partitions, hidden partitions and buckets by which files go unopened, for constants and for rows met on the way. */
  readonly prunedStatically: readonly string[];
  readonly prunedDynamically: readonly string[];
  /** Those that a join prunes with the keys of an unfiltered table, which may well be all their values. */
  readonly joinedUnfiltered: readonly string[];
  readonly pushed: readonly string[];
  readonly derived: readonly string[];
  /** Unknown for a scan that another engine planned. */
  readonly residual: readonly string[] | undefined;
  /** The query has a condition on partition columns that does not reach the scan, and a remark says why. */
  readonly hasHeldCondition?: boolean;
  /** What the settings, and the joins and filters above the scan, do for it, or why they cannot. */
  readonly remarks: readonly string[];
}

/** The one judgement of whether a scan prunes, for assertions and for the command. */
export function scanUsage(plan: QueryPlan, id: number): ScanUsage {
  const scan = plan.scans.find(({ operator }) => operator.id === id);
  if (scan === undefined) throw internalError(`Scan ${id} is not part of this query.`);
  const { operator, columns, classification } = scan;
  const { table, spec } = operator;
  const isPartition = (name: string): boolean => table.partitionColumns.includes(name);
  const filters = (kind: ClassifiedFilter['kind']): Expr[] =>
    classification.filters.filter((filter) => filter.kind === kind).map(({ expr }) => expr);
  const onDirectories = [...filters('partition'), ...filters('derived')].filter((expr) =>
    columnsOf([expr]).every(({ name }) => isPartition(name)),
  );
  const bucketColumns = spec.buckets?.columns.map(({ name }) => name) ?? [];
  const skipping = [...filters('pushed'), ...filters('derived')];
  const { pruning, filterPushdown } = plan.context;
  const picksBuckets =
    pruning &&
    spec.buckets?.count !== 1 &&
    bucketColumns.every((name) => skipping.some((expr) => listsValuesOf(name, expr)));
  // Files are ruled out for their hidden partitions as they are for their statistics.
  const acting = pruning && filterPushdown ? table.hiddenPartitions : [];
  const hidden = new HiddenPartitions({ table: { ...table, hiddenPartitions: acting }, columns }, plan.context);
  const byHidden = classification.filters.flatMap(({ expr }) => hidden.prunedBy(expr));
  const above = pathUp(operator, plan.physical);
  const held = heldConditions(operator, above);
  const joins = pruning ? above.filter((each) => each.kind === 'join') : [];
  const hasFewKeys = (join: JoinExec): boolean => join.type === 'single' || isSelection(join[join.first]);
  return {
    location: table.location,
    reader: readerOf(above),
    columns: table.columns.flatMap(({ name, type }) => leavesOf(dottedPath(name), type)),
    partitionColumns: table.partitionColumns,
    hiddenPartitions: table.hiddenPartitions ?? [],
    bucketColumns,
    read: columns
      .filter(({ name }) => !isPartition(name))
      .flatMap(({ name, type }) => leavesOf(dottedPath(name), type)),
    prunedStatically: distinct([
      ...onDirectories.flatMap(narrowedPaths),
      ...byHidden,
      ...(picksBuckets ? bucketColumns.map((name) => dottedPath(name)) : []),
    ]),
    prunedDynamically: distinct([
      ...prunedByJoins(scan, hidden, joins.filter(hasFewKeys)),
      ...(pruning && filterPushdown && spec.rowFilters.length === 0 ? orderingColumns(operator) : []),
    ]),
    joinedUnfiltered: prunedByJoins(
      scan,
      hidden,
      joins.filter((join) => !hasFewKeys(join)),
    ),
    pushed: distinct(filters('pushed').flatMap(narrowedPaths)),
    derived: distinct(filters('derived').flatMap(narrowedPaths)),
    residual: distinct(filters('residual').flatMap(pathsIn)),
    hasHeldCondition: held.length > 0,
    remarks: [
      ...above.flatMap(remarkOn),
      ...held.map(({ condition, reason }) => `above the scan ${formatExpr(condition, plan.context)}: ${reason}`),
      ...remarkOnOrder(operator, plan),
      ...remarkOnSettings(operator, plan),
    ],
  };
}

/** The operators from a scan up to `root`, or none if it is not under it. */
function pathUp(scan: FileScanExec, root: PhysicalPlan): PhysicalPlan[] {
  const below = inputsOf(root).flatMap((input) => pathUp(scan, input));
  return root === scan || below.length > 0 ? [...below, root] : [];
}

function leavesOf(path: string, type: DataType): string[] {
  if (type.kind === 'array') return leavesOf(path, type.element);
  return type.kind === 'struct'
    ? type.fields.flatMap(({ name, type }) => leavesOf(`${path}.${dottedPath(name)}`, type))
    : [path];
}

function prunedByJoins(
  { operator, columns }: PlannedScan,
  hidden: HiddenPartitions,
  joins: readonly JoinExec[],
): string[] {
  const own = idsOf(columns);
  const filters = joins.flatMap(({ dynamicFilters }) => dynamicFilters).filter(({ scan }) => scan === operator.id);
  const targets = filters.filter(({ onPartitions }) => onPartitions).map(({ target }) => target);
  return distinct([
    // The condition on a scalar subquery also reads the subquery's column.
    ...columnsOf(targets).flatMap(({ id, name }) => (own.has(id) ? dottedPath(name) : [])),
    ...filters
      .filter(({ onPartitions }) => !onPartitions)
      .flatMap(({ target, source }) => hidden.prunedBy(source ? compare('=', target, source) : target)),
  ]);
}

/** The partition columns by which a scan visits the best directories first, to skip those that come too late. */
function orderingColumns({ spec, table }: FileScanExec): string[] {
  const names = columnsOf(spec.topK ? [spec.topK.expr] : []).map(({ name }) => name);
  return names.every((name) => table.partitionColumns.includes(name)) ? names.map((name) => dottedPath(name)) : [];
}

function remarkOnOrder(scan: FileScanExec, { context }: QueryPlan): string[] {
  if (orderingColumns(scan).length === 0) return [];
  if (!context.pruning || !context.filterPushdown)
    return ['A top-k, min or max prunes only with coppice.pruning.enabled and spark.sql.parquet.filterPushdown on.'];
  return scan.spec.rowFilters.length > 0
    ? ['Its top-k, min or max does not count: it reads on until it has rows that pass its filters, which none may do.']
    : [];
}

function readerOf(above: readonly PhysicalPlan[]): string {
  const reader = above.find(({ kind }) => kind !== 'fileScan' && kind !== 'project' && kind !== 'filter');
  return reader ? operatorInWords(reader) : 'the result';
}

function remarkOn(operator: PhysicalPlan): string[] {
  if (operator.kind === 'join') return [`join: ${operator.verdict.reason}`];
  if (operator.kind === 'sharedScan' && operator.isCache)
    return ['cache: It holds all the rows that reach it, so only a filter or a join before cache() can prune.'];
  return [];
}

function remarkOnSettings({ table }: FileScanExec, { context }: QueryPlan): string[] {
  if (!context.pruning) return ['coppice.pruning.enabled is off, so no join, bucket or hidden partition prunes.'];
  if (context.filterPushdown || !table.hiddenPartitions?.length) return [];
  return ['spark.sql.parquet.filterPushdown is off, so no hidden partition prunes.'];
}

function distinct(names: readonly string[]): string[] {
  return [...new Set(names)];
}
