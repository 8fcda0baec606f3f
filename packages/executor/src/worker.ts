import { parentPort } from 'node:worker_threads';
import type { Batch } from '@coppice/core';
import { copyCostOf, envelopeOf, inLightRuns } from './memory/envelope.ts';
import type { Output } from './pipeline/pipeline.ts';
import { createHost } from './threads/host.ts';
import type { Reply } from './threads/protocol.ts';

/** A smaller batch does not repay a port. */
const LEAST_ENVELOPED_BYTES = 128 << 10;
/**
 * The calling thread would copy a large row group in one turn. A transfer has V8 check for detached buffers on this
 * thread ever after, but so does the growth of the encoder's memory, which a row group of this size has caused.
 */
const LEAST_TRANSFERRED_BYTES = 8 << 20;

function post(reply: Reply<Output>): void {
  const { output, bytes = 0 } = reply.kind === 'output' ? reply : {};
  if (reply.kind === 'call') {
    parentPort?.postMessage(reply, [reply.port]);
  } else if (reply.kind === 'failure') {
    // Anything else may not survive the copy.
    parentPort?.postMessage({ ...reply, cause: reply.cause instanceof Error ? reply.cause : undefined });
  } else if (output?.kind === 'batch' && copyCostOf(output.batch) >= LEAST_ENVELOPED_BYTES) {
    postEnveloped(reply.lane, output.batch, bytes);
  } else {
    const isTransferred = output?.kind === 'encoded' && bytes >= LEAST_TRANSFERRED_BYTES;
    parentPort?.postMessage(reply, isTransferred ? [output.groups.file.buffer] : []);
  }
}

function postEnveloped(lane: number, batch: Batch, bytes: number): void {
  const runs = inLightRuns(batch);
  for (const run of runs) {
    const output = envelopeOf([run]);
    const reply: Reply =
      run === runs.at(-1) ? { kind: 'output', lane, output, bytes } : { kind: 'columns', lane, output };
    parentPort?.postMessage(reply, [output.port]);
  }
}

parentPort?.on('message', createHost(post));
