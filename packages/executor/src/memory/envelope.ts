import { MessageChannel, type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import type { Batch } from '@coppice/core';

/**
 * Batches as a message that has not been received. Rows that wait as objects grow old, and then only a full collection
 * frees them, which takes as long as the program's own heap is large. These go as soon as the port is closed.
 */
export interface Envelope {
  readonly kind: 'envelope';
  readonly port: MessagePort;
}

/** Taking in so many vectors is a few milliseconds' work, however short they are. */
export const COLUMNS_PER_ENVELOPE = 1024;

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
