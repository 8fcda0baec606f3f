import { canFail, columnsOf, type Expr, isDeterministic } from '@coppice/core';
import type { Classification, ClassifiedFilter } from '../classify/classify.ts';
import { Meanings } from '../logical/equivalence.ts';
import { provedNotNull, splitBy } from '../logical/predicates.ts';
import type { ScanSpec } from './scan-spec.ts';

export interface PlacedFilters extends Pick<ScanSpec, 'partitionFilters' | 'rowFilters' | 'skipFilters'> {
  /** The nondeterministic ones, since a scan is free to evaluate a filter twice, or not at all. */
  readonly aboveScan: readonly Expr[];
}

/** Says where each classified filter runs. */
export function placeFilters({ filters }: Classification): PlacedFilters {
  const exprs = (test: (filter: ClassifiedFilter) => boolean): Expr[] => filters.filter(test).map(({ expr }) => expr);
  const conjuncts = (kind: ClassifiedFilter['kind']): Expr[] =>
    exprs((filter) => filter.kind === kind && !filter.implied);
  // Taken out of its OR, a filter has lost what guarded it. It may then only skip, where an error counts as doubt.
  const selectsDirectories = ({ kind, implied, expr }: ClassifiedFilter): boolean =>
    kind === 'partition' && !(implied && canFail(expr));

  const pushed = conjuncts('pushed');
  const [residual, aboveScan] = splitBy(conjuncts('residual'), isDeterministic);
  // Pushed filters are cheap and never fail, so they go first. The rest keep the order in which they guard each other.
  const rowFilters = withoutNeedlessNotNull([...pushed, ...residual]);
  const checked = new Set(rowFilters);
  const skipping = withoutNeedlessNotNull([
    ...pushed,
    ...exprs((filter) => filter.implied && !selectsDirectories(filter)),
  ]);
  return {
    partitionFilters: withoutNeedlessNotNull(exprs(selectsDirectories)),
    rowFilters,
    skipFilters: skipping.filter((expr) => !checked.has(expr)),
    aboveScan,
  };
}

/** Drops `isnotnull(a)` where another conjunct rejects those rows before anything could fail on them. */
function withoutNeedlessNotNull(conjuncts: readonly Expr[]): Expr[] {
  const others = conjuncts.filter((conjunct) => conjunct.kind !== 'isNotNull');
  if (others.length === conjuncts.length) return others;
  const firstRisk = others.findIndex(canFail);
  const safe =
    firstRisk < 0 ? others : others.slice(0, firstRisk + Number(columnsOf([others[firstRisk]]).length === 1));
  const proved = new Meanings(provedNotNull(safe));
  return conjuncts.filter((conjunct) => conjunct.kind !== 'isNotNull' || !proved.has(conjunct.input));
}
