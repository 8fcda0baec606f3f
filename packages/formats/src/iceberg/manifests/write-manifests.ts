import { compareValues, mapInSteps, type Steps, type Value } from '@coppice/core';
import { lacking } from '../errors.ts';
import { formatJson } from '../metadata/json.ts';
import type { Primitive } from '../metadata/schema.ts';
import { type Snapshot, schemaWithId, specWithId, type TableMetadata } from '../metadata/table-metadata.ts';
import { encodeValue } from '../metadata/values.ts';
import { Partitioning } from '../partitioning/partitioning.ts';
import { type AvroNode, encodeAvro } from './avro.ts';
import { datumOfValue, MANIFEST_FIELDS, manifestListSchema, manifestSchema } from './avro-schemas.ts';
import type { Entry } from './read-manifests.ts';
import { ADDED, DATA, DELETED, EXISTING, type FieldSummary, type Manifest } from './records.ts';

/** Files of one spec, all of data or all of deletes, and what the new snapshot does with each. */
export type ManifestChange = readonly { readonly status: number; readonly entry: Entry }[];

/** Version 1 requires a value here, and nothing reads it. */
const BLOCK_SIZE = 64 << 20;

/** The sequence numbers of added files are left to be inherited, so that a commit can be tried again with the same file. */
export function* encodeManifest(
  change: ManifestChange,
  metadata: TableMetadata,
  snapshotId: bigint,
  location: string,
): Steps<{ readonly bytes: Buffer; readonly manifest: Manifest }> {
  const { specId, file } = change[0].entry;
  const content = Math.sign(file.content ?? DATA);
  const columns = new Partitioning(metadata).fieldsOf(specId).map(({ spec, type }) => {
    if (type === undefined) throw lacking(`the partition transform ${spec.transform}`, metadata.location);
    return { id: spec['field-id'], name: spec.name, type };
  });
  yield;
  const schema = manifestSchema(metadata['format-version'], columns);
  const blank = nullsOf(manifestFileFields(schema));
  const records = yield* mapInSteps(change, ({ status, entry }) => ({
    status,
    snapshot_id: status === EXISTING ? entry.snapshotId : snapshotId,
    sequence_number: status === ADDED ? null : entry.sequence,
    file_sequence_number: status === ADDED ? null : entry.fileSequence,
    data_file: {
      ...blank,
      content: DATA,
      block_size_in_bytes: BLOCK_SIZE,
      ...entry.file,
      partition: Object.fromEntries(columns.map(({ type }, i) => [`p${i}`, datumOfValue(type, entry.partition[i])])),
    },
  }));
  const properties = new Map([
    ['schema', formatJson(schemaWithId(metadata))],
    ['schema-id', String(metadata['current-schema-id'])],
    ['partition-spec', formatJson(specWithId(metadata, specId).fields)],
    ['partition-spec-id', String(specId)],
    ['format-version', String(metadata['format-version'])],
    ['content', content === DATA ? 'data' : 'deletes'],
  ]);
  yield;
  const bytes = yield* encodeAvro(schema, { properties, records }, MANIFEST_FIELDS);

  const [added, existing, deleted] = [ADDED, EXISTING, DELETED].map((wanted) =>
    change.filter(({ status }) => status === wanted).map(({ entry }) => entry),
  );
  const oldest = existing.reduce((least, { sequence }) => Math.min(least, sequence), Infinity);
  const valuesOf = (position: number): Value[] => change.map(({ entry }) => entry.partition[position]);
  const manifest: Manifest = {
    manifest_path: location,
    manifest_length: bytes.length,
    partition_spec_id: specId,
    content,
    min_sequence_number: existing.length > 0 ? oldest : undefined,
    added_snapshot_id: snapshotId,
    added_files_count: added.length,
    existing_files_count: existing.length,
    deleted_files_count: deleted.length,
    added_rows_count: rowsIn(added),
    existing_rows_count: rowsIn(existing),
    deleted_rows_count: rowsIn(deleted),
    partitions: columns.map(({ type }, position) => summaryOf(type, valuesOf(position))),
  };
  return { bytes, manifest };
}

export function* encodeManifestList(
  manifests: readonly Manifest[],
  snapshot: Omit<Snapshot, 'manifest-list'>,
  version: number,
): Steps<Buffer> {
  const { 'snapshot-id': id, 'sequence-number': sequence = 0 } = snapshot;
  const schema = manifestListSchema(version);
  const records = yield* mapInSteps(manifests, (manifest) => {
    // One that has no number and is not new comes from before the table's upgrade to version 2.
    const own = manifest.sequence_number ?? (manifest.added_snapshot_id === id ? sequence : 0);
    const numbers = { sequence_number: own, min_sequence_number: manifest.min_sequence_number ?? own };
    const partitions = manifest.partitions?.map((summary) => ({ contains_nan: null, ...summary })) ?? null;
    return { ...nullsOf(schema), content: DATA, ...manifest, ...numbers, partitions };
  });
  const properties = new Map([
    ['snapshot-id', String(id)],
    ['parent-snapshot-id', String(snapshot['parent-snapshot-id'] ?? null)],
    ['sequence-number', String(sequence)],
    ['format-version', String(version)],
  ]);
  return yield* encodeAvro(schema, { properties, records }, MANIFEST_FIELDS);
}

function rowsIn(entries: readonly Entry[]): number {
  return entries.reduce((sum, { file }) => sum + file.record_count, 0);
}

function manifestFileFields({ fields }: AvroNode): AvroNode {
  return fields?.at(-1)?.type as AvroNode;
}

/** Older files lack some of the optional fields. */
function nullsOf({ fields = [] }: AvroNode): Record<string, null> {
  return Object.fromEntries(fields.map(({ name }) => [name, null]));
}

function summaryOf(type: Primitive, values: readonly Value[]): FieldSummary {
  let [least, greatest]: (Value | undefined)[] = [];
  for (const value of values) {
    if (value === null || Number.isNaN(value)) continue;
    if (least === undefined || compareValues(value, least) < 0) least = value;
    if (greatest === undefined || compareValues(value, greatest) > 0) greatest = value;
  }
  const bound = (value: Value | undefined, zero: number): Buffer | null =>
    value === undefined ? null : encodeValue(type, value === 0 ? zero : value);
  return {
    contains_null: values.includes(null),
    contains_nan: values.includes(Number.NaN),
    lower_bound: bound(least, -0),
    upper_bound: bound(greatest, 0),
  };
}
