import { commonType, isDatetime, isInterval } from '../../coercion/common-type.ts';
import { listTypes, typeMismatch } from '../../coercion/mismatch.ts';
import { absolute } from '../../decimal/decimal.ts';
import { cast } from '../../expressions/build.ts';
import type { Expr } from '../../expressions/expr.ts';
import { newFloat64s, newInt32s } from '../../memory/scratch.ts';
import { DAY_MICROS, joinMicros, splitMicros } from '../../time/index.ts';
import { arrayType, type DataType, isIntegral, isTimestamp, layoutOf } from '../../types/data-type.ts';
import type { Value } from '../../types/value.ts';
import { adjacentRanges } from '../../vectors/build.ts';
import { doublesOf } from '../../vectors/doubles.ts';
import { float64Vector, int32Vector, isNullAt, type ListVector, type Vector } from '../../vectors/vector.ts';
import { callText, optionText } from '../call-text.ts';
import { type Primitive, scalar } from '../definition.ts';
import { fail } from '../failure.ts';
import { checkArrayLength, LONGEST_ARRAY } from '../limits.ts';
import { shiftTimestamp, zoneOf } from '../operators/temporal.ts';
import { ANY, optional } from '../signature.ts';

type Step = number | bigint;

/** No month is shorter, so this bounds the length of a sequence of months from above. */
const SHORTEST_MONTH = 28n * DAY_MICROS;

function unifyBounds(args: readonly Expr[]): readonly Expr[] {
  const [start, stop, step] = args;
  const isTemporal = isDatetime(start.type);
  const shared = isTemporal ? [start, stop] : args;
  const type = commonType(shared.map((arg) => arg.type));
  if (type && (isTemporal ? !step || isInterval(step.type) : isIntegral(type))) {
    return args.map((arg, i) => (i < shared.length ? cast(arg, type) : arg));
  }
  const hint = 'Pass integers, or two dates or timestamps and an interval.';
  throw typeMismatch('SEQUENCE_WRONG_INPUT_TYPES', `There is no sequence of ${listTypes(args)}.`, hint);
}

/** `at(i)` for as long as it has not passed `stop`. `stride` is about the distance from one to the next. */
function stepsUntil(start: bigint, stop: bigint, stride: bigint, at: (index: number) => bigint): bigint[] {
  if (start === stop) return [start];
  if (stride === 0n || stride > 0n !== stop > start) {
    fail(
      'ILLEGAL_SEQUENCE_BOUNDARIES',
      'The step of a sequence never leads from its start to its stop.',
      'Change the sign of the step.',
    );
  }
  checkArrayLength('sequence', Number((stop - start) / stride) + 1);
  const values: bigint[] = [];
  for (let value = start; stride > 0n ? value <= stop : value >= stop; value = at(values.length)) values.push(value);
  return values;
}

function integers(from: Step, to: Step, step: Step = from <= to ? 1 : -1): Value {
  const [start, stride] = [BigInt(from), BigInt(step)];
  const values = stepsUntil(start, BigInt(to), stride, (i) => start + BigInt(i) * stride);
  return typeof from === 'bigint' ? values : values.map(Number);
}

/** NaN if the step never leads to the stop, or if doubles cannot count exactly. */
function integerCount(start: number, stop: number, step: number = start <= stop ? 1 : -1): number {
  const span = stop - start;
  if (span === 0) return 1;
  return Number.isSafeInteger(span) && Math.sign(span) === Math.sign(step)
    ? (span - (span % step)) / step + 1
    : Number.NaN;
}

/** It declines a batch with a sequence that fails, so that `integers` says why. */
function integerLists(type: DataType, args: readonly Vector[], length: number): ListVector | undefined {
  const [starts, stops, steps] = args.map(doublesOf);
  if (!starts || !stops || (args.length > 2 && !steps)) return undefined;
  const stepAt = (row: number): number => steps?.[row] ?? (starts[row] <= stops[row] ? 1 : -1);
  const counts = newInt32s(length);
  for (let row = 0; row < length; row++) {
    const count = args.some((arg) => isNullAt(arg, row)) ? 0 : integerCount(starts[row], stops[row], stepAt(row));
    if (!(count <= LONGEST_ARRAY)) return undefined;
    counts[row] = count;
  }
  const ranges = adjacentRanges(length, (row) => counts[row]);
  const total = ranges.ends[length - 1];
  const elements =
    layoutOf(type) === 'int32'
      ? int32Vector(type, null, newInt32s(total))
      : float64Vector(type, null, newFloat64s(total));
  for (let row = 0; row < length; row++)
    fillSteps(elements.values, ranges.starts[row], ranges.ends[row], starts[row], stepAt(row));
  return { kind: 'list', type: arrayType(type), length, valid: null, elements, ...ranges };
}

function fillSteps(out: Int32Array | Float64Array, start: number, end: number, first: number, step: number): void {
  for (let at = start, value = first; at < end; at++, value += step) out[at] = value;
}

/** A step is a number of months, or a bigint of microseconds. */
function times(
  start: bigint,
  stop: bigint,
  zone: string,
  step: Step = start <= stop ? DAY_MICROS : -DAY_MICROS,
): bigint[] {
  if (typeof step === 'number')
    return stepsUntil(start, stop, BigInt(step) * SHORTEST_MONTH, (i) => shiftTimestamp(start, i * step, 0n, zone));
  const days = step - (step % DAY_MICROS);
  return stepsUntil(
    start,
    stop,
    step,
    (i) => shiftTimestamp(start, 0, BigInt(i) * days, zone) + BigInt(i) * (step - days),
  );
}

function dates(start: number, stop: number, step?: Step): Value {
  if (typeof step === 'bigint' && absolute(step) < DAY_MICROS) {
    fail(
      'ILLEGAL_SEQUENCE_BOUNDARIES',
      'A sequence of dates cannot step by less than a day.',
      'Cast the dates to TIMESTAMP.',
    );
  }
  if (step === undefined) return integers(start, stop);
  if (typeof step === 'bigint' && step % DAY_MICROS === 0n) return integers(start, stop, step / DAY_MICROS);
  return times(joinMicros(start, 0), joinMicros(stop, 0), 'UTC', step).map((micros) => splitMicros(micros).days);
}

function roughLength(args: readonly Expr[]): number {
  if (!args.every((arg) => arg.kind === 'literal')) return Infinity;
  const [{ type }] = args;
  const [start, stop, step] = args.map(({ value }) => Number(value));
  const day = Number(DAY_MICROS);
  const span = Math.abs(stop - start) * (type.kind === 'date' ? day : 1);
  if (step === undefined) return span / (isDatetime(type) ? day : 1);
  const isMonths = isDatetime(type) && typeof args[2].value === 'number';
  if (Math.sign(step) !== Math.sign(stop - start)) return 0;
  return span / Math.abs(isMonths ? step * Number(SHORTEST_MONTH) : step);
}

export const sequence: Primitive = scalar({
  name: 'sequence',
  summary: 'The integers, dates or timestamps from `start` to `stop`, by 1, one day or a given step.',
  params: { start: ANY, stop: ANY, step: optional(ANY) },
  unify: unifyBounds,
  returns: ([start]) => arrayType(start.type),
  nulls: 'exactly',
  infersNotNull: false,
  work: roughLength,
  planText: ([start, stop, step], _, { timeZone }) =>
    callText('sequence', [start, stop, optionText(step), optionText(timeZone)]),
  prepare({ args: [{ type }] }, context) {
    if (type.kind === 'date') return { row: dates };
    if (!isTimestamp(type)) return { row: integers, vector: (args, length) => integerLists(type, args, length) };
    return { row: (start: bigint, stop: bigint, step?: Step) => times(start, stop, zoneOf(type, context), step) };
  },
});
