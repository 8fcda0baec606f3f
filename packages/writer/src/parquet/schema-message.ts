import type { Field } from '@coppice/core';
import { toArrowSchema } from '@coppice/core/arrow';
import { RecordBatchStreamWriter } from 'apache-arrow';

const END_OF_STREAM_BYTES = 8;

/** The message with which an Arrow IPC stream of these columns begins. */
export function schemaMessage(fields: readonly Field[]): Uint8Array {
  const stream = new RecordBatchStreamWriter().reset(undefined, toArrowSchema(fields));
  return stream.finish().toUint8Array(true).slice(0, -END_OF_STREAM_BYTES);
}
