import { grown } from '../../memory/grow.ts';
import { kernels } from '../../memory/kernels.ts';
import { PREFETCH_ROWS, prefetchDoubles } from '../../memory/prefetch.ts';
import { newFloat64s, newInt32s, withScratch } from '../../memory/scratch.ts';
import { addressOf, suitsKernels, writeWith } from '../../memory/staging.ts';
import { type DataType, layoutOf } from '../../types/data-type.ts';
import { compareNumbers, compareValues, type Value } from '../../types/value.ts';
import { vectorOf } from '../../vectors/build.ts';
import { rowComparator } from '../../vectors/compare.ts';
import { doublesOf } from '../../vectors/doubles.ts';
import { valueReader } from '../../vectors/read.ts';
import { allRows } from '../../vectors/take.ts';
import type { Selection, Vector } from '../../vectors/vector.ts';
import {
  type Accumulator,
  type GroupedRows,
  groupIdsOf,
  hasFewGroups,
  presentRows,
  withoutRepeats,
} from '../accumulator.ts';

/** -1 to prefer the least, and 1 the greatest. */
export type Preference = -1 | 1;

export interface PickRule {
  /** The types of the inputs. The first is the value to pick and the last is the key, so one input may be both. */
  readonly types: readonly DataType[];
  readonly prefers: Preference;
  readonly onTie: 'first' | 'last';
}

/** A guess at what one kept value costs on the JavaScript heap. */
const VALUE_BYTES = 48;
const NO_ROW = -1;

/** Keeps, for each group, the row with the best key that is not NULL. */
export class Picks implements Accumulator {
  readonly #rule: PickRule;
  /** The kept rows, by input and then by group. */
  readonly #kept: Value[][];
  /** Each group's best row in the batch at hand. */
  #leaders = new Int32Array(0);

  constructor(rule: PickRule) {
    this.#rule = rule;
    this.#kept = rule.types.map(() => []);
  }

  get byteSize(): number {
    return this.#leaders.byteLength + this.#kept.length * this.#kept[0].length * VALUE_BYTES;
  }

  resize(groupCount: number): void {
    this.#leaders = grown(this.#leaders, groupCount, NO_ROW);
    for (const values of this.#kept) while (values.length < groupCount) values.push(null);
  }

  add(input: GroupedRows): void {
    const keyIndex = this.#kept.length - 1;
    const distinct = withoutRepeats(input);
    const rows = presentRows(distinct, [distinct.columns[keyIndex]]);
    const readers = rows.columns.map(valueReader);
    const keys = this.#kept[keyIndex];
    for (const group of this.#elect(rows.columns[keyIndex], groupIdsOf(rows))) {
      const row = this.#leaders[group];
      this.#leaders[group] = NO_ROW;
      const key = readers[keyIndex](row);
      if (keys[group] !== null && !this.#wins(compareValues(key, keys[group]))) continue;
      keys[group] = key;
      if (keyIndex > 0) this.#kept[0][group] = readers[0](row);
    }
  }

  merge(states: GroupedRows): void {
    this.add(states);
  }

  state(): Vector[] {
    return this.#rule.types.map((type, i) => vectorOf(type, this.#kept[i]));
  }

  result(): Vector {
    return vectorOf(this.#rule.types[0], this.#kept[0]);
  }

  /** Finds the leaders within the vector, so that only they become values. Returns the groups that have one. */
  #elect(key: Vector, groups: Int32Array): Selection {
    const compare = key.kind === 'constant' ? () => 0 : rowComparator(key, key);
    const leaders = this.#leaders;
    const led = newInt32s(groups.length);
    let count = 0;
    for (let row = 0; row < groups.length; row++) {
      const group = groups[row];
      if (leaders[group] === NO_ROW) led[count++] = group;
      else if (!this.#wins(compare(row, leaders[group]))) continue;
      leaders[group] = row;
    }
    return led.subarray(0, count);
  }

  /** Whether a later row replaces an earlier one, given how their keys compare. */
  #wins(order: number): boolean {
    return order === 0 ? this.#rule.onTie === 'last' : order * this.#rule.prefers > 0;
  }
}

/** The least or greatest value of each group. */
export function extremes(type: DataType, prefers: Preference): Accumulator {
  const layout = layoutOf(type);
  const isNumber = layout !== 'bytes' && layout !== 'list' && layout !== 'struct';
  return isNumber ? new NumberExtremes(type, prefers) : new Picks({ types: [type], prefers, onTie: 'first' });
}

class NumberExtremes implements Accumulator {
  readonly #type: DataType;
  readonly #prefers: Preference;
  /** NaN until a group has a value, so that its first row takes the same slow branch as any improvement. */
  #best = new Float64Array(0);
  #seen = new Uint8Array(0);
  #groupCount = 0;
  /** Takes the values that doubles cannot hold. */
  #wide: Picks | undefined;

  constructor(type: DataType, prefers: Preference) {
    this.#type = type;
    this.#prefers = prefers;
  }

  get byteSize(): number {
    return this.#best.byteLength + this.#seen.byteLength + (this.#wide?.byteSize ?? 0);
  }

  resize(groupCount: number): void {
    this.#best = grown(this.#best, groupCount, Number.NaN);
    this.#seen = grown(this.#seen, groupCount);
    this.#groupCount = groupCount;
    this.#wide?.resize(groupCount);
  }

  add(input: GroupedRows): void {
    const rows = presentRows(withoutRepeats(input));
    const { groups } = rows;
    const values = doublesOf(rows.columns[0]);
    const [best, sign] = [this.#best, this.#prefers];
    if (values === undefined) {
      this.#wide ??= new Picks({ types: [this.#type], prefers: sign, onTie: 'first' });
      this.#wide.resize(this.#groupCount);
      this.#wide.add(rows);
    } else if (typeof groups === 'number') {
      if (values.length > 0) this.#offer(groups, extremeOf(values, sign));
    } else if (hasFewGroups(rows, this.#groupCount)) {
      const improving = improvingRows(values, groups, sign, best.subarray(0, this.#groupCount));
      for (let i = 0; i < improving.length; i++) this.#offer(groups[improving[i]], values[improving[i]]);
    } else {
      for (let start = 0; start < groups.length; start += PREFETCH_ROWS) {
        const end = Math.min(start + PREFETCH_ROWS, groups.length);
        prefetchDoubles(best, groups, start, end);
        for (let row = start; row < end; row++) {
          if (!(sign * values[row] <= sign * best[groups[row]])) this.#offer(groups[row], values[row]);
        }
      }
    }
  }

  merge(states: GroupedRows): void {
    this.add(states);
  }

  state(): Vector[] {
    return [this.result()];
  }

  result(): Vector {
    const narrow = this.#narrow();
    if (this.#wide === undefined) return narrow;
    this.#wide.add({ length: narrow.length, columns: [narrow], groups: allRows(narrow.length) });
    return this.#wide.result();
  }

  #offer(group: number, value: number): void {
    if (this.#seen[group] === 1 && compareNumbers(value, this.#best[group]) * this.#prefers <= 0) return;
    this.#best[group] = value;
    this.#seen[group] = 1;
  }

  #narrow(): Vector {
    const length = this.#groupCount;
    const values = this.#best.subarray(0, length);
    const column = { type: this.#type, length, valid: this.#seen.subarray(0, length) };
    const layout = layoutOf(this.#type);
    if (layout === 'bool') return { kind: 'bool', ...column, values: new Uint8Array(values) };
    if (layout === 'int32') return { kind: 'int32', ...column, values: new Int32Array(values) };
    return { kind: 'float64', ...column, values };
  }
}

/** At least the rows that improve on what their group has had before them. */
function improvingRows(values: Float64Array, groups: Int32Array, sign: Preference, best: Float64Array): Selection {
  const rows = newInt32s(values.length);
  const count = writeWith(rows, (output) => {
    const running = newFloat64s(best.length);
    running.set(best);
    return kernels().improvingRows(addressOf(values), addressOf(groups), rows.length, sign, addressOf(running), output);
  });
  return rows.subarray(0, count);
}

/** NaN is greater than every number. Of equal values, which the two zeros are, this gives the first. */
function extremeOf(values: Float64Array, sign: Preference): number {
  const { length } = values;
  if (suitsKernels(length)) {
    const found = withScratch(() => kernels().extremeOf(addressOf(values), length, sign));
    if (!Number.isNaN(found)) return found === 0 ? values[values.indexOf(0)] : found;
  }
  let best = values[0];
  for (let row = 1; row < length; row++) if (sign * compareNumbers(values[row], best) > 0) best = values[row];
  return best;
}
