import { young } from '@coppice/core';
import { carriedBytes } from '@coppice/scanner';
import { blocksOf } from '../exchange/piece.ts';
import type { SharedBlock } from '../memory/shared-block.ts';
import type { Vault } from '../memory/vault.ts';
import { piecesOf, type Task } from '../pipeline/pipeline.ts';
import { isOneStep, rowWeightOf, weightOf } from '../pipeline/weights.ts';

export interface Bundle {
  readonly tasks: readonly Task[];
  readonly weight: number;
}

/** Bounds the memory spent on tasks that wait, however light they are. */
const MOST_WAITING = 20_000;
/** The tasks of a remote table come with their bytes, and the scan already holds as many of those as it may. */
const MOST_CARRIED_BYTES = 1 << 20;

/** Draws tasks from a lazy source no sooner than asked, weighs them, and holds their pieces until they have run. */
export class TaskQueue {
  readonly #source: AsyncIterator<Task>;
  readonly #waiting: { readonly task: Task; readonly weight: number }[] = [];
  readonly #vault: Vault;
  /** For each task that has been drawn and has not run, oldest first. */
  readonly #held: SharedBlock[][] = [];
  #waitingWeight = 0;
  #carriedBytes = 0;
  #exhausted = false;
  /** Of every task drawn so far. */
  weightSeen = 0;
  /** The greatest weight of a task so far that is computed in one step. */
  longestStep = 0;
  /** The greatest weight of a task's average row. */
  longestRow = 0;

  constructor(tasks: AsyncIterable<Task>, vault: Vault) {
    this.#vault = vault;
    this.#source = tasks[Symbol.asyncIterator]();
  }

  get totalWeight(): number | undefined {
    return this.#exhausted ? this.weightSeen : undefined;
  }

  /** Draws until at least one task and `weight` are waiting, or the source ends. */
  async lookAhead(weight: number): Promise<void> {
    const waiting = this.#waiting;
    while (
      !this.#exhausted &&
      waiting.length < MOST_WAITING &&
      this.#carriedBytes < MOST_CARRIED_BYTES &&
      (waiting.length === 0 || this.#waitingWeight < weight)
    ) {
      const next = await this.#source.next();
      if (next.done) {
        this.#exhausted = true;
      } else {
        const entry = young({ task: next.value, weight: weightOf(next.value) });
        waiting.push(entry);
        this.#hold(entry.task);
        this.#waitingWeight += entry.weight;
        this.#carriedBytes += bytesIn(entry.task);
        this.weightSeen += entry.weight;
        if (isOneStep(entry.task)) this.longestStep = Math.max(this.longestStep, entry.weight);
        this.longestRow = Math.max(this.longestRow, rowWeightOf(entry.task, entry.weight));
      }
    }
  }

  /** The next tasks, up to about `target` in weight, so that small ones share a message. */
  async take(target: number): Promise<Bundle | undefined> {
    await this.lookAhead(target);
    const waiting = this.#waiting;
    if (waiting.length === 0) return undefined;
    let count = 1;
    let { weight } = waiting[0];
    while (count < waiting.length && weight + waiting[count].weight < target) weight += waiting[count++].weight;
    this.#waitingWeight -= weight;
    const tasks = waiting.splice(0, count).map((entry) => entry.task);
    for (const task of tasks) this.#carriedBytes -= bytesIn(task);
    return { tasks, weight };
  }

  /** The oldest `count` tasks have run. */
  complete(count: number): void {
    for (const block of this.#held.splice(0, count).flat()) this.#vault.release(block);
  }

  async close(): Promise<void> {
    this.complete(this.#held.length);
    await this.#source.return?.();
  }

  #hold(task: Task): void {
    const blocks = blocksOf(piecesOf(task));
    for (const block of blocks) this.#vault.hold(block);
    this.#held.push(blocks);
  }
}

function bytesIn(task: Task): number {
  return task.kind === 'rowGroup' ? carriedBytes(task.rowGroup) : 0;
}
