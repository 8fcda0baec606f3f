import { AsyncResource } from 'node:async_hooks';
import { Worker } from 'node:worker_threads';
import { assetUrl, CoppiceError, collectLitter, type ErrorDetails } from '@coppice/core';
import { createHost } from './host.ts';
import { type Command, discard, type Post, type Reply } from './protocol.ts';

/** The coordinator's handle on a thread that hosts lanes. */
export abstract class Thread {
  readonly #listeners = new Map<number, (reply: Reply) => void>();
  readonly #heavyLanes = new Set<number>();
  readonly #slowLanes = new Set<number>();
  #nextLane = 0;

  abstract post(command: Command): void;

  /** Keeps the process alive while someone waits for a reply, and only then: an abandoned stream must not. */
  hold(): void {}
  release(): void {}

  get laneCount(): number {
    return this.#listeners.size;
  }

  /** Whether a lane here holds so much, or has rows so slow, that one of its steps could keep the others waiting. */
  get isHeavy(): boolean {
    return this.#heavyLanes.size > 0 || this.#slowLanes.size > 0;
  }

  /** It ends once it has no lanes, so it is given more only for want of another. */
  get isRetiring(): boolean {
    return false;
  }

  /** Whether new work would neither wait here nor keep the thread from ending. */
  get isInviting(): boolean {
    return !this.isHeavy && !this.isRetiring;
  }

  get takesLanes(): boolean {
    return true;
  }

  markHeavy(lane: number): void {
    this.#heavyLanes.add(lane);
  }

  /** One row may take any time, so the mark outlasts the lane until that is known to have stopped. */
  markSlow(lane: number): void {
    this.#slowLanes.add(lane);
  }

  noteStopped(lane: number): void {
    this.#slowLanes.delete(lane);
  }

  /** Gives up on a lane's work, before the lane is removed. */
  abandon(lane: number): void {
    if (this.#heavyLanes.has(lane)) this.shed();
  }

  /** Makes sure that a lane which was given up, and just removed, does not compute on. */
  checkStopped(lane: number): void {
    this.noteStopped(lane);
  }

  /** Frees the memory of lanes that were given up. */
  abstract shed(): void;

  addLane(listener: (reply: Reply) => void): number {
    this.#listeners.set(this.#nextLane, listener);
    return this.#nextLane++;
  }

  removeLane(lane: number): void {
    this.#heavyLanes.delete(lane);
    if (this.#listeners.delete(lane)) this.post({ kind: 'close', lane });
  }

  protected deliver(reply: Reply): void {
    if (reply.kind === 'stopped') this.noteStopped(reply.lane);
    else (this.#listeners.get(reply.lane) ?? discard)(reply);
  }

  protected lanes(): number[] {
    return [...this.#listeners.keys()];
  }
}

/** Runs lanes on the calling thread, for work too small to repay a worker. */
export class CallingThread extends Thread {
  readonly #host: Post<Command> = createHost((reply) => this.deliver(reply));

  post(command: Command): void {
    this.#host(command);
  }

  shed(): void {
    collectLitter();
  }
}

/** How much of the process's CPU time a worker gets to reach a pause after a cancellation. */
const PATIENCE_MS = 60;

/** A worker keeps the asynchronous context in which it was started, and with it what a request has stored there. */
const BEFORE_ANY_QUERY = new AsyncResource('coppice.worker');

export class WorkerThread extends Thread {
  readonly #worker = BEFORE_ANY_QUERY.runInAsyncScope(startWorker);
  /** By lane, the timers that its stopping calls off. */
  readonly #ultimatums = new Map<number, NodeJS.Timeout>();
  #holds = 0;
  #retiring = false;
  /** A lane that was given up still computes. */
  #stuck = false;
  #failure: { error: ErrorDetails; cause: Error } | undefined;

  constructor() {
    super();
    this.#worker.on('message', (reply: Reply) => this.deliver(reply));
    this.#worker.on('error', (error: Error) => this.#died(error));
    this.#worker.on('exit', (code) => this.#died(new Error(`It exited with code ${code}.`)));
    this.#worker.unref();
  }

  override get takesLanes(): boolean {
    return this.#failure === undefined && !this.#stuck && !this.#isDone;
  }

  override get isRetiring(): boolean {
    return this.#retiring;
  }

  get #isDone(): boolean {
    return this.#retiring && this.laneCount === 0;
  }

  /** Only ending a thread stops a long step, and frees memory without waiting for a collection. */
  shed(): void {
    this.#retiring = true;
    // Other queries may keep it running for long.
    if (this.laneCount > 0) this.post({ kind: 'collect' });
    this.#endIfDone();
  }

  override checkStopped(lane: number): void {
    if (!this.takesLanes) return;
    const since = process.cpuUsage();
    const check = (): void => {
      const { user, system } = process.cpuUsage(since);
      // On a busy machine the worker may just not have been run, and replacing it would add to the load.
      if (user + system < 1000 * PATIENCE_MS || !this.#callOff(lane)) return;
      this.#stuck = true;
      this.shed();
    };
    // A reply that came while this thread was busy is read before an immediate runs.
    this.#ultimatums.set(lane, setInterval(() => setImmediate(check), PATIENCE_MS / 4).unref());
  }

  override noteStopped(lane: number): void {
    super.noteStopped(lane);
    this.#callOff(lane);
  }

  override removeLane(lane: number): void {
    super.removeLane(lane);
    this.#endIfDone();
  }

  post(command: Command): void {
    if (!this.#failure) this.#worker.postMessage(command);
    else if ('lane' in command) this.deliver({ kind: 'failure', lane: command.lane, ...this.#failure });
  }

  override hold(): void {
    if (this.#holds++ === 0) this.#worker.ref();
  }

  override release(): void {
    if (--this.#holds === 0) this.#worker.unref();
  }

  #callOff(lane: number): boolean {
    clearInterval(this.#ultimatums.get(lane));
    return this.#ultimatums.delete(lane);
  }

  #endIfDone(): void {
    if (this.#isDone) void this.#worker.terminate();
  }

  #died(cause: Error): void {
    if (this.#failure) return;
    const error = workerFailure(`A worker thread stopped in the middle of the query. ${cause.message}`);
    this.#failure = { error, cause };
    for (const lane of this.lanes()) this.deliver({ kind: 'failure', lane, error, cause });
  }
}

function startWorker(): Worker {
  try {
    // A worker would inherit flags such as --input-type, under which it cannot start.
    return new Worker(assetUrl('worker.js'), { execArgv: [] });
  } catch (cause) {
    throw new CoppiceError(workerFailure(`A worker thread could not start. ${cause}`), { cause });
  }
}

function workerFailure(message: string): ErrorDetails {
  const hint = 'The next query starts a new worker. Where workers cannot run, set coppice.parallel.threshold to 1p.';
  return { code: 'WORKER_FAILED', message, hint };
}
