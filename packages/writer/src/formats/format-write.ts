import { CoppiceError, inTurns, pauseOrStop, type Settings, throwIfCancelled, type Value } from '@coppice/core';
import { FORMAT_SIGNS, fileStatistics, isHiddenName, readFooter } from '@coppice/scanner';
import { childPath, isUndecided, listIfPresent, parentPath, type WritableStorage } from '@coppice/storage';
import type { Transaction } from '../commit/transaction.ts';
import { commitOfFile, dataFileName, fileId } from '../files/names.ts';
import { tooManyPartitions } from '../files/partitions.ts';
import { type PlacedRowGroups, type StagedFile, StagedFiles } from '../files/staged-files.ts';
import type { WriteLayout } from '../layout.ts';
import { rowGroupsIn } from '../parquet/source-groups.ts';
import type { Overwrite, WriteSummary } from '../request.ts';
import { tinyFileWarnings } from '../warnings.ts';
import type { Committer, WrittenFile } from './committer.ts';

/** The journal counts from 1, so this number in a file's name says that it was written for a table format. */
const NO_COMMIT = 0;

/** Stages files as any write does, puts them in place unseen, and leaves the commit to a table format. */
export class FormatWrite {
  readonly #transaction: Transaction;
  readonly #storage: WritableStorage;
  readonly #location: string;
  readonly #layout: WriteLayout;
  readonly #settings: Settings;
  readonly #partitions = new Map<string, readonly Value[]>();
  readonly #placed: string[] = [];

  constructor(transaction: Transaction, location: string, layout: WriteLayout, settings: Settings) {
    this.#transaction = transaction;
    this.#storage = transaction.storage;
    this.#location = location;
    this.#layout = layout;
    this.#settings = settings;
  }

  /** Gives `undefined` if nothing was committed. */
  async run(
    groups: AsyncIterable<PlacedRowGroups>,
    committer: Committer,
    overwrite: Overwrite | undefined,
  ): Promise<WriteSummary | undefined> {
    await this.#transaction.begin();
    if (!committer.exists) await this.#checkVacant(this.#location);
    await this.#transaction.openStaging();
    const staged = await this.#stage(groups, committer);
    try {
      const id = fileId(NO_COMMIT);
      const files: WrittenFile[] = [];
      for (const file of staged) files.push(await this.#place(file, id));
      for (const folder of new Set(this.#placed.map(parentPath))) {
        throwIfCancelled(this.#transaction.signal);
        await this.#storage.sync(folder);
      }
      await this.#transaction.confirm();
      const committed = await committer.commit({ files, overwrite }, this.#storage);
      if (committed === undefined) return undefined;
      this.#transaction.keepReleased();
      return {
        rows: files.reduce((sum, file) => sum + file.rows, 0),
        files: files.length,
        bytes: files.reduce((sum, file) => sum + file.bytes, 0),
        partitions: this.#layout.partitionColumns.length > 0 ? this.#partitions.size : 0,
        filesRemoved: committed.filesRemoved,
        warnings: [...(committed.warnings ?? []), ...tinyFileWarnings(staged)],
      };
    } catch (error) {
      // A store may yet carry out a request that a cancel has cut short.
      const wasCutShort = this.#storage.remote && this.#transaction.signal?.aborted;
      if (wasCutShort || isUndecided(error)) this.#transaction.keepReleased();
      throw error;
    }
  }

  async #stage(groups: AsyncIterable<PlacedRowGroups>, committer: Committer): Promise<readonly StagedFile[]> {
    const staged = new StagedFiles(this.#transaction, this.#layout);
    for await (const encoded of groups) {
      for (const [i, group] of rowGroupsIn(encoded).entries()) {
        const place = encoded.places[i];
        const directory = committer.directoryOf(place.partition);
        this.#partitions.set(directory, place.partition);
        if (this.#partitions.size > this.#layout.maxPartitions) throw this.#tooMany();
        await staged.add(directory, place, group);
      }
    }
    return staged.finishAll();
  }

  async #place(staged: StagedFile, id: string): Promise<WrittenFile> {
    const { dataColumns, mapping, codec } = this.#layout;
    const { directory, bytes } = staged;
    // Numbered across the write, since a disk may take two partitions that differ in letter case for one folder.
    const name = dataFileName(id, { ...staged, sequence: this.#placed.length }, codec);
    const path = directory === '' ? name : `${directory}/${name}`;
    const target = childPath(this.#location, path);
    this.#placed.push(target);
    await this.#transaction.release(staged.staged, path);
    const file = await this.#storage.open(target);
    const footer = await readFooter(file, () => undefined).finally(() => file.close());
    const partition = this.#partitions.get(directory) ?? [];
    const statistics = await inTurns(fileStatistics(footer, dataColumns, mapping, this.#settings), undefined);
    return { path, bytes, partition, ...statistics };
  }

  /** A new table's records would hide the files that are there. Those of a rival that creates it too do not count. */
  async #checkVacant(folder: string): Promise<void> {
    for (const { name, kind } of await listIfPresent(this.#storage, folder)) {
      await pauseOrStop(this.#transaction.signal);
      if (isHiddenName(name) || FORMAT_SIGNS.some((sign) => sign.folder === name)) continue;
      const path = childPath(folder, name);
      if (kind === 'directory') await this.#checkVacant(path);
      else if (commitOfFile(name) !== NO_COMMIT) throw holdsOtherFiles(this.#location, path);
    }
  }

  #tooMany(): CoppiceError {
    const partitions = [...this.#partitions.values()];
    const distinct = (level: number): number => new Set(partitions.map((values) => String(values[level]))).size;
    return tooManyPartitions(
      this.#layout,
      this.#layout.partitionColumns.map((_, level) => distinct(level)),
    );
  }
}

function holdsOtherFiles(path: string, file: string): CoppiceError {
  return new CoppiceError({
    code: 'NOT_A_TABLE',
    message: `Refusing to start a table in another format in ${path}: it already holds ${file}.`,
    path,
    hint: 'Write the new table to a folder of its own.',
  });
}
