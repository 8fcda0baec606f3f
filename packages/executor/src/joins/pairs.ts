import {
  addressOf,
  gatherInt32s,
  kernels,
  newBytes,
  newInt32s,
  type Ranges,
  rowsFlagged,
  type Selection,
  withScratch,
  writeWith,
} from '@coppice/core';
import { ABSENT } from '../hashing/slots.ts';
import type { Candidates } from './spec.ts';

/** Probe rows and the build rows that they go with. Probe rows past the end of `build` have none. */
export interface Pairs {
  readonly probe: Selection;
  readonly build: Selection;
}

export function countPairs({ starts, ends }: Candidates): number {
  if (!ends) return starts.length;
  let count = 0;
  for (let row = 0; row < starts.length; row++) count += ends[row] - starts[row];
  return count;
}

/** All `count` candidate pairs, in the order of the probe rows. */
export function allPairs({ starts, ends }: Candidates, count: number): Pairs {
  return ends ? nextPairs(starts, ends, { row: 0, done: 0 }, count) : singlePairs(starts);
}

/** The same in pieces. `sizeOf` says how many of the pairs that are left make the next. */
export function* pairsOf(ranges: Ranges, count: number, sizeOf: (left: number) => number): Generator<Pairs> {
  const cursor = { row: 0, done: 0 };
  for (let left = count, size = 0; left > 0; left -= size) {
    size = sizeOf(left);
    yield nextPairs(ranges.starts, ranges.ends, cursor, size);
  }
}

/** Pairs in rounds, each with twice as many candidates for each row, which leave out the rows that are settled. */
export function* pairsUntil(
  isSettled: (row: number) => boolean,
  candidates: Ranges,
  sizeOf: (left: number) => number,
): Generator<Pairs> {
  for (let starts = candidates.starts, most = 1; ; most *= 2) {
    const ends = starts.map((start, row) => (isSettled(row) ? start : Math.min(candidates.ends[row], start + most)));
    const count = countPairs({ starts, ends });
    if (count === 0) return;
    yield* pairsOf({ starts, ends }, count, sizeOf);
    starts = ends;
  }
}

/** A copy that outlasts the scratch scope. */
export function ownRanges({ starts, ends }: Candidates): Ranges {
  return { starts: starts.slice(), ends: ends?.slice() ?? starts.map((start) => start + Number(start !== ABSENT)) };
}

let counting = new Int32Array(0);

/** Every row in order, which `isWhole` knows at a glance. It must not be written to. */
function everyRow(length: number): Selection {
  if (counting.length < length) counting = Int32Array.from({ length: 2 * length }, (_, row) => row);
  return counting.subarray(0, length);
}

/** Whether the pairs have each of a batch's rows once, in order. */
export function isWhole({ probe }: Pairs, length: number): boolean {
  if (probe.length !== length) return false;
  if (probe.buffer === counting.buffer) return true;
  for (let i = 0; i < length; i++) if (probe[i] !== i) return false;
  return true;
}

function hasAbsent(matches: Int32Array): boolean {
  return withScratch(() => kernels().countEqual(addressOf(matches), matches.length, ABSENT)) > 0;
}

function singlePairs(matches: Int32Array): Pairs {
  // The usual case, once a screen has dropped the rows without a match.
  if (!hasAbsent(matches)) return { probe: everyRow(matches.length), build: matches };
  const isMatched = newBytes(matches.length);
  writeWith(isMatched, (output) => kernels().wordsWithin(addressOf(matches), matches.length, 0, 2 ** 31 - 1, output));
  const probe = rowsFlagged(isMatched);
  return { probe, build: gatherInt32s(matches, probe) };
}

/** `cursor` is the next probe row, and how many of its candidates have been given already. */
function nextPairs(starts: Int32Array, ends: Int32Array, cursor: { row: number; done: number }, size: number): Pairs {
  const [probe, build] = [newInt32s(size), newInt32s(size)];
  let { row, done } = cursor;
  let count = 0;
  for (; row < starts.length; row++, done = 0) {
    for (; starts[row] + done < ends[row] && count < size; count++) {
      probe[count] = row;
      build[count] = starts[row] + done++;
    }
    if (starts[row] + done < ends[row]) break;
  }
  Object.assign(cursor, { row, done });
  return { probe: probe.subarray(0, count), build: build.subarray(0, count) };
}

/** Only the last of the parts may have probe rows without build rows. */
export function joinPairs(parts: readonly Pairs[]): Pairs {
  if (parts.length === 1) return parts[0];
  const joined = (side: keyof Pairs): Selection => {
    const rows = newInt32s(parts.reduce((sum, part) => sum + part[side].length, 0));
    let at = 0;
    for (const part of parts) {
      rows.set(part[side], at);
      at += part[side].length;
    }
    return rows;
  };
  return { probe: joined('probe'), build: joined('build') };
}
