import type { Steps } from '@coppice/core';
import * as v from 'valibot';
import { damaged, lacking } from '../errors.ts';
import { byName, checked, checkedItems, INTEGER, LIST, LONG, maybe, PROPERTIES, type Shape } from './json.ts';
import { SCHEMA, type Schema } from './schema.ts';

export interface SpecField {
  readonly 'source-id': number;
  readonly 'field-id': number;
  readonly name: string;
  readonly transform: string;
}

export interface Spec {
  readonly 'spec-id': number;
  readonly fields: readonly SpecField[];
}

export interface Snapshot {
  readonly 'snapshot-id': bigint;
  readonly 'parent-snapshot-id'?: bigint;
  readonly 'sequence-number'?: number;
  readonly 'timestamp-ms': number;
  readonly 'schema-id'?: number;
  readonly 'manifest-list'?: string;
  /** In place of a list, in the earliest tables. */
  readonly manifests?: readonly string[];
  readonly summary?: Readonly<Record<string, string>>;
}

export interface Ref {
  readonly 'snapshot-id': bigint;
  readonly type: 'branch' | 'tag';
}

/** A metadata file, with what version 1 may leave out filled in. Keys that are not named here are kept too. */
export interface TableMetadata {
  readonly 'format-version': number;
  readonly 'table-uuid'?: string;
  readonly location: string;
  readonly 'last-sequence-number'?: number;
  readonly 'last-updated-ms': number;
  readonly 'last-column-id': number;
  readonly schemas: readonly Schema[];
  readonly 'current-schema-id': number;
  readonly 'partition-specs': readonly Spec[];
  readonly 'default-spec-id': number;
  readonly 'last-partition-id': number;
  readonly 'sort-orders': readonly object[];
  readonly 'default-sort-order-id': number;
  readonly properties: Readonly<Record<string, string>>;
  readonly 'current-snapshot-id'?: bigint;
  readonly snapshots: readonly Snapshot[];
  readonly refs: Readonly<Record<string, Ref>>;
  readonly 'snapshot-log': readonly { readonly 'snapshot-id': bigint; readonly 'timestamp-ms': number }[];
  readonly 'metadata-log': readonly { readonly 'metadata-file': string; readonly 'timestamp-ms': number }[];
}

export const FIRST_PARTITION_ID = 1000;
export const UNSORTED: object = { 'order-id': 0, fields: [] };
const NEWEST_VERSION = 2;
const NO_SNAPSHOT = -1n;

const SPEC_FIELDS: Shape<SpecField[]> = v.pipe(
  v.array(v.looseObject({ 'source-id': INTEGER, 'field-id': maybe(INTEGER), name: v.string(), transform: v.string() })),
  v.mapItems((field, i) => ({ ...field, 'field-id': field['field-id'] ?? FIRST_PARTITION_ID + i })),
);

const SNAPSHOT: Shape<Snapshot> = v.looseObject({
  'snapshot-id': LONG,
  'parent-snapshot-id': maybe(LONG),
  'sequence-number': maybe(INTEGER),
  'timestamp-ms': INTEGER,
  'schema-id': maybe(INTEGER),
  'manifest-list': maybe(v.string()),
  manifests: maybe(v.array(v.string())),
  summary: maybe(PROPERTIES),
});

const LOGGED_SNAPSHOT = v.object({ 'snapshot-id': LONG, 'timestamp-ms': INTEGER });
const LOGGED_FILE = v.object({ 'metadata-file': v.string(), 'timestamp-ms': INTEGER });

const WRITTEN = v.looseObject({
  'format-version': INTEGER,
  'table-uuid': maybe(v.string()),
  location: v.string(),
  'last-sequence-number': maybe(INTEGER),
  'last-updated-ms': INTEGER,
  'last-column-id': INTEGER,
  schema: maybe(SCHEMA),
  schemas: maybe(v.array(SCHEMA)),
  'current-schema-id': maybe(INTEGER),
  'partition-spec': maybe(SPEC_FIELDS),
  'partition-specs': maybe(v.array(v.looseObject({ 'spec-id': INTEGER, fields: SPEC_FIELDS }))),
  'default-spec-id': v.nullish(INTEGER, 0),
  'last-partition-id': maybe(INTEGER),
  'sort-orders': v.nullish(v.array(v.looseObject({})), [{ ...UNSORTED }]),
  'default-sort-order-id': v.nullish(INTEGER, 0),
  properties: v.nullish(PROPERTIES, {}),
  'current-snapshot-id': maybe(LONG),
  snapshots: v.nullish(LIST, []),
  refs: v.nullish(byName(v.looseObject({ 'snapshot-id': LONG, type: v.picklist(['branch', 'tag']) })), {}),
  'snapshot-log': v.nullish(LIST, []),
  'metadata-log': v.nullish(LIST, []),
});

export function* tableMetadata(json: unknown, path: string): Steps<TableMetadata> {
  const version = checked(v.object({ 'format-version': INTEGER }), json, path)['format-version'];
  if (version < 1 || version > NEWEST_VERSION)
    throw lacking(`Iceberg format version ${version}`, path, 'coppice reads and writes versions 1 and 2.');
  const written = checked(WRITTEN, json, path);
  if (written.properties['encryption.key-id'] !== undefined) throw lacking('Iceberg table encryption', path);

  const { schema, schemas = schema ? [schema] : [], 'current-snapshot-id': named } = written;
  const specs = written['partition-specs'] ?? [{ 'spec-id': 0, fields: written['partition-spec'] ?? [] }];
  const partitionIds = specs.flatMap(({ fields }) => fields.map((field) => field['field-id']));
  const current = named === NO_SNAPSHOT ? undefined : named;
  const metadata: TableMetadata = {
    ...written,
    schemas,
    'current-schema-id': written['current-schema-id'] ?? schema?.['schema-id'] ?? 0,
    'partition-specs': specs,
    'last-partition-id': written['last-partition-id'] ?? Math.max(FIRST_PARTITION_ID - 1, ...partitionIds),
    'current-snapshot-id': current,
    refs: current === undefined ? written.refs : { main: { 'snapshot-id': current, type: 'branch' }, ...written.refs },
    snapshots: yield* checkedItems(SNAPSHOT, written.snapshots, path, 'snapshots'),
    'snapshot-log': yield* checkedItems(LOGGED_SNAPSHOT, written['snapshot-log'], path, 'snapshot-log'),
    'metadata-log': yield* checkedItems(LOGGED_FILE, written['metadata-log'], path, 'metadata-log'),
  };
  if (current !== undefined && !snapshotWithId(metadata, current))
    throw damaged(path, `its current snapshot, ${current}, is not among its snapshots`);
  return metadata;
}

export function schemaWithId(metadata: TableMetadata, id: number = metadata['current-schema-id']): Schema {
  const schema = metadata.schemas.find((each) => each['schema-id'] === id);
  if (schema === undefined) throw damaged(metadata.location, `its metadata lacks schema ${id}`);
  return schema;
}

export function specWithId(metadata: TableMetadata, id: number = metadata['default-spec-id']): Spec {
  const spec = metadata['partition-specs'].find((each) => each['spec-id'] === id);
  if (spec === undefined) throw damaged(metadata.location, `its metadata lacks partition spec ${id}`);
  return spec;
}

export function snapshotWithId({ snapshots }: TableMetadata, id: bigint | undefined): Snapshot | undefined {
  return snapshots.find((snapshot) => snapshot['snapshot-id'] === id);
}

export function currentSnapshot(metadata: TableMetadata): Snapshot | undefined {
  return snapshotWithId(metadata, metadata['current-snapshot-id']);
}

export function numberProperty({ properties }: TableMetadata, key: string, fallback: number): number {
  return /^\d+$/.test(properties[key] ?? '') ? Number(properties[key]) : fallback;
}

/** Version 1 repeats the current schema and spec under keys of their own. */
export function withLegacyKeys(metadata: TableMetadata): TableMetadata {
  const isFirst = metadata['format-version'] === 1;
  const legacy = {
    schema: isFirst ? schemaWithId(metadata) : undefined,
    'partition-spec': isFirst ? specWithId(metadata).fields : undefined,
  };
  return { ...metadata, ...legacy };
}
