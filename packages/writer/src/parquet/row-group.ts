import { setImmediate } from 'node:timers/promises';
import { type Batch, type Field, inTurns, type WriteCodec } from '@coppice/core';
import { storedField } from './stored-types.ts';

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

/** What an encoder is made from, as plain data. */
export interface Encoding {
  readonly columns: readonly Field[];
  readonly codec: WriteCodec;
  /** The stored columns, as Arrow's IPC format gives a schema. */
  readonly schemaMessage: Uint8Array;
}

/** For the calling thread, which as a rule has loaded Arrow already. A worker would take long to. */
export async function encodingOf(columns: readonly Field[], codec: WriteCodec): Promise<Encoding> {
  const { schemaMessage } = await import('./schema-message.ts');
  return { columns, codec, schemaMessage: await inTurns(schemaMessage(columns.map(storedField)), undefined) };
}

let isLoaded = false;

/** parquet-wasm takes long to load, so only a thread that encodes does it. */
export async function loadEncoder(encoding: Encoding): Promise<RowGroupEncoder> {
  const { createEncoder } = await import('./encoder.ts');
  // Its first use is as slow, so the event loop gets a turn between. One immediate would still run in this one.
  if (!isLoaded) await setImmediate().then(() => setImmediate());
  isLoaded = true;
  return createEncoder(encoding);
}
