import {
  allOf,
  columnsOf,
  conjunctsOf,
  type EvalContext,
  type Expr,
  filterInSteps,
  forEachInSteps,
  isDeterministic,
  isShort,
  type Steps,
  study,
} from '@coppice/core';
import { idsOf } from '../logical/build.ts';
import { distinctExprs, distinctInSteps, Meanings } from '../logical/equivalence.ts';
import { fingerprintOf } from '../logical/fingerprint.ts';
import { bottomUp, rewriteEach } from '../logical/long-rewrite.ts';
import { partitionColumnsOf, type Scan } from '../logical/plan.ts';
import { readsOnly } from '../logical/predicates.ts';
import { Derivation } from './derive.ts';
import { residualReason } from './residual-reason.ts';
import { isPushable } from './source-filter.ts';
import { exactly, type Implied, weakenInSteps } from './weaken.ts';

/** The earliest place where a filter can act. */
export type FilterKind = 'partition' | 'pushed' | 'residual' | 'derived' | 'dynamic';

export interface ClassifiedFilter {
  readonly kind: Exclude<FilterKind, 'dynamic'>;
  readonly expr: Expr;
  /** It is no conjunct of the predicate but follows from one, so it may skip data and need not be checked. */
  readonly implied: boolean;
  readonly reason: string;
  /** A condition that keeps the same rows, and that prunes in other engines too. */
  readonly rewrite?: Expr;
}

export interface Classification {
  /** Those that are not `implied` are exactly the predicate's conjuncts, in its order. */
  readonly filters: readonly ClassifiedFilter[];
  /** What the predicate says about file columns alone, pushable or not. */
  readonly dataFilters: readonly Expr[];
}

const REASONS = {
  partition: 'It reads only partition columns, so directory names decide it and no row is tested.',
  pushed: 'It tests columns against constants, so statistics skip row groups and pages. The rows left are checked.',
  notNull: 'Null counts skip the row groups and pages that hold nothing but NULL.',
  weakerPartition: 'Every side of a residual OR limits the partition columns, so other directories are skipped.',
  weakerPushed: 'Every side of a residual OR limits the file columns, so statistics skip data outside those limits.',
  derivedPartition: 'It follows from a residual filter, and skips directories.',
  derivedData:
    'It follows from a residual filter, and tests columns against constants, so statistics skip data with it.',
} as const;

/** Sorts the conjuncts of a scan's optimized predicate by where they can act. It serves planning, EXPLAIN and the API. */
export function* classify(conjuncts: readonly Expr[], scan: Scan, context: EvalContext): Steps<Classification> {
  const partition = idsOf(partitionColumnsOf(scan));
  const sides: Sides = { partition, data: idsOf(scan.columns.filter(({ id }) => !partition.has(id))), context };
  // Columns are shown as the table spells them, however the query did.
  const spelled = new Map(scan.columns.map((column) => [column.id, column]));
  const respell = bottomUp((node) => (node.kind === 'column' ? (spelled.get(node.id) ?? node) : node));
  const distinct = yield* distinctInSteps(yield* rewriteEach(conjuncts, respell));

  const found: ClassifiedFilter[] = [];
  const dataFilters: Expr[] = [];
  for (const conjunct of distinct) {
    const part = yield* classifyConjunct(conjunct, sides);
    for (const filter of part.filters) found.push(filter);
    dataFilters.push(...part.dataFilters);
  }
  const known = new Meanings();
  if (found.some(({ implied }) => implied)) {
    for (const { expr } of found) {
      if (!isShort(expr)) yield* study(expr);
      yield* fingerprintOf.inSteps(expr);
      yield;
    }
    yield* forEachInSteps(distinct, (conjunct) => known.add(conjunct));
  }
  return { filters: yield* filterInSteps(found, ({ implied, expr }) => !implied || known.add(expr)), dataFilters };
}

/** The ids of a scan's two kinds of column. */
interface Sides {
  readonly partition: ReadonlySet<number>;
  readonly data: ReadonlySet<number>;
  readonly context: EvalContext;
}

function* classifyConjunct(expr: Expr, sides: Sides): Steps<Classification> {
  if (!isShort(expr)) yield* study(expr);
  const columns = columnsOf([expr]);
  yield;
  const isOn = (side: ReadonlySet<number>): boolean => columns.every(({ id }) => side.has(id));
  if (!isDeterministic(expr) || columns.length === 0)
    return { filters: [yield* residual(expr, sides)], dataFilters: [] };
  if (isOn(sides.partition)) {
    return { filters: [{ kind: 'partition', expr, implied: false, reason: REASONS.partition }], dataFilters: [] };
  }
  if ((yield* isPushable.inSteps(expr)) && isOn(sides.data)) {
    const reason = expr.kind === 'isNotNull' ? REASONS.notNull : REASONS.pushed;
    return { filters: [{ kind: 'pushed', expr, implied: false, reason }], dataFilters: [expr] };
  }
  return yield* classifyResidual(expr, sides);
}

function* classifyResidual(expr: Expr, sides: Sides): Steps<Classification> {
  const onPartitions = yield* partOn(expr, sides.partition);
  const onData = readsOnly(expr, sides.data) ? [expr] : yield* partOn(expr, sides.data);
  yield;
  const pushed = onData.filter(isPushable);
  const derive = (columns: ReadonlySet<number>): Steps<Implied | undefined> =>
    new Derivation(columns, sides.context).fromInSteps(expr);
  const forDirectories = onPartitions.length === 0 ? yield* derive(sides.partition) : undefined;
  const forStatistics = yield* derive(sides.data);
  yield;
  const beyondSpark = (found: Implied | undefined): Expr[] =>
    found ? distinctExprs(conjunctsOf(found.expr), pushed) : [];

  const derived = [
    ...implied('derived', beyondSpark(forDirectories), REASONS.derivedPartition),
    ...implied('derived', beyondSpark(forStatistics), REASONS.derivedData),
  ];
  yield;
  const withDerived = derived.length > 0 ? allOf([expr, ...derived.map((filter) => filter.expr)]) : undefined;
  return {
    filters: [
      { rewrite: forStatistics?.exact ? forStatistics.expr : withDerived, ...(yield* residual(expr, sides)) },
      ...implied('partition', onPartitions, REASONS.weakerPartition),
      ...implied('pushed', pushed, REASONS.weakerPushed),
      ...derived,
    ],
    dataFilters: onData,
  };
}

/** What the conjunct says about these columns alone, if anything. */
function* partOn(conjunct: Expr, columns: ReadonlySet<number>): Steps<Expr[]> {
  const part = yield* weakenInSteps(conjunct, (leaf) => (readsOnly(leaf, columns) ? exactly(leaf) : undefined));
  return part ? [part.expr] : [];
}

function* residual(expr: Expr, { partition, context }: Sides): Steps<ClassifiedFilter> {
  return { kind: 'residual', expr, implied: false, reason: yield* residualReason(expr, partition, context) };
}

function implied(kind: ClassifiedFilter['kind'], exprs: readonly Expr[], reason: string): ClassifiedFilter[] {
  return exprs.map((expr) => ({ kind, expr, implied: true, reason }));
}
