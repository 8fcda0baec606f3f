import { nameKey, toCoppiceError } from '@coppice/core';
import { baseName } from '@coppice/storage';
import { chosenWords, stemOf } from './name-words.ts';
import type { Target, TargetFile } from './target.ts';

/** A difference in where two files lie or how they are named, which makes their columns worth comparing. */
interface Clue {
  /** Absent for a file of which the clue says nothing. */
  markOf(file: TargetFile): string | undefined;
  /** Files are compared only within one of these. */
  scopeOf?(file: TargetFile): string;
  /** Many tables differ in this way. So only a sample is compared, and one column in common is enough. */
  readonly isWeak?: boolean;
}

/** Those that a person put in a file's path, below its partition. */
export function wordsIn({ path, partition }: TargetFile): string {
  return chosenWords(path.slice(partition.length));
}

const CLUES: readonly Clue[] = [
  // orders.parquet beside customers.parquet.
  { markOf: wordsIn, scopeOf: ({ partition }) => partition },
  // env=prod/orders/ and env=dev/customers/.
  { markOf: ({ folders }) => (folders && chosenWords(folders)) || undefined },
  // table=orders/ and table=customers/, each written by its own path, or the files of two writers.
  { markOf: ({ path, journal }) => `${journal}/${stemOf(baseName(path))}`, isWeak: true },
];

const WEAK_SAMPLE = 16;

/** Refuses to delete files that are not all of one table. It takes them in the order of a walk. */
export class OneTable {
  readonly #target: Target;
  readonly #inquiries: readonly Inquiry[];
  #first: TargetFile | undefined;

  constructor(target: Target) {
    this.#target = target;
    this.#inquiries = CLUES.map((clue) => new Inquiry(clue, target));
  }

  async admit(file: TargetFile): Promise<void> {
    this.#first ??= file;
    await this.#target.checkRemovable(file, this.#first);
    for (const inquiry of this.#inquiries) await inquiry.admit(file);
  }
}

/** The columns of the first file that was seen to have them. */
interface Shape {
  readonly path: string;
  readonly columns: ReadonlySet<string>;
}

interface Scope {
  readonly first: TargetFile;
  readonly marks: Set<string>;
  /** The files of the first mark, until a second shows. Any of them may be the only one that can be read. */
  unread: TargetFile[] | undefined;
}

/** Follows one clue. In each scope, one sound file is read for each mark, once there are two. */
class Inquiry {
  readonly #clue: Clue;
  readonly #target: Target;
  #footersRead = 0;
  #scope: Scope | undefined;
  /** Those of the scope. They are few, since each has all the columns of another, or the clue is weak. */
  #shapes: Shape[] = [];

  constructor(clue: Clue, target: Target) {
    this.#clue = clue;
    this.#target = target;
  }

  async admit(file: TargetFile): Promise<void> {
    const { isWeak, markOf, scopeOf } = this.#clue;
    const mark = isWeak && this.#footersRead >= WEAK_SAMPLE ? undefined : markOf(file);
    if (mark === undefined) return;
    if (!this.#scope || scopeOf?.(this.#scope.first) !== scopeOf?.(file)) {
      this.#scope = { first: file, marks: new Set([mark]), unread: [] };
      this.#shapes = [];
    }
    const { marks, unread } = this.#scope;
    if (marks.has(mark)) return void unread?.push(file);
    this.#scope.unread = undefined;
    if (unread && !(await this.#addOneOf(unread))) marks.clear();
    if (await this.#addOneOf([file])) marks.add(mark);
  }

  /** Gives false if all are damaged, and so none can speak for their mark. */
  async #addOneOf(files: readonly TargetFile[]): Promise<boolean> {
    for (const file of files) {
      const shape = { path: file.path, columns: await this.#columnsOf(file) };
      if (shape.columns.size === 0) continue;
      this.#footersRead++;
      if (!this.#shapes.some((other) => this.#differences(other, shape) === 0)) this.#shapes.push(shape);
      return true;
    }
    return false;
  }

  /** Counts the columns that only one has, or throws. The files of one table only gain columns, unless the clue is weak. */
  #differences(a: Shape, b: Shape): number {
    const [ours, theirs] = [columnsBeyond(a, b), columnsBeyond(b, a)];
    const isRelated = ours.length === 0 || theirs.length === 0 || (this.#clue.isWeak && ours.length < a.columns.size);
    if (isRelated) return ours.length + theirs.length;
    throw this.#target.notATable(
      `${a.path} and ${b.path} have different columns, such as "${ours[0]}" and "${theirs[0]}", as separate tables do`,
    );
  }

  #columnsOf(file: TargetFile): Promise<ReadonlySet<string>> {
    return this.#target
      .columnsIn(file)
      .then((columns) => new Set(columns.map(({ name }) => nameKey(name))), unlessUnreachable);
  }
}

function columnsBeyond(shape: Shape, other: Shape): string[] {
  return [...shape.columns].filter((name) => !other.columns.has(name));
}

/** A table can be replaced though its files are damaged or gone, but a failing disk or server proves nothing. */
function unlessUnreachable(error: unknown): ReadonlySet<string> {
  if (/^(?:FAILED_READ_FILE|PATH_NOT_FOUND)/.test(toCoppiceError(error).code)) return new Set();
  throw error;
}
