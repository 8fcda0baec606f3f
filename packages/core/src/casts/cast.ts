import { isDatetime, isInterval } from '../coercion/common-type.ts';
import { sqlTypeName } from '../coercion/mismatch.ts';
import { digitCount, parseDecimal } from '../decimal/decimal.ts';
import { CoppiceError } from '../errors/coppice-error.ts';
import type { Operation } from '../evaluator/compute.ts';
import type { Cast, EvalContext } from '../expressions/expr.ts';
import { trimAscii } from '../time/index.ts';
import { type DataType, entryType, MAX_DECIMAL_PRECISION, sameType } from '../types/data-type.ts';
import type { Value } from '../types/value.ts';
import { asBytes } from '../vectors/narrowing.ts';
import type { Conversion } from './conversion.ts';
import { textReader } from './from-string.ts';
import { numberConversion } from './numbers.ts';
import { datetimeConversion, intervalToNumber, numberToTimestamp, timestampToNumber, toInterval } from './times.ts';
import { valueToString } from './to-string.ts';

type Mode = Cast['mode'];

export function castOperation(from: DataType, to: DataType, mode: Mode, context: EvalContext): Operation {
  const conversion = conversionOf(from, to, mode, context);
  const compute = {
    row: checked(conversion, from, to, mode, context),
    narrow: conversion.narrow,
    vector: conversion.vector,
  };
  return { compute, propagatesNulls: true, deterministic: true };
}

export function castValue(
  value: Value,
  from: DataType,
  to: DataType,
  context: EvalContext,
  mode: Mode = 'ansi',
): Value {
  return valueCaster(from, to, mode, context)(value);
}

export function valueCaster(from: DataType, to: DataType, mode: Mode, context: EvalContext): (value: Value) => Value {
  return checked(conversionOf(from, to, mode, context), from, to, mode, context);
}

function checked(
  { convert }: Conversion,
  from: DataType,
  to: DataType,
  mode: Mode,
  context: EvalContext,
): (value: Value) => Value {
  return (value) => {
    // The conversion was chosen for `from`, which is the value's type.
    const converted = value === null ? null : convert(value as never);
    if (converted === undefined && mode === 'ansi') throw castFailure(value, from, to, context);
    return converted ?? null;
  };
}

function conversionOf(from: DataType, to: DataType, mode: Mode, context: EvalContext): Conversion {
  if (from.kind === 'void' || sameType(from, to)) return { convert: (value: Value) => value };
  if (to.kind === 'string') return { convert: (value: Value) => valueToString(value, from, context) };
  // A column's bytes stay as they are, even where they are not UTF-8.
  if (from.kind === 'string' && to.kind === 'binary')
    return { convert: textReader(to, context), vector: ([texts]) => ({ ...asBytes(texts), type: to }) };
  if (from.kind === 'string') return { convert: textReader(to, context) };
  if (from.kind === 'array' && to.kind === 'array') {
    const element = valueCaster(from.element, to.element, mode, context);
    return { convert: (elements: readonly Value[]) => elements.map(element) };
  }
  if (from.kind === 'map' && to.kind === 'map') {
    const entry = valueCaster(entryType(from), entryType(to), mode, context);
    return { convert: (entries: readonly Value[]) => entries.map(entry) };
  }
  if (from.kind === 'struct' && to.kind === 'struct') {
    const casters = from.fields.map((field, i) => valueCaster(field.type, to.fields[i].type, mode, context));
    return { convert: (fields: readonly Value[]) => fields.map((field, i) => casters[i](field)) };
  }
  if (isDatetime(from)) return isDatetime(to) ? datetimeConversion(from, to, context) : timestampToNumber(to);
  if (to.kind === 'timestamp') return numberToTimestamp(from);
  if (to.kind === 'yearMonthInterval' || to.kind === 'dayTimeInterval') return toInterval(from, to);
  if (from.kind === 'yearMonthInterval' || from.kind === 'dayTimeInterval') return intervalToNumber(from, to);
  return numberConversion(from, to);
}

const LONGEST_SHOWN = 100;

function castFailure(value: Value, from: DataType, to: DataType, context: EvalContext): CoppiceError {
  const text = valueToString(value, from, context);
  const shown = text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}...` : text;
  const code = failureCode(value, to);
  return new CoppiceError({
    code,
    message:
      from.kind === 'string' && !code.startsWith('NUMERIC')
        ? `The text '${shown}' cannot be read as ${sqlTypeName(to)}.`
        : `The ${sqlTypeName(from)} value ${shown} does not fit ${sqlTypeName(to)}.`,
    hint: 'Use try_cast to get NULL for such values.',
  });
}

function failureCode(value: Value, to: DataType): string {
  const outOfRange = 'NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION';
  if (typeof value !== 'string') {
    if (to.kind === 'timestamp' && !Number.isFinite(Number(value))) return 'CAST_INVALID_INPUT';
    return to.kind === 'decimal' ? outOfRange : 'CAST_OVERFLOW';
  }
  if (isInterval(to)) return 'INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING_WITH_NOTICE';
  const decimal = to.kind === 'decimal' && parseDecimal(trimAscii(value));
  if (!decimal) return 'CAST_INVALID_INPUT';
  return digitCount(decimal.unscaled) - decimal.scale > MAX_DECIMAL_PRECISION
    ? 'NUMERIC_OUT_OF_SUPPORTED_RANGE'
    : outOfRange;
}
