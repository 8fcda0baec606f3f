import { batchesOfRows, filterInSteps, forEachInSteps, inTurns, type Steps, type Value } from '@coppice/core';
import type { LakeEnvironment } from '@coppice/scanner';
import { childPath, type WritableStorage } from '@coppice/storage';
import { encodingOf, loadEncoder, wholeFile } from '@coppice/writer';
import { type Action, type Add, fileKey, isEnabled, type Metadata } from '../log/actions.ts';
import { ADD, CARRIED_COLUMNS, DEFINITION_COLUMNS, valueOfJson } from '../log/checkpoint-schema.ts';
import { Log, logFolder, logPath } from '../log/listing.ts';
import { replay, segmentOf } from '../log/replay.ts';

const DEFAULT_INTERVAL = 10;
const DEFAULT_RETENTION_MS = 7 * 24 * 60 * 60 * 1000;
/** A row group is encoded in one step, on the calling thread. */
const GROUP_ROWS = 2048;

/** Ours have statistics as JSON only. A table that asks for another form gets its checkpoints from other writers. */
export function isCheckpointDue(version: number, metadata: Metadata): boolean {
  const { configuration } = metadata;
  const interval = Number(configuration?.['delta.checkpointInterval']) || DEFAULT_INTERVAL;
  const wantsOtherForm =
    isEnabled(metadata, 'delta.checkpoint.writeStatsAsStruct') ||
    configuration?.['delta.checkpoint.writeStatsAsJson'] === 'false';
  return version > 0 && version % interval === 0 && !wantsOtherForm;
}

/** Writes a classic checkpoint, which every reader knows, in one step. */
export async function writeCheckpoint(
  location: string,
  version: number,
  storage: WritableStorage,
  environment: LakeEnvironment,
): Promise<void> {
  const actions = await reconciled(await Log.list(location, environment), version);
  const fields = [{ name: 'add', type: ADD }, ...DEFINITION_COLUMNS, ...CARRIED_COLUMNS];
  const types = fields.map(({ type }) => type);
  const rowAt = (row: number): Value[] =>
    fields.map(({ name, type }) => valueOfJson(Reflect.get(actions[row], name), type));
  const batches = await inTurns(batchesOfRows(types, actions.length, rowAt, GROUP_ROWS), environment.signal);
  const encode = await loadEncoder(await encodingOf(fields, 'snappy'));
  const file = await inTurns(wholeFile(encode, batches), environment.signal);
  if (!(await storage.createIfAbsent(logPath(location, version, 'checkpoint.parquet'), file))) return;

  const pointer = { version, size: actions.length, sizeInBytes: file.length };
  const draft = childPath(logFolder(location), `.${crypto.randomUUID()}`);
  await storage.finish(draft, [Buffer.from(JSON.stringify(pointer))]);
  await storage.move(draft, childPath(logFolder(location), '_last_checkpoint'));
}

/** The last word on each subject, including what only other programs need: their transactions, and tombstones for VACUUM. */
async function reconciled(log: Log, version: number): Promise<Action[]> {
  const latest = new Map<string, Action>();
  const files = await replay(
    log,
    segmentOf(log, version),
    [...DEFINITION_COLUMNS, ...CARRIED_COLUMNS],
    [],
    (action) => {
      const { protocol, metaData, remove, txn, domainMetadata } = action;
      if (protocol) latest.set('protocol', { protocol });
      if (metaData) latest.set('metaData', { metaData: { ...metaData, configuration: metaData.configuration ?? {} } });
      if (remove) latest.set(`file ${fileKey(remove)}`, { remove: { ...remove, dataChange: false } });
      if (txn) latest.set(`txn ${txn.appId}`, { txn });
      if (domainMetadata) latest.set(`domain ${domainMetadata.domain}`, { domainMetadata });
    },
  );
  return inTurns(stillInForce(latest, files), log.environment.signal);
}

function* stillInForce(latest: Map<string, Action>, files: readonly Add[]): Steps<Action[]> {
  yield* forEachInSteps(files, (add) => latest.delete(`file ${fileKey(add)}`));
  // A retention of the table's own may be longer, so then nothing expires.
  const retention = latest.get('metaData')?.metaData?.configuration?.['delta.deletedFileRetentionDuration'];
  const oldest = retention ? 0 : Date.now() - DEFAULT_RETENTION_MS;
  const kept = yield* filterInSteps(
    [...latest.values()],
    ({ remove, domainMetadata }) => !domainMetadata?.removed && (!remove || (remove.deletionTimestamp ?? 0) >= oldest),
  );
  yield* forEachInSteps(files, (add) => kept.push({ add }));
  return kept;
}
