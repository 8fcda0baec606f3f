import { atOnce } from '@coppice/core';
import { toArrowSchema, toRecordBatch } from '@coppice/core/arrow';
import { RecordBatchStreamWriter } from 'apache-arrow';
import { invalidArgument } from '../../api/arguments.ts';
import type { Outcome } from '../../session/outcome.ts';

/** Arrow's IPC stream format. */
export async function* arrowStream({ fields, batches }: Outcome): AsyncGenerator<Uint8Array> {
  if (process.stdout.isTTY)
    throw invalidArgument('On a terminal, --format', 'text, or be redirected to a file or a pipe', 'arrow');
  const schema = toArrowSchema(fields);
  const writer = new DrainedWriter().reset(undefined, schema);
  for await (const batch of batches) {
    writer.write(atOnce(toRecordBatch(schema, fields, batch)));
    yield writer.drain();
  }
  yield writer.finish().drain();
}

/** Gives up its bytes after each batch. Arrow's own sinks hold all that is written, however slow their reader is. */
class DrainedWriter extends RecordBatchStreamWriter {
  #pieces: Uint8Array[] = [];

  drain(): Uint8Array {
    return Buffer.concat(this.#pieces.splice(0));
  }

  protected override _write(chunk: Uint8Array): this {
    this.#pieces.push(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength));
    return this;
  }
}
