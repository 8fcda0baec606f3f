import {
  canFail,
  columnsOf,
  type Expr,
  findInSteps,
  forEachInSteps,
  forEachRunInSteps,
  isDeterministic,
  type Steps,
} from '@coppice/core';
import type { Classification, ClassifiedFilter } from '../classify/classify.ts';
import { Meanings } from '../logical/equivalence.ts';
import { provedNotNull } from '../logical/predicates.ts';
import type { ScanSpec } from './scan-spec.ts';

export interface PlacedFilters extends Pick<ScanSpec, 'partitionFilters' | 'rowFilters' | 'skipFilters'> {
  /** The nondeterministic ones, since a scan is free to evaluate a filter twice, or not at all. */
  readonly aboveScan: readonly Expr[];
}

/** Says where each classified filter runs. */
export function* placeFilters({ filters }: Classification): Steps<PlacedFilters> {
  const [partition, pushed, residual, implied, aboveScan]: Expr[][] = [[], [], [], [], []];
  const listFor = (filter: ClassifiedFilter): Expr[] => {
    // Taken out of its OR, a filter has lost what guarded it. It may then only skip, where an error counts as doubt.
    if (filter.kind === 'partition' && !(filter.implied && canFail(filter.expr))) return partition;
    if (filter.implied) return implied;
    if (filter.kind === 'pushed') return pushed;
    return isDeterministic(filter.expr) ? residual : aboveScan;
  };
  yield* forEachInSteps(filters, (filter) => listFor(filter).push(filter.expr));

  // Pushed filters are cheap and never fail, so they go first. The rest keep the order in which they guard each other.
  const rowFilters = yield* withoutNeedlessNotNull([...pushed, ...residual]);
  const checked = new Set(rowFilters);
  const skipping = yield* withoutNeedlessNotNull([...pushed, ...implied]);
  return {
    partitionFilters: yield* withoutNeedlessNotNull(partition),
    rowFilters,
    skipFilters: skipping.filter((expr) => !checked.has(expr)),
    aboveScan,
  };
}

/** Drops `isnotnull(a)` where another conjunct rejects those rows before anything could fail on them. */
function* withoutNeedlessNotNull(conjuncts: readonly Expr[]): Steps<Expr[]> {
  const others = conjuncts.filter((conjunct) => conjunct.kind !== 'isNotNull');
  if (others.length === conjuncts.length) return others;
  const risk = yield* findInSteps(others, canFail);
  const safe = risk ? others.slice(0, others.indexOf(risk) + Number(columnsOf([risk]).length === 1)) : others;
  yield;
  const proved = new Meanings();
  yield* forEachRunInSteps(safe, (run) => {
    for (const expr of provedNotNull(run)) proved.add(expr);
  });
  return conjuncts.filter((conjunct) => conjunct.kind !== 'isNotNull' || !proved.has(conjunct.input));
}
