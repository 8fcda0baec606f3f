import { type ColumnRef, type Value, vectorOf } from '@coppice/core';
import { type ColumnFacts, constantFacts } from '@coppice/scanner';
import type { Rows } from './rows.ts';

// What the footer of a row group would say of a column, judged by some rows of a sample. In doubt it says less, since
// advice must not promise skipping that a rewrite will not give.

/** How often a sample must show each value, on average, to be taken to show them all. */
const FEWEST_REPEATS = 8;
/** A row group's range goes past that of its sampled rows, nearly always by less than so many of the gaps between them. */
const GAPS_UNSEEN = 3;
/** Rows in no order would have put this many outside a range before their absence is taken to show an order. */
const FEWEST_ROWS_MISSED = 6;

/** The ranks of the least and the greatest value. One that no value has stands for no bound. */
type RankRange = readonly [number, number];

/** For a column of which the rows show every value. */
export function exactFacts(sample: Rows, name: string, rows: readonly number[]): ColumnFacts {
  return factsWithin(sample, name, rows, (range) => range);
}

/** The first sort column comes in long runs, so a sample shows its dictionary. */
export function leadingFacts(
  sample: Rows,
  { name, type }: ColumnRef,
  rows: readonly number[],
  isSampled: boolean,
): ColumnFacts {
  const [values, ranks] = [sample.valuesOf(name), sample.ranksOf(name)];
  const distinct = rows.filter((row, i) => values[row] !== null && ranks[row] !== ranks[rows[i - 1]]);
  if (distinct.length > 0 && distinct.length * FEWEST_REPEATS <= rows.length) {
    const dictionary = distinct.map((row) => values[row]);
    return { ...exactFacts(sample, name, rows), values: vectorOf(type, dictionary) };
  }
  return factsWithin(sample, name, rows, (range) => (isSampled ? openAtEnds(sample, name, range) : range));
}

/** Of any other column a sample misses rare values, and those at the edges. */
export function sampledFacts(sample: Rows, name: string, rows: readonly number[]): ColumnFacts {
  const { values, rowsBefore } = sample.distinctOf(name);
  const present = sample.length - (values[0] === null ? rowsBefore[1] : 0);
  const mayBeMissed = (count: number): boolean => (rows.length * count) / sample.length < FEWEST_ROWS_MISSED;
  const facts = factsWithin(sample, name, rows, ([least, greatest]) => {
    if (mayBeMissed(present - (rowsBefore[greatest + 1] - rowsBefore[least]))) return [-1, values.length];
    const margin = Math.floor((GAPS_UNSEEN * (greatest - least)) / rows.length);
    return margin === 0 ? [least, greatest] : openAtEnds(sample, name, [least - margin, greatest + margin]);
  });
  if (!facts.mayHaveValue && present > 0 && mayBeMissed(present))
    return { ...facts, constant: undefined, mayHaveValue: true };
  const nulls = sample.length - present;
  return nulls > 0 && mayBeMissed(nulls) ? { ...facts, constant: undefined, mayBeNull: true } : facts;
}

/** The table's least and greatest values lie beyond the sample's. */
function openAtEnds(sample: Rows, name: string, [least, greatest]: RankRange): RankRange {
  const { values } = sample.distinctOf(name);
  const lowest = values[0] === null ? 1 : 0;
  return [least <= lowest ? -1 : least, greatest >= values.length - 1 ? values.length : greatest];
}

function factsWithin(
  sample: Rows,
  name: string,
  rows: readonly number[],
  widened: (range: RankRange) => RankRange,
): ColumnFacts {
  const [values, ranks] = [sample.valuesOf(name), sample.ranksOf(name)];
  let [least, greatest, mayBeNull] = [Infinity, -1, false];
  for (const row of rows) {
    if (values[row] === null) mayBeNull = true;
    else [least, greatest] = [Math.min(least, ranks[row]), Math.max(greatest, ranks[row])];
  }
  if (greatest < 0) return constantFacts(null);
  const distinct = sample.distinctOf(name).values;
  const [low, high] = widened([least, greatest]);
  if (low === high && !mayBeNull) return constantFacts(distinct[low]);
  const [min, max]: (Value | undefined)[] = [distinct[low], distinct[high]];
  // The writer leaves out the bounds of a row group that holds a NaN.
  const mayBeNaN = Number.isNaN(distinct[greatest]);
  return { ...(mayBeNaN ? {} : { min, max }), mayBeNull, mayHaveValue: true, mayBeNaN };
}
