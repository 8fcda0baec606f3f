import { ahead, type ByteRange, type Piece, REQUESTS_AT_ONCE, type Storage } from '@coppice/storage';
import type { ReadAhead } from '../lake/types.ts';
import type { Chunk } from '../parquet/index.ts';
import { leavesUnder } from './binding.ts';
import { endOf, fitting, missingFrom, overlapOf, rangeOf, requestsFor, totalLength } from './byte-ranges.ts';
import type { ScanShape } from './shape.ts';
import type { ReadTask, ScanTask } from './task.ts';
import { fetchRange, remoteRange } from './task-file.ts';

/** Below this, skipping within a row group saves less time than its further round trips cost. */
const SMALL_TASK_BYTES = 512 << 10;

/** Gives each task of a remote table the bytes that it is sure to need, which are fetched while earlier ones run. */
export async function* fetchAhead(
  tasks: AsyncIterable<ScanTask>,
  shape: ScanShape,
  storage: Storage,
  { bytes, bytesPerTask }: ReadAhead,
): AsyncGenerator<ScanTask> {
  async function* planned(): AsyncGenerator<{ task: ScanTask; requests: readonly ByteRange[] }> {
    for await (const task of tasks) {
      if (task.kind !== 'read') yield { task, requests: [] };
      else {
        const held = task.fetched?.map(rangeOf) ?? [];
        const wanted = sureRanges(task, shape).filter((range) => endOf(range) <= task.file.size);
        const missing = wanted.flatMap((range) => missingFrom(held, range));
        yield { task, requests: requestsFor(fitting(missing, bytesPerTask), bytesPerTask) };
      }
    }
  }
  const weight = {
    of: ({ task, requests }: { task: ScanTask; requests: readonly ByteRange[] }): number =>
      carriedBytes(task) + totalLength(requests),
    most: bytes,
  };
  yield* ahead(planned(), { width: REQUESTS_AT_ONCE, weight }, async ({ task, requests }) => {
    if (task.kind !== 'read') return task;
    const pieces = await Promise.all(requests.map((range) => fetchRange(remoteRange(task.file, range), storage)));
    return { ...task, fetched: [...(task.fetched ?? []), ...pieces], aheadBytes: bytesPerTask };
  });
}

export function carriedBytes(task: ScanTask): number {
  return task.kind === 'read' && task.fetched ? totalLength(task.fetched.map(rangeOf)) : 0;
}

/** What a row group can use of the bytes that came with its file's footer, copied so that the rest can go. */
export function usefulPart(tail: Piece, chunks: Iterable<Chunk>): Piece[] {
  const ranges = [...chunks].flatMap((chunk) => [dataOf(chunk), ...indexesOf(chunk), ...stated(chunk.bloomFilter)]);
  const within = ranges.map((range) => overlapOf(range, rangeOf(tail))).filter(({ length }) => length > 0);
  return requestsFor(within, 0).map(({ offset, length }) => ({
    offset,
    bytes: new Uint8Array(tail.bytes.subarray(offset - tail.offset, offset - tail.offset + length)),
  }));
}

/** Where a filter may yet rule out most of a large row group, only what decides that is sure to be read. */
function sureRanges(task: ReadTask, shape: ScanShape): ByteRange[] {
  const chunks = [...task.chunks.values()];
  const conditions = task.undecided.map((position) => shape.conditions[position]);
  if (conditions.length === 0 && shape.topK === undefined) return chunks.map(dataOf);

  const chunksOf = (leaves: readonly number[]): Chunk[] => leaves.flatMap((leaf) => task.chunks.get(leaf) ?? []);
  const { binding } = task.file;
  const probed = conditions.flatMap((condition) => condition.probed).map((input) => binding.inputs[input]);
  const blooms = chunksOf(probed.flatMap((input) => (input?.kind === 'stored' ? input.leaf.index : [])));
  const guides = [...chunks.flatMap(indexesOf), ...blooms.flatMap((chunk) => stated(chunk.bloomFilter))];
  if (task.bytes <= SMALL_TASK_BYTES) return [...guides, ...chunks.map(dataOf)];
  if (blooms.some((chunk) => chunk.bloomFilter)) return guides;

  const columns = conditions.flatMap((condition) => condition.columns);
  const filtered = chunksOf([...new Set(leavesUnder(binding, columns))]);
  const firstRead = (chunk: Chunk): ByteRange[] => {
    if (chunk.onlyDictionaryPages) return [{ offset: chunk.offset, length: chunk.dataOffset - chunk.offset }];
    return chunk.columnIndex ? [] : [dataOf(chunk)];
  };
  return [...guides, ...filtered.flatMap(firstRead)];
}

function dataOf({ offset, compressedBytes }: Chunk): ByteRange {
  return { offset, length: compressedBytes };
}

function indexesOf({ columnIndex, offsetIndex }: Chunk): ByteRange[] {
  return [...stated(columnIndex), ...stated(offsetIndex)];
}

function stated(extent: Chunk['bloomFilter']): ByteRange[] {
  return extent?.length ? [{ offset: extent.offset, length: extent.length }] : [];
}
