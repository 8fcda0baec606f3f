import { parentPort } from 'node:worker_threads';
import { createHost } from './threads/host.ts';
import type { Reply } from './threads/protocol.ts';

/**
 * The calling thread would copy a large row group in one turn. A transfer has V8 check for detached buffers on this
 * thread ever after, but so does the growth of the encoder's memory, which a row group of this size has caused.
 */
const LEAST_TRANSFERRED_BYTES = 8 << 20;

function transferred(reply: Reply): ArrayBuffer[] {
  if (reply.kind !== 'output' || reply.output.kind !== 'encoded') return [];
  return reply.bytes < LEAST_TRANSFERRED_BYTES ? [] : [reply.output.groups.file.buffer];
}

parentPort?.on(
  'message',
  createHost((reply) => parentPort?.postMessage(reply, transferred(reply))),
);
