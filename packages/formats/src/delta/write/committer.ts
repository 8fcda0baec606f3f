import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CoppiceError,
  forEachInSteps,
  inTurns,
  mapInSteps,
  type Steps,
  throwIfCancelled,
  toCoppiceError,
  type Value,
} from '@coppice/core';
import { type FieldMapping, formatSegment, isHiddenName, type LakeEnvironment, NULL_PARTITION } from '@coppice/scanner';
import { joinBytes, type WritableStorage } from '@coppice/storage';
import type { Committed, Committer, FormatChange } from '@coppice/writer';
import type { FormatWrite } from '../../table-format.ts';
import { lackedFeature } from '../errors.ts';
import { type Action, type Add, isEnabled, type Metadata, type Remove, vectorOf } from '../log/actions.ts';
import { Log, logFolder, logPath } from '../log/listing.ts';
import { stateAt, type TableState } from '../log/replay.ts';
import { PartitionValues } from '../partition-values.ts';
import { checkWritable, FIRST_PROTOCOL, withFeatures } from '../protocol.ts';
import { Schema } from '../schema.ts';
import { DeltaSnapshot } from '../snapshot.ts';
import { isCheckpointDue, writeCheckpoint } from './checkpoint.ts';
import { commitInfo } from './commit-info.ts';
import { metadataAfter, neededFeatures, sameDefinition } from './definition.ts';
import { concurrentWrite, type RemovalContext, removals } from './removals.ts';
import { rewrittenPartitions } from './rewritten-partitions.ts';
import { statisticsOf } from './statistics.ts';

const LONGEST_NAME_BYTES = 255;
const LONGEST_PAUSE_MS = 200;

/** Values that a table would have a writer work out, by the key in a column's metadata. */
const COMPUTED_COLUMNS = { 'delta.identity.start': 'identityColumns', CURRENT_DEFAULT: 'allowColumnDefaults' };

/** One write. Its commit is the log's next file, which only one writer can create. */
export class DeltaCommitter implements Committer {
  readonly exists: boolean;
  readonly mapping: readonly FieldMapping[] | undefined;
  readonly #write: FormatWrite;
  readonly #environment: LakeEnvironment;
  readonly #base: TableState | undefined;
  readonly #metadata: Metadata;
  readonly #schema: Schema;
  readonly #partitions: PartitionValues;

  constructor(write: FormatWrite, environment: LakeEnvironment) {
    const { location } = write;
    const base = write.base instanceof DeltaSnapshot ? write.base : undefined;
    const changesNothing = base !== undefined && (write.mode === 'error' || write.mode === 'ignore');
    if (base && !changesNothing) checkWritable(base.state.protocol, location);
    this.exists = base !== undefined;
    this.#write = write;
    this.#environment = environment;
    this.#base = base?.state;
    this.#metadata = metadataAfter(write, changesNothing ? undefined : base);
    this.#schema = new Schema(this.#metadata, location);
    this.#partitions = new PartitionValues(this.#schema, location, environment.settings);
    const { mapping, partitionColumns } = this.#schema;
    this.mapping = mapping?.filter(({ name }) => !partitionColumns.some((column) => column.name === name));
  }

  checkReplacesRows(): void {
    this.#refuseComputedColumns();
    if (isEnabled(this.#metadata, 'delta.appendOnly')) throw appendOnly(this.#write.location);
  }

  /** Only the log gives a file's values, so one that cannot name a directory gets a digest for a name. */
  directoryOf(partition: readonly Value[]): string {
    const segments = this.#partitions.spell(partition).map((text, i) => {
      const segment = formatSegment(this.#schema.partitionColumns[i].name, text);
      const isFit =
        text !== NULL_PARTITION && !isHiddenName(segment) && Buffer.byteLength(segment) <= LONGEST_NAME_BYTES;
      return isFit ? segment : createHash('sha256').update(segment).digest('hex');
    });
    return segments.join('/');
  }

  async commit(change: FormatChange, storage: WritableStorage): Promise<Committed | undefined> {
    const { location, mode } = this.#write;
    const dataChange = change.overwrite?.kind !== 'files';
    if (dataChange && change.files.length > 0) this.#refuseComputedColumns();
    const { settings, signal } = this.#environment;
    const context = { location, schema: this.#schema, settings };
    const adds = await inTurns(this.#adds(change, dataChange, context), signal);
    if (!this.exists) await storage.makeDirectory(logFolder(location));
    let current = this.#base;
    for (let attempt = 0; ; attempt++) {
      const log = await Log.list(location, this.#environment);
      current = log.latest < 0 ? undefined : await stateAt(log, log.latest, current);
      if (current && mode === 'ignore') return undefined;
      if (current && mode === 'error') throw alreadyExists(location);
      const definition = this.#definitionActions(current);
      const removed = await inTurns(removals(change, this.#base, current, context), signal);
      if (dataChange && removed.length > 0 && current && isEnabled(current.metadata, 'delta.appendOnly'))
        throw appendOnly(location);
      if (definition.length + removed.length + adds.length === 0) return { filesRemoved: 0 };

      const info = { commitInfo: await commitInfo(this.#write, change, removed.length, log, current) };
      const bytes = await inTurns(formatCommit([info, ...definition], removed, adds, dataChange), signal);
      throwIfCancelled(signal);
      if (await publish(storage, logPath(location, log.latest + 1), bytes)) {
        return { filesRemoved: removed.length, warnings: await this.#afterCommit(log.latest + 1, storage) };
      }
      await sleep(Math.random() * Math.min(2 ** attempt, LONGEST_PAUSE_MS));
    }
  }

  /** What gives the table this write's definition, unless another write has given it a third meanwhile. */
  #definitionActions(current: TableState | undefined): Action[] {
    const { location } = this.#write;
    const [base, metaData] = [this.#base, this.#metadata];
    if (base && base.metadata.id !== current?.metadata.id) throw concurrentWrite(location, 'deleted the table');
    const protocol = withFeatures(current?.protocol ?? FIRST_PROTOCOL, neededFeatures(metaData, this.#schema.fields));
    if (current === undefined) return [{ protocol }, { metaData }];
    checkWritable(current.protocol, location);
    const upgrade = protocol === current.protocol ? [] : [{ protocol }];
    if (base && sameDefinition(base.metadata, current.metadata))
      return metaData === base.metadata ? [] : [...upgrade, { metaData }];
    if (sameDefinition(metaData, current.metadata)) return upgrade;
    throw concurrentWrite(location, "changed the table's columns or properties");
  }

  #refuseComputedColumns(): void {
    for (const [key, feature] of Object.entries(COMPUTED_COLUMNS)) {
      const field = this.#schema.fields.find(({ metadata }) => metadata?.[key] !== undefined);
      if (field)
        throw lackedFeature(
          this.#write.location,
          'write to',
          `the writer feature ${feature}, which "${field.name}" uses`,
        );
    }
  }

  *#adds(change: FormatChange, dataChange: boolean, context: RemovalContext): Steps<Add[]> {
    const sources = dataChange ? [] : yield* removals(change, this.#base, this.#base, context);
    const formerText = yield* rewrittenPartitions(sources, context);
    return yield* mapInSteps(change.files, (file) => ({
      path: file.path.replace(/[^/=]+/g, encodeURIComponent),
      partitionValues: formerText(file.partition) ?? this.#partitions.write(file.partition),
      size: file.bytes,
      modificationTime: Date.now(),
      dataChange,
      stats: statisticsOf(file, this.#schema, this.#metadata),
    }));
  }

  /** The write has succeeded, and a caller who saw an error would repeat it. So this gives warnings. */
  async #afterCommit(version: number, storage: WritableStorage): Promise<string[]> {
    const { location } = this.#write;
    try {
      await storage.sync(logFolder(location));
      if (isCheckpointDue(version, this.#metadata))
        await writeCheckpoint(location, version, storage, this.#environment);
      return [];
    } catch (error) {
      return [
        `Version ${version} of ${location} is committed, but was not flushed or checkpointed. ${toCoppiceError(error).message}`,
      ];
    }
  }
}

/** A commit that exists keeps its files, even if the call that made it then failed. */
async function publish(storage: WritableStorage, path: string, bytes: Buffer): Promise<boolean> {
  try {
    return await storage.createIfAbsent(path, bytes);
  } catch (error) {
    const stored = await storage.readAll(path).catch(() => undefined);
    if (stored && bytes.equals(stored)) return true;
    throw error;
  }
}

function* formatCommit(
  first: readonly Action[],
  removed: readonly Add[],
  added: readonly Add[],
  dataChange: boolean,
): Steps<Buffer> {
  const lines = first.map(lineOf);
  yield* forEachInSteps(removed, (add) => lines.push(lineOf({ remove: tombstone(add, dataChange) })));
  yield* forEachInSteps(added, (add) => lines.push(lineOf({ add })));
  return yield* joinBytes(lines);
}

function lineOf(action: Action): Buffer {
  return Buffer.from(`${JSON.stringify(action)}\n`);
}

function tombstone(add: Add, dataChange: boolean): Remove {
  const { path, partitionValues, size } = add;
  const file = { path, partitionValues: partitionValues ?? {}, size, deletionVector: vectorOf(add) };
  return { ...file, dataChange, deletionTimestamp: Date.now(), extendedFileMetadata: true };
}

function alreadyExists(path: string): CoppiceError {
  const message = `Another write has just created ${path}.`;
  return new CoppiceError({ code: 'PATH_ALREADY_EXISTS', message, path, hint: 'Use the mode append to add to it.' });
}

function appendOnly(path: string): CoppiceError {
  return new CoppiceError({
    code: 'DELTA_CANNOT_MODIFY_APPEND_ONLY',
    message: `The Delta table ${path} has delta.appendOnly set, so no row may be removed. Nothing was changed.`,
    path,
    hint: 'Append instead.',
  });
}
