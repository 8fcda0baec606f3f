import {
  type Arena,
  asBytes,
  type Batch,
  flatten,
  grown,
  isNested,
  layoutOf,
  nearestDoubles,
  newFloat64s,
  newInt32s,
  type Selection,
  type SortDirection,
  takeBatch,
  type Vector,
} from '@coppice/core';
import type { GroupLimit } from '@coppice/planner';
import { KeyTable } from '../hashing/key-table.ts';
import { expandWord } from '../hashing/word-ranges.ts';
import { columnsAt, type WindowOperands, type WindowSpec } from './operands.ts';

/** A row that makes the list costs a step for each place, so past this many, sorting all rows is the safer way. */
const MOST_PLACES = 128;
/** Past this many, finding a row's partition misses the CPU's cache, and costs more than sending the row on. */
const MOST_PARTITIONS = 1 << 16;
const MOST_SCORES = 1 << 22;
/** As many as a double holds exactly. */
const PREFIX_BYTES = 6;

export function groupLimiterFor(
  { groupLimit, order }: WindowSpec,
  operands: WindowOperands,
  arena?: Arena,
): GroupLimiter | undefined {
  const key = order.at(0);
  const isUseful = groupLimit && groupLimit.count <= MOST_PLACES && key && !isNested(key.expr.type);
  return isUseful ? new GroupLimiter(groupLimit, key, operands, arena) : undefined;
}

/**
 * Drops rows that cannot be among the first of their partition. It keeps no rows, only each partition's best scores,
 * which are doubles that never contradict the first order key. Rows that tie on it pass, and the sort decides.
 */
export class GroupLimiter {
  readonly #operands: WindowOperands;
  readonly #direction: SortDirection;
  readonly #places: number;
  readonly #tiesSharePlace: boolean;
  readonly #partitions: KeyTable;
  /** The lowest scores of each partition, ascending. */
  #best = new Float64Array(0);

  constructor({ ranking, count }: GroupLimit, direction: SortDirection, operands: WindowOperands, arena?: Arena) {
    this.#operands = operands;
    this.#direction = direction;
    this.#places = count;
    this.#tiesSharePlace = ranking === 'dense_rank';
    this.#partitions = new KeyTable(
      operands.partition.map((position) => operands.exprs[position].type),
      { arena },
    );
  }

  get byteSize(): number {
    return this.#partitions.byteSize + this.#best.byteLength;
  }

  /** The rows that neither an earlier row nor one of their own rules out. */
  contenders(rows: Batch): Batch {
    const places = this.#places;
    if (this.#partitions.count > MOST_PARTITIONS) return rows;
    const { partition, order } = this.#operands;
    const groups = expandWord(this.#partitions.insert(columnsAt(rows, partition), rows.length).ids, rows.length);
    if (this.#partitions.count * places > MOST_SCORES) return rows;
    const scores = scoresOf(rows.columns[order[0]], this.#direction);
    this.#best = grown(this.#best, this.#partitions.count * places, Infinity);
    if (places === 1) keepLowest(this.#best, groups, scores);
    else this.#enter(groups, scores);
    const kept = rowsWithin(this.#best, places, groups, scores);
    return kept.length === rows.length ? rows : takeBatch(rows, kept);
  }

  #enter(groups: Int32Array, scores: Float64Array): void {
    const [best, places] = [this.#best, this.#places];
    for (let row = 0; row < scores.length; row++) {
      const score = scores[row];
      let place = groups[row] * places;
      const last = place + places - 1;
      if (score >= best[last]) continue;
      while (best[place] < score) place++;
      if (this.#tiesSharePlace && best[place] === score) continue;
      for (let at = last; at > place; at--) best[at] = best[at - 1];
      best[place] = score;
    }
  }
}

/** With few rows to a partition, whether a row improves on it is a coin toss, so the loop does not branch on that. */
function keepLowest(best: Float64Array, groups: Int32Array, scores: Float64Array): void {
  const pair = new Float64Array(2);
  for (let row = 0; row < scores.length; row++) {
    const group = groups[row];
    pair[0] = best[group];
    pair[1] = scores[row];
    best[group] = pair[+(pair[1] < pair[0])];
  }
}

/** The rows whose score is no worse than the last place of their partition. */
function rowsWithin(best: Float64Array, places: number, groups: Int32Array, scores: Float64Array): Selection {
  const kept = newInt32s(scores.length);
  let count = 0;
  for (let row = 0; row < scores.length; row++) {
    kept[count] = row;
    count += +(scores[row] <= best[groups[row] * places + places - 1]);
  }
  return kept.subarray(0, count);
}

/** A row with a lower score comes earlier. */
function scoresOf(key: Vector, { descending, nullsFirst }: SortDirection): Float64Array {
  const flat = flatten(key);
  const values = layoutOf(key.type) === 'bytes' ? prefixesOf(flat) : nearestDoubles(flat);
  const sign = descending ? -1 : 1;
  const scores = newFloat64s(values.length);
  for (let row = 0; row < scores.length; row++)
    scores[row] = sign * (Number.isNaN(values[row]) ? Infinity : values[row]);
  const { valid } = flat;
  const ofNull = nullsFirst ? -Infinity : Infinity;
  if (valid !== null) for (let row = 0; row < scores.length; row++) if (valid[row] === 0) scores[row] = ofNull;
  return scores;
}

function prefixesOf(text: Vector): Float64Array {
  const { bytes, starts, ends, length } = asBytes(text);
  const prefixes = newFloat64s(length);
  for (let row = 0; row < length; row++) {
    let prefix = 0;
    for (let at = starts[row]; at < starts[row] + PREFIX_BYTES; at++)
      prefix = prefix * 256 + (at < ends[row] ? bytes[at] : 0);
    prefixes[row] = prefix;
  }
  return prefixes;
}
