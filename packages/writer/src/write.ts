import {
  CoppiceError,
  type Field,
  findInSteps,
  forEachInSteps,
  inTurns,
  mapInSteps,
  type Settings,
} from '@coppice/core';
import { TableFormatFound } from '@coppice/scanner';
import { baseName, resolveLocation } from '@coppice/storage';
import { afterCancelledWrites, clearedUp } from './commit/open-writes.ts';
import { onePerPartition, partitionsOf, Replacement, removalsOf } from './commit/replacement.ts';
import { Target, type TargetFile } from './commit/target.ts';
import { type Change, Transaction } from './commit/transaction.ts';
import { witnessOf } from './commit/witness.ts';
import { commitOfFile, dataFileName, fileId } from './files/names.ts';
import { Partitions } from './files/partitions.ts';
import { type ForeignFile, type PlacedRowGroups, type StagedFile, StagedFiles } from './files/staged-files.ts';
import { FormatWrite } from './formats/format-write.ts';
import type { WriteLayout } from './layout.ts';
import { encodingOf, loadEncoder } from './parquet/row-group.ts';
import { rowGroupsIn } from './parquet/source-groups.ts';
import { areStoredAlike } from './parquet/stored-types.ts';
import type { Overwrite, PartitionSpec, Witness, WriteRequest, WriteSummary } from './request.ts';
import { tinyFileWarnings, unreplacedWarnings, untypedWarnings } from './warnings.ts';

export interface WriteContext {
  readonly settings: Settings;
  readonly signal?: AbortSignal;
}

type Subject = Pick<WriteRequest, 'location' | 'confirm'>;

type FileMaker = (folder: string) => Promise<readonly ForeignFile[]>;

/** Where a write's rows come from. */
interface Input {
  readonly groups?: AsyncIterable<PlacedRowGroups>;
  readonly make?: FileMaker;
}

interface Plan extends Change {
  readonly files: readonly StagedFile[];
  readonly removed: readonly TargetFile[];
  /** The table's first file. */
  readonly existing: TargetFile | undefined;
}

/** The table as it was before the write read a row. */
interface Start {
  readonly commit: number;
  readonly witness: Witness | undefined;
  /** A file of each partition that it may replace. */
  readonly held: readonly TargetFile[];
}

/** Stages row groups and commits them. `groups` is first read once the location is known to accept the write. */
export function writeRowGroups(
  groups: AsyncIterable<PlacedRowGroups>,
  request: WriteRequest,
  layout: WriteLayout,
  context: WriteContext,
): Promise<WriteSummary> {
  const { committer, mode } = request;
  return inTransaction(request, context, async (transaction, target) => {
    if (!committer) return new TableWrite(transaction, target, request, layout, context.settings).run({ groups });
    if (committer.exists && mode === 'error') throw alreadyExists(target.location);
    if (committer.exists && mode === 'ignore') return nothingWritten();
    if (await target.isFile()) throw target.notATable('it is a file, and a table is a folder');
    const write = new FormatWrite(transaction, target.location, layout, context.settings);
    return (await write.run(groups, committer, overwriteOf(request, context.settings))) ?? nothingWritten();
  });
}

/** Commits the files that `make` has another engine write, into a folder that it names and that does not exist yet. */
export function writeForeignFiles(
  make: FileMaker,
  request: WriteRequest,
  layout: WriteLayout,
  context: WriteContext,
): Promise<WriteSummary> {
  return inTransaction(request, context, (transaction, target) =>
    new TableWrite(transaction, target, request, layout, context.settings).run({ make }),
  );
}

/** Removes the partitions that match, in one commit. The summary counts them as its `partitions`. */
export function dropPartitions(
  table: Subject,
  partitionBy: readonly Field[],
  partition: PartitionSpec,
  context: WriteContext,
): Promise<WriteSummary> {
  return inTransaction(table, context, async (transaction, target) => {
    const replacement = new Replacement(target, partitionBy, context.settings);
    await transaction.begin();
    const change = await transaction.commit(async () => {
      const removed = await replacement.filesFor({ kind: 'static', partition }, new Set());
      if (removed.length === 0) return undefined;
      const { length: partitions } = await target.inTurns(partitionsOf(removed));
      return { add: [], remove: await target.inTurns(removalsOf(removed)), durable: true, removed, partitions };
    });
    return { ...nothingWritten(), partitions: change?.partitions ?? 0, filesRemoved: change?.removed.length ?? 0 };
  });
}

async function inTransaction(
  { location: path, confirm = async () => undefined }: Subject,
  { settings, signal }: WriteContext,
  work: (transaction: Transaction, target: Target) => Promise<WriteSummary>,
): Promise<WriteSummary> {
  const location = resolveLocation(path);
  const { access } = settings;
  await afterCancelledWrites(location, signal);
  await confirm();
  const transaction = new Transaction(location, access, signal, confirm);
  const outcome = work(transaction, new Target(transaction.storage, location, signal));
  return clearedUp({ location, access, signal }, outcome, transaction.close.bind(transaction));
}

function nothingWritten(): WriteSummary {
  return { rows: 0, files: 0, bytes: 0, partitions: 0, filesRemoved: 0, warnings: [] };
}

class TableWrite {
  readonly #transaction: Transaction;
  readonly #target: Target;
  readonly #mode: WriteRequest['mode'];
  readonly #witness: Witness | undefined;
  readonly #readsTarget: boolean;
  readonly #overwrite: Overwrite | undefined;
  readonly #layout: WriteLayout;
  readonly #partitions: Partitions;
  readonly #replacement: Replacement;
  /** Matches as readers do, where they take for a number or a date what this write gives as text. */
  readonly #asRead: Replacement | undefined;

  constructor(
    transaction: Transaction,
    target: Target,
    request: WriteRequest,
    layout: WriteLayout,
    settings: Settings,
  ) {
    this.#transaction = transaction;
    this.#target = target;
    this.#mode = request.mode;
    this.#witness = request.witness;
    this.#readsTarget = request.readsTarget ?? false;
    this.#overwrite = overwriteOf(request, settings);
    this.#layout = layout;
    this.#partitions = new Partitions(layout, settings);
    this.#replacement = new Replacement(target, layout.partitionColumns, settings);
    const retyped = (request.inferredPartitions ?? []).filter(
      ({ name, type }) =>
        !['string', 'void'].includes(type.kind) &&
        layout.partitionColumns.some((column) => column.name === name && column.type.kind === 'string'),
    );
    this.#asRead = retyped.length > 0 ? new Replacement(target, layout.partitionColumns, settings, retyped) : undefined;
  }

  async run(input: Input): Promise<WriteSummary> {
    const transaction = this.#transaction;
    const start = await this.#begin();
    if (start === undefined) return nothingWritten();
    await transaction.openStaging();
    const { files, rows } = await this.#stage(input);
    const plan = await transaction.commit((last) => this.#plan(files, start, last));
    if (plan === undefined) return nothingWritten();

    const { directories, warnings } = this.#partitions;
    // With no signal, since the write is committed.
    const unreplaced =
      this.#overwrite?.kind === 'static'
        ? await inTurns(this.#replacement.unreplaced(plan.removed, directories), undefined)
        : [];
    return {
      rows,
      files: plan.files.length,
      bytes: plan.files.reduce((sum, file) => sum + file.bytes, 0),
      partitions: directories.size,
      filesRemoved: plan.removed.length,
      warnings: [
        ...warnings,
        ...unreplacedWarnings(unreplaced),
        ...untypedWarnings(this.#layout.dataColumns),
        ...tinyFileWarnings(plan.files),
      ],
    };
  }

  /** Gives `undefined` if there is nothing to do. */
  async #begin(): Promise<Start | undefined> {
    const [transaction, target] = [this.#transaction, this.#target];
    const start = { commit: await transaction.begin(), witness: this.#witness, held: [] };
    // A trial, so that a write which is bound to be refused is refused before its query runs.
    const { result: trial } = await transaction.consult((last) => this.#plan([], start, last));
    if (trial === undefined) return undefined;
    // A dynamic overwrite may fill any partition, but only one that reads the table can bring rows back.
    const mayRestoreAny = this.#overwrite?.kind === 'dynamic' && this.#readsTarget;
    const held = await onePerPartition(mayRestoreAny ? target.files('all') : trial.removed, transaction.signal);
    return { ...start, witness: start.witness ?? witnessOf(target.location, trial.existing), held };
  }

  async #stage({ groups, make }: Input): Promise<{ files: readonly StagedFile[]; rows: number }> {
    const { partitionColumns, dataColumns, codec, buckets } = this.#layout;
    const staged = new StagedFiles(this.#transaction, this.#layout);
    let rows = 0;
    const stage = async (encoded: PlacedRowGroups): Promise<void> => {
      for (const [i, group] of rowGroupsIn(encoded).entries()) {
        const place = encoded.places[i];
        await staged.add(this.#partitions.add(place.partition, place.directory), place, group);
      }
      for (const warning of encoded.warnings ?? []) this.#partitions.warnings.add(warning);
      rows += encoded.rows;
    };
    for await (const encoded of groups ?? []) await stage(encoded);
    for (const file of (await make?.(this.#transaction.workFolder)) ?? []) {
      if (file.rows > 0) staged.adopt(this.#partitions.add(file.partition), file);
      rows += file.rows;
    }
    // A file of no rows keeps the schema of a table that would otherwise have no file.
    if (rows === 0 && partitionColumns.length === 0 && (this.#overwrite || !(await this.#target.firstFile()))) {
      const encode = await loadEncoder(await encodingOf(dataColumns, codec));
      await stage({ ...encode([], 1), places: [{ partition: [], bucket: buckets && 0, startsFile: true }] });
    }
    return { files: await staged.finishAll(), rows };
  }

  /** The change to make to the table as it is now, at commit `last`. */
  async #plan(files: readonly StagedFile[], start: Start, last: number): Promise<Plan | undefined> {
    const target = this.#target;
    const overwrite = this.#overwrite;
    if (this.#mode === 'ignore' && (await target.exists().catch(showsTable))) return undefined;
    if (this.#mode === 'error' && (await target.exists())) throw alreadyExists(target.location);
    if (await target.isFile()) throw target.notATable('it is a file, and a table is a folder');
    const existing = await target.firstFile();
    const replacesAll = overwrite?.kind === 'static' && overwrite.partition.length === 0;
    if (existing && !replacesAll) {
      target.checkLayout(
        existing,
        this.#layout.partitionColumns.map(({ name }) => name),
      );
      await this.#checkColumns(existing, start, last);
    }

    const removed = overwrite ? await this.#replacement.filesFor(overwrite, this.#partitions.directories) : [];
    if (overwrite) await this.#checkUnchanged(overwrite, removed, start, last);
    if (overwrite) await this.#checkSpellings(overwrite, removed);

    const id = fileId(last + 1);
    const addition = (file: StagedFile): Change['add'][number] => {
      const name = dataFileName(id, file, this.#layout.codec);
      return { staged: file.staged, path: file.directory === '' ? name : `${file.directory}/${name}` };
    };
    const summariesOfTable = existing?.summaries.filter((path) => !path.includes('/'));
    const [add, remove] = [
      await target.inTurns(mapInSteps(files, addition)),
      await target.inTurns(removalsOf(removed, files.length > 0 ? summariesOfTable : [])),
    ];
    return { add, remove, durable: existing !== undefined, files, removed, existing };
  }

  /** An overwrite must neither lose rows that have come since its start, nor bring back those that have gone. */
  async #checkUnchanged(
    overwrite: Overwrite,
    removed: readonly TargetFile[],
    { commit, held }: Start,
    last: number,
  ): Promise<void> {
    // Compaction has found exactly the files that it read.
    if (overwrite.kind === 'files') return;
    const target = this.#target;
    const unseen = await target.inTurns(findInSteps(removed, (file) => cameBetween(file, commit, last)));
    if (unseen) throw wouldLoseRows(target.location, unseen);
    const { directories } = this.#partitions;
    const gone = await target.inTurns(this.#replacement.vanished(held, removed, overwrite, directories));
    if (gone) throw wouldRestoreRows(target.location, gone);
  }

  async #checkColumns(existing: TargetFile, { witness }: Start, last: number): Promise<void> {
    // Compaction fails anyway once its own files have gone.
    if (this.#overwrite?.kind === 'files' || !witness) return;
    // Another engine's file may lack columns that the table has gained.
    if (!cameBetween(existing, 0, last) || (await this.#target.stillHas(witness))) return;
    if (areStoredAlike(await this.#target.columnsIn(existing), this.#layout.dataColumns)) return;
    throw otherColumns(this.#target.location, existing);
  }

  /** `'1'` may be meant to replace `m=01` or to stand beside it. One guess loses rows, and the other doubles them. */
  async #checkSpellings(overwrite: Overwrite, removed: readonly TargetFile[]): Promise<void> {
    if (!this.#asRead) return;
    const going = new Set<string>();
    await this.#target.inTurns(forEachInSteps(removed, ({ path }) => going.add(path)));
    const alike = await this.#asRead.filesFor(overwrite, this.#partitions.directories);
    const kept = await this.#target.inTurns(findInSteps(alike, ({ path }) => !going.has(path)));
    if (kept) throw spelledOtherwise(this.#target.location, kept);
  }
}

/** A stream's sink takes no write, but a mode that would leave it alone need not fail. */
function showsTable(error: unknown): true {
  if (error instanceof TableFormatFound) return true;
  throw error;
}

/** Whether a commit after `first`, up to `last`, added the file. */
function cameBetween({ path }: TargetFile, first: number, last: number): boolean {
  const commit = commitOfFile(baseName(path)) ?? 0;
  return commit > first && commit <= last;
}

function overwriteOf({ mode, overwrite, partitionBy }: WriteRequest, settings: Settings): Overwrite | undefined {
  if (mode !== 'overwrite') return undefined;
  const kind = overwrite?.kind ?? settings.partitionOverwriteMode;
  // As in Spark, the dynamic mode means nothing without partitions.
  if (kind === 'dynamic') return partitionBy.length > 0 ? { kind } : { kind: 'static', partition: [] };
  return overwrite ?? { kind: 'static', partition: [] };
}

function alreadyExists(path: string): CoppiceError {
  const hint = 'Use the mode append to add to it, overwrite to replace it, or ignore to leave it.';
  return new CoppiceError({ code: 'PATH_ALREADY_EXISTS', message: `${path} already exists.`, path, hint });
}

function spelledOtherwise(path: string, { partition }: TargetFile): CoppiceError {
  return new CoppiceError({
    code: 'INVALID_PARTITION_VALUE',
    message: `${partition} in ${path} reads as a value that this overwrite spells differently. Nothing was changed.`,
    path,
    hint: "To replace it, CAST the value to the column's type. To keep both, declare the column STRING in the table's schema.",
  });
}

function otherColumns(path: string, file: TargetFile): CoppiceError {
  const message = `Another write added ${file.path} to ${path} while this one ran. Their columns differ, so nothing was changed.`;
  const hint = 'Run the write again, which checks its rows against the table as it is now.';
  return new CoppiceError({ code: 'CONCURRENT_WRITE', message, path, hint });
}

function wouldRestoreRows(path: string, file: TargetFile): CoppiceError {
  const message = `Another write removed ${file.path} from ${path} while this overwrite ran. Its rows could come back, so nothing was changed.`;
  const hint = 'Run the overwrite again if it should apply to the table as it is now.';
  return new CoppiceError({ code: 'CONCURRENT_WRITE', message, path, hint });
}

function wouldLoseRows(path: string, file: TargetFile): CoppiceError {
  const message = `Another write added ${file.path} to ${path} while this overwrite ran. It would be lost, so nothing was changed.`;
  return new CoppiceError({
    code: 'CONCURRENT_WRITE',
    message,
    path,
    hint: 'Run the overwrite again if it should replace those rows too.',
  });
}
