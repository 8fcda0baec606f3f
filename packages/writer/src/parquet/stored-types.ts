import {
  arrayType,
  BIGINT,
  type DataType,
  type Field,
  type FlatVector,
  flatten,
  INT,
  mapType,
  nameKey,
  sameType,
  structType,
  typeName,
  type Vector,
} from '@coppice/core';
import { SPARK_SCHEMA_KEY } from '@coppice/scanner';

// Parquet has no type for SQL's intervals. As Spark does, we store their months or microseconds as integers,
// and put the true schema in the footer.

export function storedField({ name, type }: Field): Field {
  return { name, type: storedType(type) };
}

/** Whether files of these two sets of columns hold the same, in any order. */
export function areStoredAlike(a: readonly Field[], b: readonly Field[]): boolean {
  const [ours, theirs] = [a, b].map((fields) =>
    fields.map((field) => nameKey(typeName(structType([storedField(field)])))).sort(),
  );
  return ours.length === theirs.length && ours.every((column, i) => column === theirs[i]);
}

function storedType(type: DataType): DataType {
  switch (type.kind) {
    case 'yearMonthInterval':
      return INT;
    case 'dayTimeInterval':
      return BIGINT;
    case 'array':
      return arrayType(storedType(type.element));
    case 'map':
      return mapType(storedType(type.key), storedType(type.value));
    case 'struct':
      return structType(type.fields.map(storedField));
    default:
      return type;
  }
}

export function storedVector(vector: Vector): FlatVector {
  const flat = { ...flatten(vector), type: storedType(vector.type) };
  if (flat.kind === 'list') return { ...flat, elements: storedVector(flat.elements) };
  return flat.kind === 'struct' ? { ...flat, fields: flat.fields.map(storedVector) } : flat;
}

/** What a footer must say besides its Parquet schema. */
export function footerProperties(fields: readonly Field[]): [key: string, value: string][] {
  const row = structType(fields);
  return sameType(storedType(row), row) ? [] : [[SPARK_SCHEMA_KEY, JSON.stringify(sparkType(row))]];
}

const SPARK_NAMES: Readonly<Partial<Record<DataType['kind'], string>>> = {
  tinyint: 'byte',
  smallint: 'short',
  int: 'integer',
  bigint: 'long',
};

function sparkType(type: DataType): unknown {
  switch (type.kind) {
    case 'array':
      return { type: 'array', elementType: sparkType(type.element), containsNull: true };
    case 'map':
      return { type: 'map', keyType: sparkType(type.key), valueType: sparkType(type.value), valueContainsNull: true };
    case 'struct': {
      const fields = type.fields.map((field) => ({
        name: field.name,
        type: sparkType(field.type),
        nullable: true,
        metadata: {},
      }));
      return { type: 'struct', fields };
    }
    default:
      return SPARK_NAMES[type.kind] ?? typeName(type).toLowerCase();
  }
}
