import type { ColumnRef, Settings } from '@coppice/core';
import { MOST_PARTITIONS } from '../exchange/parcel.ts';
import type { Allowance } from '../memory/budget.ts';
import type { Output } from '../pipeline/pipeline.ts';
import type { Sink } from '../pipeline/sinks.ts';
import { type AggregationSpec, HashAggregation } from './hash-aggregation.ts';

/** A table's size includes its slots and its room to grow, which a task's rows do not. */
const TABLE_FACTOR = 2;
/** Larger states, such as sets of distinct values, count as several groups, so that threads share their merging. */
const GROUP_BYTES = 64;

/** Groups a thread's rows. A table that outgrows its allowance is handed on as it is, and another begun. */
export function aggregationSink(
  spec: AggregationSpec & Allowance,
  layout: readonly ColumnRef[],
  settings: Settings,
  send: (output: Output) => void,
): Sink {
  const aggregation = new HashAggregation(spec, layout, settings);
  let hasOverflowed = false;
  function* drain(partitions: number): Iterable<Output> {
    for (const parcel of aggregation.drain(partitions)) yield { kind: 'parcel', parcel };
  }
  function makeRoom(): void {
    // Once the groups are known not to fit, a large table saves little and leaves much garbage.
    if (aggregation.byteSize > (hasOverflowed ? 1 / TABLE_FACTOR : TABLE_FACTOR) * spec.taskBytes) {
      hasOverflowed = true;
      for (const output of drain(MOST_PARTITIONS)) send(output);
    }
  }
  return {
    add(batch) {
      // Not after the batch, which may just have had the table rebuilt: two such steps would outlast a turn.
      makeRoom();
      aggregation.add(batch);
      if (!hasOverflowed) aggregation.tryDenseGroups(spec.taskBytes);
    },
    finish: drain,
    // Infinity has every thread finish with as many partitions as this one has used. The bytes are those it reached.
    state() {
      const { groupCount, byteSize } = aggregation;
      if (hasOverflowed) return { rows: Infinity, bytes: TABLE_FACTOR * spec.taskBytes };
      return { rows: Math.max(groupCount, byteSize / GROUP_BYTES), bytes: byteSize };
    },
  };
}
