import { forEachInSteps, inTurns, type Value } from '@coppice/core';
import { damaged, lacking } from '../errors.ts';
import type { Snapshot } from '../metadata/table-metadata.ts';
import type { Partitioning } from '../partitioning/partitioning.ts';
import { decodeAvro } from './avro.ts';
import { MANIFEST_FIELDS, valueOfDatum } from './avro-schemas.ts';
import { type ContentFile, DELETED, type EntryRecord, type Manifest } from './records.ts';

/** A data or delete file that a snapshot holds, with all that it inherits from its manifest. */
export interface Entry {
  readonly file: ContentFile;
  readonly specId: number;
  readonly partition: readonly Value[];
  readonly snapshotId: bigint | null;
  /** Orders its rows against deletes. */
  readonly sequence: number;
  readonly fileSequence: number | null;
}

/** Gives the bytes of a file by the location that metadata records. */
export type Fetch = (recorded: string) => Promise<{ readonly path: string; readonly bytes: Uint8Array }>;

export async function manifestsOf(
  snapshot: Snapshot | undefined,
  fetch: Fetch,
  signal?: AbortSignal,
): Promise<Manifest[]> {
  if (snapshot === undefined) return [];
  const list = snapshot['manifest-list'];
  if (list === undefined) return unlistedManifests(snapshot, fetch, signal);
  const { path, bytes } = await fetch(list);
  const manifests = (await inTurns(decodeAvro(path, bytes, MANIFEST_FIELDS), signal)).records as Manifest[];
  if (manifests.some((each) => typeof each?.manifest_path !== 'string'))
    throw damaged(path, 'it is not a manifest list');
  if (manifests.some((each) => each.key_metadata?.length)) throw lacking('Iceberg table encryption', path);
  return manifests;
}

async function unlistedManifests(snapshot: Snapshot, fetch: Fetch, signal?: AbortSignal): Promise<Manifest[]> {
  if (!snapshot.manifests) throw damaged(`snapshot ${snapshot['snapshot-id']}`, 'it names no manifests');
  const manifests: Manifest[] = [];
  for (const location of snapshot.manifests) {
    const { path, bytes } = await fetch(location);
    const { properties } = await inTurns(decodeAvro(path, bytes, MANIFEST_FIELDS), signal);
    manifests.push({
      manifest_path: location,
      manifest_length: bytes.length,
      partition_spec_id: Number(properties.get('partition-spec-id') ?? 0),
      added_snapshot_id: snapshot['snapshot-id'],
    });
  }
  return manifests;
}

/** An absent count stands for some files. */
export function hasLiveFiles({ added_files_count: added, existing_files_count: existing }: Manifest): boolean {
  return added !== 0 || existing !== 0;
}

/** The files that a manifest holds, which leaves out those that it marks as deleted. */
export async function entriesOf(
  manifest: Manifest,
  partitioning: Partitioning,
  fetch: Fetch,
  signal?: AbortSignal,
): Promise<Entry[]> {
  const { path, bytes } = await fetch(manifest.manifest_path);
  // Avro has no end marker, so a file that was cut between two blocks would pass for one with fewer entries.
  if (bytes.length < manifest.manifest_length) throw damaged(path, 'it is cut short');
  const records = (await inTurns(decodeAvro(path, bytes, MANIFEST_FIELDS), signal)).records as EntryRecord[];
  const { partition_spec_id: specId, sequence_number: inherited = 0 } = manifest;
  const fields = partitioning.fieldsOf(specId);
  const partitionOf = ({ partition }: ContentFile): Value[] =>
    fields.map(({ type, spec }, position) => {
      const value = valueOfDatum(type, partition[`p${position}`]);
      if (value === undefined) throw damaged(path, `a file has no valid value for the partition field "${spec.name}"`);
      return value;
    });
  const entryOf = (record: EntryRecord): Entry => ({
    file: record.data_file,
    specId,
    partition: partitionOf(record.data_file),
    snapshotId: record.snapshot_id ?? manifest.added_snapshot_id,
    sequence: record.sequence_number ?? inherited,
    fileSequence: record.file_sequence_number ?? (typeof record.sequence_number === 'number' ? null : inherited),
  });
  const entries: Entry[] = [];
  const take = (record: EntryRecord): void => {
    if (typeof record?.data_file?.file_path !== 'string') throw damaged(path, 'it is not a manifest');
    if (record.status !== DELETED) entries.push(entryOf(record));
  };
  await inTurns(forEachInSteps(records, take), signal);
  return entries;
}
