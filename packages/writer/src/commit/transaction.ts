import { type Access, CoppiceError, pauseOrStop, throwIfCancelled, toCoppiceError } from '@coppice/core';
import {
  childPath,
  isNotFound,
  isUndecided,
  type JournalEntry,
  JournalWriter,
  listIfPresent,
  parentPath,
  type WritableStorage,
  writableStorageFor,
} from '@coppice/storage';
import { isDead, markAbandoned, newWriteId } from './write-id.ts';

export interface Change extends Omit<JournalEntry, 'write'> {
  /** Whether to wait for the disk, so that a power cut cannot harm the data that the table already has. */
  readonly durable: boolean;
}

/** Linux's limit, less the closing NUL. */
const LONGEST_PATH_BYTES = 4095;

/** One change to a table: files are staged, then committed at once or not at all. Every write goes through this. */
export class Transaction {
  readonly storage: WritableStorage;
  readonly signal: AbortSignal | undefined;
  /** Throws if the caller no longer wants the write. */
  readonly confirm: () => Promise<void>;
  readonly #journal: JournalWriter;
  /** From the commit on, and while clearing up, nothing is cut short by the signal. */
  readonly #steady: WritableStorage;
  readonly #finisher: JournalWriter;
  readonly #write = newWriteId();
  readonly #synced = new Set<string>();
  /** The directories down to the table's that did not exist, deepest first. Undefined until something is staged. */
  #created: string[] | undefined;
  #dead: readonly string[] = [];
  /** Files in the table that no commit has made count. Undefined until the first. */
  #released: string[] | undefined;
  #drafted = false;
  #committed = false;
  /** Its entry may still arrive, and would then need what was staged. */
  #undecided = false;

  constructor(
    table: string,
    access: Access | undefined,
    signal: AbortSignal | undefined,
    confirm: () => Promise<void>,
  ) {
    this.storage = writableStorageFor(table, access, { signal });
    this.#steady = writableStorageFor(table, access);
    this.#journal = new JournalWriter(this.storage, table, signal);
    this.#finisher = new JournalWriter(this.#steady, table);
    this.signal = signal;
    this.confirm = confirm;
  }

  /** Finishes what dead writers committed, and deletes what they only staged. Gives the last commit's number. */
  async begin(): Promise<number> {
    const journal = this.#journal;
    // In this order, since a writer may commit just before it dies.
    const dead = (await journal.contents()).writes.filter(isDead);
    const number = await journal.settle(newWriteId);
    // A request can outlive its sender, and commit what was staged, until this write has taken the next number.
    if (this.storage.remote) this.#dead = dead;
    else await this.#discardAll(dead);
    return number;
  }

  async #discardAll(writes: readonly string[]): Promise<void> {
    // What belongs to another user may have to stay, and is in nobody's way.
    for (const write of writes) await this.#finisher.discard(write).catch(() => undefined);
  }

  /** Makes sure that the table can be written to at all. */
  async openStaging(): Promise<void> {
    if (this.#created !== undefined) return;
    this.#created = [];
    const outermost = await this.storage.makeDirectory(this.#journal.stagingFolder(this.#write));
    if (outermost !== undefined) this.#noteCreated(this.#journal.folder, outermost);
  }

  #noteCreated(deepest: string, outermost: string): void {
    for (let path = deepest; path.length >= outermost.length; path = parentPath(path)) this.#created?.push(path);
  }

  /** Makes a directory for data. If the table's own was missing, a DROP has deleted it, and it must go again. */
  async #makeInTable(directory: string): Promise<void> {
    const outermost = await this.storage.makeDirectory(directory);
    if (outermost === undefined || outermost.length > this.#journal.table.length) return;
    this.#noteCreated(directory, outermost);
    throw stagingDeleted(this.#journal.table);
  }

  /** Appends to a file in the staging folder, or finishes it. */
  stage(name: string, parts: readonly Uint8Array[], step: 'append' | 'finish'): Promise<void> {
    throwIfCancelled(this.signal);
    return this.storage[step](this.#journal.stagedPath(this.#write, name), parts).catch(this.#failInStaging);
  }

  readonly #failInStaging = (error: unknown): never => {
    throw isNotFound(error) ? stagingDeleted(this.#journal.table) : error;
  };

  /** A folder for another engine to write in. It goes with the staging folder. */
  get workFolder(): string {
    return this.#journal.stagedPath(this.#write, 'work');
  }

  /** Makes a file from there a staged one. */
  async adopt(path: string, name: string): Promise<void> {
    throwIfCancelled(this.signal);
    if (!(await this.storage.move(path, this.#journal.stagedPath(this.#write, name))))
      throw stagingDeleted(this.#journal.table);
  }

  /** Moves a staged file to a path in the table, where a table format's commit will make it count. */
  async release(name: string, path: string): Promise<void> {
    throwIfCancelled(this.signal);
    const journal = this.#journal;
    const [from, to] = [journal.stagedPath(this.#write, name), childPath(journal.table, path)];
    const link = await journal.linkAbove([path]);
    if (link !== undefined) throw leavesTable(link);
    this.#released ??= [];
    this.#released.push(path);
    await journal.sync([from]);
    for (;;) {
      await this.#makeInTable(parentPath(to));
      if (await this.storage.move(from, to)) return;
      // Another write may have pruned the directory while it was empty.
      if (!(await this.storage.stat(from, 'file'))) throw stagingDeleted(journal.table);
    }
  }

  /** Says that a table format's commit has, or may have, made the released files count. */
  keepReleased(): void {
    this.#released &&= [];
  }

  /**
   * Commits what `plan` makes of the table as it is after the commit `last`, or nothing if it gives `undefined`.
   * The loser of a race plans again.
   */
  async commit<Planned extends Change>(
    plan: (last: number) => Promise<Planned | undefined>,
  ): Promise<Planned | undefined> {
    for (;;) {
      const { last, result: change } = await this.consult(plan);
      if (change === undefined) return undefined;
      await this.#prepare(change);
      await this.confirm();
      await this.#checkStaged(change);
      throwIfCancelled(this.signal);
      if (await this.#publishAndApply(last + 1, change)) return change;
    }
  }

  /** Looks at the table as it is after its last commit. A look that fails may have met a commit, and is then repeated. */
  async consult<Result>(look: (last: number) => Promise<Result>): Promise<{ last: number; result: Result }> {
    for (;;) {
      throwIfCancelled(this.signal);
      const last = await this.#journal.settle(newWriteId);
      try {
        return { last, result: await look(last) };
      } catch (error) {
        if ((await this.#journal.number()) === last) throw error;
      }
    }
  }

  /** Always called. It deletes what was staged unless a commit still needs it, and leaves any trouble to the next write. */
  async close(): Promise<void> {
    if (this.#created === undefined) return;
    if (this.#undecided) return markAbandoned(this.#write);
    const journal = this.#finisher;
    try {
      if (this.#drafted && (await journal.head()).pending?.write === this.#write) return markAbandoned(this.#write);
      if (this.#committed) {
        await this.#steady.deleteTree(journal.stagingFolder(this.#write));
        await this.#discardAll(this.#dead);
        return await journal.tidy();
      }
      // A table format has no entry of ours that could still arrive.
      if (this.#released) await this.#discardAll(this.#dead);
      // One that stays is in no record, and so harms nobody.
      await journal.remove(this.#released ?? []).catch(() => undefined);
      await journal.discard(this.#write);
      for (const directory of this.#created) await this.#steady.deleteIfEmpty(directory);
    } catch {
      markAbandoned(this.#write);
    }
  }

  /** Does before the commit all that can be done then, since a failure after it cannot be taken back. */
  async #prepare({ add, remove, durable }: Change): Promise<void> {
    const journal = this.#journal;
    await this.openStaging();
    const targets = add.map(({ path }) => childPath(journal.table, path));
    const tooLong = targets.find((path) => Buffer.byteLength(path) > LONGEST_PATH_BYTES);
    if (tooLong !== undefined) {
      const message = `A file's path would be over ${LONGEST_PATH_BYTES} bytes long.`;
      throw new CoppiceError({
        code: 'INVALID_PATH',
        message,
        path: tooLong,
        hint: 'Partition by fewer or shorter values.',
      });
    }
    const link = (await journal.linkAbove(add.map(({ path }) => path))) ?? (await journal.linkAbove(remove));
    if (link !== undefined) throw leavesTable(link);
    const unsynced = durable ? add.map(({ staged }) => staged).filter((name) => !this.#synced.has(name)) : [];
    await journal.sync(unsynced.map((name) => journal.stagedPath(this.#write, name)));
    for (const name of unsynced) this.#synced.add(name);
    await journal.draft({ write: this.#write, add, remove }, durable).catch(this.#failInStaging);
    this.#drafted = true;
    for (const directory of new Set(targets.map(parentPath))) {
      await pauseOrStop(this.signal);
      await this.#makeInTable(directory);
    }
  }

  /** An object store has no folders, so it goes on taking files after a DROP has deleted the earlier ones. */
  async #checkStaged({ add }: Change): Promise<void> {
    const entries = await listIfPresent(this.storage, this.#journal.stagingFolder(this.#write));
    const names = new Set(entries.map(({ name }) => name));
    if (add.some(({ staged }) => !names.has(staged))) throw stagingDeleted(this.#journal.table);
  }

  async #publishAndApply(number: number, { add, remove, durable }: Change): Promise<boolean> {
    const journal = this.#finisher;
    const entry = { write: this.#write, add, remove };
    // Whoever is told that a write failed will repeat it, so an error must say whether it did.
    this.#committed = await journal.publish(number, entry).catch(async (error: unknown) => {
      const committed = await journal.isCommitted(this.#write).catch(() => undefined);
      if (committed) return true;
      this.#undecided = isUndecided(error);
      throw committed === undefined || this.#undecided ? unknownOutcome(journal.table, toCoppiceError(error)) : error;
    });
    if (!this.#committed) return false;
    await journal.apply(number, entry, durable).catch((error: unknown) => {
      throw unfinished(journal.table, toCoppiceError(error));
    });
    return true;
  }
}

/** Files behind a link may be another table's, or on a disk that a staged file can never be moved to. */
function leavesTable(path: string): CoppiceError {
  const message = `${path} is a symbolic link, and a write changes no files outside its table. Nothing was changed.`;
  const hint = 'Remove the link, or write to the folder that it leads to.';
  return new CoppiceError({ code: 'INVALID_PATH', message, path, hint });
}

function stagingDeleted(path: string): CoppiceError {
  const message = `The files that this write had staged in ${path} were deleted while it ran, as by a DROP. Nothing was changed.`;
  return new CoppiceError({ code: 'CONCURRENT_WRITE', message, path, hint: 'Check that the table still exists.' });
}

function unknownOutcome(path: string, cause: CoppiceError): CoppiceError {
  const message = `The write to ${path} may or may not be committed. ${cause.details.message}`;
  const hint = 'The table is wholly the old one or wholly the new one. Query it before you repeat the write.';
  return new CoppiceError({ code: 'COMMIT_STATE_UNKNOWN', message, path, hint }, { cause });
}

function unfinished(path: string, cause: CoppiceError): CoppiceError {
  const message = `The write to ${path} is committed, but its files could not all be put in place. ${cause.details.message}`;
  const hint =
    'Do not repeat it: coppice already reads the new table. Remove the cause, and the next write finishes the move. Until then other engines may see a mix.';
  return new CoppiceError({ code: 'COMMIT_NOT_APPLIED', message, path, hint }, { cause });
}
