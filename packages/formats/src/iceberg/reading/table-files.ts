import { pauseOrStop } from '@coppice/core';
import type { Storage } from '@coppice/storage';
import { lacking } from '../errors.ts';
import type { Fetch } from '../manifests/read-manifests.ts';
import type { ContentFile } from '../manifests/records.ts';
import type { Locations } from '../metadata/locations.ts';

export function fetcher(locations: Locations, storage: Storage, signal: AbortSignal | undefined): Fetch {
  return async (recorded) => {
    await pauseOrStop(signal);
    const path = locations.find(recorded);
    return { path, bytes: await storage.readAll(path) };
  };
}

/** The path of a data or delete file that is about to be read. */
export function readablePath({ file_path, file_format, key_metadata }: ContentFile, locations: Locations): string {
  const path = locations.find(file_path);
  if (key_metadata?.length) throw lacking('Iceberg table encryption', path);
  if (file_format.toLowerCase() === 'parquet') return path;
  throw lacking(`Iceberg files in the format ${file_format}`, path, 'Have another engine rewrite them as Parquet.');
}
