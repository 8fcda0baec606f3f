import { civilDate, DAY_MICROS, epochDay, floorDiv, floorMod, MICROS_PER_HOUR } from '../../time/calendar.ts';
import { DATE, type DataType, INT, isFloating, isTimestamp, layoutOf } from '../../types/data-type.ts';
import { bigEndian, bitWidth, integerFitter } from '../../types/range.ts';
import type { Value } from '../../types/value.ts';
import { standardMurmur3 } from '../hashes/murmur3.ts';

/** Inclusive. A missing end is unknown. */
export interface ValueRange {
  readonly min?: Value;
  readonly max?: Value;
}

/** One of Iceberg's partition transforms, on one type. NULL always gives NULL, so it is never passed. */
export interface PartitionTransform {
  readonly resultType: DataType;
  readonly apply: (value: Value) => Value;
  /** The source values whose results can lie from `low` to `high`. */
  readonly sources: (low: Value, high: Value) => ValueRange;
  /** Whether applying it to a value can rule out one that `sources` leaves. */
  readonly probes: boolean;
}

/** By its name in metadata. `void` is left out with the unknown ones, since it says nothing about its source. */
export function partitionTransform(name: string, type: DataType): PartitionTransform | undefined {
  if (name === 'identity')
    return { resultType: type, apply: (value) => value, sources: (min, max) => ({ min, max }), probes: false };
  const [, kind, width] = /^(bucket|truncate)\[\s*([1-9]\d*)\s*\]$/.exec(name) ?? [];
  if (kind === 'bucket') return bucket(Number(width), type);
  if (kind === 'truncate')
    return layoutOf(type) === 'bytes' ? prefix(Number(width), type) : multiple(BigInt(width), type);
  return period(name, type);
}

function bucket(count: number, type: DataType): PartitionTransform | undefined {
  if (type.kind === 'boolean' || isFloating(type)) return undefined;
  const word = Buffer.alloc(8);
  const bytesOf = (value: Value): Buffer => {
    if (typeof value === 'string' || value instanceof Uint8Array) return Buffer.from(value);
    if (type.kind === 'decimal') return bigEndian(integerOf(value));
    // An INT hashes as a BIGINT, so that promoting it moves no row.
    word.writeBigInt64LE(integerOf(value));
    return word;
  };
  const apply = (value: Value): number => (standardMurmur3(bytesOf(value)) & 0x7fffffff) % count;
  return { resultType: INT, apply, sources: () => ({}), probes: true };
}

function integerOf(value: Value): bigint {
  return typeof value === 'bigint' ? value : BigInt(Number(value));
}

function multiple(width: bigint, type: DataType): PartitionTransform | undefined {
  if (type.kind !== 'int' && type.kind !== 'bigint' && type.kind !== 'decimal') return undefined;
  const fit = integerFitter(type);
  // A BIGINT may have been an INT when its files were written.
  const sizes = type.kind === 'decimal' ? [] : [32, bitWidth(type)];
  const wrappedResults = sizes
    .map((bits) => BigInt.asIntN(bits, floorDiv(-(1n << BigInt(bits - 1)), width) * width))
    .filter((result) => result > 0n);
  return {
    resultType: type,
    apply(value) {
      const floor = floorDiv(integerOf(value), width) * width;
      // The lowest integers wrap around, as the specification's formula does.
      return type.kind === 'decimal' ? floor : (fit(BigInt.asIntN(bitWidth(type), floor)) ?? null);
    },
    sources(low, high) {
      const [first, last] = [integerOf(low), integerOf(high)];
      if (first % width !== 0n || last % width !== 0n) return {};
      const mayHaveWrapped = wrappedResults.some((result) => first < result && result < last);
      return { min: mayHaveWrapped ? undefined : fit(first), max: fit(last + width - 1n) };
    },
    probes: false,
  };
}

function prefix(length: number, type: DataType): PartitionTransform {
  return {
    resultType: type,
    apply: (value) => prefixOf(value, length),
    sources: (min, high) => ({ min, max: unitsOf(high).length < length ? high : successorOf(high) }),
    probes: true,
  };
}

/** The code points of a string, or the bytes of a binary value. */
function unitsOf(value: Value): number[] {
  if (typeof value === 'string') return Array.from(value, (character) => character.codePointAt(0) ?? 0);
  return value instanceof Uint8Array ? [...value] : [];
}

export function prefixOf(value: Value, length: number): Value {
  if (typeof value === 'string') return [...value.slice(0, 2 * length)].slice(0, length).join('');
  return value instanceof Uint8Array ? value.slice(0, length) : value;
}

const [LAST_BEFORE_SURROGATES, FIRST_AFTER_SURROGATES, LAST_CODE_POINT] = [0xd7ff, 0xe000, 0x10ffff];

/** A string or binary value above all those that start with this one, if there is any. */
export function successorOf(value: Value): Value | undefined {
  const isText = typeof value === 'string';
  const units = unitsOf(value);
  const last = units.findLastIndex((unit) => unit < (isText ? LAST_CODE_POINT : 0xff));
  if (last < 0) return undefined;
  const raised = [
    ...units.slice(0, last),
    units[last] === LAST_BEFORE_SURROGATES ? FIRST_AFTER_SURROGATES : units[last] + 1,
  ];
  return isText ? raised.map((unit) => String.fromCodePoint(unit)).join('') : Uint8Array.from(raised);
}

/** A unit of time in UTC, numbered from 1970. */
interface Period {
  numberAt(micros: bigint): number;
  startOf(number: number): bigint;
}

function lasting(micros: bigint): Period {
  return { numberAt: (at) => Number(floorDiv(at, micros)), startOf: (number) => BigInt(number) * micros };
}

function months(count: number): Period {
  return {
    numberAt(micros) {
      const { year, month } = civilDate(Number(floorDiv(micros, DAY_MICROS)));
      return Math.floor((12 * (year - 1970) + month - 1) / count);
    },
    startOf(number) {
      const month = number * count;
      return BigInt(epochDay(1970 + Math.floor(month / 12), floorMod(month, 12) + 1, 1)) * DAY_MICROS;
    },
  };
}

const PERIODS: ReadonlyMap<string, Period> = new Map([
  ['year', months(12)],
  ['month', months(1)],
  ['day', lasting(DAY_MICROS)],
  ['hour', lasting(BigInt(MICROS_PER_HOUR))],
]);

function period(name: string, type: DataType): PartitionTransform | undefined {
  const unit = PERIODS.get(name);
  const suits = isTimestamp(type) || (type.kind === 'date' && name !== 'hour');
  if (unit === undefined || !suits) return undefined;
  const tick = type.kind === 'date' ? DAY_MICROS : 1n;
  const fit = integerFitter(type);
  return {
    resultType: name === 'day' ? DATE : INT,
    apply: (value) => unit.numberAt(integerOf(value) * tick),
    sources(low, high) {
      // Up to 0.10, Iceberg's Java library rounded times before 1970 upwards.
      const first = Number(low) <= 0 ? Number(low) - 1 : Number(low);
      return { min: fit(unit.startOf(first) / tick), max: fit(unit.startOf(Number(high) + 1) / tick - 1n) };
    },
    probes: false,
  };
}
