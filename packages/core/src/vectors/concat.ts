import { CoppiceError } from '../errors/coppice-error.ts';
import { copyInto } from '../memory/copy.ts';
import { threadHeap } from '../memory/heap.ts';
import { kernels } from '../memory/kernels.ts';
import { copyRange, viewOf } from '../memory/ranges.ts';
import { newBytes, newFloat64s, newInt32s, withoutScratch } from '../memory/scratch.ts';
import { addressOf, LEAST_STAGED_ROWS, writeWith } from '../memory/staging.ts';
import type { DataType } from '../types/data-type.ts';
import { type Ranges, vectorOf, wideValues } from './build.ts';
import { flatten, slice, take } from './take.ts';
import type { Batch, BytesVector, FlatVector, ListVector, Validity, Vector } from './vector.ts';

/**
 * Copies the rows of `parts` into one vector that shares nothing with them. It is flat at every depth,
 * and its ranges lie end to end from 0 with NULLs empty, which is also how Arrow lays them out.
 */
export function concat(type: DataType, parts: readonly Vector[]): FlatVector {
  const flats = parts.filter((part) => part.length > 0).map(flatten);
  if (flats.length === 0) return vectorOf(type, []);
  const length = flats.reduce((sum, part) => sum + part.length, 0);
  const column = { type, length, valid: concatValidity(flats, length) };
  const first = flats[0];
  switch (first.kind) {
    case 'bool':
      return { kind: 'bool', ...column, values: concatValues(newBytes(length), ofKind('bool', flats)) };
    case 'int32':
      return { kind: 'int32', ...column, values: concatValues(newInt32s(length), ofKind('int32', flats)) };
    case 'float64':
    case 'wide': {
      const narrow = ofKind('float64', flats);
      if (narrow.length === flats.length)
        return { kind: 'float64', ...column, values: concatValues(newFloat64s(length), narrow) };
      return { kind: 'wide', ...column, values: wideValues(type, length, bigintsInTurn(flats)) };
    }
    case 'bytes':
      return { kind: 'bytes', ...column, ...concatBytes(ofKind('bytes', flats), length) };
    case 'list': {
      const lists = ofKind('list', flats);
      const elements = concat(first.elements.type, lists.map(usedElements));
      return { kind: 'list', ...column, elements, ...packedRanges(lists, length) };
    }
    case 'struct': {
      const structs = ofKind('struct', flats);
      const field = (i: number): Vector[] => structs.map(({ fields }) => fields[i]);
      return { kind: 'struct', ...column, fields: first.fields.map((each, i) => concat(each.type, field(i))) };
    }
  }
}

/** A compact copy in ordinary memory, which can be kept after its scratch scope or sent to another thread. */
export function own(vector: Vector): Vector {
  return vector.kind === 'constant' ? vector : withoutScratch(() => concat(vector.type, [vector]));
}

export function ownBatch(batch: Batch): Batch {
  return { length: batch.length, columns: batch.columns.map(own) };
}

export function totalRows(batches: readonly Batch[]): number {
  return batches.reduce((sum, batch) => sum + batch.length, 0);
}

export function concatBatches(types: readonly DataType[], batches: readonly Batch[]): Batch {
  const column = (i: number): Vector[] => batches.map(({ columns }) => columns[i]);
  return {
    length: totalRows(batches),
    columns: types.map((type, i) => concat(type, column(i))),
  };
}

function ofKind<K extends FlatVector['kind']>(
  kind: K,
  parts: readonly FlatVector[],
): Extract<FlatVector, { kind: K }>[] {
  return parts.filter((part): part is Extract<FlatVector, { kind: K }> => part.kind === kind);
}

function concatValidity(parts: readonly FlatVector[], length: number): Validity {
  if (!parts.some((part) => part.valid?.includes(0))) return null;
  const valid = newBytes(length);
  let at = 0;
  for (const part of parts) {
    if (part.valid === null) valid.fill(1, at, at + part.length);
    else copyInto(valid, part.valid, at);
    at += part.length;
  }
  return valid;
}

function concatValues<T extends Uint8Array | Int32Array | Float64Array>(out: T, parts: readonly { values: T }[]): T {
  let at = 0;
  for (const { values } of parts) {
    copyInto(out, values, at);
    at += values.byteLength;
  }
  return out;
}

/** Each call gives the next row of a mix of narrow and wide vectors. */
function bigintsInTurn(parts: readonly FlatVector[]): () => bigint {
  const numbers = parts.filter((part) => part.kind === 'float64' || part.kind === 'wide');
  let index = 0;
  let row = -1;
  return () => {
    if (++row === numbers[index].length) [index, row] = [index + 1, 0];
    const { valid, values } = numbers[index];
    return valid?.[row] === 0 ? 0n : BigInt(values[row]);
  };
}

const MAX_OFFSET = 2 ** 31 - 1;

function packedRanges(parts: readonly (BytesVector | ListVector)[], length: number): Ranges {
  const offsets = newInt32s(length + 1);
  let at = 0;
  let total = 0;
  offsets[0] = 0;
  for (const { starts, ends, valid } of parts) {
    for (let row = 0; row < starts.length; row++) {
      if (valid === null || valid[row] !== 0) total += ends[row] - starts[row];
      offsets[++at] = total;
    }
  }
  if (total > MAX_OFFSET) {
    const hint = 'Select fewer rows or narrower columns.';
    throw new CoppiceError({ code: 'UNABLE_TO_ACQUIRE_MEMORY', message: 'One column needs over 2 GiB at once.', hint });
  }
  return { starts: offsets.subarray(0, length), ends: offsets.subarray(1) };
}

/** Below this size a loop copies faster than a view can be made, or than `set` does from shared memory. */
const SHORT_COPY = 512;
const MOST_STAGED_TEXT = 2 << 20;

function concatBytes(parts: readonly BytesVector[], length: number): Ranges & { bytes: Uint8Array } {
  const ranges = packedRanges(parts, length);
  const out = newBytes(ranges.ends[length - 1]);
  let row = 0;
  for (const part of parts) {
    packBytes(part, out.subarray(ranges.starts[row], ranges.ends[row + part.length - 1]));
    row += part.length;
  }
  return { ...ranges, bytes: out };
}

/** It may overwrite what follows `out`, so the parts of a vector must be packed in their order. */
function packBytes(vector: BytesVector, out: Uint8Array): void {
  const { bytes, starts, ends, valid, length } = vector;
  if (areAdjacent(vector)) {
    copyInto(out, bytes.subarray(starts[0], ends[length - 1]));
  } else if (length >= LEAST_STAGED_ROWS && isWithinReach(out, out.length) && isWithinReach(bytes, out.length)) {
    writeWith(out, (output) =>
      kernels().packRanges(addressOf(bytes), addressOf(starts), addressOf(ends), addressOf(valid), length, output),
    );
  } else {
    const [source, target] = [viewOf(bytes), viewOf(out)];
    for (let row = 0, at = 0; row < length; row++) {
      if (valid !== null && valid[row] === 0) continue;
      const start = starts[row];
      while (valid === null && row + 1 < length && starts[row + 1] === ends[row]) row++;
      const size = ends[row] - start;
      if (size > SHORT_COPY) copyInto(out, bytes.subarray(start, start + size), at);
      else copyRange(source, start, target, at, size);
      at += size;
    }
  }
}

/** Whether the ranges are known at a glance to lie end to end, because they are two views of one array of offsets. */
function areAdjacent({ valid, starts, ends }: BytesVector | ListVector): boolean {
  return valid === null && starts.buffer === ends.buffer && starts.byteOffset + 4 === ends.byteOffset;
}

/** Whether text is in the heap, or short enough to be worth putting there for the sake of `used` bytes. */
function isWithinReach(text: Uint8Array, used: number): boolean {
  return threadHeap().holds(text) || text.length <= Math.min(MOST_STAGED_TEXT, 8 * used);
}

/** The elements of the lists that are not NULL, in row order. */
export function usedElements(list: ListVector): Vector {
  if (list.length > 0 && areAdjacent(list)) return slice(list.elements, list.starts[0], list.ends[list.length - 1]);
  const { starts, ends } = packedRanges([list], list.length);
  const rows = newInt32s(ends.at(-1) ?? 0);
  for (let row = 0; row < list.length; row++) {
    for (let i = starts[row], from = list.starts[row]; i < ends[row]; i++) rows[i] = from++;
  }
  return take(list.elements, rows);
}
