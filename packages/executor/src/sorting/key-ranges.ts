import { type Batch, constantVector, INT, valueReader } from '@coppice/core';
import { footprintOf, type Piece, slicePiece } from '../exchange/piece.ts';
import type { RunIndex } from './runs.ts';

export interface IndexedRun extends RunIndex {
  readonly piece: Piece;
}

/** A row at which a range starts. Rows are ordered by their keys and then by their runs, so even ties can be cut. */
export interface Cut {
  /** One row, which the range's own thread reads. */
  readonly keys: Piece;
  readonly run: number;
}

/** A stretch of the sorted order. Its pieces may have a few rows too many at each end, which the cuts tell apart. */
export interface KeyRange {
  readonly pieces: readonly Piece[];
  /** The run of each piece, ascending. */
  readonly runs: readonly number[];
  readonly from?: Cut;
  readonly to?: Cut;
}

/** All the runs' samples as a range of their own. A row has the number of its run, and then its keys. */
export function sampleRange(runs: readonly IndexedRun[]): KeyRange {
  const pieces = runs.map(({ samples: { rows, bytes } }, run) => ({
    rows: { ...rows, columns: [constantVector(INT, run, rows.length), ...rows.columns] },
    bytes,
  }));
  return { pieces, runs: [...runs.keys()] };
}

/**
 * Cuts the rows of sorted runs into consecutive ranges of about `rangeBytes`, by their samples alone.
 * `sortedSamples` gives the rows of `sampleRange` in order, and is read only if there is more than one range.
 */
export async function* keyRanges(
  runs: readonly IndexedRun[],
  sortedSamples: AsyncIterable<Batch>,
  rangeBytes: number,
): AsyncGenerator<KeyRange> {
  const wholes = runs.map(({ piece }) => piece);
  if (footprintOf(wholes) <= rangeBytes) {
    if (runs.length > 0) yield { pieces: wholes, runs: [...runs.keys()] };
    return;
  }
  const sampleBytes = runs.map((run) => footprintOf([run.piece]) / run.samples.rows.length);

  const passed = new Int32Array(runs.length);
  const isSpent = (run: number): boolean => passed[run] === runs[run].samples.rows.length;
  const sampledRow = (run: number, i: number): number => Math.min(i * runs[run].stride, wholes[run].rows.length - 1);
  /** For each run that has begun and not ended, its first row that the current range may hold. */
  const open = new Map<number, number>();
  let from: Cut | undefined;

  const rangeUpTo = (to: Cut | undefined): KeyRange => {
    const members = [...open].sort(([a], [b]) => a - b);
    const pieces = members.map(([run, start]) =>
      slicePiece(wholes[run], start, isSpent(run) ? wholes[run].rows.length : sampledRow(run, passed[run])),
    );
    for (const [run] of members) {
      if (isSpent(run)) open.delete(run);
      else open.set(run, run === to?.run ? sampledRow(run, passed[run]) : sampledRow(run, passed[run] - 1) + 1);
    }
    const range = { pieces, runs: members.map(([run]) => run), from, to };
    from = to;
    return range;
  };

  let bytes = 0;
  for await (const { length, columns } of sortedSamples) {
    const runAt = valueReader(columns[0]);
    for (let row = 0; row < length; row++) {
      const run = Number(runAt(row));
      if (bytes >= rangeBytes) {
        yield rangeUpTo({ keys: slicePiece(runs[run].samples, passed[run], passed[run] + 1), run });
        bytes = 0;
      }
      if (passed[run]++ === 0) open.set(run, 0);
      bytes += sampleBytes[run];
    }
  }
  yield rangeUpTo(undefined);
}
