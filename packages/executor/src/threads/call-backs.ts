import { MessageChannel, receiveMessageOnPort } from 'node:worker_threads';
import {
  type Batch,
  byteSizeOf,
  type Call,
  CoppiceError,
  cancelled,
  columnRef,
  compileExpr,
  concat,
  type ErrorDetails,
  type EvalContext,
  own,
  ownBatch,
  type Stride,
  sliceBatch,
  strideFor,
  toCoppiceError,
  type Vector,
  withScratch,
  yieldIfDue,
} from '@coppice/core';
import type { CallRequest, Post } from './protocol.ts';

// A registered function is a closure of the calling thread. A worker that needs one sends its arguments there, and
// blocks until the results come, since the evaluator cannot pause.

export interface Results {
  readonly results: Vector;
  /** What the calls took, without the wait for a turn. */
  readonly milliseconds: number;
}

type Outcome = Results | ErrorDetails;

const MOST_ROWS_PER_REQUEST = 4096;
/** The calling thread takes in a request in one step. */
const MOST_BYTES_PER_REQUEST = 1 << 20;
/** The calling thread answers for as many rows as fit a turn, and the rest are sent again. */
const MOST_GROWTH = 8;

/** A thread waits for one answer at a time. */
const answered = new Int32Array(new SharedArrayBuffer(4));

/** On a worker. */
export function callBack(lane: number, { name, type }: Call, args: Batch, post: Post<CallRequest>): Results {
  const parts: Vector[] = [];
  let milliseconds = 0;
  for (let done = 0, most = MOST_ROWS_PER_REQUEST; done < args.length; ) {
    const { port1: here, port2: port } = new MessageChannel();
    const rows = leadingRows(sliceBatch(args, done, Math.min(args.length, done + most)));
    Atomics.store(answered, 0, 0);
    post({ kind: 'call', lane, name, args: rows, port, answered });
    while (Atomics.load(answered, 0) === 0) Atomics.wait(answered, 0, 0);
    const outcome: Outcome = receiveMessageOnPort(here)?.message;
    here.close();
    if (!('results' in outcome)) throw new CoppiceError(outcome);
    parts.push(outcome.results);
    milliseconds += outcome.milliseconds;
    done += outcome.results.length;
    most = Math.min(MOST_ROWS_PER_REQUEST, MOST_GROWTH * outcome.results.length);
  }
  return { results: parts.length === 1 ? parts[0] : concat(type, parts), milliseconds };
}

/** A copy of as many as fill one request, within a factor of two. */
function leadingRows(args: Batch): Batch {
  const rows = ownBatch(args);
  const length = Math.ceil((rows.length * MOST_BYTES_PER_REQUEST) / byteSizeOf(rows));
  return 2 * length <= rows.length ? leadingRows(sliceBatch(rows, 0, length)) : rows;
}

export function refuse(request: CallRequest): void {
  respond(request, cancelled(undefined).details);
}

function respond({ port, answered }: CallRequest, outcome: Outcome): void {
  port.postMessage(outcome);
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
}

interface Callee {
  readonly evaluate: (args: Batch) => Vector;
  readonly stride: Stride;
}

/** The calling thread's end, for one lane. */
export class Callees {
  readonly #byName = new Map<string, Callee>();
  #failure: CoppiceError | undefined;
  #closed = false;

  constructor(calls: readonly Call[], context: EvalContext) {
    for (const call of calls) {
      if (this.#byName.has(call.name)) continue;
      const args = call.args.map(({ type }, i) => columnRef(i, 'argument', type));
      // The worker knows which of its calls failed.
      const bare = { ...call, args, span: undefined };
      this.#byName.set(call.name, { evaluate: compileExpr(bare, args, context), stride: strideFor(bare) });
    }
  }

  async answer(request: CallRequest): Promise<void> {
    await yieldIfDue();
    const callee = this.#byName.get(request.name);
    if (this.#closed || !callee) return refuse(request);
    try {
      respond(request, resultsOf(callee, request.args));
    } catch (error) {
      this.#failure = toCoppiceError(error);
      respond(request, this.#failure.details);
    }
  }

  /** What a function threw, if that is what the lane failed with. It never left this thread. */
  causeOf({ message }: ErrorDetails): unknown {
    return this.#failure?.details.message === message ? this.#failure.cause : undefined;
  }

  close(): void {
    this.#closed = true;
  }
}

function resultsOf({ evaluate, stride }: Callee, args: Batch): Results {
  const began = performance.now();
  const results = withScratch(() => own(evaluate(sliceBatch(args, 0, stride.take(args.length)))));
  const milliseconds = performance.now() - began;
  stride.learn(milliseconds);
  return { results, milliseconds };
}
