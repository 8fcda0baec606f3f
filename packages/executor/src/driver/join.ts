import { type Batch, type Expr, internalError, isDeterministic, type Settings } from '@coppice/core';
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
import { Shuffle } from '../exchange/shuffle.ts';
import type { JoinTable } from '../joins/hash-table.ts';
import { buildKeyScreen } from '../joins/key-screen.ts';
import { joinSpecOf } from '../joins/spec.ts';
import type { SinkSpec, Task } from '../pipeline/pipeline.ts';
import { checkMemory, type ExecutionContext } from './context.ts';
import { conditionOf } from './dynamic-filters.ts';
import { drain, type Flow, flowOfBatches, withStep } from './flow.ts';
import type { RuntimeFilter, ScanHints } from './scans.ts';

/** Starts a side of a join, with further hints for the scans below it. */
export type StartSide = (plan: PhysicalPlan, hints: ScanHints) => Promise<Flow>;

/** Runs one side to its end, lets its rows prune the other, and only then settles how the two are joined. */
export async function joinFlow(join: JoinExec, start: StartSide, context: ExecutionContext): Promise<Flow> {
  if (join.buckets) return partitionedFlow(join, join, bucketPairs(join, join.buckets, start, context));
  const { settings, profile } = context;
  const [firstSide, secondSide] = [join.first, otherSide(join.first)];
  const first = await gather(join, firstSide, await start(join[firstSide], { filters: [] }), 0, context);
  if (settings.adaptive && first.rows === 0 && !keepsUnmatched(join.type, secondSide)) {
    profile.joins.set(join.id, { strategy: join.strategy, build: join.build, skipped: secondSide });
    return flowOfBatches([], join.output, join.id);
  }

  const filters = await filtersFrom(join, first, settings);
  const secondFlow = await screened(join, first, await start(join[secondSide], { filters }), context);
  if (broadcasts(join, firstSide, first, settings)) return broadcastFlow(join, firstSide, first, secondFlow, context);

  const second = await gather(join, secondSide, secondFlow, first.bytes, context);
  if (broadcasts(join, secondSide, second, settings)) {
    return broadcastFlow(join, secondSide, second, flowOfBatches(first.batches, join[firstSide].output), context);
  }
  const smaller = second.rows < first.rows ? secondSide : firstSide;
  const adapts =
    settings.adaptive && !join.isHinted && join.strategy === 'shuffledHash' && canBuild(join.type, smaller);
  const method = { strategy: join.strategy, build: adapts ? smaller : join.build };
  profile.joins.set(join.id, method);
  return partitionedFlow(join, method, partitionPairs(join, first, second));
}

/** The rows of the first and of the second side that share a partition. */
type Pair = readonly [readonly Batch[], readonly Batch[]];

function* partitionPairs({ partitions }: JoinExec, first: Shuffle, second: Shuffle): Generator<Pair> {
  for (let partition = 0; partition < partitions; partition++) yield [first.share(partition), second.share(partition)];
}

/** Only the buckets being joined are in memory. */
async function* bucketPairs(
  join: JoinExec,
  { count, scans }: NonNullable<JoinExec['buckets']>,
  start: StartSide,
  context: ExecutionContext,
): AsyncGenerator<Pair> {
  const secondSide = otherSide(join.first);
  for (let id = 0; id < count; id++) {
    const bucket = { id, scans };
    const first = await gather(join, join.first, await start(join[join.first], { filters: [], bucket }), 0, context);
    if (first.rows === 0 && !keepsUnmatched(join.type, secondSide)) continue;
    const filters = await filtersFrom(join, first, context.settings);
    const second = await gather(
      join,
      secondSide,
      await start(join[secondSide], { filters, bucket }),
      first.bytes,
      context,
    );
    yield [first.batches, second.batches];
  }
}

async function filtersFrom(join: JoinExec, { batches }: Shuffle, settings: Settings): Promise<RuntimeFilter[]> {
  const filters: RuntimeFilter[] = [];
  for (const filter of join.dynamicFilters) {
    const condition = await conditionOf(filter, batches, join[join.first].output, settings);
    filters.push({ scan: filter.scan, condition, checksRows: filter.checksRows });
  }
  return filters;
}

async function screened(
  join: JoinExec,
  { batches }: Shuffle,
  flow: Flow,
  { settings }: ExecutionContext,
): Promise<Flow> {
  const { id, type, keys, first } = join;
  const second = otherSide(first);
  if (keys.length === 0 || keepsUnmatched(type, second)) return flow;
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

async function gather(
  join: JoinExec,
  side: JoinSide,
  flow: Flow,
  alreadyHeld: number,
  context: ExecutionContext,
): Promise<Shuffle> {
  const { id, partitions } = join;
  const shuffle = new Shuffle();
  const keys = join.keys.map((key) => key[side]);
  // A side that is not split is collected, which keeps its order.
  const sink: SinkSpec = partitions === 1 ? { kind: 'collect' } : { kind: 'exchange', id, keys, partitions };
  for await (const output of drain(flow, sink, {}, context)) {
    if (output.kind === 'parcel') shuffle.add(output.parcel);
    if (output.kind === 'batch') shuffle.add({ rows: output.batch, ends: Int32Array.of(output.batch.length) });
    checkMemory(alreadyHeld + shuffle.bytes, context);
  }
  return shuffle;
}

function broadcasts(join: JoinExec, side: JoinSide, { bytes }: Shuffle, settings: Settings): boolean {
  if (!canBroadcast(join.type, side)) return false;
  if (join.strategy === 'broadcastHash' || join.strategy === 'nestedLoop') return join.build === side;
  return (
    settings.adaptive && !join.isHinted && bytes <= (settings.adaptiveBroadcastThreshold ?? settings.broadcastThreshold)
  );
}

async function broadcastFlow(
  join: JoinExec,
  build: JoinSide,
  { batches }: Shuffle,
  probe: Flow,
  context: ExecutionContext,
): Promise<Flow> {
  const method: JoinMethod = { strategy: join.strategy === 'nestedLoop' ? 'nestedLoop' : 'broadcastHash', build };
  const spec = joinSpecOf(join, method);
  const sink = { kind: 'joinTable', id: join.id, join: spec, shared: context.threads > 1 } as const;
  let table: JoinTable | undefined;
  for await (const output of drain(flowOfBatches(batches, join[build].output), sink, { serial: true }, context))
    if (output.kind === 'table') table = output.table;
  if (!table) throw internalError('A broadcast side gave no table.');
  context.profile.joins.set(join.id, method);
  return withStep(probe, { kind: 'join', ...spec, table }, evaluated(join));
}

function partitionedFlow(join: JoinExec, method: JoinMethod, pairs: Iterable<Pair> | AsyncIterable<Pair>): Flow {
  const spec = joinSpecOf(join, method);
  async function* tasks(): AsyncGenerator<Task> {
    for await (const pair of pairs) {
      const [build, probe] = method.build === join.first ? pair : pair.toReversed();
      yield { kind: 'partition', build, probe };
    }
  }
  return {
    source: { kind: 'join', ...spec },
    steps: [],
    tasks: tasks(),
    serial: !evaluated(join).every(isDeterministic),
  };
}

function evaluated({ condition, mark }: JoinExec): Expr[] {
  return [condition, mark?.test].filter((expr) => expr !== undefined);
}
