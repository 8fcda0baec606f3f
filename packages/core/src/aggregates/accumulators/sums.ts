import { grown } from '../../memory/grow.ts';
import { kernels } from '../../memory/kernels.ts';
import { PREFETCH_ROWS, prefetchDoubles } from '../../memory/prefetch.ts';
import { newBytes, newFloat64s } from '../../memory/scratch.ts';
import { addressOf, writeWith } from '../../memory/staging.ts';
import { type DataType, DOUBLE, decimalType, MAX_DECIMAL_PRECISION } from '../../types/data-type.ts';
import { vectorOf } from '../../vectors/build.ts';
import { doublesOf } from '../../vectors/doubles.ts';
import { allRows, flatten } from '../../vectors/take.ts';
import type { Float64Vector, Vector } from '../../vectors/vector.ts';
import { WORD_RANGE, wordsOf } from '../../vectors/words.ts';
import {
  type Accumulator,
  asDoubles,
  type GroupedRows,
  groupIdsOf,
  hasFewGroups,
  presenceIn,
  presentRows,
  withoutMostlyNull,
} from '../accumulator.ts';

/**
 * The sum of no values. Adding anything but -0 changes it for good, and `value + 0` is never -0,
 * so a sum needs no flag beside it, and a row touches one place in memory.
 */
const EMPTY = -0;
const MAX_SAFE = Number.MAX_SAFE_INTEGER;
/** The type of exact sums, which may in fact have more digits. */
const UNBOUNDED = decimalType(MAX_DECIMAL_PRECISION, 0);

/** Sums are their own state: merging them is adding them. */
abstract class Sums implements Accumulator {
  protected sums = new Float64Array(0);
  protected groupCount = 0;

  get byteSize(): number {
    return this.sums.byteLength;
  }

  resize(groupCount: number): void {
    this.sums = grown(this.sums, groupCount, EMPTY);
    this.groupCount = groupCount;
  }

  /** How large a batch's values may be together, for a plain sum of them to be right. */
  protected abstract readonly limit: number;
  /** Takes rows without NULLs. */
  protected abstract addPresent(rows: GroupedRows): void;
  abstract result(): Vector;

  add(input: GroupedRows): void {
    const rows = withoutMostlyNull(input);
    const present = presentRows(this.#subtotals(rows) ?? rows);
    if (present.length > 0) this.addPresent(present);
  }

  merge(states: GroupedRows): void {
    this.add(states);
  }

  state(): Vector[] {
    return [this.result()];
  }

  /** The batch as one row for each group, if a kernel can sum it. */
  #subtotals(rows: GroupedRows): GroupedRows | undefined {
    const { groups, length, columns } = rows;
    const values = hasFewGroups(rows, this.groupCount) ? doublesOf(columns[0]) : undefined;
    const valid = presenceIn(columns);
    if (values === undefined || valid === undefined) return undefined;
    const ids = typeof groups === 'number' ? null : groups;
    const sums = newFloat64s(ids ? this.groupCount : 1).fill(EMPTY);
    const fits = writeWith(sums, (output) => {
      const address = addressOf(values);
      kernels().sumByGroup(address, addressOf(valid), addressOf(ids), length, output);
      return this.limit === Infinity || kernels().sumMagnitudes(address, length) <= this.limit;
    });
    if (!fits) return undefined;
    return { length: sums.length, columns: [sumVector(DOUBLE, sums)], groups: ids ? allRows(sums.length) : groups };
  }
}

function sumVector(type: DataType, values: Float64Array): Float64Vector {
  const valid = newBytes(values.length);
  for (let group = 0; group < values.length; group++) valid[group] = Object.is(values[group], EMPTY) ? 0 : 1;
  return { kind: 'float64', type, length: values.length, valid: valid.includes(0) ? valid : null, values };
}

export class DoubleSums extends Sums {
  protected readonly limit = Infinity;

  protected addPresent(rows: GroupedRows): void {
    const [sums, groups, values] = [this.sums, groupIdsOf(rows), asDoubles(rows.columns[0])];
    for (let start = 0; start < groups.length; start += PREFETCH_ROWS) {
      const end = Math.min(start + PREFETCH_ROWS, groups.length);
      prefetchDoubles(sums, groups, start, end);
      for (let row = start; row < end; row++) sums[groups[row]] += values[row] + 0;
    }
  }

  result(): Vector {
    return sumVector(DOUBLE, this.sums.subarray(0, this.groupCount));
  }
}

/** Exact sums of integers of any size. Each is a safe integer, plus 2^32 times a sum of the same kind. */
export class IntegerSums extends Sums {
  protected readonly limit = MAX_SAFE;
  #carries: IntegerSums | undefined;

  override get byteSize(): number {
    return super.byteSize + (this.#carries?.byteSize ?? 0);
  }

  override resize(groupCount: number): void {
    super.resize(groupCount);
    this.#carries?.resize(groupCount);
  }

  protected addPresent(rows: GroupedRows): void {
    const [column] = rows.columns;
    if (column.kind === 'constant' && typeof rows.groups === 'number') {
      const value = typeof column.value === 'bigint' ? column.value : BigInt(Number(column.value));
      this.#addBigint(rows.groups, value * BigInt(rows.length));
      return;
    }
    const values = doublesOf(column);
    if (values === undefined) this.#addWide(column, groupIdsOf(rows));
    else this.#addToEach(values, groupIdsOf(rows));
  }

  result(): Vector {
    if (this.#carries === undefined) return sumVector(UNBOUNDED, this.sums.subarray(0, this.groupCount));
    const total = (group: number): bigint | null => (Object.is(this.sums[group], EMPTY) ? null : this.#total(group));
    return vectorOf(
      UNBOUNDED,
      Array.from({ length: this.groupCount }, (_, group) => total(group)),
    );
  }

  #total(group: number): bigint {
    return BigInt(this.sums[group]) + (this.#carries ? this.#carries.#total(group) << 32n : 0n);
  }

  #addToEach(values: Float64Array, groups: Int32Array): void {
    const { sums } = this;
    for (let start = 0; start < groups.length; start += PREFETCH_ROWS) {
      const end = Math.min(start + PREFETCH_ROWS, groups.length);
      prefetchDoubles(sums, groups, start, end);
      for (let row = start; row < end; row++) {
        const group = groups[row];
        const sum = sums[group] + (values[row] + 0);
        if (Math.abs(sum) <= MAX_SAFE) sums[group] = sum;
        else this.#addSafe(group, values[row]);
      }
    }
  }

  #addWide(column: Vector, groups: Int32Array): void {
    const flat = flatten(column);
    if (flat.kind === 'wide' && !(flat.values instanceof BigInt64Array)) {
      for (const [row, value] of flat.values.entries()) this.#addBigint(groups[row], value);
      return;
    }
    const [low, high] = wordsOf(flat);
    const parts = newFloat64s(low.length);
    for (let row = 0; row < low.length; row++) parts[row] = low[row] >>> 0;
    this.#addToEach(parts, groups);
    for (let row = 0; row < low.length; row++) parts[row] = high[row];
    this.#carry().#addToEach(parts, groups);
  }

  #addBigint(group: number, value: bigint): void {
    const isSafe = Number.isSafeInteger(Number(value));
    this.#addSafe(group, Number(isSafe ? value : BigInt.asUintN(32, value)));
    if (!isSafe) this.#carry().#addBigint(group, value >> 32n);
  }

  #addSafe(group: number, value: number): void {
    const sum = this.sums[group];
    const carried =
      Math.abs(sum + value) <= MAX_SAFE ? 0 : Math.trunc(sum / WORD_RANGE) + Math.trunc(value / WORD_RANGE);
    this.sums[group] = (carried === 0 ? sum + value : (sum % WORD_RANGE) + (value % WORD_RANGE)) + 0;
    if (carried !== 0) this.#carry().#addSafe(group, carried);
  }

  #carry(): IntegerSums {
    if (this.#carries === undefined) {
      this.#carries = new IntegerSums();
      this.#carries.resize(this.groupCount);
    }
    return this.#carries;
  }
}
