import type { MessagePort } from 'node:worker_threads';
import type { Batch, ErrorDetails } from '@coppice/core';
import type { RemoteRange } from '@coppice/scanner';
import type { Piece } from '@coppice/storage';
import type { Envelope } from '../memory/envelope.ts';
import type { Report } from '../pipeline/instance.ts';
import type { Output, Pipeline, Request } from '../pipeline/pipeline.ts';
import { refuse } from './call-backs.ts';
import type { Installment } from './installments.ts';

// A lane is one pipeline on one thread. It serves its requests in order, and its replies come in order.

export interface FetchRequest {
  readonly kind: 'fetch';
  readonly lane: number;
  readonly id: number;
  readonly range: RemoteRange;
}

export interface Fetched extends Pick<FetchRequest, 'lane' | 'id'> {
  readonly kind: 'fetched';
  readonly outcome: Piece | ErrorDetails;
}

/** Asks for calls of a registered function. The worker is blocked until `answered` is set, and then reads the port. */
export interface CallRequest {
  readonly kind: 'call';
  readonly lane: number;
  readonly name: string;
  readonly args: Batch;
  readonly port: MessagePort;
  readonly answered: Int32Array;
}

export type Cargo = 'pipeline' | 'request';

export type Command =
  | Fetched
  /** A pipeline that is too long for one message comes empty, and installments fill it before the first request. */
  | { readonly kind: 'open'; readonly lane: number; readonly pipeline: Partial<Pipeline> }
  | { readonly kind: 'installment'; readonly lane: number; readonly of: Cargo; readonly installment: Installment }
  /** A lane is being given up, and has left garbage that an idle thread would keep. */
  | { readonly kind: 'collect' }
  | { readonly kind: 'request'; readonly lane: number; readonly request: Request }
  /** The installments of a request have all come. */
  | { readonly kind: 'assembled'; readonly lane: number }
  /** The reader has taken this many bytes of output, so the lane may compute that much further ahead. */
  | { readonly kind: 'consumed'; readonly lane: number; readonly bytes: number }
  | { readonly kind: 'close'; readonly lane: number };

/** A worker sends a large batch in an envelope, since it may have to wait for its reader. */
export type Reply<Rows = Output | Envelope> =
  /** These two are answered apart from the order of the others. */
  | FetchRequest
  | CallRequest
  | { readonly kind: 'output'; readonly lane: number; readonly output: Rows; readonly bytes: number }
  /** Leading columns of the next output, which is a batch too heavy to be taken in at once. */
  | { readonly kind: 'columns'; readonly lane: number; readonly output: Envelope }
  /** Ends a request. */
  | { readonly kind: 'report'; readonly lane: number; readonly report: Report }
  /** Answers `close`, once the lane can compute no more. */
  | { readonly kind: 'stopped'; readonly lane: number }
  /** Ends the lane. */
  | { readonly kind: 'failure'; readonly lane: number; readonly error: ErrorDetails; readonly cause?: unknown };

/**
 * Buffers are copied, never transferred. Once any buffer on a thread has been detached, V8 checks for that in every
 * access to a typed array there, which slows the user's code as well as ours and costs far more than the copies.
 */
export type Post<Message> = (message: Message) => void;

/** For a reply that nobody will read. */
export function discard(reply: Reply): void {
  if ('output' in reply && reply.output.kind === 'envelope') reply.output.port.close();
  if (reply.kind === 'call') refuse(reply);
}
