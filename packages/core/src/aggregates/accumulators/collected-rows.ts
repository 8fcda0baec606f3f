import { newInt32s, withoutScratch } from '../../memory/scratch.ts';
import { arrayType, type DataType, INT, structType } from '../../types/data-type.ts';
import { adjacentRanges } from '../../vectors/build.ts';
import { concatBatches, ownBatch, usedElements } from '../../vectors/concat.ts';
import { asList, asStruct } from '../../vectors/narrowing.ts';
import { byteSizeOf } from '../../vectors/size.ts';
import { flatten, take } from '../../vectors/take.ts';
import type { Batch, ListVector, Vector } from '../../vectors/vector.ts';
import { wordsOf } from '../../vectors/words.ts';
import { type Accumulator, type GroupedRows, groupIdsOf } from '../accumulator.ts';

/** Keeps every row, for an aggregate that needs them all at once. */
export class CollectedRows implements Accumulator {
  readonly #types: readonly DataType[];
  readonly #finish: (rows: GroupedRows, groupCount: number) => Vector;
  /** The group is the first column. */
  readonly #batches: Batch[] = [];
  #groupCount = 0;
  byteSize = 0;

  /** `finish` gets each group's rows in the order in which they came. */
  constructor(types: readonly DataType[], finish: (rows: GroupedRows, groupCount: number) => Vector) {
    this.#types = types;
    this.#finish = finish;
  }

  resize(groupCount: number): void {
    this.#groupCount = groupCount;
  }

  add(rows: GroupedRows): void {
    if (rows.length === 0) return;
    const batch = ownBatch({ length: rows.length, columns: [groupColumn(rows), ...rows.columns] });
    this.#batches.push(batch);
    this.byteSize += byteSizeOf(batch);
  }

  merge(states: GroupedRows): void {
    this.add(unpackRows(states));
  }

  state(): Vector[] {
    return [packRows(this.#rows(), this.#groupCount)];
  }

  result(): Vector {
    return this.#finish(this.#rows(), this.#groupCount);
  }

  #rows(): GroupedRows {
    return groupedByFirstColumn(withoutScratch(() => concatBatches([INT, ...this.#types], this.#batches)));
  }
}

/** The rows' groups as an INT column. */
export function groupColumn({ groups, length }: GroupedRows): Vector {
  if (typeof groups === 'number') return { kind: 'constant', type: INT, length, value: groups };
  return { kind: 'int32', type: INT, length, valid: null, values: groups };
}

export function groupedByFirstColumn({ length, columns: [groups, ...columns] }: Batch): GroupedRows {
  return { length, columns, groups: wordsOf(flatten(groups))[0] };
}

/** For each group, the list of its rows of `column`, in their order. */
export function listsByGroup(column: Vector, groups: Int32Array, groupCount: number): ListVector {
  const sizes = new Int32Array(groupCount);
  for (let row = 0; row < groups.length; row++) sizes[groups[row]]++;
  const ranges = adjacentRanges(groupCount, (group) => sizes[group]);
  const next = ranges.starts.slice();
  const order = newInt32s(groups.length);
  for (let row = 0; row < groups.length; row++) order[next[groups[row]]++] = row;
  const elements = take(column, order);
  return { kind: 'list', type: arrayType(column.type), length: groupCount, valid: null, elements, ...ranges };
}

/** Rows as a state: a list of structs for each group. */
export function packRows(rows: GroupedRows, groupCount: number): ListVector {
  const type = structType(rows.columns.map(({ type }, i) => ({ name: `col${i + 1}`, type })));
  const structs: Vector = { kind: 'struct', type, length: rows.length, valid: null, fields: rows.columns };
  return listsByGroup(structs, groupIdsOf(rows), groupCount);
}

/** The rows in states that `packRows` made. */
export function unpackRows(states: GroupedRows): GroupedRows {
  const lists = asList(states.columns[0]);
  const { length, fields: columns } = asStruct(usedElements(lists));
  if (typeof states.groups === 'number') return { length, columns, groups: states.groups };
  const groups = newInt32s(length);
  for (let row = 0, at = 0; row < lists.length; row++) {
    for (const end = at + lists.ends[row] - lists.starts[row]; at < end; at++) groups[at] = states.groups[row];
  }
  return { length, columns, groups };
}
