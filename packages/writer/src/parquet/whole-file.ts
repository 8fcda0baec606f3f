import type { Batch, Steps } from '@coppice/core';
import { FileAssembler } from './file-assembler.ts';
import type { RowGroupEncoder } from './row-group.ts';
import { rowGroupsIn } from './source-groups.ts';

/** A Parquet file in memory with a row group for each batch, of which there must be some. */
export function* wholeFile(encode: RowGroupEncoder, batches: readonly Batch[]): Steps<Buffer> {
  const assembler = new FileAssembler([]);
  const parts: Uint8Array[] = [];
  for (const batch of batches) {
    for (const group of rowGroupsIn(encode([batch], 1))) parts.push(...assembler.add(group));
    yield;
  }
  return Buffer.concat([...parts, ...assembler.finish()]);
}
