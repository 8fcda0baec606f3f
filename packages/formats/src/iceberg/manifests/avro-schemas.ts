import { bigEndian, fewestBytes, powerOfTen, type Value } from '@coppice/core';
import { decimalOf, fixedLength, type Primitive } from '../metadata/schema.ts';
import { decodeValue, encodeValue } from '../metadata/values.ts';
import type { AvroField, AvroNode, AvroSchema, FieldReading } from './avro.ts';
import type { Datum } from './records.ts';

function required(id: number, name: string, type: AvroSchema): AvroField {
  return { name, type, 'field-id': id };
}

function optional(id: number, name: string, type: AvroSchema): AvroField {
  return { name, type: ['null', type], default: null, 'field-id': id };
}

function record(name: string, fields: readonly AvroField[]): AvroNode {
  return { type: 'record', name, fields };
}

function list(elementId: number, items: AvroSchema): AvroNode {
  return { type: 'array', items, 'element-id': elementId };
}

/** Avro's own maps have only text keys. */
function metric(id: number, name: string, keyId: number, value: AvroSchema): AvroField {
  const pair = record(`k${keyId}_v${keyId + 1}`, [required(keyId, 'key', 'int'), required(keyId + 1, 'value', value)]);
  return optional(id, name, { type: 'array', logicalType: 'map', items: pair });
}

export function manifestListSchema(version: number): AvroNode {
  const count = version === 1 ? optional : required;
  const summary = record('r508', [
    required(509, 'contains_null', 'boolean'),
    optional(518, 'contains_nan', 'boolean'),
    optional(510, 'lower_bound', 'bytes'),
    optional(511, 'upper_bound', 'bytes'),
  ]);
  const sequenced = [
    required(517, 'content', 'int'),
    required(515, 'sequence_number', 'long'),
    required(516, 'min_sequence_number', 'long'),
  ];
  return record('manifest_file', [
    required(500, 'manifest_path', 'string'),
    required(501, 'manifest_length', 'long'),
    required(502, 'partition_spec_id', 'int'),
    ...(version === 1 ? [] : sequenced),
    count(503, 'added_snapshot_id', 'long'),
    count(504, 'added_files_count', 'int'),
    count(505, 'existing_files_count', 'int'),
    count(506, 'deleted_files_count', 'int'),
    count(512, 'added_rows_count', 'long'),
    count(513, 'existing_rows_count', 'long'),
    count(514, 'deleted_rows_count', 'long'),
    optional(507, 'partitions', list(508, summary)),
    optional(519, 'key_metadata', 'bytes'),
  ]);
}

export interface PartitionColumn {
  readonly id: number;
  readonly name: string;
  readonly type: Primitive;
}

export function manifestSchema(version: number, partition: readonly PartitionColumn[]): AvroNode {
  const since2 = (...fields: AvroField[]): AvroField[] => (version === 1 ? [] : fields);
  const tuple = partition.map(({ id, name, type }) => optional(id, avroName(name), avroType(type, id)));
  const file = record('r2', [
    ...since2(required(134, 'content', 'int')),
    required(100, 'file_path', 'string'),
    required(101, 'file_format', 'string'),
    required(102, 'partition', record('r102', tuple)),
    required(103, 'record_count', 'long'),
    required(104, 'file_size_in_bytes', 'long'),
    ...(version === 1 ? [required(105, 'block_size_in_bytes', 'long')] : []),
    metric(108, 'column_sizes', 117, 'long'),
    metric(109, 'value_counts', 119, 'long'),
    metric(110, 'null_value_counts', 121, 'long'),
    metric(137, 'nan_value_counts', 138, 'long'),
    metric(125, 'lower_bounds', 126, 'bytes'),
    metric(128, 'upper_bounds', 129, 'bytes'),
    optional(131, 'key_metadata', 'bytes'),
    optional(132, 'split_offsets', list(133, 'long')),
    ...since2(optional(135, 'equality_ids', list(136, 'int'))),
    optional(140, 'sort_order_id', 'int'),
    ...since2(optional(143, 'referenced_data_file', 'string')),
  ]);
  return record('manifest_entry', [
    required(0, 'status', 'int'),
    (version === 1 ? required : optional)(1, 'snapshot_id', 'long'),
    ...since2(optional(3, 'sequence_number', 'long'), optional(4, 'file_sequence_number', 'long')),
    required(2, 'data_file', file),
  ]);
}

/** Java's writer long called the counts of files by other names, such as `added_data_files_count`. */
const RENAMED: ReadonlyMap<number | undefined, string> = new Map([
  [504, 'added_files_count'],
  [505, 'existing_files_count'],
  [506, 'deleted_files_count'],
]);

/** Sizes and counts are plain numbers, which decode several times as fast. */
export const MANIFEST_FIELDS: FieldReading = (field, position, parent) => {
  if (parent === 'partition') return { name: `p${position}`, exact: true };
  const name = RENAMED.get(field['field-id']) ?? field.name;
  return { name, exact: name.endsWith('snapshot_id') };
};

/** Avro allows only ASCII letters, digits and underscores, and no digit first. */
function avroName(name: string): string {
  const escaped = name.replace(/\W/g, (character) => `_x${character.charCodeAt(0).toString(16).toUpperCase()}`);
  return escaped.replace(/^(?=\d)/, '_');
}

function decimalBytes(precision: number): number {
  return fewestBytes(powerOfTen(precision) - 1n);
}

function avroType(type: Primitive, id: number): AvroSchema {
  const fixed = (size: number): AvroNode => ({ type: 'fixed', name: `fixed_${id}`, size });
  const [decimal, length] = [decimalOf(type), fixedLength(type)];
  if (length !== undefined) return fixed(length);
  if (decimal) {
    const { precision, scale } = decimal;
    return { ...fixed(decimalBytes(precision)), logicalType: 'decimal', precision, scale };
  }
  switch (type) {
    case 'date':
      return { type: 'int', logicalType: 'date' };
    case 'time':
      return { type: 'long', logicalType: 'time-micros' };
    case 'timestamp':
    case 'timestamptz':
      return { type: 'long', logicalType: 'timestamp-micros', 'adjust-to-utc': type === 'timestamptz' };
    case 'uuid':
      return { ...fixed(16), logicalType: 'uuid' };
    default:
      return type === 'binary' ? 'bytes' : type;
  }
}

/** A partition value in the column's type, which may have been promoted since. */
export function valueOfDatum(type: Primitive | undefined, datum: Datum | undefined): Value | undefined {
  if (Buffer.isBuffer(datum)) return decodeValue(type ?? 'binary', datum);
  if (type === 'int' && typeof datum === 'bigint') return Number(datum);
  return type === 'long' && typeof datum === 'number' ? BigInt(datum) : datum;
}

export function datumOfValue(type: Primitive, value: Value): Datum {
  const decimal = decimalOf(type);
  if (decimal && typeof value === 'bigint') return bigEndian(value, decimalBytes(decimal.precision));
  if (value === null) return null;
  return typeof value === 'object' || type === 'uuid' ? encodeValue(type, value) : value;
}
