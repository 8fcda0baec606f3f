import { DOUBLE, INT, newFloat64s, newInt32s, type Vector } from '@coppice/core';
import type { SortedShare } from './sorted-share.ts';

function integers(values: Int32Array): Vector {
  return { kind: 'int32', type: INT, length: values.length, valid: null, values };
}

function fractions(values: Float64Array): Vector {
  return { kind: 'float64', type: DOUBLE, length: values.length, valid: null, values };
}

export function rowNumbers({ length, extents: { starts } }: SortedShare): Vector {
  const out = newInt32s(length);
  for (let row = 0; row < length; row++) out[row] = row - starts[row] + 1;
  return integers(out);
}

export function ranks({ length, extents, peers }: SortedShare): Vector {
  const out = newInt32s(length);
  for (let row = 0; row < length; row++) out[row] = peers.starts[row] - extents.starts[row] + 1;
  return integers(out);
}

export function denseRanks({ length, partitions, peers, stretch }: SortedShare): Vector {
  const out = newInt32s(length);
  for (let row = 0, rank = 0; row < length; row++) {
    if (partitions.starts[row] === row) rank = 0;
    if (row === stretch?.start) rank = stretch.tiesBefore;
    if (peers.starts[row] === row) rank++;
    out[row] = rank;
  }
  return integers(out);
}

export function percentRanks({ length, extents: { starts, ends }, peers }: SortedShare): Vector {
  const out = newFloat64s(length);
  for (let row = 0; row < length; row++) {
    out[row] = (peers.starts[row] - starts[row]) / Math.max(1, ends[row] - starts[row] - 1);
  }
  return fractions(out);
}

export function cumulativeShares({ length, extents: { starts, ends }, peers }: SortedShare): Vector {
  const out = newFloat64s(length);
  for (let row = 0; row < length; row++) out[row] = (peers.ends[row] - starts[row]) / (ends[row] - starts[row]);
  return fractions(out);
}

/** The rows that are left over go one each to the first buckets. */
export function tiles({ length, extents: { starts, ends } }: SortedShare, buckets: number): Vector {
  const out = newInt32s(length);
  for (let row = 0; row < length; ) {
    const [start, end] = [starts[row], Math.min(length, ends[row])];
    const [size, spare] = [Math.floor((ends[row] - start) / buckets), (ends[row] - start) % buckets];
    const firstSmall = start + spare * (size + 1);
    for (; row < Math.min(end, firstSmall); row++) out[row] = 1 + (row - start) / (size + 1);
    for (; row < end; row++) out[row] = 1 + spare + (row - firstSmall) / size;
  }
  return integers(out);
}
