import { types } from 'node:util';
import * as arrow from 'apache-arrow';
import { type DataType, entryType, type Field } from '../types/data-type.ts';
import { concat } from '../vectors/concat.ts';
import { flatten } from '../vectors/take.ts';
import type { Batch, FlatVector, Float64Vector, Vector, WideVector } from '../vectors/vector.ts';

export function toArrowSchema(fields: readonly Field[]): arrow.Schema {
  return new arrow.Schema(fields.map(arrowField));
}

export function toRecordBatch(schema: arrow.Schema, fields: readonly Field[], batch: Batch): arrow.RecordBatch {
  const children = batch.columns.map((column, i) =>
    toArrowData(isLaidOut(column) ? column : concat(fields[i].type, [column]), schema.fields[i].type),
  );
  const data = arrow.makeData({ type: new arrow.Struct(schema.fields), length: batch.length, nullCount: 0, children });
  const recordBatch = new arrow.RecordBatch(schema, data);
  // The constructor merges fields by name, which would give columns that share a name one type.
  return Object.assign(recordBatch, { schema, data });
}

/** Whether Arrow can take a vector's arrays as they are: in ordinary memory, with any ranges end to end. */
function isLaidOut(vector: Vector): vector is FlatVector {
  switch (vector.kind) {
    case 'bool':
    case 'int32':
    case 'float64':
      return !types.isSharedArrayBuffer(vector.values.buffer);
    case 'bytes': {
      const { bytes, starts, ends } = vector;
      let end = 0;
      for (let row = 0; row < starts.length; end = ends[row++]) if (starts[row] !== end) return false;
      return end === bytes.length && !types.isSharedArrayBuffer(bytes.buffer);
    }
    default:
      return false;
  }
}

export function toArrowTable(fields: readonly Field[], batches: readonly Batch[]): arrow.Table {
  const schema = toArrowSchema(fields);
  return new arrow.Table(
    schema,
    batches.map((batch) => toRecordBatch(schema, fields, batch)),
  );
}

function arrowField({ name, type }: Field): arrow.Field {
  return new arrow.Field(name, arrowType(type), true);
}

function arrowType(type: DataType): arrow.DataType {
  switch (type.kind) {
    case 'void':
      return new arrow.Null();
    case 'boolean':
      return new arrow.Bool();
    case 'tinyint':
      return new arrow.Int8();
    case 'smallint':
      return new arrow.Int16();
    case 'int':
      return new arrow.Int32();
    case 'bigint':
      return new arrow.Int64();
    case 'float':
      return new arrow.Float32();
    case 'double':
      return new arrow.Float64();
    case 'decimal':
      return new arrow.Decimal(type.scale, type.precision, 128);
    case 'string':
      return new arrow.Utf8();
    case 'binary':
      return new arrow.Binary();
    case 'date':
      return new arrow.DateDay();
    case 'timestamp':
      return new arrow.TimestampMicrosecond('UTC');
    case 'timestamp_ntz':
      return new arrow.TimestampMicrosecond();
    case 'yearMonthInterval':
      return new arrow.IntervalYearMonth();
    case 'dayTimeInterval':
      return new arrow.DurationMicrosecond();
    case 'array':
      return new arrow.List(arrowField({ name: 'element', type: type.element }));
    case 'struct':
      return new arrow.Struct(type.fields.map(arrowField));
    case 'map': {
      const [key, value] = entryType(type).fields.map(arrowField);
      const entry = new arrow.Struct<{ key: arrow.DataType; value: arrow.DataType }>([
        key.clone({ nullable: false }),
        value,
      ]);
      return new arrow.Map_(new arrow.Field('entries', entry, false));
    }
  }
}

/** For a vector that is laid out as `concat` does it. */
export function toArrowData(vector: FlatVector, type: arrow.DataType): arrow.Data {
  const { length, valid } = vector;
  if (vector.type.kind === 'void') return arrow.makeData({ type: new arrow.Null(), length });
  const validity = valid === null ? new Uint8Array(0) : packBits(valid);
  let nullCount = 0;
  for (let row = 0; valid !== null && row < length; row++) nullCount += 1 - valid[row];
  const data = (offsets?: Int32Array, values?: ArrayBufferView, children: readonly Vector[] = []): arrow.Data => {
    const converted = children.map((child, i) => toArrowData(flatten(child), type.children[i].type));
    return new arrow.Data(type, 0, length, nullCount, [offsets, values, validity, undefined] as never, converted);
  };
  switch (vector.kind) {
    case 'bool':
      return data(undefined, packBits(vector.values));
    case 'int32':
      return data(undefined, type.ArrayType === Int32Array ? vector.values : new type.ArrayType(vector.values));
    case 'float64':
    case 'wide':
      return data(undefined, numbersOf(vector));
    case 'bytes':
      return data(offsetsOf(vector.ends), vector.bytes);
    case 'list':
      return data(offsetsOf(vector.ends), undefined, [vector.elements]);
    case 'struct':
      return data(undefined, undefined, vector.fields);
  }
}

function offsetsOf(ends: Int32Array): Int32Array {
  const offsets = new Int32Array(ends.length + 1);
  offsets.set(ends, 1);
  return offsets;
}

function packBits(bytes: Uint8Array): Uint8Array {
  const bits = new Uint8Array(8 * Math.ceil(bytes.length / 64));
  for (let row = 0; row < bytes.length; row++) bits[row >> 3] |= (bytes[row] & 1) << (row & 7);
  return bits;
}

function numbersOf(vector: Float64Vector | WideVector): ArrayBufferView {
  const { kind } = vector.type;
  if (vector.kind === 'float64' && kind === 'double') return vector.values;
  if (vector.kind === 'float64' && kind === 'float') return new Float32Array(vector.values);
  const width = kind === 'decimal' ? 2 : 1;
  const limbs = new BigInt64Array(width * vector.length);
  if (vector.kind === 'wide') writeWide(vector.values, limbs, width);
  else writeNarrow(vector.values, new Int32Array(limbs.buffer), 2 * width);
  return kind === 'decimal' ? new Uint32Array(limbs.buffer) : limbs;
}

function writeWide(values: WideVector['values'], limbs: BigInt64Array, width: number): void {
  for (let row = 0; row < values.length; row++) {
    limbs[width * row] = values[row];
    if (width === 2) limbs[2 * row + 1] = values[row] >> 64n;
  }
}

/** Safe integers as little-endian two's complement, with no BigInt in between. */
function writeNarrow(values: Float64Array, words: Int32Array, wordsPerValue: number): void {
  for (let row = 0; row < values.length; row++) {
    const at = wordsPerValue * row;
    const high = Math.floor(values[row] / 2 ** 32);
    words[at] = values[row] - high * 2 ** 32;
    words[at + 1] = high;
    for (let word = 2; word < wordsPerValue; word++) words[at + word] = high >> 31;
  }
}
