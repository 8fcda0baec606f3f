import { viewOf } from '../memory/ranges.ts';
import { compareNumbers, compareValues } from '../types/value.ts';
import { valueReader } from './read.ts';
import { flatten } from './take.ts';
import type { BytesVector, FlatVector, Vector } from './vector.ts';

/** Negative if the left vector's row comes first, positive if the right vector's does, and 0 if they tie. */
export type RowComparator = (leftRow: number, rightRow: number) => number;

export interface SortDirection {
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export const ASCENDING: SortDirection = { descending: false, nullsFirst: true };

/** Compares rows of two vectors of one type, in the order of `compareValues` unless a direction is given. */
export function rowComparator(left: Vector, right: Vector, direction: SortDirection = ASCENDING): RowComparator {
  const a = flatten(left);
  const b = left === right ? a : flatten(right);
  const ascending = presentComparator(a, b);
  const compare: RowComparator = direction.descending ? (i, j) => 0 - ascending(i, j) : ascending;
  const [aValid, bValid] = [a.valid, b.valid];
  if (aValid === null && bValid === null) return compare;
  return (i, j) => {
    const hasA = aValid === null ? 1 : aValid[i];
    const hasB = bValid === null ? 1 : bValid[j];
    if ((hasA & hasB) !== 0) return compare(i, j);
    return direction.nullsFirst ? hasA - hasB : hasB - hasA;
  };
}

function presentComparator(a: FlatVector, b: FlatVector): RowComparator {
  if (a.kind === 'int32' && b.kind === 'int32') return (i, j) => a.values[i] - b.values[j];
  if (a.kind === 'float64' && b.kind === 'float64') return (i, j) => compareNumbers(a.values[i], b.values[j]);
  if (a.kind === 'bytes' && b.kind === 'bytes') return bytesComparator(a, b);
  if (a.kind === 'struct' && b.kind === 'struct') {
    return inTurn(a.fields.map((field, index) => rowComparator(field, b.fields[index])));
  }
  const [readA, readB] = [valueReader(a), valueReader(b)];
  return (i, j) => compareValues(readA(i), readB(j));
}

function bytesComparator(a: BytesVector, b: BytesVector): RowComparator {
  const [aText, bText] = [viewOf(a.bytes), viewOf(b.bytes)];
  return (i, j) => {
    const aStart = a.starts[i];
    const bStart = b.starts[j];
    const aSize = a.ends[i] - aStart;
    const bSize = b.ends[j] - bStart;
    const shared = Math.min(aSize, bSize);
    // Paths and URLs begin alike, so equal words are passed over first.
    let at = 0;
    while (at + 4 <= shared && aText.getInt32(aStart + at, true) === bText.getInt32(bStart + at, true)) at += 4;
    for (; at < shared; at++) {
      const order = aText.getUint8(aStart + at) - bText.getUint8(bStart + at);
      if (order !== 0) return order;
    }
    return aSize - bSize;
  };
}

/** The first comparator decides, and each later one breaks the ties of those before it. */
export function inTurn(comparators: readonly RowComparator[]): RowComparator {
  if (comparators.length === 1) return comparators[0];
  return (i, j) => {
    for (const compare of comparators) {
      const order = compare(i, j);
      if (order !== 0) return order;
    }
    return 0;
  };
}
