import type { ByteRange, Piece } from '@coppice/storage';

/** Fetching this many bytes in vain takes less time than a further request. */
const BRIDGED_GAP = 128 << 10;
/** Several requests of this size finish sooner than one for all of them. */
const LARGEST_REQUEST = 8 << 20;

export function endOf({ offset, length }: ByteRange): number {
  return offset + length;
}

export function rangeOf({ offset, bytes }: Piece): ByteRange {
  return { offset, length: bytes.length };
}

export function totalLength(ranges: readonly ByteRange[]): number {
  return ranges.reduce((sum, { length }) => sum + length, 0);
}

export function overlapOf(a: ByteRange, b: ByteRange): ByteRange {
  const offset = Math.max(a.offset, b.offset);
  return { offset, length: Math.max(0, Math.min(endOf(a), endOf(b)) - offset) };
}

/** The parts of `range` that lie in none of `held`, in order. */
export function missingFrom(held: readonly ByteRange[], range: ByteRange): ByteRange[] {
  const missing: ByteRange[] = [];
  let offset = range.offset;
  for (const part of inOrder(held.filter((each) => overlapOf(each, range).length > 0))) {
    if (part.offset > offset) missing.push({ offset, length: part.offset - offset });
    offset = Math.max(offset, endOf(part));
  }
  if (offset < endOf(range)) missing.push({ offset, length: endOf(range) - offset });
  return missing;
}

/** The requests that cover some ranges. Gaps are bridged only while all of it stays within `mostBytes`. */
export function requestsFor(ranges: readonly ByteRange[], mostBytes: number): ByteRange[] {
  const merged: { offset: number; length: number }[] = [];
  let spare = mostBytes - totalLength(ranges);
  for (const range of inOrder(ranges)) {
    const last = merged.at(-1);
    const gap = last ? Math.max(0, range.offset - endOf(last)) : Infinity;
    if (last && (gap === 0 || gap <= Math.min(BRIDGED_GAP, spare))) {
      last.length = Math.max(last.length, endOf(range) - last.offset);
      spare -= gap;
    } else merged.push({ offset: range.offset, length: range.length });
  }
  return merged.flatMap(({ offset, length }) =>
    Array.from({ length: Math.ceil(length / LARGEST_REQUEST) }, (_, i) => ({
      offset: offset + i * LARGEST_REQUEST,
      length: Math.min(LARGEST_REQUEST, length - i * LARGEST_REQUEST),
    })),
  );
}

/** Those of the ranges that fit in `mostBytes`, the earlier first. */
export function fitting(ranges: readonly ByteRange[], mostBytes: number): ByteRange[] {
  let room = mostBytes;
  return ranges.filter(({ length }) => {
    if (length > room) return false;
    room -= length;
    return true;
  });
}

function inOrder(ranges: readonly ByteRange[]): ByteRange[] {
  return ranges.toSorted((a, b) => a.offset - b.offset);
}
