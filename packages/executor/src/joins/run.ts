import { Arena, type Batch, concatBatches, regroup, type Settings, sliceBatch } from '@coppice/core';
import { buildJoinTable, hashMatcher, type JoinTable } from './hash-table.ts';
import { Joiner } from './joiner.ts';
import { sortAndMerge } from './sort-merge.ts';
import type { Joined, JoinSpec } from './spec.ts';

/** Joins batches to a table that every thread shares. */
export function broadcastProbe(spec: JoinSpec, table: JoinTable, settings: Settings): (probe: Batch) => Joined {
  const joiner = new Joiner(spec, table.rows, settings);
  const match = hashMatcher(spec, table, settings);
  return (probe) => joiner.join(probe, match(probe));
}

/** Each is to be run in a scratch scope of its own. */
type Steps = Generator<() => Joined>;

/** Joins the rows of both sides that fell in one partition. */
export function partitionSteps(
  spec: JoinSpec,
  builds: readonly Batch[],
  probes: readonly Batch[],
  settings: Settings,
): Steps {
  if (spec.sorts) return mergeSteps(spec, builds, probes, settings);
  return hashSteps(spec, builds, probes, settings);
}

function* mergeSteps(spec: JoinSpec, builds: readonly Batch[], probes: readonly Batch[], settings: Settings): Steps {
  const { build, probe, starts, ends } = sortAndMerge(spec, builds, probes, settings);
  const joiner = new Joiner(spec, build, settings);
  for (let from = 0; from < probe.length; from += settings.batchRows) {
    const to = Math.min(probe.length, from + settings.batchRows);
    yield () =>
      joiner.join(sliceBatch(probe, from, to), { starts: starts.subarray(from, to), ends: ends.subarray(from, to) });
  }
  yield () => joiner.unmatchedBuild();
}

function* hashSteps(spec: JoinSpec, builds: readonly Batch[], probes: readonly Batch[], settings: Settings): Steps {
  const arena = new Arena();
  try {
    const table = arena.fill(() => buildJoinTable(spec, builds, settings));
    const match = hashMatcher(spec, table, settings);
    const joiner = new Joiner(spec, table.rows, settings);
    const types = spec.probe.layout.map(({ type }) => type);
    for (const pieces of regroup(probes, settings.batchRows)) {
      yield () => {
        const probe = concatBatches(types, pieces);
        return joiner.join(probe, match(probe));
      };
    }
    yield () => joiner.unmatchedBuild();
  } finally {
    arena.release();
  }
}
