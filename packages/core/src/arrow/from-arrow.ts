import {
  type DataType as ArrowType,
  type Data,
  DateUnit,
  IntervalUnit,
  DataType as is,
  Precision,
  type Table,
  util,
  Vector,
} from 'apache-arrow';
import { unsupported } from '../errors/common.ts';
import type { Steps } from '../memory/steps.ts';
import * as types from '../types/data-type.ts';
import type { Value } from '../types/value.ts';
import { batchesOfRows } from '../vectors/batches-of-rows.ts';
import type { ValueReader } from '../vectors/read.ts';
import type { Batch } from '../vectors/vector.ts';

/** Our type for an Arrow type, and how to read its values. Buffers are read directly, because `get` rounds. */
interface Conversion {
  readonly type: types.DataType;
  reader(data: Data): ValueReader;
}

/** `known` gives the types of the first columns, where those are more exact than Arrow can say. */
export function* fromArrowTable(
  table: Table,
  batchRows: number,
  known: readonly types.Field[] = [],
): Steps<{ columns: types.Field[]; batches: Batch[] }> {
  const conversions = table.schema.fields.map((field) => conversionOf(field.type, field.name));
  const columnTypes = conversions.map((conversion, i) => (known[i] ?? conversion).type);
  const parts: Batch[][] = [];
  for (const { data, numRows } of table.batches) {
    const readers = conversions.map((conversion, i) => nullable(conversion, data.children[i]));
    parts.push(yield* batchesOfRows(columnTypes, numRows, (row) => readers.map((read) => read(row)), batchRows));
  }
  const columns = table.schema.fields.map(({ name }, i) => ({ name, type: conversions[i].type }));
  return { columns, batches: parts.flat() };
}

function valuesIn(read: ValueReader, start: number, end: number): Value[] {
  return Array.from({ length: end - start }, (_, i) => read(start + i));
}

function nullable({ reader }: Conversion, data: Data): ValueReader {
  const read = reader(data);
  return (row) => (data.getValid(row) ? read(row) : null);
}

/** Reads the chunks as one run of rows. */
function chunksReader(conversion: Conversion, chunks: readonly Data[]): ValueReader {
  if (chunks.length <= 1) return chunks.length === 0 ? () => null : nullable(conversion, chunks[0]);
  const halves = [chunks.slice(0, chunks.length >> 1), chunks.slice(chunks.length >> 1)];
  const [first, second] = halves.map((half) => chunksReader(conversion, half));
  const border = halves[0].reduce((sum, { length }) => sum + length, 0);
  return (row) => (row < border ? first(row) : second(row - border));
}

function conversionOf(type: ArrowType, column: string): Conversion {
  const conversion =
    numberConversion(type) ?? timeConversion(type) ?? bytesConversion(type) ?? nestedConversion(type, column);
  if (conversion) return conversion;
  throw unsupported(
    `the Arrow type ${type}, which column "${column}" has`,
    undefined,
    'Leave the column out, or convert it.',
  );
}

function fixedWidth(type: types.DataType, convert: (stored: number | bigint) => Value): Conversion {
  return { type, reader: (data) => (row) => convert(data.values[row]) };
}

const INTEGER_TYPES = [types.TINYINT, types.SMALLINT, types.INT, types.BIGINT, types.decimalType(20, 0)];

function numberConversion(type: ArrowType): Conversion | undefined {
  if (is.isNull(type)) return { type: types.VOID, reader: () => () => null };
  if (is.isBool(type)) {
    const bitAt = (data: Data, bit: number): boolean => ((data.values[bit >> 3] >> (bit & 7)) & 1) === 1;
    return { type: types.BOOLEAN, reader: (data) => (row) => bitAt(data, data.offset + row) };
  }
  if (is.isInt(type)) {
    // An unsigned type takes the next wider signed one.
    const ours = INTEGER_TYPES[Math.log2(type.bitWidth / 8) + (type.isSigned ? 0 : 1)];
    return fixedWidth(ours, types.layoutOf(ours) === 'exact' ? BigInt : Number);
  }
  if (is.isFloat(type)) {
    if (type.precision === Precision.HALF) return fixedWidth(types.FLOAT, (bits) => util.uint16ToFloat64(Number(bits)));
    return fixedWidth(type.precision === Precision.SINGLE ? types.FLOAT : types.DOUBLE, Number);
  }
  if (!is.isDecimal(type) || type.precision > types.MAX_DECIMAL_PRECISION || type.scale < 0) return undefined;
  const reader =
    ({ values, stride }: Data): ValueReader =>
    (row) => {
      const words: Uint32Array = values.subarray(row * stride, (row + 1) * stride);
      return BigInt.asIntN(
        32 * stride,
        words.reduceRight((sum, word) => (sum << 32n) | BigInt(word), 0n),
      );
    };
  return { type: types.decimalType(type.precision, type.scale), reader };
}

function timeConversion(type: ArrowType): Conversion | undefined {
  if (is.isDate(type)) {
    const perDay = type.unit === DateUnit.DAY ? 1 : 86_400_000;
    return fixedWidth(types.DATE, (stored) => Math.floor(Number(stored) / perDay));
  }
  if (is.isInterval(type) && type.unit === IntervalUnit.YEAR_MONTH) return fixedWidth(types.YEAR_TO_MONTH, Number);
  if (!is.isTimestamp(type) && !is.isDuration(type)) return undefined;
  const ours = is.isTimestamp(type) ? (type.timezone ? types.TIMESTAMP : types.TIMESTAMP_NTZ) : types.DAY_TO_SECOND;
  const perSecond = 1000n ** BigInt(type.unit);
  return fixedWidth(ours, (stored) => {
    const scaled = BigInt(stored) * 1_000_000n;
    return scaled / perSecond - (scaled % perSecond < 0n ? 1n : 0n);
  });
}

/** Where a row's bytes or elements lie, whether by offsets or by a fixed size. */
function rangeOf(data: Data, row: number): [number, number] {
  const offsets = data.valueOffsets;
  return offsets ? [Number(offsets[row]), Number(offsets[row + 1])] : [row * data.stride, (row + 1) * data.stride];
}

function bytesConversion(type: ArrowType): Conversion | undefined {
  const isText = is.isUtf8(type) || is.isLargeUtf8(type) || is.isUtf8View(type);
  const isBinary = is.isBinary(type) || is.isLargeBinary(type) || is.isFixedSizeBinary(type) || is.isBinaryView(type);
  if (!isText && !isBinary) return undefined;
  const reader = (data: Data): ValueReader => {
    // Only Arrow's own getter knows a view's buffers. The others are read directly, which keeps a leading U+FEFF.
    if (!is.isUtf8View(type) && !is.isBinaryView(type)) return (row) => data.values.subarray(...rangeOf(data, row));
    const vector = new Vector([data]);
    return (row) => vector.get(row);
  };
  return { type: isText ? types.STRING : types.BINARY, reader };
}

function nestedConversion(type: ArrowType, column: string): Conversion | undefined {
  if (is.isDictionary(type)) {
    const entries = conversionOf(type.dictionary, column);
    const reader = (data: Data): ValueReader => {
      const entry = chunksReader(entries, data.dictionary?.data ?? []);
      return (row) => entry(Number(data.values[row]));
    };
    return { type: entries.type, reader };
  }
  if (is.isStruct(type)) {
    const fields = type.children.map((field) => conversionOf(field.type, column));
    const reader = (data: Data): ValueReader => {
      const readers = fields.map((field, i) => nullable(field, data.children[i]));
      return (row) => readers.map((read) => read(row));
    };
    return { type: types.structType(type.children.map(({ name }, i) => ({ name, type: fields[i].type }))), reader };
  }
  if (!is.isList(type) && !is.isLargeList(type) && !is.isFixedSizeList(type) && !is.isMap(type)) return undefined;
  const element = conversionOf(type.children[0].type, column);
  const reader = (data: Data): ValueReader => {
    const read = nullable(element, data.children[0]);
    return (row) => valuesIn(read, ...rangeOf(data, row));
  };
  if (!is.isMap(type) || element.type.kind !== 'struct') return { type: types.arrayType(element.type), reader };
  return { type: types.mapType(element.type.fields[0].type, element.type.fields[1].type), reader };
}
