import { inTurns, type Steps } from '@coppice/core';
import { isNotFound } from '../failures.ts';
import { childPath } from '../paths.ts';
import type { Entry, Storage } from '../storage.ts';
import { type JournalEntry, parseEntry } from './entry.ts';

export const JOURNAL_FOLDER = '_coppice';

const ENTRY_NAME = /^\d{20}\.commit$/;
const NOTICE_NAME = /^(.+)\.\d+\.removed$/;

/** The last commit of a table. Only the highest number in a journal has any meaning. */
export interface JournalHead {
  /** 0 before the first commit. */
  readonly number: number;
  /** Present until the commit has been wholly applied. */
  readonly pending?: JournalEntry;
}

/** Lists files that a commit removed while the write `copier` could still be copying them into place. */
export interface Notice {
  readonly path: string;
  readonly copier: string;
}

export interface JournalContents {
  /** Those of the entries and markers. */
  readonly numbers: readonly number[];
  /** Those that the listing shows to be markers. */
  readonly empty: readonly number[];
  /** The staging folders. */
  readonly writes: readonly string[];
  readonly notices: readonly Notice[];
}

/** Reads a table's journal, and knows where its parts lie. docs/commits.md has the protocol. */
export class Journal {
  readonly table: string;
  readonly folder: string;
  protected readonly signal: AbortSignal | undefined;
  readonly #storage: Storage;

  /** The signal ends work on many files wherever it is, as a crash would. */
  constructor(storage: Storage, table: string, signal?: AbortSignal) {
    this.signal = signal;
    this.#storage = storage;
    this.table = table;
    this.folder = childPath(table, JOURNAL_FOLDER);
  }

  entryPath(number: number): string {
    return `${this.folder}/${String(number).padStart(20, '0')}.commit`;
  }

  stagingFolder(write: string): string {
    return `${this.folder}/${write}`;
  }

  stagedPath(write: string, name: string): string {
    return `${this.stagingFolder(write)}/${name}`;
  }

  noticePath(copier: string, number: number): string {
    return `${this.folder}/${copier}.${number}.removed`;
  }

  async contents(): Promise<JournalContents> {
    const entries = await listIfPresent(this.#storage, this.folder);
    const numberOf = ({ name }: Entry): number[] => (ENTRY_NAME.test(name) ? [Number.parseInt(name, 10)] : []);
    return {
      numbers: entries.flatMap(numberOf),
      empty: entries.filter(({ state }) => state?.size === 0).flatMap(numberOf),
      writes: entries.flatMap(({ name, kind }) => (kind === 'directory' ? name : [])),
      notices: entries.flatMap(({ name }) => {
        const copier = NOTICE_NAME.exec(name)?.[1];
        return copier === undefined ? [] : { path: childPath(this.folder, name), copier };
      }),
    };
  }

  async number(): Promise<number> {
    return highest((await this.contents()).numbers);
  }

  async head(): Promise<JournalHead> {
    return this.#headOf(await this.contents());
  }

  /** All that a reader must lay over its listings: the head, and removed files that a late copy may have brought back. */
  async view(): Promise<JournalHead & { readonly removed: readonly string[] }> {
    const contents = await this.contents();
    const head = await this.#headOf(contents);
    // A commit that was applied after the listing may have left notices.
    const isCurrent = !this.#storage.remote || head.number === 0 || contents.empty.includes(head.number);
    const { notices } = isCurrent ? contents : await this.contents();
    const entries = await Promise.all(notices.map(({ path }) => this.entryAt(path)));
    return { ...head, removed: entries.flatMap((entry) => entry?.remove ?? []) };
  }

  /** A draft or a notice, unless it has gone. */
  async entryAt(path: string): Promise<JournalEntry | undefined> {
    try {
      return await parseEntry(await this.#storage.readAll(path), path, this.signal);
    } catch (error) {
      if (isNotFound(error)) return undefined;
      throw error;
    }
  }

  protected inTurns<T>(steps: Steps<T>): Promise<T> {
    return inTurns(steps, this.signal);
  }

  async #headOf({ numbers, empty }: JournalContents): Promise<JournalHead> {
    for (let number = highest(numbers); number > 0; ) {
      if (empty.includes(number)) return { number };
      const path = this.entryPath(number);
      const bytes = await this.#storage.readAll(path).catch(async (error: unknown) => {
        if (!isNotFound(error) || (await this.number()) === number) throw error;
      });
      if (bytes?.length === 0) return { number };
      // Once a later commit frees this name, a writer that is behind can take it for a moment.
      const latest = await this.number();
      if (bytes && latest === number) return { number, pending: await parseEntry(bytes, path, this.signal) };
      number = latest;
    }
    return { number: 0 };
  }
}

function highest(numbers: readonly number[]): number {
  return numbers.reduce((most, number) => Math.max(most, number), 0);
}

export async function listIfPresent(storage: Pick<Storage, 'list'>, directory: string): Promise<Entry[]> {
  try {
    return await storage.list(directory);
  } catch (error) {
    if (isNotFound(error)) return [];
    throw error;
  }
}
