import { internalError } from '../errors/common.ts';
import { kernels } from '../memory/kernels.ts';
import { newInt32s, withScratch } from '../memory/scratch.ts';
import { addressOf, MOST_STAGED_ROWS, suitsKernels } from '../memory/staging.ts';
import { doublesOf } from '../vectors/doubles.ts';
import { bothValid, gatherInt32s, rowsFlagged, take } from '../vectors/take.ts';
import type { Batch, Selection, Validity, Vector } from '../vectors/vector.ts';

/** Rows, each with the number of its group. A single number says that they are all in that group. */
export interface GroupedRows extends Batch {
  readonly groups: Int32Array | number;
}

/**
 * One aggregate's running state for any number of groups. It copies what it keeps, so its input may be scratch.
 * The vectors that it gives have a row for each group, and may share its memory.
 */
export interface Accumulator {
  readonly byteSize: number;
  /** Makes room for groups below `groupCount`, which never shrinks. New groups are empty. */
  resize(groupCount: number): void;
  /** Takes rows whose columns are the aggregate's inputs. */
  add(rows: GroupedRows): void;
  /** Takes rows of another accumulator's `state`, as if its input had come after all so far. */
  merge(states: GroupedRows): void;
  state(): Vector[];
  result(): Vector;
}

export function groupIdsOf({ groups, length }: GroupedRows): Int32Array {
  return typeof groups === 'number' ? newInt32s(length).fill(groups) : groups;
}

export function takeGrouped(rows: GroupedRows, selection: Selection): GroupedRows {
  const { groups } = rows;
  return {
    length: selection.length,
    columns: rows.columns.map((column) => take(column, selection)),
    groups: typeof groups === 'number' ? groups : gatherInt32s(groups, selection),
  };
}

/** Marks the rows in which none of the columns is NULL. Undefined if one is a constant NULL. */
export function presenceIn(columns: readonly Vector[]): Validity | undefined {
  let valid: Validity = null;
  for (const column of columns) {
    if (column.kind !== 'constant') valid = bothValid(valid, column.valid);
    else if (column.value === null) return undefined;
  }
  return valid;
}

/** The rows in which none of `tested` is NULL. */
export function presentRows(rows: GroupedRows, tested: readonly Vector[] = rows.columns): GroupedRows {
  const valid = presenceIn(tested);
  if (valid === undefined) return takeGrouped(rows, newInt32s(0));
  if (valid === null) return rows;
  const kept = rowsFlagged(valid);
  return kept.length === rows.length ? rows : takeGrouped(rows, kept);
}

/** The same, but only where so few are left that picking them costs less than passing over the others. */
export function withoutMostlyNull(rows: GroupedRows): GroupedRows {
  const valid = presenceIn(rows.columns);
  if (!valid || !suitsKernels(rows.length)) return rows;
  const present = withScratch(() => kernels().countLevels(addressOf(valid), valid.length, 1));
  return 4 * present < rows.length ? presentRows(rows) : rows;
}

/** Whether it pays to total the rows by group in a kernel, and then add those totals to the state. */
export function hasFewGroups({ groups, length }: GroupedRows, groupCount: number): boolean {
  return length <= MOST_STAGED_ROWS && (typeof groups === 'number' || 4 * groupCount <= length);
}

/** For an aggregate that repeats do not change: rows that are all alike and in one group become one row. */
export function withoutRepeats(rows: GroupedRows): GroupedRows {
  const areAlike = typeof rows.groups === 'number' && rows.columns.every((column) => column.kind === 'constant');
  return areAlike && rows.length > 1 ? takeGrouped(rows, Int32Array.of(0)) : rows;
}

/** The values of a vector whose type always fits a double. */
export function asDoubles(vector: Vector): Float64Array {
  const values = doublesOf(vector);
  if (values === undefined) throw internalError(`Expected numbers, and got a ${vector.kind} vector.`);
  return values;
}

/** The same accumulator, with another result or with its input prepared first. */
export function adapted(
  inner: Accumulator,
  changes: { readonly input?: (rows: GroupedRows) => GroupedRows; readonly result?: (result: Vector) => Vector },
): Accumulator {
  return {
    get byteSize(): number {
      return inner.byteSize;
    },
    resize: (groupCount) => inner.resize(groupCount),
    add: (rows) => inner.add(changes.input?.(rows) ?? rows),
    merge: (states) => inner.merge(states),
    state: () => inner.state(),
    result: () => (changes.result ? changes.result(inner.result()) : inner.result()),
  };
}
