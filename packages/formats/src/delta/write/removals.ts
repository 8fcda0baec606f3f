import {
  CoppiceError,
  filterInSteps,
  forEachInSteps,
  mapInSteps,
  nameKey,
  type Settings,
  type Steps,
  type Value,
  valueKey,
} from '@coppice/core';
import type { FormatChange, Overwrite } from '@coppice/writer';
import { type Add, fileKey, locate } from '../log/actions.ts';
import type { TableState } from '../log/replay.ts';
import { PartitionValues } from '../partition-values.ts';
import type { Schema } from '../schema.ts';

export interface RemovalContext {
  readonly location: string;
  readonly schema: Schema;
  readonly settings: Settings;
}

/**
 * The files that an overwrite removes from the table as it is now. They must be those that it would have removed
 * when it began, or it would lose another write's rows, or bring back rows that another has deleted.
 */
export function* removals(
  change: FormatChange,
  base: TableState | undefined,
  current: TableState | undefined,
  context: RemovalContext,
): Steps<Add[]> {
  if (change.overwrite === undefined) return [];
  const isReplaced = yield* matcher(change.overwrite, change, context);
  const found = yield* filterInSteps(current?.files ?? [], isReplaced);
  if (base === current) return found;
  const keys = new Set<string>();
  yield* forEachInSteps(base?.files ?? [], (add) => isReplaced(add) && keys.add(fileKey(add)));
  const unplanned = yield* filterInSteps(found, (add) => !keys.has(fileKey(add)));
  if (found.length === keys.size && unplanned.length === 0) return found;
  throw concurrentWrite(context.location, 'changed the rows that this one replaces');
}

function* matcher(
  overwrite: Overwrite,
  { files }: FormatChange,
  { location, schema, settings }: RemovalContext,
): Steps<(add: Add) => boolean> {
  if (overwrite.kind === 'files') {
    const paths = new Set(overwrite.paths);
    return ({ path }) => paths.has(locate(path, location));
  }
  const partitions = new PartitionValues(schema, location, settings);
  if (overwrite.kind === 'dynamic') {
    const filled = new Set(yield* mapInSteps(files, ({ partition }) => partitionKey(partition)));
    return (add) => filled.has(partitionKey(partitions.read(add)));
  }
  const levels = overwrite.partition.map(([name]) =>
    schema.partitionColumns.findIndex((column) => nameKey(column.name) === nameKey(name)),
  );
  const wanted = partitionKey(overwrite.partition.map(([, value]) => value));
  return (add) => partitionKey(levels.map((level) => partitions.read(add)[level])) === wanted;
}

/** The log cannot tell an empty value from NULL. */
function partitionKey(values: readonly Value[]): string {
  return valueKey(
    values.map((value) => (value === '' || (value instanceof Uint8Array && value.length === 0) ? null : value)),
  );
}

export function concurrentWrite(path: string, deed: string): CoppiceError {
  return new CoppiceError({
    code: 'CONCURRENT_WRITE',
    message: `Another write to ${path} ${deed} while it ran, so nothing was changed.`,
    path,
    hint: 'Run it again if it should apply to the table as it is now.',
  });
}
