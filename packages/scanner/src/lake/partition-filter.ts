import {
  atOnce,
  type Batch,
  type ColumnRef,
  type CoppiceError,
  columnsOf,
  compareValues,
  conjunctsOf,
  constantVector,
  type Expr,
  forEachInSteps,
  mapInSteps,
  noSteps,
  type Settings,
  type SortKey,
  type Steps,
  type Stride,
  sameExpr,
  sliceBatch,
  sortInSteps,
  strideForInSteps,
  toCoppiceError,
  type Value,
  vectorOf,
  vectorValues,
} from '@coppice/core';
import type { ScanProfile } from '@coppice/planner';
import { trialEvaluator } from '../pruner/enumeration.ts';
import { constantFacts, type Facts } from '../pruner/facts.ts';
import { LazyPruner } from '../pruner/lazy-pruner.ts';
import { ExactFilter } from './exact-filter.ts';
import { sameName } from './layout.ts';
import type { LakeEnvironment, ListingRequest } from './types.ts';

/** What the names on the way to a directory say about its rows. */
export interface Partition {
  /** Of the outermost partition columns. One that could not be read is `undefined`, and comes with a `failure`. */
  readonly values: readonly (Value | undefined)[];
  /** To be thrown if the directory turns out to hold data that no filter excludes. */
  readonly failure?: CoppiceError;
}

/** A directory among its siblings, which differ from it only in their last value. */
export interface Candidate {
  readonly value: Value | undefined;
  failure: CoppiceError | undefined;
}

/** An expression, and where its columns are among the partition columns. */
interface Bound {
  readonly expr: Expr;
  readonly layout: readonly ColumnRef[];
  /** For each column of `layout`, its level from 1, or Infinity for a column in the files. */
  readonly levels: readonly number[];
  /** The level at which all of its columns are known. */
  readonly depth: number;
  stride?: Stride;
}

interface Conjunct extends Bound {
  readonly exact: boolean;
  readonly pruner: LazyPruner;
  readonly filter: ExactFilter;
}

/**
 * Applies a request's filters to directories. A conjunct acts at each level that gives one of its columns:
 * through the pruner while others are still unknown, and then exactly, on a batch of directories at once.
 */
export class PartitionFilter {
  readonly #columns: readonly string[];
  readonly #settings: Settings;
  readonly #environment: LakeEnvironment;
  readonly #request: ListingRequest;
  readonly #profile: ScanProfile;
  readonly #order: (Bound & SortKey) | undefined;
  readonly #threshold: (() => Expr | undefined) | undefined;
  #conjuncts: readonly Conjunct[] | undefined;
  #lastThreshold: Conjunct | undefined;

  constructor(columns: readonly string[], request: ListingRequest, environment: LakeEnvironment, profile: ScanProfile) {
    const { settings } = environment;
    this.#columns = columns;
    this.#settings = settings;
    this.#environment = environment;
    this.#request = request;
    this.#profile = profile;
    this.#order = request.order && { ...request.order, ...this.#bind(request.order.expr) };
    this.#threshold = settings.pruning ? request.threshold : undefined;
  }

  /**
   * The candidates that may hold matching rows, the most promising first. They are at `level`, under `parent`.
   * At level 0 the one candidate is the root, which conjuncts without columns decide.
   */
  *select<T extends Candidate>(candidates: readonly T[], parent: Partition, level: number): Steps<readonly T[]> {
    let kept = candidates;
    for (const conjunct of this.#conjuncts ?? (yield* this.#bindFilters())) {
      if (kept.length === 0) break;
      if (level === 0 ? conjunct.depth > 0 : !conjunct.levels.includes(level)) continue;
      if (conjunct.depth > level) kept = this.#settings.pruning ? yield* prune(conjunct, kept, parent) : kept;
      else kept = yield* this.#decide(conjunct, kept, parent, level);
    }
    this.#profile.hasPrunedValues ||= kept.length < candidates.length && valuesIn(kept) < valuesIn(candidates);
    return this.#order?.depth === level && level > 0 ? yield* this.#sort(this.#order, kept, parent, level) : kept;
  }

  /** Whether no directory below this one can be left out or put in another order. */
  isSpentAt({ values }: Partition): boolean {
    const actsBelow = ({ levels }: Bound): boolean => levels.some((level) => level > values.length && level < Infinity);
    const conjuncts = this.#conjuncts ?? atOnce(this.#bindFilters());
    return !conjuncts.some(actsBelow) && !(this.#order && actsBelow(this.#order));
  }

  /** Whether a directory can still hold a row that reaches the current threshold. */
  reachesThreshold({ values }: Partition): boolean {
    const expr = this.#threshold?.();
    if (expr === undefined) return true;
    if (this.#lastThreshold === undefined || !sameExpr(expr, this.#lastThreshold.expr)) {
      this.#lastThreshold = this.#conjunct(expr, false);
    }
    const threshold = this.#lastThreshold;
    const isJudged = threshold.levels.some((level) => level <= values.length);
    return !isJudged || threshold.pruner.judge(factsOf(threshold, values)) !== 'none';
  }

  /** A directory that is bound to fail may lack a value, so it is left to the pruner. */
  *#decide<T extends Candidate>(
    conjunct: Conjunct,
    candidates: readonly T[],
    parent: Partition,
    level: number,
  ): Steps<readonly T[]> {
    const failing: T[] = [];
    const matching: T[] = [];
    yield* inRuns(conjunct, candidates, (run) => {
      const sound = run.filter(({ failure }) => failure === undefined);
      if (sound.length < run.length) failing.push(...run.filter(({ failure }) => failure !== undefined));
      return this.#addMatching(conjunct, sound, batchOf(conjunct, sound, parent, level), matching);
    });
    return failing.length === 0 ? matching : [...(yield* prune(conjunct, failing, parent)), ...matching];
  }

  *#addMatching<T extends Candidate>(conjunct: Conjunct, candidates: readonly T[], batch: Batch, to: T[]): Steps<void> {
    if (candidates.length === 0) return;
    try {
      const holds = yield* conjunct.filter.test(batch);
      to.push(...candidates.filter((_, row) => holds[row]));
    } catch (error) {
      if (candidates.length === 1) {
        if (conjunct.exact) candidates[0].failure = toCoppiceError(error);
        to.push(candidates[0]);
        return;
      }
      // Find the directories that it fails on. Only those with data, which nothing else excludes, will matter.
      const middle = batch.length >> 1;
      yield* this.#addMatching(conjunct, candidates.slice(0, middle), sliceBatch(batch, 0, middle), to);
      yield* this.#addMatching(conjunct, candidates.slice(middle), sliceBatch(batch, middle, batch.length), to);
    }
  }

  *#sort<T extends Candidate>(
    order: Bound & SortKey,
    candidates: readonly T[],
    parent: Partition,
    level: number,
  ): Steps<readonly T[]> {
    if (candidates.length <= 1) return candidates;
    const evaluate = trialEvaluator(order.expr, order.layout, this.#settings);
    const keyed: { readonly key: Value; readonly candidate: T }[] = [];
    yield* inRuns(order, candidates, (run) => {
      const keys = evaluate(batchOf(order, run, parent, level), vectorValues);
      if (keys) keyed.push(...run.map((candidate, row) => ({ key: keys[row], candidate })));
      return noSteps(undefined);
    });
    if (keyed.length < candidates.length) return candidates;
    const compare = (a: Value, b: Value): number => {
      const ascending = a === null || b === null ? order.nullsFirst : !order.descending;
      return ascending ? compareValues(a, b) : compareValues(b, a);
    };
    return yield* mapInSteps(yield* sortInSteps(keyed, (a, b) => compare(a.key, b.key)), ({ candidate }) => candidate);
  }

  /** Leaves out those that read only columns in the files, since no directory tells of them. */
  *#bindFilters(): Steps<readonly Conjunct[]> {
    const { filters, skipFilters } = this.#request;
    const conjuncts: Conjunct[] = [];
    const add = (exprs: readonly Expr[], exact: boolean): Steps<void> =>
      forEachInSteps(exprs.flatMap(conjunctsOf), (expr) => {
        const conjunct = this.#conjunct(expr, exact);
        if (conjunct.depth === 0 || conjunct.levels.some(Number.isFinite)) conjuncts.push(conjunct);
      });
    yield;
    yield* add(filters, true);
    if (this.#settings.pruning) yield* add(skipFilters, false);
    this.#conjuncts = conjuncts;
    return conjuncts;
  }

  #conjunct(expr: Expr, exact: boolean): Conjunct {
    const bound = this.#bind(expr);
    const filter = new ExactFilter(expr, bound.layout, this.#environment);
    return { exact, pruner: new LazyPruner(expr, this.#settings), filter, ...bound };
  }

  #bind(expr: Expr): Bound {
    const layout = columnsOf([expr]);
    const levels = layout.map(
      ({ name }) => this.#columns.findIndex((column) => sameName(column, name)) + 1 || Infinity,
    );
    return { expr, layout, levels, depth: levels.reduce((deepest, level) => Math.max(deepest, level), 0) };
  }
}

function valuesIn(candidates: readonly Candidate[]): number {
  return candidates.reduce((count, { value }) => (value === null ? count : count + 1), 0);
}

/** The candidates that the pruner cannot rule out. */
function* prune<T extends Candidate>(conjunct: Conjunct, candidates: readonly T[], parent: Partition): Steps<T[]> {
  const kept: T[] = [];
  for (const candidate of candidates) {
    const facts = factsOf(conjunct, [...parent.values, candidate.value]);
    if ((yield* conjunct.pruner.judgeInSteps(facts)) !== 'none') kept.push(candidate);
  }
  return kept;
}

function factsOf({ layout, levels }: Bound, values: Partition['values']): Facts {
  return ({ id }) => {
    const value = values[levels[layout.findIndex((column) => column.id === id)] - 1];
    return value === undefined ? undefined : constantFacts(value);
  };
}

/** Each run takes about a turn, however slow the expression is. */
function* inRuns<T>(bound: Bound, candidates: readonly T[], visit: (run: readonly T[]) => Steps<void>): Steps<void> {
  bound.stride ??= yield* strideForInSteps(bound.expr);
  yield;
  yield* bound.stride.over(candidates.length, function* (start, end) {
    yield* visit(candidates.slice(start, end));
    return true;
  });
}

/** One row for each candidate. */
function batchOf({ layout, levels }: Bound, candidates: readonly Candidate[], parent: Partition, level: number): Batch {
  const { length } = candidates;
  const ownValues = (): Value[] => candidates.map(({ value }) => value ?? null);
  const columns = layout.map(({ type }, i) =>
    levels[i] === level
      ? vectorOf(type, ownValues())
      : constantVector(type, parent.values[levels[i] - 1] ?? null, length),
  );
  return { length, columns };
}
