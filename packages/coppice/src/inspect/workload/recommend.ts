import { type ColumnRef, columnsOf, isIntegral, nameKey, pauseOrStop } from '@coppice/core';
import type { Layout, WorkloadReport } from '../report.ts';
import { groupedBy, sampleOf, sum } from '../sample.ts';
import { isAdvisable, type Survey, soundLayout } from '../survey.ts';
import { Arranger } from './arrangement.ts';
import type { WorkloadScan } from './queries.ts';
import { sampleRows } from './row-sample.ts';
import type { Rows } from './rows.ts';
import { ScanCost, skippingConjuncts } from './scan-cost.ts';

/** The search tries this many of the most filtered columns, on this many of the scans. */
const [MOST_CANDIDATES, MOST_SCANS] = [8, 64];
/** The partitionings, best first, for which sort orders are tried. */
const SHORTLIST = 4;
/** The share of today's bytes that a column must save to be part of a layout. */
const COLUMN_TOLL = 0.005;
const FEWEST_ROWS_PER_PARTITION = 16;

/**
 * The layout from which the estimable scans would read the fewest bytes, among those whose partitions are of a sound
 * size. The other scans still tell which columns are filtered, and which a join prunes by.
 */
export async function recommendLayout(
  scans: readonly WorkloadScan[],
  estimable: readonly WorkloadScan[],
  survey: Survey,
): Promise<WorkloadReport | undefined> {
  const { visit, footers } = survey;
  if (estimable.length === 0 || footers.groups.length === 0) return undefined;
  const { partitionColumns } = visit.table;
  const current = scans.filter(({ readsPast }) => !readsPast);
  const uses = filterUses(current);
  const columns = footers.shape.spec.output.filter(
    ({ name }) => uses.has(nameKey(name)) || partitionColumns.includes(name),
  );
  const sample = await sampleRows(columns, survey);
  if (sample.length === 0) return undefined;

  const arranger = new Arranger(survey, columns, sample);
  const present = arranger.present();
  const costed = estimable.map(({ query, spec, mayReadLess }) => {
    const cost = new ScanCost(spec, sample, present.groups, survey);
    return { query, mayReadLess, cost, bytesNow: cost.bytesIn(present) };
  });
  const toll = COLUMN_TOLL * sum(costed, ({ bytesNow }) => bytesNow);
  const judges = sampleOf(costed, MOST_SCANS);
  const ranked = async (layouts: readonly Layout[]): Promise<Layout[]> => {
    const scores = new Map<Layout, number>();
    for (const layout of layouts) {
      await pauseOrStop(visit.environment.signal);
      const arrangement = arranger.rewritten(layout);
      // Queries that the file does not hold may rely on today's partition columns, so those are free.
      const added = [...layout.partitionBy.filter((name) => !partitionColumns.includes(name)), ...layout.sortBy];
      scores.set(
        layout,
        toll * added.length + sum(judges, ({ item, weight }) => weight * item.cost.bytesIn(arrangement)),
      );
    }
    return layouts.toSorted((a, b) => (scores.get(a) ?? 0) - (scores.get(b) ?? 0));
  };

  const useOf = ({ name }: ColumnRef): number => uses.get(nameKey(name)) ?? 0;
  const candidates = columns
    .filter(useOf)
    .sort((a, b) => useOf(b) - useOf(a))
    .slice(0, MOST_CANDIDATES);
  const extended = (layout: Layout): Layout[] =>
    candidates
      .filter(({ name }) => ![...layout.partitionBy, ...layout.sortBy].includes(name))
      .map(({ name }) => ({ ...layout, sortBy: [...layout.sortBy, name] }));
  const sound = soundLayout(survey);
  const isPinned = current.some(({ prunedByJoin }) => prunedByJoin);
  const options = isPinned ? [] : partitionings(candidates, sample, arranger, survey);
  const shortlist = (await ranked(options.map((partitionBy) => ({ partitionBy, sortBy: [] })))).slice(0, SHORTLIST);
  const finalists: Layout[] = [];
  for (const unsorted of [{ ...sound, sortBy: [] }, ...shortlist, ...(isPinned ? [] : [NO_LAYOUT])]) {
    // The columns that a join prunes by must go on skipping, as a sort order if they cannot stay partitions.
    const base = isPinned ? sound : unsorted;
    const [once] = await ranked([base, ...extended(base)]);
    finalists.push(once === base ? base : (await ranked([once, ...extended(once)]))[0]);
  }
  const [best] = await ranked(finalists);

  const after = arranger.rewritten(best);
  const queries = groupedBy(costed, ({ query }) => query).map((group) => ({
    ...group[0].query,
    atMost: group.some(({ mayReadLess }) => mayReadLess),
    bytesNow: Math.round(sum(group, ({ bytesNow }) => bytesNow)),
    bytesAfter: Math.round(sum(group, ({ cost }) => cost.bytesIn(after))),
  }));
  return {
    ...best,
    bytesNow: sum(queries, ({ bytesNow }) => bytesNow),
    bytesAfter: sum(queries, ({ bytesAfter }) => bytesAfter),
    rowsSampled: sample.length,
    queries,
  };
}

const NO_LAYOUT: Layout = { partitionBy: [], sortBy: [] };

/** How many conjuncts read each column, by `nameKey`. The `isnotnull` that the optimizer adds counts for none. */
function filterUses(scans: readonly WorkloadScan[]): Map<string, number> {
  const uses = new Map<string, number>();
  for (const conjunct of scans.flatMap(({ spec }) => skippingConjuncts(spec))) {
    for (const { name } of columnsOf([conjunct])) {
      uses.set(nameKey(name), (uses.get(nameKey(name)) ?? 0) + Number(conjunct.kind !== 'isNotNull'));
    }
  }
  return uses;
}

/** The lists of one or two columns that give partitions of a sound size. */
function partitionings(candidates: readonly ColumnRef[], sample: Rows, arranger: Arranger, survey: Survey): string[][] {
  const { table, environment } = survey.visit;
  const most = Math.min(environment.settings.maxPartitions, sample.length / FEWEST_ROWS_PER_PARTITION);
  const countOf = (names: readonly string[]): number => arranger.directoriesBy(names).partitions.length;
  const isSound = (names: readonly string[]): boolean =>
    names.length < table.columns.length &&
    countOf(names) <= most &&
    isAdvisable(arranger.directoriesBy(names).partitions, survey.rule);
  const singles = candidates
    .filter((column) => table.partitionColumns.includes(column.name) || survivesAsName(column, sample, survey))
    .map(({ name }) => name)
    .filter((name) => isSound([name]))
    .sort((a, b) => countOf([a]) - countOf([b]));
  const pairs = singles.flatMap((outer, i) => singles.slice(i + 1).map((inner) => [outer, inner]));
  return [...singles.map((name) => [name]), ...pairs.filter(isSound)];
}

/** Whether a column's values read back from directory names as they were. `'01'` and `''` would not. */
function survivesAsName(column: ColumnRef, sample: Rows, { footers }: Survey): boolean {
  const { name, type } = column;
  if (type.kind !== 'string') return isIntegral(type) || type.kind === 'date';
  // A rare empty string escapes the sample, but not the bounds.
  const input = footers.shape.inputOf(column, []);
  if (footers.groups.some(({ evidence }) => evidence[input]?.facts?.min === '')) return false;
  return sample.valuesOf(name).every((value) => value === null || /^\p{L}.{0,63}$/u.test(String(value)));
}
