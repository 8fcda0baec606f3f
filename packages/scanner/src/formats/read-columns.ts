import {
  type Batch,
  constantVector,
  type Field,
  inTurns,
  own,
  pauseOrStop,
  toCoppiceError,
  type Vector,
  withScratch,
} from '@coppice/core';
import type { LakeEnvironment } from '../lake/types.ts';
import {
  type ColumnReader,
  columnBinder,
  type FieldMapping,
  leavesOf,
  mappingNamed,
  RowGroupReader,
} from '../parquet/index.ts';
import { newScanProfile } from '../scan/profile.ts';

const BATCH_ROWS = 8192;

export interface ColumnsRequest {
  readonly mapping?: readonly FieldMapping[];
  readonly counters?: { filesRead: number; bytesRead: number };
}

/** Every row of some columns of one file, such as a checkpoint, in batches that may be kept. What it lacks is NULL, or its fallback. */
export async function* readColumns(
  path: string,
  fields: readonly Field[],
  { storage, footers, settings, signal }: LakeEnvironment,
  { mapping, counters: total }: ColumnsRequest = {},
): AsyncGenerator<Batch> {
  const { counters } = newScanProfile();
  const file = await storage.open(path);
  try {
    const footer = await footers.get(file, (bytes) => {
      counters.bytesRead += bytes;
    });
    const bindColumn = await inTurns(columnBinder(footer, settings), signal);
    const columns = fields.map((field) => bindColumn(field, mappingNamed(mapping, field.name)));
    const fallbacks = columns.map((column) => (column.kind === 'absent' ? (column.value ?? null) : null));
    for (const group of footer.rowGroups) {
      if (group.rows === 0) continue;
      const chunks = new Map(columns.flatMap(leavesOf).map(({ index }) => [index, group.chunk(index)]));
      const rowGroup = new RowGroupReader(file, group.rows, chunks, counters);
      try {
        const ranges = [{ start: 0, end: group.rows }];
        const readers: (ColumnReader | undefined)[] = [];
        for (const column of columns) {
          readers.push(column.kind === 'absent' ? undefined : await rowGroup.column(column, ranges));
        }
        for (let start = 0; start < group.rows; start += BATCH_ROWS) {
          await pauseOrStop(signal);
          const length = Math.min(BATCH_ROWS, group.rows - start);
          for (const reader of readers) await reader?.fetch(start, start + length);
          const read = (reader: ColumnReader | undefined, i: number): Vector =>
            reader ? own(reader.read(start, length)) : constantVector(fields[i].type, fallbacks[i], length);
          yield { length, columns: withScratch(() => readers.map(read)) };
        }
      } finally {
        rowGroup.close();
      }
    }
  } catch (error) {
    throw toCoppiceError(error).withContext({ path });
  } finally {
    file.close();
    if (total) total.filesRead++;
    if (total) total.bytesRead += counters.bytesRead;
  }
}
