import { countWhile, repeatInSteps, type Selection, type Steps } from '@coppice/core';

/** Those of a file's deleted positions that lie in a row group, counted from its first row. */
export function* deletedWithin(
  positions: ArrayLike<number>,
  firstRow: number,
  rows: number,
): Steps<Float64Array | undefined> {
  const [from, to] = [firstFrom(positions, firstRow), firstFrom(positions, firstRow + rows)];
  if (from === to) return undefined;
  const deleted = new Float64Array(to - from);
  yield* repeatInSteps(deleted.length, (i) => {
    deleted[i] = positions[from + i] - firstRow;
  });
  return deleted;
}

/** The rows of a stretch that remain, counted from its start, unless all do. */
export function liveRows(deleted: Float64Array, start: number, length: number): Selection | undefined {
  let next = firstFrom(deleted, start);
  const count = length - (firstFrom(deleted, start + length) - next);
  if (count === length) return undefined;
  const live = new Int32Array(count);
  for (let row = 0, kept = 0; kept < count; row++) {
    if (deleted[next] === start + row) next++;
    else live[kept++] = row;
  }
  return live;
}

function firstFrom(ascending: ArrayLike<number>, least: number): number {
  return countWhile(ascending.length, (i) => ascending[i] < least);
}
