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

const CLUES: readonly Clue[] = [
  // orders.parquet beside customers.parquet.
  { markOf: ({ path, partition }) => chosenWords(path.slice(partition.length)), scopeOf: ({ partition }) => partition },
  // env=prod/orders/ and env=dev/customers/.
  { markOf: ({ folders }) => (folders && chosenWords(folders)) || undefined },
  // table=orders/ and table=customers/, each written by its own path, or the files of two writers.
  { markOf: ({ path, journal }) => `${journal}/${stemOf(baseName(path))}`, isWeak: true },
];

const WEAK_SAMPLE = 16;

/** The file that others are compared with. */
interface Reference {
  readonly file: TargetFile;
  readonly mark: string;
  columns?: ReadonlySet<string>;
}

interface Inquiry {
  readonly clue: Clue;
  /** Pairs of marks, each of which costs a footer only once. */
  readonly compared: Set<string>;
  reference?: Reference;
}

/** Refuses to delete files that are not all of one table. It takes them in the order of a walk. */
export class OneTable {
  readonly #target: Target;
  readonly #inquiries: readonly Inquiry[] = CLUES.map((clue) => ({ clue, compared: new Set() }));
  #first: TargetFile | undefined;

  constructor(target: Target) {
    this.#target = target;
  }

  async admit(file: TargetFile): Promise<void> {
    this.#first ??= file;
    await this.#target.checkRemovable(file, this.#first);
    for (const inquiry of this.#inquiries) {
      const { clue, compared, reference } = inquiry;
      const mark = clue.isWeak && compared.size >= WEAK_SAMPLE ? undefined : clue.markOf(file);
      if (mark === undefined) continue;
      if (!reference || clue.scopeOf?.(reference.file) !== clue.scopeOf?.(file)) inquiry.reference = { file, mark };
      else if (mark !== reference.mark && !compared.has(`${reference.mark}\0${mark}`)) {
        compared.add(`${reference.mark}\0${mark}`);
        inquiry.reference = await this.#compare(reference, { file, mark }, clue);
      }
    }
  }

  /** Gives the one to compare with next. The files of one table only gain columns, unless the clue is weak. */
  async #compare(reference: Reference, other: Reference, { isWeak }: Clue): Promise<Reference> {
    const [ours, theirs] = await Promise.all([this.#columnsOf(reference), this.#columnsOf(other)]);
    const common = [...ours].filter((name) => theirs.has(name)).length;
    if (common >= Math.min(ours.size, theirs.size) || (isWeak && common > 0)) return ours.size > 0 ? reference : other;
    throw this.#target.notATable(
      `${reference.file.path} and ${other.file.path} have different columns, as separate tables do`,
    );
  }

  async #columnsOf(reference: Reference): Promise<ReadonlySet<string>> {
    reference.columns ??= await this.#target
      .columnsIn(reference.file)
      .then((columns) => new Set(columns.map(({ name }) => nameKey(name))), unlessUnreachable);
    return reference.columns;
  }
}

/** A table can be replaced though its files are damaged or gone, but a failing disk or server proves nothing. */
function unlessUnreachable(error: unknown): ReadonlySet<string> {
  if (/^(?:FAILED_READ_FILE|PATH_NOT_FOUND)/.test(toCoppiceError(error).code)) return new Set();
  throw error;
}
