import {
  type DataType as ArrowType,
  Vector as ArrowVector,
  type Data,
  DateUnit,
  IntervalUnit,
  DataType as is,
  Precision,
  util,
} from 'apache-arrow';
import { lastUsed } from '../functions/last-used.ts';
import type { Steps } from '../memory/steps.ts';
import { MICROS_PER_SECOND } from '../time/index.ts';
import * as types from '../types/data-type.ts';
import type { Value } from '../types/value.ts';
import { BYTES_PER_WEIGHT, batchesOfRows } from '../vectors/batches-of-rows.ts';
import { adjacentRanges } from '../vectors/build.ts';
import { concat } from '../vectors/concat.ts';
import { bytesVector, float64Vector, int32Vector, type Vector } from '../vectors/vector.ts';
import { WORD_RANGE } from '../vectors/words.ts';
import { type Conversion, offsetAt, type Run, sizeAt, validityOf } from './conversion.ts';

/** `known` is our type for the same values, where that is more exact than Arrow can say. */
export function scalarConversion(type: ArrowType, known: types.DataType | undefined): Conversion | undefined {
  const scalar = numberScalar(type) ?? timeScalar(type) ?? bytesScalar(type);
  if (!scalar) return undefined;
  const ours = known ?? scalar.type;
  const whole = types.layoutOf(ours) === types.layoutOf(scalar.type) ? scalar.whole : undefined;
  return {
    type: ours,
    weight: (run) => run.end - run.start + (scalar.bytesIn?.(run) ?? 0) / BYTES_PER_WEIGHT,
    *vector(run) {
      return whole?.(run, ours) ?? (yield* rowByRow(run, ours, scalar));
    },
  };
}

interface Scalar {
  readonly type: types.DataType;
  /** The value of a row that is not NULL. */
  at(data: Data, row: number): Value;
  /** A faster way to the same values, which may decline. */
  readonly whole?: (run: Run, type: types.DataType) => Vector | undefined;
  readonly bytesIn?: (run: Run) => number;
}

function* rowByRow({ data, start, end }: Run, type: types.DataType, { at }: Scalar): Steps<Vector> {
  const rowAt = (row: number): Value[] => [data.getValid(start + row) ? at(data, start + row) : null];
  const batches = yield* batchesOfRows([type], end - start, rowAt, end - start);
  const parts = batches.map(({ columns }) => columns[0]);
  return parts.length === 1 ? parts[0] : concat(type, parts);
}

function fixedWidth(
  type: types.DataType,
  convert: (stored: number | bigint) => Value,
  whole?: Scalar['whole'],
): Scalar {
  return { type, at: (data, row) => convert(data.values[row]), whole };
}

/** For values that Arrow stores as plain numbers. Only those of a narrower kind are copied. */
function plain(run: Run, type: types.DataType): Vector {
  const values = run.data.values.subarray(run.start, run.end);
  return types.layoutOf(type) === 'int32'
    ? int32Vector(type, validityOf(run), values instanceof Int32Array ? values : new Int32Array(values))
    : float64Vector(type, validityOf(run), values instanceof Float64Array ? values : new Float64Array(values));
}

/** For signed integers of two words or more, multiplied or divided. It declines unless each result is a safe integer. */
function narrowed(bitWidth: number, times = 1, over = 1): Scalar['whole'] {
  const stride = bitWidth / 32;
  return (run, type) => {
    const { data, start, end } = run;
    const words = new Int32Array(
      data.values.buffer,
      data.values.byteOffset + 4 * stride * start,
      stride * (end - start),
    );
    const values = new Float64Array(end - start);
    for (let row = 0, at = 0; row < values.length; row++, at += stride) {
      const high = words[at + 1];
      for (let i = 2; i < stride; i++) if (words[at + i] !== high >> 31) return undefined;
      // A word at a time, since nanoseconds are not safe integers before they are divided.
      const quotient = Math.floor(high / over);
      const rest = (high - quotient * over) * WORD_RANGE + (words[at] >>> 0);
      values[row] = (quotient * WORD_RANGE + Math.floor(rest / over)) * times;
      if (Math.abs(values[row]) > Number.MAX_SAFE_INTEGER) return undefined;
    }
    return float64Vector(type, validityOf(run), values);
  };
}

const INTEGER_TYPES = [types.TINYINT, types.SMALLINT, types.INT, types.BIGINT, types.decimalType(20, 0)];

function numberScalar(type: ArrowType): Scalar | undefined {
  if (is.isNull(type)) return { type: types.VOID, at: () => null };
  if (is.isBool(type)) {
    const bitAt = (data: Data, bit: number): boolean => ((data.values[bit >> 3] >> (bit & 7)) & 1) === 1;
    return { type: types.BOOLEAN, at: (data, row) => bitAt(data, data.offset + row) };
  }
  if (is.isInt(type)) {
    // An unsigned type takes the next wider signed one.
    const ours = INTEGER_TYPES[Math.log2(type.bitWidth / 8) + (type.isSigned ? 0 : 1)];
    const whole = type.bitWidth < 64 ? plain : type.isSigned ? narrowed(64) : undefined;
    return fixedWidth(ours, types.layoutOf(ours) === 'exact' ? BigInt : Number, whole);
  }
  if (is.isFloat(type)) {
    if (type.precision === Precision.HALF) return fixedWidth(types.FLOAT, (bits) => util.uint16ToFloat64(Number(bits)));
    return fixedWidth(type.precision === Precision.SINGLE ? types.FLOAT : types.DOUBLE, Number, plain);
  }
  if (!is.isDecimal(type) || type.precision > types.MAX_DECIMAL_PRECISION || type.scale < 0) return undefined;
  const whole = type.bitWidth < 64 ? undefined : narrowed(type.bitWidth);
  return { type: types.decimalType(type.precision, type.scale), at: unscaledAt, whole };
}

function unscaledAt({ values, stride }: Data, row: number): bigint {
  const words: Uint32Array = values.subarray(row * stride, (row + 1) * stride);
  return BigInt.asIntN(
    32 * stride,
    words.reduceRight((sum, word) => (sum << 32n) | BigInt(word), 0n),
  );
}

function timeScalar(type: ArrowType): Scalar | undefined {
  if (is.isDate(type)) {
    if (type.unit === DateUnit.DAY) return fixedWidth(types.DATE, Number, plain);
    return fixedWidth(types.DATE, (stored) => Math.floor(Number(stored) / 86_400_000));
  }
  if (is.isInterval(type) && type.unit === IntervalUnit.YEAR_MONTH) return fixedWidth(types.YEAR_TO_MONTH, Number);
  if (!is.isTimestamp(type) && !is.isDuration(type)) return undefined;
  const ours = is.isTimestamp(type) ? (type.timezone ? types.TIMESTAMP : types.TIMESTAMP_NTZ) : types.DAY_TO_SECOND;
  const perSecond = 1000 ** type.unit;
  const [times, over] = [Math.max(1, MICROS_PER_SECOND / perSecond), Math.max(1, perSecond / MICROS_PER_SECOND)];
  const toMicros = (stored: number | bigint): bigint => {
    const scaled = BigInt(stored) * BigInt(times);
    return scaled / BigInt(over) - (scaled % BigInt(over) < 0n ? 1n : 0n);
  };
  return fixedWidth(ours, toMicros, narrowed(64, times, over));
}

function bytesScalar(arrowType: ArrowType): Scalar | undefined {
  const isText = is.isUtf8(arrowType) || is.isLargeUtf8(arrowType) || is.isUtf8View(arrowType);
  const type = isText ? types.STRING : types.BINARY;
  // Only Arrow's own getter knows a view's buffers. The others are read directly, which keeps a leading U+FEFF.
  if (is.isUtf8View(arrowType) || is.isBinaryView(arrowType)) {
    const vectorOver = lastUsed((data: Data) => new ArrowVector([data]));
    return { type, at: (data, row) => vectorOver(data).get(row), bytesIn: bytesInViews };
  }
  const isBinary = is.isBinary(arrowType) || is.isLargeBinary(arrowType) || is.isFixedSizeBinary(arrowType);
  if (!isText && !isBinary) return undefined;
  return {
    type,
    at: (data, row) => bytesOf({ data, start: row, end: row + 1 }),
    bytesIn: ({ data, start, end }) => offsetAt(data, end) - offsetAt(data, start),
    whole(run, ours) {
      const { starts, ends } = adjacentRanges(run.end - run.start, (row) => sizeAt(run.data, run.start + row));
      return bytesVector(ours, validityOf(run), bytesOf(run), starts, ends);
    },
  };
}

function bytesOf({ data, start, end }: Run): Uint8Array {
  return data.values.subarray(offsetAt(data, start), offsetAt(data, end));
}

const VIEW_BYTES = 16;

/** Each view begins with the length of its value. */
function bytesInViews({ data: { values }, start, end }: Run): number {
  const views = new DataView(values.buffer, values.byteOffset, values.byteLength);
  let bytes = 0;
  for (let row = start; row < end; row++) bytes += views.getUint32(VIEW_BYTES * row, true);
  return bytes;
}
