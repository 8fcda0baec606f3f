import { CoppiceError, type Field, inTurns, pauseOrStop, typeName } from '@coppice/core';
import type { DiscoveryCounters } from '@coppice/planner';
import { ahead } from '@coppice/storage';
import { fileColumns } from '../parquet/index.ts';
import { sameName } from './layout.ts';
import { mergeFields, type OnConflict } from './merge-schemas.ts';
import type { Survey } from './survey.ts';
import type { LakeEnvironment, Layout } from './types.ts';

interface FileColumns {
  readonly path: string;
  readonly columns: Field[] | undefined;
}

/**
 * The columns of a table's first and last readable files, or of all of them under `mergeSchema`.
 * Gives `undefined` when no file can be read.
 */
export async function uniteFooters(
  survey: Survey,
  layout: Layout,
  environment: LakeEnvironment,
  counters: DiscoveryCounters,
): Promise<Field[] | undefined> {
  const { mergeSchema } = environment.settings;
  let first: string | undefined;
  let united: Field[] | undefined;
  const read = async (path: string): Promise<FileColumns> => ({
    path,
    columns: await readColumns(path, environment, counters).catch((error: unknown) => void survey.passOver(error)),
  });
  const add = ({ path, columns }: FileColumns): boolean => {
    if (!columns) return false;
    first ??= path;
    // Without mergeSchema a clash fails only the queries that read that column of that file.
    const onConflict = mergeSchema ? refuseConflict(path, layout) : ignoreConflict;
    united = united === undefined ? columns : mergeFields(united, columns, onConflict);
    return true;
  };

  const fromFirst = ahead(survey.files(layout, 'first'), { width: mergeSchema ? survey.concurrency : 1 }, read);
  for await (const file of fromFirst) if (add(file) && !mergeSchema) break;
  if (mergeSchema || first === undefined) return united;
  for await (const path of survey.files(layout, 'last')) if (path === first || add(await read(path))) break;
  return united;
}

/** A file of no bytes is not data, and has no columns. */
async function readColumns(
  path: string,
  { storage, footers, settings, signal }: LakeEnvironment,
  counters: DiscoveryCounters,
): Promise<Field[] | undefined> {
  await pauseOrStop(signal);
  const file = await storage.open(path);
  try {
    if (file.size === 0) return undefined;
    counters.filesRead++;
    const footer = await footers.get(file, (bytes) => {
      counters.bytesRead += bytes;
    });
    return await inTurns(fileColumns(footer, settings), signal);
  } finally {
    file.close();
  }
}

function ignoreConflict(): void {}

function refuseConflict(path: string, { partitionColumns }: Layout): OnConflict {
  return (column, earlier, later) => {
    // A directory gives its column's type, whatever the files store under that name.
    if (partitionColumns.some((name) => sameName(name, column))) return;
    throw new CoppiceError({
      code: 'CANNOT_MERGE_SCHEMAS',
      message: `Column "${column}" is ${typeName(later)} in ${path}, but ${typeName(earlier)} in the files before it.`,
      path,
      hint: 'No type holds both without loss. Rewrite the odd files, or declare a schema without that column.',
    });
  };
}
