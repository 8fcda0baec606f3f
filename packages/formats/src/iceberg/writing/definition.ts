import { randomUUID } from 'node:crypto';
import { CoppiceError } from '@coppice/core';
import type { FormatColumn } from '@coppice/scanner';
import type { FormatWrite } from '../../table-format.ts';
import { lacking } from '../errors.ts';
import { sameJson } from '../metadata/json.ts';
import { highestId, type Schema } from '../metadata/schema.ts';
import {
  FIRST_PARTITION_ID,
  type Spec,
  schemaWithId,
  type TableMetadata,
  UNSORTED,
} from '../metadata/table-metadata.ts';
import { fieldsOfTerms } from '../partitioning/terms.ts';
import { declaredStruct, mergedStruct } from './field-ids.ts';

/** The table as a write needs it to be: made, given more columns, or defined anew. Its snapshots stay as they are. */
export function definedTable(write: FormatWrite, base: TableMetadata | undefined): TableMetadata {
  if (base && write.schema === 'keep') return base;
  const { 'format-version': version = '2', ...given } = write.properties ?? {};
  const start = base ?? blankTable(write.location, version);
  const isAnew = base === undefined || write.schema === 'replace';
  const table = withSchema(start, write.columns, isAnew);
  if (!isAnew) return table;
  const comment = write.comment === undefined ? undefined : { comment: write.comment };
  const unsorted = table['sort-orders'].some((order) => sameJson(order, UNSORTED)) ? [] : [UNSORTED];
  return {
    ...withSpec(table, write.partitionBy),
    properties: { ...table.properties, ...given, ...comment },
    'sort-orders': [...table['sort-orders'], ...unsorted],
    'default-sort-order-id': 0,
  };
}

function blankTable(location: string, version: string): TableMetadata {
  if (version !== '1' && version !== '2')
    throw lacking(`Iceberg format version ${version}`, location, 'coppice reads and writes versions 1 and 2.');
  return {
    'format-version': Number(version),
    'table-uuid': randomUUID(),
    location,
    'last-sequence-number': version === '1' ? undefined : 0,
    'last-updated-ms': Date.now(),
    'last-column-id': 0,
    schemas: [],
    'current-schema-id': 0,
    'partition-specs': [],
    'default-spec-id': 0,
    'last-partition-id': FIRST_PARTITION_ID - 1,
    'sort-orders': [],
    'default-sort-order-id': 0,
    properties: {},
    snapshots: [],
    refs: {},
    'snapshot-log': [],
    'metadata-log': [],
  };
}

function withSchema(table: TableMetadata, columns: readonly FormatColumn[], isAnew: boolean): TableMetadata {
  let last = table['last-column-id'];
  const nextId = (): number => ++last;
  const old = table.schemas.length > 0 ? schemaWithId(table) : undefined;
  const wanted = old && !isAnew ? mergedStruct(old, columns, nextId) : declaredStruct(old, columns, nextId);
  if (old && sameSchema(old, wanted)) return table;
  const same = table.schemas.find((each) => sameSchema(each, wanted));
  if (same) return { ...table, 'current-schema-id': same['schema-id'] };
  const id = Math.max(-1, ...table.schemas.map((each) => each['schema-id'])) + 1;
  const schema: Schema = { ...wanted, 'schema-id': id };
  const lastId = Math.max(table['last-column-id'], highestId(schema));
  return { ...table, schemas: [...table.schemas, schema], 'current-schema-id': id, 'last-column-id': lastId };
}

function sameSchema(a: Omit<Schema, 'schema-id'>, b: Omit<Schema, 'schema-id'>): boolean {
  return sameJson([a.fields, a['identifier-field-ids'] ?? []], [b.fields, b['identifier-field-ids'] ?? []]);
}

function withSpec(table: TableMetadata, terms: readonly string[]): TableMetadata {
  const specs = table['partition-specs'];
  const used = specs.flatMap((spec) => spec.fields);
  let last = table['last-partition-id'];
  const fields = fieldsOfTerms(terms, schemaWithId(table)).map((field) => {
    const known = used.find((each) => each['source-id'] === field['source-id'] && each.transform === field.transform);
    return { ...field, 'field-id': known?.['field-id'] ?? ++last };
  });
  const same = specs.find((spec) => sameJson(spec.fields, fields));
  if (same) return { ...table, 'default-spec-id': same['spec-id'] };
  if (specs.length > 0 && table['format-version'] === 1) {
    const message = `Cannot change the partitioning of ${table.location}, which has format version 1.`;
    throw new CoppiceError({
      code: 'UNSUPPORTED_FEATURE',
      message,
      hint: 'Keep its partitioning, or make a new table.',
    });
  }
  const spec: Spec = { 'spec-id': Math.max(-1, ...specs.map((each) => each['spec-id'])) + 1, fields };
  return {
    ...table,
    'partition-specs': [...specs, spec],
    'default-spec-id': spec['spec-id'],
    'last-partition-id': last,
  };
}
