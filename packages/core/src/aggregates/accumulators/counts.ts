import { grown } from '../../memory/grow.ts';
import { kernels } from '../../memory/kernels.ts';
import { PREFETCH_ROWS, prefetchDoubles } from '../../memory/prefetch.ts';
import { newInt32s } from '../../memory/scratch.ts';
import { addressOf, writeWith } from '../../memory/staging.ts';
import { BIGINT } from '../../types/data-type.ts';
import type { Validity, Vector } from '../../vectors/vector.ts';
import {
  type Accumulator,
  asDoubles,
  type GroupedRows,
  groupIdsOf,
  hasFewGroups,
  presenceIn,
  withoutMostlyNull,
} from '../accumulator.ts';

/** Counts the rows in which no input is NULL. */
export class Counts implements Accumulator {
  #counts = new Float64Array(0);
  #groupCount = 0;

  get byteSize(): number {
    return this.#counts.byteLength;
  }

  resize(groupCount: number): void {
    this.#counts = grown(this.#counts, groupCount);
    this.#groupCount = groupCount;
  }

  add(input: GroupedRows): void {
    const rows = typeof input.groups === 'number' ? input : withoutMostlyNull(input);
    const counts = this.#counts;
    const valid = presenceIn(rows.columns);
    if (valid === undefined) return;
    if (typeof rows.groups === 'number') {
      let count = valid === null ? rows.length : 0;
      if (valid !== null) for (let row = 0; row < valid.length; row++) count += valid[row];
      counts[rows.groups] += count;
    } else if (hasFewGroups(rows, this.#groupCount)) {
      const { groups, length } = rows;
      const partial = newInt32s(this.#groupCount).fill(0);
      writeWith(partial, (output) => kernels().countByGroup(addressOf(valid), addressOf(groups), length, output));
      for (let group = 0; group < partial.length; group++) counts[group] += partial[group];
    } else {
      countEach(counts, rows.groups, valid);
    }
  }

  merge(states: GroupedRows): void {
    const [counts, groups, others] = [this.#counts, groupIdsOf(states), asDoubles(states.columns[0])];
    for (let row = 0; row < groups.length; row++) counts[groups[row]] += others[row];
  }

  state(): Vector[] {
    return [this.result()];
  }

  result(): Vector {
    const length = this.#groupCount;
    return { kind: 'float64', type: BIGINT, length, valid: null, values: this.#counts.subarray(0, length) };
  }
}

function countEach(counts: Float64Array, groups: Int32Array, valid: Validity): void {
  for (let start = 0; start < groups.length; start += PREFETCH_ROWS) {
    const end = Math.min(start + PREFETCH_ROWS, groups.length);
    prefetchDoubles(counts, groups, start, end);
    for (let row = start; row < end; row++) counts[groups[row]] += valid === null ? 1 : valid[row];
  }
}
