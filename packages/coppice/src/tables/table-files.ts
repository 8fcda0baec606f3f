import type { Expr } from '@coppice/core';
import { type DataFile, type LakeTable, listFiles, newScanProfile, Snapshot } from '@coppice/scanner';
import type { Storage } from '@coppice/storage';
import type { StatementContext } from '../session/context.ts';
import { scanningEnvironment } from '../session/slow-calls.ts';

/** The files of the partitions that pass the filters, as of one commit. A caller keeps only what it needs of each. */
export async function* filesOf(
  table: LakeTable,
  filters: readonly Expr[],
  context: StatementContext,
): AsyncGenerator<TableFile> {
  const environment = scanningEnvironment(table.location, context);
  const storage = new Snapshot(environment.storage, context.signal);
  try {
    const listed = listFiles(table, { filters, skipFilters: [] }, { ...environment, storage }, newScanProfile());
    for await (const file of listed) {
      // A spread would miss what a format's file works out when asked.
      const { path, partitionValues, partitionName } = file;
      yield { path, partitionValues, partitionName, measure: () => sizeOf(file, storage) };
    }
  } finally {
    await storage.verify();
  }
}

export interface TableFile extends Pick<DataFile, 'path' | 'partitionValues' | 'partitionName'> {
  /** Its size. A disk's listing does not tell it, so that takes a call. */
  measure(): Promise<number>;
}

export async function hasFiles(
  table: LakeTable,
  filters: readonly Expr[],
  context: StatementContext,
): Promise<boolean> {
  for await (const _ of filesOf(table, filters, context)) return true;
  return false;
}

export async function pathsOf(files: AsyncIterable<DataFile>): Promise<string[]> {
  const paths: string[] = [];
  for await (const { path } of files) paths.push(path);
  return paths;
}

async function sizeOf({ path, size }: DataFile, storage: Storage): Promise<number> {
  return size ?? (await storage.stat(path))?.size ?? 0;
}
