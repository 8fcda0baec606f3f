import { type Batch, type ColumnRef, columnRef, INT, type SortKey } from '@coppice/core';
import { footprintOf } from '../exchange/piece.ts';
import { Shuffle } from '../exchange/shuffle.ts';
import type { Task } from '../pipeline/pipeline.ts';
import { type IndexedRun, keyRanges, sampleRange } from '../sorting/key-ranges.ts';
import { MOST_SORTED_BYTES } from '../sorting/runs.ts';
import { withKeyColumns } from '../sorting/sort-layout.ts';
import type { ExecutionContext } from './context.ts';
import { collect, drain, type Flow } from './flow.ts';

export interface Sort {
  /** The operator that the time and the spilled bytes are put down to. */
  readonly id?: number;
  readonly keys: readonly SortKey[];
  readonly output: readonly ColumnRef[];
}

const LEAST_RANGE_BYTES = 1 << 20;
/** A range has a piece of every run, and more runs than this would make the pieces slivers. */
const MOST_RUNS_AT_ONCE = 512;

/**
 * A stable sort. Each thread sorts stretches of the input into runs. Samples of the runs cut the order into ranges,
 * and each range is merged as one task. `countsRows` is off where a later step gives the operator's rows.
 */
export function sortFlow(sort: Sort, input: Flow, context: ExecutionContext, countsRows = true): Flow {
  const { id, output } = sort;
  const { layout, keys } = withKeyColumns(sort.keys, output);
  const source = { kind: 'merge', layout, keys } as const;
  let shuffle = new Shuffle(id, context);

  async function* tasks(): AsyncGenerator<Task> {
    const runBytes = Math.min(MOST_SORTED_BYTES, context.budget.allowance().taskBytes);
    let runs = await sortedRuns(shuffle, input, sort.keys, runBytes, context);

    async function* merges(groups: readonly (readonly IndexedRun[])[]): AsyncGenerator<Task> {
      for (const group of groups) {
        const evenShare = footprintOf(group.map(({ piece }) => piece)) / (4 * context.threads);
        const rangeBytes = Math.min(runBytes, Math.max(LEAST_RANGE_BYTES, evenShare));
        for await (const range of keyRanges(group, sortedSamples(group, keys, context), rangeBytes))
          yield { kind: 'range', ...range };
      }
    }

    // Runs that were merged together no longer overlap, so that a range has a piece of only one or two of them.
    let groups = runs.map((run) => [run]);
    while (groups.length > MOST_RUNS_AT_ONCE) {
      const before = shuffle;
      const merged = chunksOf(groups, MOST_RUNS_AT_ONCE).map((chunk) => chunk.flat());
      const flow = { source: { ...source, output: layout }, steps: [], tasks: merges(merged) };
      shuffle = new Shuffle(id, context);
      runs = await sortedRuns(shuffle, flow, keys, runBytes, context);
      before.release();
      groups = chunksOf(runs, Math.ceil(runs.length / merged.length));
    }
    yield* merges([runs]);
  }
  return {
    source: { ...source, id: countsRows ? id : undefined, output },
    steps: [],
    tasks: tasks(),
    release: () => shuffle.release(),
  };
}

async function sortedRuns(
  shuffle: Shuffle,
  input: Flow,
  keys: readonly SortKey[],
  runBytes: number,
  context: ExecutionContext,
): Promise<IndexedRun[]> {
  const strides: number[] = [];
  for await (const output of drain(input, { kind: 'sort', id: shuffle.id, keys, taskBytes: runBytes }, {}, context)) {
    if (output.kind !== 'run') continue;
    strides.push(output.stride);
    await shuffle.add(output.parcel);
    await shuffle.add(output.samples);
  }
  return chunksOf(shuffle.pieces, 2).map(([piece, samples], i) => ({ piece, samples, stride: strides[i] }));
}

/** There may be millions, so they are sorted as any other range is, on a worker if need be. */
function sortedSamples(
  runs: readonly IndexedRun[],
  keys: readonly SortKey[],
  context: ExecutionContext,
): AsyncIterable<Batch> {
  const run = columnRef(0, 'run', INT);
  const sampleKeys = keys.map((key, i) => ({ ...key, expr: columnRef(i + 1, 'key', key.expr.type) }));
  const layout = [run, ...sampleKeys.map(({ expr }) => expr)];
  async function* tasks(): AsyncGenerator<Task> {
    yield { kind: 'range', ...sampleRange(runs) };
  }
  return collect(
    { source: { kind: 'merge', layout, keys: sampleKeys, output: [run] }, steps: [], tasks: tasks() },
    context,
  );
}

function chunksOf<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}
