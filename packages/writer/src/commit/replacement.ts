import {
  CoppiceError,
  compareStrings,
  type DataType,
  type EvalContext,
  type Field,
  filterInSteps,
  forEachInSteps,
  mapInSteps,
  pauseOrStop,
  type Steps,
  sortDistinctInSteps,
  type Value,
  valueKey,
  valueToString,
} from '@coppice/core';
import { declaredValue, formatSegment, type Segment, sameName, segmentsIn } from '@coppice/scanner';
import { childPath, resolveLocation } from '@coppice/storage';
import { resolve } from '../layout.ts';
import type { Overwrite, PartitionSpec } from '../request.ts';
import { OneTable } from './one-table.ts';
import type { PartitionTest, Target, TargetFile } from './target.ts';

/** Finds the files that an overwrite replaces. Partitions match by typed value, so `month=01` is `month=1`. */
export class Replacement {
  readonly #target: Target;
  readonly #columns: readonly Field[];
  readonly #context: EvalContext;
  /** By level, the type in which two spellings are compared. */
  readonly #types: readonly DataType[];

  /** A column among `comparedAs` matches in the type that it has there. */
  constructor(
    target: Target,
    partitionColumns: readonly Field[],
    context: EvalContext,
    comparedAs: readonly Field[] = [],
  ) {
    this.#types = partitionColumns.map(
      (column) => (comparedAs.find(({ name }) => name === column.name) ?? column).type,
    );
    this.#target = target;
    this.#columns = partitionColumns;
    this.#context = context;
  }

  /** `written` has the directories that the new rows fall in. */
  async filesFor(overwrite: Overwrite, written: ReadonlySet<string>): Promise<TargetFile[]> {
    switch (overwrite.kind) {
      case 'static':
        return this.#filesIn(this.#matching(overwrite.partition), overwrite.partition.length === 0);
      case 'dynamic':
        return this.#filesIn(await this.#target.inTurns(this.#leadingTo([...written])), false);
      case 'files':
        return this.#exactly(overwrite.paths);
    }
  }

  /** One of the `earlier` files that the overwrite would have replaced, and that is no longer there to be `removed`. */
  *vanished(
    earlier: readonly TargetFile[],
    removed: readonly TargetFile[],
    overwrite: Overwrite,
    written: ReadonlySet<string>,
  ): Steps<TargetFile | undefined> {
    const isReplaced = overwrite.kind === 'dynamic' ? yield* this.#leadingTo([...written]) : () => true;
    const missing = new Map<string, TargetFile>();
    yield* forEachInSteps(earlier, (file) => isReplaced(file.segments) && missing.set(file.path, file));
    yield* forEachInSteps(removed, ({ path }) => missing.delete(path));
    return missing.values().next().value;
  }

  /** The partitions of `removed` that are not among those written. */
  *unreplaced(removed: readonly TargetFile[], written: ReadonlySet<string>): Steps<string[]> {
    const isWritten = yield* this.#leadingTo([...written]);
    return yield* partitionsOf(
      yield* filterInSteps(removed, ({ segments }) => segments.length > 0 && !isWritten(segments)),
    );
  }

  async #filesIn(enters: PartitionTest, isWholeTable: boolean): Promise<TargetFile[]> {
    const files: TargetFile[] = [];
    const table = new OneTable(this.#target);
    const names = this.#columns.map(({ name }) => name);
    for await (const file of this.#target.files(isWholeTable ? 'all' : enters)) {
      if (!isWholeTable) {
        // What lies above or beside the partitions is in none of them.
        if (file.segments.length < names.length) continue;
        this.#target.checkLayout(file, names);
      }
      files.push(file);
      await table.admit(file);
    }
    return files;
  }

  async #exactly(paths: readonly string[]): Promise<TargetFile[]> {
    const prefix = childPath(this.#target.location, '');
    const missing = new Set<string>();
    const directoryOf = (path: string): string => {
      const resolved = resolveLocation(path);
      missing.add(resolved);
      return resolved.slice(prefix.length, resolved.lastIndexOf('/'));
    };
    const wanted = await this.#target.inTurns(mapInSteps(paths, directoryOf));
    const files: TargetFile[] = [];
    const table = new OneTable(this.#target);
    for await (const file of this.#target.files(await this.#target.inTurns(this.#leadingTo(wanted)))) {
      if (!missing.delete(prefix + file.path)) continue;
      files.push(file);
      await table.admit(file);
    }
    const [path] = missing;
    if (path === undefined) return files;
    const message = `${path} is no longer in the table, so the files made from it were not committed.`;
    throw new CoppiceError({ code: 'CONCURRENT_WRITE', message, path, hint: 'Run the statement again.' });
  }

  #matching(spec: PartitionSpec): PartitionTest {
    const columns = resolve(
      spec.map(([name]) => name),
      this.#columns,
      'the PARTITION clause',
    );
    const wanted = new Map(
      columns.map((column, i) => {
        const level = this.#columns.indexOf(column);
        return [level, this.#keyOf(this.#segmentOf(column, spec[i][1]), level)];
      }),
    );
    return (segments) => {
      const level = segments.length - 1;
      return !wanted.has(level) || wanted.get(level) === this.#keyOf(segments[level], level);
    };
  }

  /** Passes these directories and those above them. */
  *#leadingTo(directories: readonly string[]): Steps<PartitionTest> {
    const trailsOf = (segments: readonly Segment[]): string[] => {
      let trail = '';
      return segments.map((segment, level) => {
        trail += `/${this.#keyOf(segment, level)}`;
        return trail;
      });
    };
    const trails = new Set<string>();
    yield* forEachInSteps(directories, (directory) => {
      for (const trail of trailsOf(segmentsIn(directory))) trails.add(trail);
    });
    return (segments) => trails.has(trailsOf(segments)[segments.length - 1]);
  }

  /** Through its name, so that `''` matches the NULL partition in which it is stored. */
  #segmentOf({ name, type }: Field, value: Value): Segment {
    const segment = formatSegment(name, value === null ? null : valueToString(value, type, this.#context));
    return { key: name, spelling: segment.slice(segment.indexOf('=') + 1) };
  }

  /** Equal for two spellings of one value. A directory that has no value of the column's type equals only itself. */
  #keyOf({ key, spelling }: Segment, level: number): string {
    const column = this.#columns.at(level);
    const value =
      column && sameName(column.name, key) ? declaredValue(spelling, this.#types[level], this.#context) : undefined;
    return value === undefined ? `?${key}=${spelling}` : valueKey(value);
  }
}

/** The paths for a journal entry to remove. A summary that would be false goes too, as do those that are `outdated`. */
export function* removalsOf(files: readonly TargetFile[], outdated: readonly string[] = []): Steps<string[]> {
  const paths: string[] = [];
  const summaries = new Set(outdated);
  yield* forEachInSteps(files, ({ path, checksum, summaries: above }) => {
    paths.push(path);
    if (checksum !== undefined) paths.push(checksum);
    for (const summary of above) summaries.add(summary);
  });
  yield* forEachInSteps([...summaries], (summary) => paths.push(summary));
  return paths;
}

/** A commit that takes files from a partition takes all or adds one, so any one file shows that it was emptied. */
export async function onePerPartition(
  files: Iterable<TargetFile> | AsyncIterable<TargetFile>,
  signal: AbortSignal | undefined,
): Promise<TargetFile[]> {
  const chosen: TargetFile[] = [];
  for await (const file of files) {
    if (file.partition !== chosen.at(-1)?.partition) chosen.push(file);
    await pauseOrStop(signal);
  }
  return chosen;
}

/** In order of name. */
export function* partitionsOf(files: readonly TargetFile[]): Steps<string[]> {
  return yield* sortDistinctInSteps(yield* mapInSteps(files, ({ partition }) => partition), compareStrings);
}
