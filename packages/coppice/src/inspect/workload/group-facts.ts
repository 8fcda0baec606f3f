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

/** Whether a column may have NULLs, and values. */
export type Presence = Pick<ColumnFacts, 'mayBeNull' | 'mayHaveValue'>;

/** For a column of which the rows show every value. */
export function exactFacts(sample: Rows, name: string, rows: readonly number[]): ColumnFacts {
  return factsWithin(sample, name, rows, (range) => range);
}

/**
 * For the first sort column, in the rows from `start` to `end` of a sorted partition. It comes in long runs, so a sample
 * shows its dictionary. What the sample missed lies between two runs, or at an end of the partition, with NULLs first.
 * `inTable` is absent where the sample is the whole table.
 */
export function leadingFacts(
  sample: Rows,
  { name, type }: ColumnRef,
  partition: readonly number[],
  [start, end]: readonly [number, number],
  inTable: Presence | undefined,
): ColumnFacts {
  const [values, ranks, distinct] = [sample.valuesOf(name), sample.ranksOf(name), sample.distinctOf(name)];
  // Values that the sample missed between two groups belong to one of them.
  const rows = partition.slice(start, inTable ? end + 1 : end);
  const [isFirst, isLast] = [start === 0, end >= partition.length];
  const mayHide = (count: number): boolean => inTable !== undefined && mayBeMissed(count, partition, sample);
  const seen = factsWithin(sample, name, rows, ([least, greatest]) => [
    (isFirst || values[rows[0]] === null) && mayHide(distinct.rowsBefore[least] - nullsIn(sample, name)) ? -1 : least,
    isLast && mayHide(sample.length - distinct.rowsBefore[greatest + 1]) ? distinct.values.length : greatest,
  ]);
  const possible = { mayBeNull: isFirst && !!inTable?.mayBeNull, mayHaveValue: isLast && !!inTable?.mayHaveValue };
  const facts = withUnseen(seen, possible, sample, name, partition);
  if (facts.min === undefined || facts.max === undefined) return facts;
  const present = rows.filter((row) => values[row] !== null);
  // With those that only other partitions showed.
  const dictionary = distinct.values.slice(ranks[present[0]], ranks[present[present.length - 1]] + 1);
  return dictionary.length * FEWEST_REPEATS <= present.length
    ? { ...facts, values: vectorOf(type, dictionary) }
    : facts;
}

/** Of any other column a sample misses rare values, and those at the edges. */
export function sampledFacts(sample: Rows, name: string, rows: readonly number[], inTable: Presence): ColumnFacts {
  const { values, rowsBefore } = sample.distinctOf(name);
  const present = sample.length - nullsIn(sample, name);
  const seen = factsWithin(sample, name, rows, ([least, greatest]) => {
    const outside = present - (rowsBefore[greatest + 1] - rowsBefore[least]);
    if (mayBeMissed(outside, rows, sample)) return [-1, values.length];
    const margin = Math.floor((GAPS_UNSEEN * (greatest - least)) / rows.length);
    return margin === 0 ? [least, greatest] : openAtEnds(sample, name, [least - margin, greatest + margin]);
  });
  return withUnseen(seen, inTable, sample, name, rows);
}

/** Allows for the NULLs, or the values, that are `possible` in a row group and too rare for its sampled rows to show. */
function withUnseen(
  facts: ColumnFacts,
  possible: Presence,
  sample: Rows,
  name: string,
  rows: readonly number[],
): ColumnFacts {
  const nulls = nullsIn(sample, name);
  if (!facts.mayHaveValue && possible.mayHaveValue && mayBeMissed(sample.length - nulls, rows, sample))
    return { ...facts, constant: undefined, mayHaveValue: true };
  const mayBeNull = !facts.mayBeNull && possible.mayBeNull && mayBeMissed(nulls, rows, sample);
  return mayBeNull ? { ...facts, constant: undefined, mayBeNull } : facts;
}

/** Whether `count` of the sample's rows are so few that it shows nothing if none is among `rows`. */
function mayBeMissed(count: number, rows: readonly number[], sample: Rows): boolean {
  return (rows.length * count) / sample.length < FEWEST_ROWS_MISSED;
}

function nullsIn(sample: Rows, name: string): number {
  const { values, rowsBefore } = sample.distinctOf(name);
  return values[0] === null ? rowsBefore[1] : 0;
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
