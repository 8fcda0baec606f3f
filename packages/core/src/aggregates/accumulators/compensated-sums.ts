import { grown } from '../../memory/grow.ts';
import { DOUBLE } from '../../types/data-type.ts';
import { float64Vector, type Vector } from '../../vectors/vector.ts';
import { type Accumulator, asDoubles, type GroupedRows, groupIdsOf, presentRows } from '../accumulator.ts';

/**
 * Sums of doubles, each with the sum of its rounding errors beside it. That is about twice the precision, so the rounded
 * result is the same in any order of the rows, unless it lies extremely near the middle of two doubles.
 */
export class CompensatedSums implements Accumulator {
  #sums = new Float64Array(0);
  #errors = new Float64Array(0);
  #valid = new Uint8Array(0);
  #groupCount = 0;

  get byteSize(): number {
    return this.#sums.byteLength + this.#errors.byteLength + this.#valid.byteLength;
  }

  resize(groupCount: number): void {
    this.#sums = grown(this.#sums, groupCount);
    this.#errors = grown(this.#errors, groupCount);
    this.#valid = grown(this.#valid, groupCount);
    this.#groupCount = groupCount;
  }

  /** A state's two columns are added like any values. */
  add(input: GroupedRows): void {
    const rows = presentRows(input);
    if (rows.length > 0) for (const column of rows.columns) this.#addAll(groupIdsOf(rows), asDoubles(column));
  }

  merge(states: GroupedRows): void {
    this.add(states);
  }

  state(): Vector[] {
    return [this.#sums, this.#errors].map((values) => this.#vectorOf(values));
  }

  result(): Vector {
    return this.#vectorOf(this.#sums.map((sum, group) => sum + this.#errors[group]));
  }

  #addAll(groups: Int32Array, values: Float64Array): void {
    const [sums, errors, valid] = [this.#sums, this.#errors, this.#valid];
    for (let row = 0; row < groups.length; row++) {
      const group = groups[row];
      const before = sums[group];
      const sum = before + values[row];
      const added = sum - before;
      // An infinite sum has no error to keep, and gives NaN here.
      errors[group] += before - (sum - added) + (values[row] - added) || 0;
      sums[group] = sum;
      valid[group] = 1;
    }
  }

  #vectorOf(values: Float64Array): Vector {
    return float64Vector(DOUBLE, this.#valid.subarray(0, this.#groupCount), values.subarray(0, this.#groupCount));
  }
}
