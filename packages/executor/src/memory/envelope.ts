import { MessageChannel, type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import { type Batch, byteSizeOf, LIGHT_BYTES, type Vector } from '@coppice/core';
import { isTypedArray, replacingParts } from './plain-data.ts';

/**
 * Batches as a message that has not been received. Rows that wait as objects grow old, and then only a full collection
 * frees them, which takes as long as the program's own heap is large. These go as soon as the port is closed.
 */
export interface Envelope {
  readonly kind: 'envelope';
  readonly port: MessagePort;
}

/** Copying a vector's objects takes as long as copying this many bytes. */
const VECTOR_OVERHEAD = 4096;
/** A few milliseconds' work to take in. */
const HEAVIEST_RUN = LIGHT_BYTES / 2;

/** What it costs to put the columns into an envelope or take them out, in bytes. */
export function copyCostOf(batch: Batch): number {
  return byteSizeOf(batch) + VECTOR_OVERHEAD * batch.columns.length;
}

/** Cuts a batch into runs of columns that can each be copied in one step. One column is never cut. */
export function inLightRuns(batch: Batch): Batch[] {
  const runs: Vector[][] = [[]];
  let cost = 0;
  for (const column of batch.columns) {
    const added = copyCostOf({ length: batch.length, columns: [column] });
    if (cost > 0 && cost + added > HEAVIEST_RUN) {
      runs.push([]);
      cost = 0;
    }
    runs[runs.length - 1].push(column);
    cost += added;
  }
  return runs.map((columns) => ({ ...batch, columns }));
}

/** The batches must own their arrays, since a message copies all of a buffer. */
export function envelopeOf(batches: readonly Batch[]): Envelope {
  const { port1, port2: port } = new MessageChannel();
  port1.postMessage(batches);
  port1.close();
  return { kind: 'envelope', port };
}

export function openEnvelope({ port }: Envelope): Batch[] {
  const batches: Batch[] = receiveMessageOnPort(port)?.message;
  port.close();
  return batches;
}

/**
 * Frees the arrays that came out of an envelope, which nothing may read again. It is for rare occasions, since from then
 * on V8 checks this thread's typed arrays for a detached buffer.
 */
export function freeOpened(batches: readonly Batch[]): void {
  const buffers = new Set<ArrayBuffer>();
  replacingParts(batches, (part) => {
    if (!isTypedArray(part)) return undefined;
    if (part.buffer instanceof ArrayBuffer) buffers.add(part.buffer);
    return part;
  });
  const { port1, port2 } = new MessageChannel();
  port1.postMessage(undefined, [...buffers]);
  port1.close();
  port2.close();
}
