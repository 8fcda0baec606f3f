import type { Batch, Field, WriteCodec } from '@coppice/core';

/** A whole Parquet file, whose row groups a `FileAssembler` can take one by one. */
export interface EncodedRowGroups {
  readonly rows: number;
  readonly file: Uint8Array<ArrayBuffer>;
  readonly nanCounts: readonly NanCounts[];
}

/** Of one row group, by leaf column, for those that are FLOAT or DOUBLE. */
export type NanCounts = readonly (number | undefined)[];

/** Encodes the rows of some batches as `count` row groups of equal length. */
export type RowGroupEncoder = (batches: readonly Batch[], count: number) => EncodedRowGroups;

/** Arrow and parquet-wasm take long to load, so only a thread that encodes does it. */
export async function loadEncoder(fields: readonly Field[], codec: WriteCodec): Promise<RowGroupEncoder> {
  const { createEncoder } = await import('./encoder.ts');
  return createEncoder(fields, codec);
}
