import { BINARY, inTurns, pauseOrStop, type Value } from '@coppice/core';
import type { ScanCounters } from '@coppice/planner';
import type { ReadableFile } from '@coppice/storage';
import { parseWriter } from '../statistics/writers.ts';
import type { Footer } from './metadata/footer.ts';
import { RowGroupReader } from './row-group-reader.ts';
import type { BoundLeaf } from './schema/bind.ts';
import { type FileLeaf, type FileNode, fileSchema } from './schema/file-schema.ts';

const BATCH_ROWS = 8192;

/** A column of INT96 timestamps that has digits below a microsecond in its first `mostRows` rows. Only its values tell. */
export async function columnWithNanos(
  file: ReadableFile,
  footer: Footer,
  counters: ScanCounters,
  signal: AbortSignal | undefined,
  mostRows: number,
): Promise<string | undefined> {
  // Spark has only microseconds. Other writers pass its keys on.
  if (footer.keyValues.has('org.apache.spark.version') && parseWriter(footer.createdBy).name === 'parquet-mr')
    return undefined;
  const schema = await inTurns(fileSchema(footer, { binaryAsString: false }), signal);
  const leaves = schema.fields.flatMap(({ name, node }) =>
    int96LeavesOf(node).map((leaf) => ({ name, leaf: asBytes(leaf) })),
  );
  for (const { name, leaf } of leaves) {
    let left = mostRows;
    for (const group of footer.rowGroups) {
      const rows = Math.min(group.rows, left);
      if (rows === 0) continue;
      left -= rows;
      const rowGroup = new RowGroupReader(file, group.rows, new Map([[leaf.index, group.chunk(leaf.index)]]), counters);
      try {
        for (let start = 0; start < rows; start += BATCH_ROWS) {
          await pauseOrStop(signal);
          if (await rowGroup.someValue(leaf, start, Math.min(BATCH_ROWS, rows - start), hasNanos)) return name;
        }
      } finally {
        rowGroup.close();
      }
    }
  }
  return undefined;
}

function int96LeavesOf(node: FileNode): FileLeaf[] {
  if (node.kind === 'leaf') return node.physical === 'INT96' ? [node] : [];
  return node.kind === 'struct'
    ? node.fields.flatMap((field) => int96LeavesOf(field.node))
    : int96LeavesOf(node.element);
}

function asBytes(leaf: FileLeaf): BoundLeaf {
  return { ...leaf, physical: 'FIXED_LEN_BYTE_ARRAY', fileType: BINARY, type: BINARY, calendar: 'gregorian' };
}

/** The first eight bytes are the nanoseconds of the day. */
function hasNanos(value: Value): boolean {
  return (
    value instanceof Uint8Array && new DataView(value.buffer, value.byteOffset).getBigInt64(0, true) % 1000n !== 0n
  );
}
