import { setTimeout as sleep } from 'node:timers/promises';
import {
  CoppiceError,
  filterInSteps,
  findInSteps,
  forEachInSteps,
  inTurns,
  mapEachInSteps,
  type Steps,
  throwIfCancelled,
} from '@coppice/core';
import type { LakeEnvironment } from '@coppice/scanner';
import { childPath, isUndecided, type WritableStorage } from '@coppice/storage';
import type { Committed, FormatChange, WrittenFile } from '@coppice/writer';
import type { FormatWrite } from '../../table-format.ts';
import type { LoadedTable, TableHome } from '../catalogs/home.ts';
import type { Entry } from '../manifests/read-manifests.ts';
import { DATA } from '../manifests/records.ts';
import { sameJson } from '../metadata/json.ts';
import { type IcebergType, partsOf } from '../metadata/schema.ts';
import { schemaWithId, specWithId, type TableMetadata, withLegacyKeys } from '../metadata/table-metadata.ts';
import { DeleteIndex } from '../reading/delete-index.ts';
import { fileDescriber } from './data-files.ts';
import { definedTable } from './definition.ts';
import { contentOf, SnapshotWriter, type Survey } from './next-snapshot.ts';
import { type Removal, type RemovalContext, removalOf } from './removal.ts';

/** Each lost race is another's commit, so only a crowd of writers gets near this. */
const MOST_ATTEMPTS = 200;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [10, 1000];

/** A write as it was planned, before any rival could be known. */
export interface WritePlan extends RemovalContext {
  readonly write: FormatWrite;
  readonly home: TableHome;
  readonly base: LoadedTable | undefined;
  /** The base, with the schema and the spec that the files were written in. */
  readonly defined: TableMetadata;
}

export class Commit {
  readonly #plan: WritePlan;
  readonly #change: FormatChange;
  readonly #storage: WritableStorage;
  readonly #environment: LakeEnvironment;
  readonly #removal: Removal | undefined;
  readonly #snapshots: SnapshotWriter;
  /** What the write would have replaced, had nothing else been committed. */
  #foreseen: Survey | undefined;

  static async of(
    plan: WritePlan,
    change: FormatChange,
    storage: WritableStorage,
    environment: LakeEnvironment,
  ): Promise<Commit> {
    const { defined, locations } = plan;
    const describe = fileDescriber(defined);
    function* entryOf(file: WrittenFile): Steps<Entry> {
      return {
        file: yield* describe(file, locations.record(childPath(locations.root, file.path))),
        specId: defined['default-spec-id'],
        partition: file.partition,
        snapshotId: null,
        sequence: 0,
        fileSequence: null,
      };
    }
    const added = await inTurns(mapEachInSteps(change.files, entryOf), environment.signal);
    return new Commit(plan, change, added, storage, environment);
  }

  private constructor(
    plan: WritePlan,
    change: FormatChange,
    added: readonly Entry[],
    storage: WritableStorage,
    environment: LakeEnvironment,
  ) {
    this.#plan = plan;
    this.#change = change;
    this.#storage = storage;
    this.#environment = { ...environment, storage };
    // No row outlives the definition that it was written under, whatever kind of overwrite was asked for.
    this.#removal = plan.base && plan.write.schema === 'replace' ? () => true : removalOf(change, plan);
    this.#snapshots = new SnapshotWriter(added, plan.locations, storage, environment.signal);
  }

  async run(): Promise<Committed | undefined> {
    try {
      for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        throwIfCancelled(this.#environment.signal);
        const current = await this.#plan.home.load(this.#environment);
        if (current && !this.#plan.base && this.#plan.write.mode === 'ignore') {
          await this.#snapshots.discard('all');
          return undefined;
        }
        const committed = await this.#attempt(current);
        if (committed) return committed;
        await this.#snapshots.discard('attempt');
        await sleep(Math.random() * Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** attempt));
      }
      throw this.#conflict(`was committed first, ${MOST_ATTEMPTS} times in a row`);
    } catch (error) {
      if (!isUndecided(error)) await this.#snapshots.discard('all');
      throw error;
    }
  }

  async #attempt(current: LoadedTable | undefined): Promise<Committed | undefined> {
    const { files, overwrite } = this.#change;
    const table = this.#rebased(current);
    const survey = await this.#snapshots.survey(table, this.#removal);
    await this.#checkRemoved(survey, table);
    const removedData = filterInSteps(survey.removed, (entry) => contentOf(entry) === DATA);
    const committed = { filesRemoved: (await inTurns(removedData, this.#environment.signal)).length };
    const changesRows = files.length > 0 || survey.removed.length > 0;
    if (!changesRows && table === current?.metadata) return committed;
    const operation = overwrite?.kind === 'files' ? 'replace' : survey.removed.length === 0 ? 'append' : 'overwrite';
    const next = changesRows
      ? await this.#snapshots.write(table, survey, operation)
      : { ...table, 'last-updated-ms': Math.max(Date.now(), table['last-updated-ms']) };
    const swapped = await this.#plan.home.swap(current, withLegacyKeys(next), this.#storage);
    return swapped ? committed : undefined;
  }

  /** The table as it is now, defined as the write needs it. */
  #rebased(current: LoadedTable | undefined): TableMetadata {
    const { write, home, base, defined } = this.#plan;
    if (current === undefined) {
      if (base) throw this.#conflict('dropped the table');
      return defined;
    }
    const { metadata } = current;
    if (!base && write.mode === 'error') {
      const message = `${write.location} already exists.`;
      throw new CoppiceError({
        code: 'PATH_ALREADY_EXISTS',
        message,
        path: write.location,
        hint: 'Append to it instead.',
      });
    }
    home.checkWritable?.(current);
    if (base && base.metadata['table-uuid'] !== metadata['table-uuid']) throw this.#conflict('replaced the table');
    if (metadata['format-version'] !== defined['format-version']) throw this.#conflict('changed the format version');
    if (metadata.location !== defined.location) throw this.#conflict('moved the table');

    const next = base ? definedTable(write, metadata) : metadata;
    if (!accepts(schemaWithId(next), schemaWithId(defined))) throw this.#conflict('changed the columns');
    const spec = specWithId(defined);
    // A spec that is no longer the default can still take files.
    const usable = this.#removal ? [specWithId(next)] : next['partition-specs'];
    if (!usable.some((each) => sameJson(each, spec))) throw this.#conflict('changed the partitioning');
    return next;
  }

  async #checkRemoved(survey: Survey, table: TableMetadata): Promise<void> {
    const { defined } = this.#plan;
    const { overwrite } = this.#change;
    if (overwrite?.kind === 'files' && survey.removed.length < overwrite.paths.length)
      throw this.#conflict('removed a file that was being rewritten');
    if (!overwrite || table['current-snapshot-id'] === defined['current-snapshot-id']) return;
    this.#foreseen ??= await this.#snapshots.survey(defined, this.#removal);
    await inTurns(this.#checkForeseen(survey, this.#foreseen), this.#environment.signal);
  }

  *#checkForeseen({ removed, deletes }: Survey, foreseen: Survey): Steps<void> {
    const { locations, partitioning } = this.#plan;
    const known = new Set<string>();
    for (const entries of [foreseen.removed, foreseen.deletes])
      yield* forEachInSteps(entries, ({ file }) => known.add(file.file_path));
    const isNew = ({ file }: Entry): boolean => !known.has(file.file_path);
    if (yield* findInSteps(removed, isNew)) throw this.#conflict('changed rows that this one would replace');
    const going = new Set<string>();
    yield* forEachInSteps(removed, ({ file }) => going.add(file.file_path));
    if (yield* findInSteps(foreseen.removed, (entry) => contentOf(entry) === DATA && !going.has(entry.file.file_path)))
      throw this.#conflict('removed rows that this one would replace');
    const index = new DeleteIndex(partitioning, locations);
    yield* index.add(yield* filterInSteps(deletes, isNew));
    if (yield* findInSteps(removed, (entry) => index.deletesOf(entry, locations.find(entry.file.file_path)).length > 0))
      throw this.#conflict('deleted rows that this one would bring back');
  }

  #conflict(deed: string): CoppiceError {
    const path = this.#plan.locations.root;
    const message = `Another write to ${path} ${deed}, so nothing was changed.`;
    return new CoppiceError({ code: 'CONCURRENT_WRITE', message, path, hint: 'Run the statement again.' });
  }
}

/** Whether files written in one type are valid in another: no field has gone or changed, and new ones are optional. */
function accepts(table: IcebergType, written: IcebergType): boolean {
  if (typeof table === 'string' || typeof written === 'string') return table === written;
  const ours = new Map(partsOf(written).map((part) => [part.id, part]));
  const shared = partsOf(table).filter(({ id }) => ours.has(id));
  const fits = partsOf(table).every(({ id, name, type, required }) => {
    const part = ours.get(id);
    return part ? part.name === name && (part.required || !required) && accepts(type, part.type) : !required;
  });
  return fits && shared.length === ours.size && table.type === written.type;
}
