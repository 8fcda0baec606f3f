import type { Batch, Field, Settings } from '@coppice/core';
import type { QueryProfile, TableInfo } from '@coppice/planner';
import type { LakeEnvironment, LakeTable } from '@coppice/scanner';
import type { Shuffle } from '../exchange/shuffle.ts';
import { Budget } from '../memory/budget.ts';
import type { MemoryPool } from '../memory/pool.ts';
import { Litter } from '../threads/litter.ts';

export interface MemoryTable {
  readonly columns: readonly Field[];
  readonly batches: readonly Batch[];
}

/** How far a scan has come, in bytes of data. */
export interface Progress {
  readonly done: number;
  /** Unknown until the listing has ended. */
  readonly total?: number;
}

/** Everything that running a plan needs from its connection. */
export interface QueryContext {
  readonly settings: Settings;
  /** With 1, only work that cannot pause leaves the calling thread. */
  readonly threads: number;
  readonly memoryPool: MemoryPool;
  readonly signal?: AbortSignal;
  /** Filled in as the query runs. */
  readonly profile: QueryProfile;
  readonly onProgress?: (progress: Progress) => void;
  lake(table: TableInfo): { readonly table: LakeTable; readonly environment: LakeEnvironment };
  memory(table: TableInfo): MemoryTable;
}

/** What the operators of a running query share. */
export interface ExecutionContext extends QueryContext {
  readonly budget: Budget;
  readonly litter: Litter;
  /** The rows of the CTEs that run once, by the id of each one's last operator. */
  readonly sharedRows: Map<number, Promise<Shuffle>>;
}

/** Gives `work` a budget for as long as it runs. Unless it runs to its end, its garbage is freed too. */
export async function* runQuery<Item>(
  query: QueryContext,
  work: (context: ExecutionContext) => AsyncIterable<Item>,
): AsyncGenerator<Item> {
  const { memoryPool, threads, settings, signal } = query;
  const budget = new Budget(memoryPool, threads, settings.localDirectory, signal);
  const litter = new Litter();
  let isFinished = false;
  try {
    yield* work({ ...query, budget, litter, sharedRows: new Map(), threads: budget.threads });
    isFinished = true;
  } finally {
    budget.close();
    if (!isFinished) litter.clear();
  }
}
