import * as types from '@coppice/core';
import * as v from 'valibot';
import { lacking } from '../errors.ts';
import { INTEGER, maybe, type Shape } from './json.ts';

// Schemas keep the form that they have in JSON, so that they are written back as they were read.

/** Such as `long`, `decimal(9, 2)` or `fixed[16]`. */
export type Primitive = string;

export interface SchemaField {
  readonly id: number;
  readonly name: string;
  readonly required: boolean;
  readonly type: IcebergType;
  readonly doc?: string;
  readonly 'initial-default'?: unknown;
  readonly 'write-default'?: unknown;
}

export interface Struct {
  readonly type: 'struct';
  readonly fields: readonly SchemaField[];
}

interface List {
  readonly type: 'list';
  readonly 'element-id': number;
  readonly 'element-required': boolean;
  readonly element: IcebergType;
}

interface Mapping {
  readonly type: 'map';
  readonly 'key-id': number;
  readonly key: IcebergType;
  readonly 'value-id': number;
  readonly 'value-required': boolean;
  readonly value: IcebergType;
}

export type IcebergType = Primitive | Struct | List | Mapping;

export interface Schema extends Struct {
  readonly 'schema-id': number;
  readonly 'identifier-field-ids'?: unknown;
}

const TYPE: Shape<IcebergType> = v.lazy(() => NAMED_OR_NESTED);
const FIELDS: Shape<SchemaField[]> = v.array(
  v.looseObject({ id: INTEGER, name: v.string(), required: v.boolean(), type: TYPE, doc: maybe(v.string()) }),
);
const NAMED_OR_NESTED: Shape<IcebergType> = v.union([
  v.string(),
  v.looseObject({ type: v.literal('struct'), fields: FIELDS }),
  v.looseObject({ type: v.literal('list'), 'element-id': INTEGER, 'element-required': v.boolean(), element: TYPE }),
  v.looseObject({
    type: v.literal('map'),
    'key-id': INTEGER,
    key: TYPE,
    'value-id': INTEGER,
    'value-required': v.boolean(),
    value: TYPE,
  }),
]);

export const SCHEMA: Shape<Schema> = v.looseObject({
  type: v.optional(v.literal('struct'), 'struct'),
  'schema-id': v.optional(INTEGER, 0),
  fields: FIELDS,
});

const PRIMITIVES: ReadonlyMap<Primitive, types.DataType> = new Map([
  ['boolean', types.BOOLEAN],
  ['int', types.INT],
  ['long', types.BIGINT],
  ['float', types.FLOAT],
  ['double', types.DOUBLE],
  ['date', types.DATE],
  ['timestamp', types.TIMESTAMP_NTZ],
  ['timestamptz', types.TIMESTAMP],
  ['string', types.STRING],
  ['binary', types.BINARY],
  // Spark has neither, so they read as they do from plain Parquet.
  ['time', { kind: 'dayTimeInterval', from: 'hour', to: 'second' }],
  ['uuid', types.STRING],
]);

export function decimalOf(type: Primitive): types.DecimalType | undefined {
  const match = /^decimal\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(type);
  return match ? types.decimalType(Number(match[1]), Number(match[2])) : undefined;
}

export function fixedLength(type: Primitive): number | undefined {
  const match = /^fixed\[\s*(\d+)\s*\]$/.exec(type);
  return match ? Number(match[1]) : undefined;
}

export function primitiveSqlType(type: Primitive): types.DataType | undefined {
  return PRIMITIVES.get(type) ?? decimalOf(type) ?? (fixedLength(type) === undefined ? undefined : types.BINARY);
}

/** The fields of a struct, the element of a list, or the key and value of a map. */
export function partsOf(type: IcebergType): readonly SchemaField[] {
  if (typeof type === 'string') return [];
  if (type.type === 'struct') return type.fields;
  if (type.type === 'list')
    return [{ id: type['element-id'], name: 'element', required: type['element-required'], type: type.element }];
  return [
    { id: type['key-id'], name: 'key', required: true, type: type.key },
    { id: type['value-id'], name: 'value', required: type['value-required'], type: type.value },
  ];
}

export function sqlTypeOf(type: IcebergType, table: string): types.DataType {
  if (typeof type === 'string') {
    const known = primitiveSqlType(type);
    if (known === undefined) throw lacking(`the Iceberg type ${type}`, table);
    return known;
  }
  const parts = partsOf(type).map((part) => ({ name: part.name, type: sqlTypeOf(part.type, table) }));
  if (type.type === 'struct') return types.structType(parts);
  return type.type === 'list' ? types.arrayType(parts[0].type) : types.mapType(parts[0].type, parts[1].type);
}

/** A primitive that no list or map holds, and so one that can have bounds, or be a key. */
export interface Leaf {
  readonly id: number;
  readonly type: Primitive;
  /** The column, any structs below it, and last the field itself. */
  readonly lineage: readonly SchemaField[];
}

export function leavesOf({ fields }: Struct, above: readonly SchemaField[] = []): Leaf[] {
  return fields.flatMap((field) => {
    const { id, type } = field;
    const lineage = [...above, field];
    if (typeof type === 'string') return [{ id, type, lineage }];
    return type.type === 'struct' ? leavesOf(type, lineage) : [];
  });
}

export function namesOf({ lineage }: Leaf): string[] {
  return lineage.map(({ name }) => name);
}

/** The ways to the parts of a value that must not be NULL. */
export function requiredParts(type: IcebergType): number[][] {
  return partsOf(type).flatMap((part, position) => {
    const kind = typeof type === 'string' ? undefined : type.type;
    const step =
      kind === 'struct' ? [position] : kind === 'list' ? [types.EACH_ELEMENT] : [types.EACH_ELEMENT, position];
    const isChecked = part.required && !(kind === 'map' && position === 0);
    return [...(isChecked ? [step] : []), ...requiredParts(part.type).map((way) => [...step, ...way])];
  });
}

export function highestId(type: IcebergType): number {
  return partsOf(type).reduce((highest, part) => Math.max(highest, part.id, highestId(part.type)), 0);
}

/** Numbers the fields of each struct before those inside them, as catalogs do. */
export function structOf(fields: readonly types.Field[], nextId: () => number): Struct {
  const ids = fields.map(nextId);
  const converted = fields.map(({ name, type }, i) => ({
    id: ids[i],
    name,
    required: false,
    type: icebergTypeOf(type, name, nextId),
  }));
  return { type: 'struct', fields: converted };
}

export function icebergTypeOf(type: types.DataType, column: string, nextId: () => number): IcebergType {
  const part = (inner: types.DataType): IcebergType => icebergTypeOf(inner, column, nextId);
  switch (type.kind) {
    case 'struct':
      return structOf(type.fields, nextId);
    case 'array':
      return { type: 'list', 'element-id': nextId(), 'element-required': false, element: part(type.element) };
    case 'map': {
      const ids = { 'key-id': nextId(), 'value-id': nextId() };
      return { type: 'map', ...ids, key: part(type.key), value: part(type.value), 'value-required': false };
    }
    case 'decimal':
      return `decimal(${type.precision}, ${type.scale})`;
    case 'tinyint':
    case 'smallint':
      return 'int';
    default: {
      const found = [...PRIMITIVES].find(([name, known]) => name !== 'time' && known.kind === type.kind);
      if (found) return found[0];
      throw new types.CoppiceError({
        code: 'UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE',
        message: `An Iceberg table cannot hold ${types.sqlTypeName(type)}, the type of "${column}".`,
        hint: 'CAST it to another type.',
      });
    }
  }
}
