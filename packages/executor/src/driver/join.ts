import { type Expr, internalError, isDeterministic, type Settings } from '@coppice/core';
import {
  canBroadcast,
  canBuild,
  type JoinExec,
  type JoinMethod,
  type JoinSide,
  keepsUnmatched,
  otherSide,
  type PhysicalPlan,
} from '@coppice/planner';
import { footprint, footprintOf, inGroups, type Piece } from '../exchange/piece.ts';
import { Shuffle } from '../exchange/shuffle.ts';
import { buildKeyScreen } from '../joins/key-screen.ts';
import { witnessOf } from '../joins/mark-witness.ts';
import { type JoinSpec, joinSpecOf, tableSpecOf } from '../joins/spec.ts';
import type { StoredTable } from '../joins/stored-table.ts';
import { WORKING_FACTOR } from '../memory/budget.ts';
import { STEP_BYTES } from '../pipeline/batching.ts';
import type { SinkSpec, Task } from '../pipeline/pipeline.ts';
import { callsRegistered } from '../pipeline/workload.ts';
import type { ExecutionContext } from './context.ts';
import { conditionOf } from './dynamic-filters.ts';
import { drain, type Flow, flowOfBatches, releasing, withStep } from './flow.ts';
import type { RuntimeFilter, ScanHints } from './scans.ts';
import { fill, flowOfPieces, sharesOf } from './shares.ts';

/** Starts a side of a join, with further hints for the scans below it. */
export type StartSide = (plan: PhysicalPlan, hints: ScanHints) => Promise<Flow>;

/** Runs one side to its end, lets its rows prune the other, and only then settles how the two are joined. */
export async function joinFlow(join: JoinExec, start: StartSide, context: ExecutionContext): Promise<Flow> {
  if (join.buckets) return partitionedFlow(join, join, bucketPairs(join, join.buckets, start, context), context);
  const { settings, profile } = context;
  const [firstSide, secondSide] = [join.first, otherSide(join.first)];
  const first = await gather(join, firstSide, await start(join[firstSide], { filters: [] }), context);
  if (settings.adaptive && first.rows === 0 && !keepsUnmatched(join.type, secondSide)) {
    profile.joins.set(join.id, { strategy: join.strategy, build: join.build, skipped: secondSide });
    return flowOfBatches([], join.output, join.id);
  }

  const filters = await filtersFrom(join, first, settings);
  const secondFlow = await screened(join, first, await start(join[secondSide], { filters }), context);
  if (admitsBroadcast(join, firstSide, first, context))
    return broadcastFlow(join, firstSide, first, secondFlow, context);

  const second = await gather(join, secondSide, secondFlow, context);
  if (admitsBroadcast(join, secondSide, second, context)) {
    const probe = releasing(flowOfPieces(first.pieces, join[firstSide].output, context), () => first.release());
    return broadcastFlow(join, secondSide, second, probe, context);
  }
  const smaller = second.rows < first.rows ? secondSide : firstSide;
  const isTooLarge = join.strategy === 'broadcastHash';
  const adapts = isTooLarge || (settings.adaptive && !join.isHinted && join.strategy === 'shuffledHash');
  const method: JoinMethod = {
    strategy: isTooLarge ? 'shuffledHash' : join.strategy,
    build: adapts && canBuild(join.type, smaller) ? smaller : join.build,
  };
  profile.joins.set(join.id, method);
  return releasing(partitionedFlow(join, method, [[first, second]], context), () => releasePair([first, second]));
}

/** Rows of the first and of the second side that no other rows can match. */
type Pair = readonly [Shuffle, Shuffle];

function releasePair(pair: Pair): void {
  for (const side of pair) side.release();
}

/** Only the buckets being joined are held. */
async function* bucketPairs(
  join: JoinExec,
  { count, scans }: NonNullable<JoinExec['buckets']>,
  start: StartSide,
  context: ExecutionContext,
): AsyncGenerator<Pair> {
  const secondSide = otherSide(join.first);
  for (let id = 0; id < count; id++) {
    const bucket = { id, scans };
    const first = await gather(join, join.first, await start(join[join.first], { filters: [], bucket }), context);
    if (first.rows === 0 && !keepsUnmatched(join.type, secondSide)) continue;
    const filters = await filtersFrom(join, first, context.settings);
    const second = await gather(join, secondSide, await start(join[secondSide], { filters, bucket }), context);
    yield [first, second];
    releasePair([first, second]);
  }
}

async function filtersFrom(join: JoinExec, batches: Shuffle, settings: Settings): Promise<RuntimeFilter[]> {
  const filters: RuntimeFilter[] = [];
  for (const filter of join.dynamicFilters) {
    const condition = await conditionOf(filter, batches, join[join.first].output, settings);
    filters.push({ scan: filter.scan, condition, checksRows: filter.checksRows });
  }
  return filters;
}

async function screened(
  join: JoinExec,
  batches: Shuffle,
  flow: Flow,
  { settings, budget }: ExecutionContext,
): Promise<Flow> {
  const { id, type, keys, first } = join;
  const second = otherSide(first);
  if (keys.length === 0 || keepsUnmatched(type, second)) return flow;
  // A screen takes a byte or two for each row.
  if (batches.rows > budget.allowance().taskBytes) return flow;
  const keysOf = (side: JoinSide): Expr[] => keys.map((key) => key[side]);
  const screen = await buildKeyScreen(
    keysOf(first),
    keys.some((key) => key.nullSafe),
    join[first].output,
    batches,
    settings,
  );
  return withStep(flow, { kind: 'screen', id, output: join[second].output, keys: keysOf(second), screen }, []);
}

async function gather(join: JoinExec, side: JoinSide, flow: Flow, context: ExecutionContext): Promise<Shuffle> {
  const { id, partitions } = join;
  const keys = join.keys.map((key) => key[side]);
  const { taskBytes } = context.budget.allowance();
  // A side that is not split is collected, which keeps its order.
  const sink: SinkSpec =
    partitions === 1 ? { kind: 'collect', inParcels: true } : { kind: 'exchange', id, keys, partitions, taskBytes };
  const shuffle = new Shuffle(id, context);
  await fill(shuffle, flow, sink, context);
  return shuffle;
}

function tableBytes(side: Shuffle): number {
  return WORKING_FACTOR * footprint(side);
}

/** If it does, the memory for the table is now reserved. */
function admitsBroadcast(
  join: JoinExec,
  side: JoinSide,
  rows: Shuffle,
  { settings, budget }: ExecutionContext,
): boolean {
  const bytes = tableBytes(rows);
  return broadcasts(join, side, rows, settings) && budget.reserve(bytes, bytes <= budget.allowance().taskBytes);
}

/**
 * Threads share one table, so wide rows are not copied to each, whereas a shuffle would copy every row of the other
 * side. Such rows count only for their slots in the table.
 */
const [WIDE_ROW_BYTES, SLOT_BYTES] = [64, 16];

function broadcasts(join: JoinExec, side: JoinSide, { rows, bytes }: Shuffle, settings: Settings): boolean {
  if (!canBroadcast(join.type, side)) return false;
  if (join.strategy === 'broadcastHash' || join.strategy === 'nestedLoop') return join.build === side;
  if (!settings.adaptive || join.isHinted) return false;
  if (settings.adaptiveBroadcastThreshold !== undefined) return bytes <= settings.adaptiveBroadcastThreshold;
  return (bytes >= WIDE_ROW_BYTES * rows ? SLOT_BYTES * rows : bytes) <= settings.broadcastThreshold;
}

async function broadcastFlow(
  join: JoinExec,
  build: JoinSide,
  rows: Shuffle,
  probe: Flow,
  context: ExecutionContext,
): Promise<Flow> {
  const method: JoinMethod = { strategy: join.strategy === 'nestedLoop' ? 'nestedLoop' : 'broadcastHash', build };
  const spec = joinSpecOf(join, method);
  const sink = { kind: 'joinTable', id: join.id, ...tableSpecOf(spec) } as const;
  let table: StoredTable | undefined;
  const input = flowOfPieces(rows.pieces, join[build].output, context);
  for await (const output of drain(input, sink, { serial: true }, context))
    if (output.kind === 'table') table = output.table;
  if (!table) throw internalError('A broadcast side gave no table.');
  rows.release();
  const probing = releasing(probe, () => {
    context.budget.vault.release(table.block);
    context.budget.release(tableBytes(rows));
  });
  context.profile.joins.set(join.id, method);
  return withStep(probing, { kind: 'join', ...spec, table }, evaluated(join));
}

function partitionedFlow(
  join: JoinExec,
  method: JoinMethod,
  pairs: Iterable<Pair> | AsyncIterable<Pair>,
  context: ExecutionContext,
): Flow {
  const spec = joinSpecOf(join, method);
  async function* tasks(): AsyncGenerator<Task> {
    for await (const pair of pairs) {
      const [build, probe] = method.build === join.first ? pair : pair.toReversed();
      yield* partitionTasks(spec, build, probe, context);
    }
  }
  return {
    source: { kind: 'join', ...spec },
    steps: [],
    tasks: tasks(),
    serial: !evaluated(join).every(isDeterministic),
  };
}

async function* partitionTasks(
  spec: JoinSpec,
  builds: Shuffle,
  probes: Shuffle,
  context: ExecutionContext,
): AsyncGenerator<Task> {
  // A NULL in a mark key bears on all rows that share the other keys, so it splits rows only where there are none.
  const splitsByMark = spec.hasMarkKey && spec.build.keys.length === 1;
  const keyCount = spec.build.keys.length - (spec.hasMarkKey && !splitsByMark ? 1 : 0);
  const witness = splitsByMark ? await witnessOf(spec.build, builds, context.settings) : [];
  const inputs = [
    { shuffle: builds, layout: spec.build.layout, keys: spec.build.keys.slice(0, keyCount) },
    { shuffle: probes, layout: spec.probe.layout, keys: spec.probe.keys.slice(0, keyCount) },
  ];
  // A registered function in the condition keeps the join on the calling thread, unless a row is slow.
  const mostBytes = callsRegistered(spec) ? STEP_BYTES : Infinity;
  for await (const [share, whole] of sharesOf(inputs, context, mostBytes)) {
    const taskBytes = Math.min(mostBytes, context.budget.allowance().taskBytes);
    const build = [...share, ...witness];
    // One huge key, or none: threads can share the probe rows, unless one has to see every match of a build row.
    const isDealt = footprintOf(share) > taskBytes && !spec.build.keepsUnmatched;
    const parts: Piece[][] = isDealt ? inGroups(whole, taskBytes) : [whole];
    for (const probe of parts) yield { kind: 'partition', build, probe, taskBytes };
  }
}

function evaluated({ condition, mark }: JoinExec): Expr[] {
  return [condition, mark?.test].filter((expr) => expr !== undefined);
}
