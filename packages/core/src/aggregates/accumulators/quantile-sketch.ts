import { arrayType, DOUBLE } from '../../types/data-type.ts';
import { compareNumbers } from '../../types/value.ts';
import { vectorOf } from '../../vectors/build.ts';
import { scaledDoubles } from '../../vectors/doubles.ts';
import { asList } from '../../vectors/narrowing.ts';
import type { Vector } from '../../vectors/vector.ts';
import { type Accumulator, asDoubles, type GroupedRows, groupIdsOf, presentRows } from '../accumulator.ts';

/** Values in ascending order, and for each how many rows it and those before it stand for. */
export interface Distribution {
  readonly values: Float64Array;
  /** Absent when each value stands for one row. The values may then be in any order, and be rearranged. */
  readonly ranks?: Float64Array;
}

export function weightedDistribution(values: Float64Array, weights: Float64Array): Distribution {
  const order = Array.from(values.keys()).sort((a, b) => compareNumbers(values[a], values[b]));
  const ranks = Float64Array.from(order, (i) => weights[i]);
  for (let i = 1; i < ranks.length; i++) ranks[i] += ranks[i - 1];
  return { values: Float64Array.from(order, (i) => values[i]), ranks };
}

/** Each level adds at most `rows / capacity` to the error of a rank, so this factor covers 16 levels. */
const CAPACITY_PER_ACCURACY = 16;

/**
 * Samples of each group's values, in levels: one at level `h` stands for `2 ** h` rows. A full level is sorted
 * and passes every other value up, so a rank is off by about `rows / accuracy` at most, and small groups are exact.
 */
export class QuantileSketch implements Accumulator {
  readonly #scale: number;
  readonly #capacity: number;
  readonly #finish: (distributionOf: (group: number) => Distribution, groupCount: number) => Vector;
  /** By group, then by level. */
  readonly #samples: number[][][] = [];
  #sampleCount = 0;

  constructor(
    scale: number,
    accuracy: number,
    finish: (distributionOf: (group: number) => Distribution, groupCount: number) => Vector,
  ) {
    this.#scale = scale;
    this.#capacity = CAPACITY_PER_ACCURACY * accuracy;
    this.#finish = finish;
  }

  get byteSize(): number {
    return 8 * this.#sampleCount + 128 * this.#samples.length;
  }

  resize(groupCount: number): void {
    while (this.#samples.length < groupCount) this.#samples.push([[]]);
  }

  add(input: GroupedRows): void {
    const rows = presentRows(input);
    const [groups, values] = [groupIdsOf(rows), scaledDoubles(rows.columns[0], this.#scale)];
    for (let row = 0; row < groups.length; row++) this.#push(this.#samples[groups[row]], 0, values[row]);
  }

  merge(states: GroupedRows): void {
    const sketches = asList(states.columns[0]);
    const levels = asList(sketches.elements);
    const values = asDoubles(levels.elements);
    for (const [row, group] of groupIdsOf(states).entries()) {
      for (let level = sketches.starts[row]; level < sketches.ends[row]; level++) {
        for (let at = levels.starts[level]; at < levels.ends[level]; at++) {
          this.#push(this.#samples[group], level - sketches.starts[row], values[at]);
        }
      }
    }
  }

  state(): Vector[] {
    return [vectorOf(arrayType(arrayType(DOUBLE)), this.#samples)];
  }

  result(): Vector {
    return this.#finish((group) => distributionOf(this.#samples[group]), this.#samples.length);
  }

  #push(levels: number[][], height: number, value: number): void {
    while (levels.length <= height) levels.push([]);
    this.#sampleCount++;
    if (levels[height].push(value) < this.#capacity) return;
    const sorted = new Float64Array(levels[height]).sort();
    // The two ends stay, so the least and greatest values are always exact.
    levels[height] = [sorted[0], sorted[sorted.length - 1]];
    this.#sampleCount -= sorted.length - 2;
    // Taking the lower and the upper of a pair in turn keeps the errors from leaning one way.
    for (let at = 1; at + 2 < sorted.length; at += 2) this.#push(levels, height + 1, sorted[at + ((at >> 1) & 1)]);
  }
}

function distributionOf(levels: readonly number[][]): Distribution {
  if (levels.length === 1) return { values: new Float64Array(levels[0]) };
  const weights = levels.flatMap((level, height) => level.map(() => 2 ** height));
  return weightedDistribution(new Float64Array(levels.flat()), new Float64Array(weights));
}
