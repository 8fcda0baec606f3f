import {
  CoppiceError,
  compareValues,
  type EvalContext,
  type Field,
  literalKey,
  type Value,
  valueToString,
} from '@coppice/core';
import { declaredValue, formatSegment, isHiddenName, NULL_PARTITION } from '@coppice/scanner';
import type { WriteLayout } from '../layout.ts';

/** The limit of nearly every file system. */
const LONGEST_NAME_BYTES = 255;
const QUOTED_LENGTH = 60;

/** Names the directories of the partitions that a write fills, and guards their number. */
export class Partitions {
  /** Relative to the table. */
  readonly directories: Set<string> = new Set();
  readonly warnings: Set<string> = new Set();
  readonly #layout: WriteLayout;
  readonly #context: EvalContext;
  /** For each column, the directory name of each value seen. */
  readonly #segments: readonly Map<string, string>[];

  constructor(layout: WriteLayout, context: EvalContext) {
    this.#layout = layout;
    this.#context = context;
    this.#segments = layout.partitionColumns.map(() => new Map());
  }

  /** The directory for these values of the partition columns, which is `''` in an unpartitioned table. */
  add(values: readonly Value[], directory: string = this.#directoryOf(values)): string {
    if (directory !== '') this.directories.add(directory);
    if (this.directories.size <= this.#layout.maxPartitions) return directory;
    const paths = [...this.directories].map((path) => path.split('/'));
    const counts = values.map((_, level) => new Set(paths.map((names) => names[level])).size);
    throw tooManyPartitions(this.#layout, counts);
  }

  #directoryOf(values: readonly Value[]): string {
    const segments = this.#layout.partitionColumns.map((column, level) => {
      const key = literalKey(values[level]);
      const segment = this.#segments[level].get(key) ?? this.#segmentOf(column, values[level]);
      this.#segments[level].set(key, segment);
      return segment;
    });
    return segments.join('/');
  }

  #segmentOf({ name, type }: Field, value: Value): string {
    const text = value === null ? null : valueToString(value, type, this.#context);
    const segment = formatSegment(name, text);
    if (text === null) return segment;
    if (text === '' || text === NULL_PARTITION) {
      this.warnings.add(
        `Partition column "${name}" holds '${text}', which is stored as ${segment} and reads back as NULL.`,
      );
      return segment;
    }
    const refuse = (reason: string, hint: string): CoppiceError => {
      const quoted = JSON.stringify(text.length > QUOTED_LENGTH ? `${text.slice(0, QUOTED_LENGTH)}…` : text);
      const message = `Partition column "${name}" cannot hold ${quoted}: ${reason}.`;
      return new CoppiceError({ code: 'INVALID_PARTITION_VALUE', message, hint });
    };
    if (Buffer.byteLength(segment) > LONGEST_NAME_BYTES) {
      throw refuse(
        `its directory's name would be over ${LONGEST_NAME_BYTES} bytes`,
        'Partition by a prefix or a hash of it.',
      );
    }
    if (isHiddenName(segment)) throw refuse('readers pass over a directory of that name', 'Change the value.');
    const readBack = declaredValue(segment.slice(segment.indexOf('=') + 1), type, this.#context);
    if (readBack === undefined || compareValues(readBack, value) !== 0) {
      throw refuse(
        "its directory's name would read back as another value",
        'Write timestamps in a zone without daylight saving, such as UTC, and bytes as hex().',
      );
    }
    return segment;
  }
}

/** `counts` are of each partition column's distinct values. */
export function tooManyPartitions(
  { partitionColumns, maxPartitions }: WriteLayout,
  counts: readonly number[],
): CoppiceError {
  const most = Math.max(...counts);
  const { name } = partitionColumns[counts.indexOf(most)];
  return new CoppiceError({
    code: 'TOO_MANY_PARTITIONS',
    message: `The write would create over ${maxPartitions} partitions: the column "${name}" has at least ${most} distinct values. Nothing was written.`,
    hint: `Partition by something coarser than "${name}", or sort or bucket by it instead. SET coppice.write.maxPartitions lifts the limit.`,
  });
}
