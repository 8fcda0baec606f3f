// Delta and Iceberg tables with long records, made in seconds. Of the files that they list, only file 0 exists.
// File `i` has the `id` i, and lies in the partition `p = i % partitions`.
import {
  appendFileSync,
  createWriteStream,
  mkdirSync,
  readdirSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { gzipSync } from 'node:zlib';
import roaring from 'roaring-wasm';

const avro = createRequire(new URL('../../packages/formats/package.json', import.meta.url))('avsc');

const fileName = (i) => `part-${i}-5c1e-4b0a-9d57-0e6f3a81c2d4-c000.snappy.parquet`;

function* sequence(start, end, itemAt) {
  for (let i = start; i < end; i++) yield itemAt(i);
}

/** Puts the rows of a query in one file, and gives its size. */
async function writeFile(db, sql, path) {
  const { bytes } = await db.write(sql, `${path}.folder`);
  const name = readdirSync(`${path}.folder`).find((each) => each.endsWith('.parquet'));
  renameSync(join(`${path}.folder`, name), path);
  return bytes;
}

/** File 0 has so many `rows`, with the ids from 0 downwards. */
async function writeFirstFile(db, table, rows) {
  mkdirSync(table, { recursive: true });
  return writeFile(db, `SELECT -id AS id FROM range(${rows})`, join(table, fileName(0)));
}

/** With `deleted`, a deletion vector takes so many rows from file 0, which are every second one. */
export async function deltaTable(
  db,
  table,
  { files = 1, commits = 1, partitions = 100, deleted = 0, checkpointInterval },
) {
  const rows = 2 * deleted || 1;
  const size = await writeFirstFile(db, table, rows);
  const deletionVector = deleted > 0 ? await writeVector(join(table, 'deleted.bin'), deleted) : undefined;
  const field = (name, type) => ({ name, type, nullable: true, metadata: {} });
  const features = ['deletionVectors'];
  const protocol = { minReaderVersion: 3, minWriterVersion: 7, readerFeatures: features, writerFeatures: features };
  const metaData = {
    id: 'large',
    format: { provider: 'parquet', options: {} },
    schemaString: JSON.stringify({ type: 'struct', fields: [field('id', 'long'), field('p', 'integer')] }),
    partitionColumns: ['p'],
    configuration: { 'delta.checkpointInterval': String(checkpointInterval ?? 2 * commits) },
  };
  const addOf = (i) => {
    const bounds = { minValues: { id: i || 1 - rows }, maxValues: { id: i }, nullCount: { id: 0 } };
    const stats = JSON.stringify({ numRecords: i === 0 ? rows : 1, ...bounds });
    const file = { path: fileName(i), partitionValues: { p: String(i % partitions) }, size, stats };
    return { add: { ...file, modificationTime: 0, dataChange: true, ...(i === 0 && { deletionVector }) } };
  };
  mkdirSync(join(table, '_delta_log'));
  const commit = (version, actions) =>
    appendFileSync(
      join(table, '_delta_log', `${String(version).padStart(20, '0')}.json`),
      Array.from(actions, (action) => `${JSON.stringify(action)}\n`).join(''),
    );
  commit(0, [{ protocol }, { metaData }]);
  const each = files / commits;
  for (let start = 0, step = Math.min(each, 1000); start < files; start += step)
    commit(Math.floor(start / each), sequence(start, start + step, addOf));
}

async function writeVector(path, cardinality) {
  await roaring.roaringLibraryInitialize();
  const bitmap = new roaring.RoaringBitmap32(new Uint32Array(cardinality).map((_, i) => 2 * i + 1));
  // Delta's magic number, and one bitmap of high half 0.
  const bytes = Buffer.concat([Buffer.from(Uint32Array.of(1681511377, 1, 0, 0).buffer), bitmap.serialize(true)]);
  bitmap.dispose();
  const length = Buffer.from(Uint32Array.of(bytes.length).buffer).reverse();
  const checksum = gzipSync(bytes).subarray(-8, -4).reverse();
  writeFileSync(path, Buffer.concat([Buffer.of(1), length, bytes, checksum]));
  return { storageType: 'p', pathOrInlineDv: path, offset: 1, sizeInBytes: bytes.length, cardinality };
}

const record = (name, fields) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })),
});
const metric = (name, value) => ({ type: 'array', items: record(name, { key: 'int', value }) });
const ENTRY = record('entry', {
  status: 'int',
  data_file: record('file', {
    content: 'int',
    file_path: 'string',
    file_format: 'string',
    partition: record('partition', { p: 'int' }),
    record_count: 'long',
    file_size_in_bytes: 'long',
    null_value_counts: metric('nulls', 'long'),
    lower_bounds: metric('lower', 'bytes'),
    upper_bounds: metric('upper', 'bytes'),
    equality_ids: { type: 'array', items: 'int' },
  }),
});
const COUNTS = ['existing_files_count', 'deleted_files_count', 'existing_rows_count', 'deleted_rows_count'];
const MANIFEST = record('manifest', {
  manifest_path: 'string',
  manifest_length: 'long',
  partition_spec_id: 'int',
  content: 'int',
  sequence_number: 'long',
  added_snapshot_id: 'long',
  added_files_count: 'int',
  added_rows_count: 'long',
  ...Object.fromEntries(COUNTS.map((name) => [name, 'int'])),
});
const [ENTRY_TYPE, MANIFEST_TYPE] = [ENTRY, MANIFEST].map((schema) => avro.Type.forSchema(schema));

function writeAvro(path, type, records) {
  return pipeline(records, new avro.streams.BlockEncoder(type, { codec: 'deflate' }), createWriteStream(path));
}

/**
 * With `deleted`, one delete file takes so many rows from file 0, which are every second one, `by` position or equality.
 * `deleteFiles` more are listed for the other partitions.
 */
export async function icebergTable(db, table, options) {
  const { files = 1, manifests = 1, snapshots = 1, partitions = 100, deleted = 0, by, deleteFiles = 0 } = options;
  const rows = 2 * deleted || 1;
  const size = await writeFirstFile(db, table, rows);
  const folder = join(table, 'metadata');
  mkdirSync(folder);
  const bound = (id) => [{ key: 1, value: Buffer.from(BigInt64Array.of(BigInt(id)).buffer) }];
  const entry = (content, name, p, more) => {
    const file = { content, file_path: join(table, name), file_format: 'PARQUET', partition: { p }, record_count: 1 };
    const facts = { null_value_counts: [{ key: 1, value: 0 }], lower_bounds: [], upper_bounds: [], equality_ids: [] };
    return { status: 1, data_file: { ...file, file_size_in_bytes: size, ...facts, ...more } };
  };
  const dataAt = (i) =>
    entry(0, fileName(i), i % partitions, {
      record_count: i === 0 ? rows : 1,
      lower_bounds: bound(i || 1 - rows),
      upper_bounds: bound(i),
    });
  const listed = [];
  const addManifest = async (content, count, entries) => {
    const path = join(folder, `${listed.length}-m0.avro`);
    await writeAvro(path, ENTRY_TYPE, entries);
    const place = { manifest_path: path, manifest_length: statSync(path).size, partition_spec_id: 0, content };
    const counts = {
      added_files_count: count,
      added_rows_count: count,
      ...Object.fromEntries(COUNTS.map((name) => [name, 0])),
    };
    listed.push({ ...place, sequence_number: 1 + content, added_snapshot_id: 1, ...counts });
  };
  for (let start = 0, each = files / manifests; start < files; start += each)
    await addManifest(0, each, sequence(start, start + each, dataAt));
  if (deleted > 0) {
    const columns =
      by === 'position' ? `'${join(table, fileName(0))}' AS file_path, 2 * id + 1 AS pos` : '-2 * id - 1 AS id';
    await writeFile(db, `SELECT ${columns} FROM range(${deleted})`, join(table, 'deleted.parquet'));
    await addManifest(1, 1, [entry(by === 'position' ? 1 : 2, 'deleted.parquet', 0, { equality_ids: [1] })]);
  }
  const deletesAt = (i) => entry(1, `deleted-${fileName(i)}`, 1 + (i % (partitions - 1)));
  if (deleteFiles > 0) await addManifest(1, deleteFiles, sequence(0, deleteFiles, deletesAt));
  await writeAvro(join(folder, 'list.avro'), MANIFEST_TYPE, listed);
  for (let version = 1; version < snapshots; version++) writeFileSync(join(folder, `v${version}.metadata.json`), '');
  writeFileSync(join(folder, `v${snapshots}.metadata.json`), icebergMetadata(table, snapshots));
}

/** Every snapshot has the same files, and an id that a double cannot hold. */
function icebergMetadata(table, snapshots) {
  const idOf = (i) => `id:${2n ** 62n + BigInt(i)}`;
  const loggedAt = (i) => ({ 'snapshot-id': idOf(i), 'timestamp-ms': 1_700_000_000_000 + i });
  const totals = ['data-files', 'records', 'files-size'].flatMap((name) => [`added-${name}`, `total-${name}`]);
  const snapshotAt = (i) => ({
    ...loggedAt(i),
    'parent-snapshot-id': i > 0 ? idOf(i - 1) : undefined,
    'sequence-number': i + 2,
    summary: { operation: 'append', ...Object.fromEntries(totals.map((name) => [name, String(1000 + i)])) },
    'manifest-list': join(table, 'metadata', 'list.avro'),
    'schema-id': 0,
  });
  const fields = ['long', 'int'].map((type, i) => ({ id: i + 1, name: ['id', 'p'][i], required: false, type }));
  const metadata = {
    'format-version': 2,
    'table-uuid': crypto.randomUUID(),
    location: table,
    'last-sequence-number': snapshots + 1,
    'last-updated-ms': loggedAt(snapshots)['timestamp-ms'],
    'last-column-id': 2,
    schemas: [{ type: 'struct', 'schema-id': 0, fields }],
    'partition-specs': [
      { 'spec-id': 0, fields: [{ 'source-id': 2, 'field-id': 1000, name: 'p', transform: 'identity' }] },
    ],
    properties: { 'schema.name-mapping.default': JSON.stringify([{ 'field-id': 1, names: ['id'] }]) },
    'current-snapshot-id': idOf(snapshots - 1),
    snapshots: [...sequence(0, snapshots, snapshotAt)],
    'snapshot-log': [...sequence(0, snapshots, loggedAt)],
  };
  return JSON.stringify(metadata).replace(/"id:(\d+)"/g, '$1');
}

/** A table of one row, whose last commit is yet to be applied. The files that it removes have gone. */
export async function journalledTable(db, table, { removed }) {
  await db.write('SELECT 0L AS id, 0 AS p', table, { partitionBy: ['p'] });
  const write = '1767225600000-4242-0123456789ab-ba9876543210';
  const remove = [...sequence(0, removed, (i) => `p=${i % 100}/${fileName(i)}`)];
  mkdirSync(join(table, '_coppice', write));
  for (const name of ['marker', 'unapplied']) writeFileSync(join(table, '_coppice', write, name), '');
  const entry = `${JSON.stringify({ version: 1, write, add: [], remove })}\n`;
  writeFileSync(join(table, '_coppice', `${'2'.padStart(20, '0')}.commit`), entry);
}
