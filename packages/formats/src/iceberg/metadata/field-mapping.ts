import { atOnce, type Value } from '@coppice/core';
import type { FieldMapping } from '@coppice/scanner';
import * as v from 'valibot';
import { damaged } from '../errors.ts';
import { checked, INTEGER, maybe, readJson, type Shape } from './json.ts';
import { type IcebergType, partsOf, type SchemaField } from './schema.ts';
import type { TableMetadata } from './table-metadata.ts';
import { valueOfJson } from './values.ts';

interface MappedNames {
  readonly 'field-id'?: number;
  readonly names: readonly string[];
  readonly fields?: readonly MappedNames[];
}

const NAME_MAPPING: Shape<MappedNames[]> = v.array(
  v.object({ 'field-id': maybe(INTEGER), names: v.array(v.string()), fields: maybe(v.lazy(() => NAME_MAPPING)) }),
);

/** Says where files keep a field. */
export type Mapper = (field: SchemaField) => FieldMapping;

/** Files that were imported have no ids, and the table's name mapping gives the names that they use. */
export function readingMapper({ properties, location }: TableMetadata): Mapper {
  const text = properties['schema.name-mapping.default'];
  const place = `the name mapping of ${location}`;
  const flattened = (level: readonly MappedNames[]): MappedNames[] =>
    level.flatMap((each) => [each, ...flattened(each.fields ?? [])]);
  const json = text === undefined ? undefined : atOnce(readJson(Buffer.from(text), place));
  const entries = json === undefined ? undefined : flattened(checked(NAME_MAPPING, json, place));
  const names = entries && new Map(entries.map((each) => [each['field-id'], each.names]));
  const map: Mapper = (field) => ({
    ...writtenMapping(field, map),
    physicalNames: names ? (names.get(field.id) ?? []) : [field.name],
    fallback: defaultOf(field, 'initial-default', location),
    isUuid: field.type === 'uuid',
  });
  return map;
}

export function writtenMapping({ id, name, type }: SchemaField, inner: Mapper = writtenMapping): FieldMapping {
  const children = typeof type === 'string' ? undefined : partsOf(type).map((part) => inner(part));
  return { name, id, physicalNames: [name], children };
}

export function defaultOf(field: SchemaField, kind: 'initial-default' | 'write-default', table: string): Value {
  const read = (type: IcebergType, json: unknown): Value => {
    if (json === undefined || json === null) return null;
    const members = new Map<string, unknown>(typeof json === 'object' ? Object.entries(json) : []);
    const listed = (inner: IcebergType, items: unknown): Value[] =>
      Array.isArray(items) ? items.map((item) => read(inner, item)) : invalid();
    if (typeof type === 'string') return valueOfJson(type, json) ?? invalid();
    if (type.type === 'list') return listed(type.element, json);
    if (type.type === 'struct')
      return type.fields.map((part) =>
        read(part.type, members.has(`${part.id}`) ? members.get(`${part.id}`) : part[kind]),
      );
    const values = listed(type.value, members.get('values'));
    return listed(type.key, members.get('keys')).map((key, i) => [key, values[i] ?? null]);
  };
  const invalid = (): never => {
    throw damaged(table, `the ${kind} of "${field.name}" is not of its type`);
  };
  return read(field.type, field[kind]);
}
