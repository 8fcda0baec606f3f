import { isDatetime, isInterval } from '../coercion/common-type.ts';
import { implicitCast } from '../coercion/implicit.ts';
import { typeMismatch } from '../coercion/mismatch.ts';
import { rescale } from '../decimal/decimal.ts';
import { scaleOf } from '../decimal/types.ts';
import type { AggregateCall, Expr } from '../expressions/expr.ts';
import { fail } from '../functions/failure.ts';
import { printedDecimal } from '../functions/formatting/digits.ts';
import { defaulted, NUMERIC_OR_INTERVAL, type TypeRule, typeRule } from '../functions/signature.ts';
import { arrayType, BIGINT, type DataType, DOUBLE, INT, isNumeric, layoutOf } from '../types/data-type.ts';
import { integerRange } from '../types/range.ts';
import type { Value } from '../types/value.ts';
import { vectorOf } from '../vectors/build.ts';
import { scaledDoubles } from '../vectors/doubles.ts';
import type { Vector } from '../vectors/vector.ts';
import { type Accumulator, adapted, type GroupedRows, groupIdsOf, presentRows } from './accumulator.ts';
import { CollectedRows, listsByGroup } from './accumulators/collected-rows.ts';
import { type Distribution, QuantileSketch, weightedDistribution } from './accumulators/quantile-sketch.ts';
import { type AggregateFunction, aggregate, aggregateInputs, constantAt } from './definition.ts';
import { orderStatistics } from './order-statistics.ts';
import { averageType } from './totals.ts';

const FRACTIONS: TypeRule = {
  description: 'a number or an array of numbers',
  coerce: (arg) => implicitCast(arg, arg.type.kind === 'array' ? arrayType(DOUBLE) : DOUBLE),
};
const RANKABLE: TypeRule = typeRule(
  'a number, a date, a timestamp or an interval',
  (type) => isNumeric(type) || isDatetime(type) || isInterval(type),
  DOUBLE,
);

/** The percentile at `fraction` of `count` rows, whose values by position from 0 are `at`. */
type Reading = (at: (position: number) => number, count: number, fraction: number) => number;

const interpolated: Reading = (at, count, fraction) => {
  const position = fraction * (count - 1);
  const [below, above] = [Math.floor(position), Math.ceil(position)];
  if (below === above || at(below) === at(above)) return at(below);
  return (above - position) * at(below) + (position - below) * at(above);
};

const discrete: Reading = (at, count, fraction) => at(Math.max(0, Math.ceil(fraction * count) - 1));

function checkFractions(args: readonly Expr[], position: number): void {
  const fractions = [constantAt(args, position)].flat(1);
  const hint = 'Pass a fraction, such as 0.5 for the median.';
  if (fractions.includes(null)) throw typeMismatch('UNEXPECTED_NULL', 'A percentage cannot be NULL.', hint);
  if (fractions.every((fraction) => Number(fraction) >= 0 && Number(fraction) <= 1)) return;
  throw typeMismatch('VALUE_OUT_OF_RANGE', 'A percentage must be between 0 and 1.', hint);
}

function shaped(type: DataType, percentage: Expr): DataType {
  return percentage.type.kind === 'array' ? arrayType(type) : type;
}

function exactType({ type }: Expr): DataType {
  return isInterval(type) ? averageType(type) : DOUBLE;
}

/** Turns a double back into a value of the type. A decimal gets the digits that the double prints with. */
function converterTo(type: DataType): (value: number) => Value {
  const range = integerRange(type);
  if (range === undefined) return (value) => value;
  if (layoutOf(type) === 'int32') return Math.trunc;
  const clamped = (integer: bigint): bigint =>
    integer < range.min ? range.min : integer > range.max ? range.max : integer;
  if (type.kind !== 'decimal') return (value) => clamped(BigInt(Math.trunc(value)));
  return (value) => {
    const { unscaled, scale } = printedDecimal(value, DOUBLE);
    return clamped(rescale(unscaled, scale, type.scale));
  };
}

function positionsIn({ values, ranks }: Distribution): (position: number) => number {
  if (ranks === undefined) return orderStatistics(values);
  return (position) => values[ranks.findIndex((rank) => rank > position)];
}

function percentilesOf(
  { type, order }: AggregateCall,
  percentage: Value,
  reading: Reading,
): (distributionOf: (group: number) => Distribution, groupCount: number) => Vector {
  const fractions = [percentage].flat(1).map(Number);
  const convert = converterTo(type.kind === 'array' ? type.element : type);
  const read = (distribution: Distribution): Value => {
    const count = distribution.ranks?.at(-1) ?? distribution.values.length;
    if (count === 0 || fractions.length === 0) return null;
    const ascending = positionsIn(distribution);
    const at = order?.[0].descending ? (position: number): number => ascending(count - 1 - position) : ascending;
    const values = fractions.map((fraction) => convert(reading(at, count, fraction)));
    return type.kind === 'array' ? values : values[0];
  };
  return (distributionOf, groupCount) =>
    vectorOf(
      type,
      Array.from({ length: groupCount }, (_, group) => read(distributionOf(group))),
    );
}

/** Keeps every value of the inputs at `positions`: the value itself and, if there is one, its frequency. */
function exactPercentiles(
  call: AggregateCall,
  positions: readonly number[],
  percentage: Value,
  reading: Reading,
): Accumulator {
  const inputs = aggregateInputs(call);
  const types = positions.map((position) => inputs[position].type);
  const finish = percentilesOf(call, percentage, reading);
  const collected = new CollectedRows(types, (rows, groupCount) => {
    const lists = rows.columns.map((column) => listsByGroup(column, groupIdsOf(rows), groupCount));
    const [values, weights] = lists.map(({ elements }, i) => scaledDoubles(elements, scaleOf(types[i])));
    if (weights?.some((weight) => weight < 0)) {
      fail('NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION', 'A frequency cannot be negative.', 'Filter out those rows.');
    }
    const of = (all: Float64Array, group: number): Float64Array =>
      all.subarray(lists[0].starts[group], lists[0].ends[group]);
    return finish(
      (group) =>
        weights ? weightedDistribution(of(values, group), of(weights, group)) : { values: of(values, group) },
      groupCount,
    );
  });
  const input = (rows: GroupedRows): GroupedRows =>
    presentRows({ ...rows, columns: positions.map((i) => rows.columns[i]) });
  return adapted(collected, { input });
}

function orderedSetEntry(name: string, summary: string, reading: Reading): AggregateFunction {
  return aggregate({
    name,
    summary,
    params: { percentage: FRACTIONS },
    constants: ['percentage'],
    withinGroup: { role: 'value', accepts: NUMERIC_OR_INTERVAL, argumentCount: 1 },
    check: (inputs) => checkFractions(inputs, 0),
    returns: ([percentage, value]) => shaped(exactType(value), percentage),
    largeState: true,
    accumulator: (call) => exactPercentiles(call, [1], constantAt(call.args, 0), reading),
  });
}

export const PERCENTILES: readonly AggregateFunction[] = [
  aggregate({
    name: 'median',
    summary: 'The middle value, or the mean of the two in the middle.',
    params: { value: NUMERIC_OR_INTERVAL },
    returns: ([value]) => exactType(value),
    largeState: true,
    accumulator: (call) => exactPercentiles(call, [0], 0.5, interpolated),
  }),
  aggregate({
    name: 'percentile',
    summary: 'The interpolated percentile at a fraction, or at each of an array. A row counts `frequency` times.',
    params: { value: NUMERIC_OR_INTERVAL, percentage: FRACTIONS, frequency: defaulted(BIGINT, 1n) },
    constants: ['percentage'],
    check: (inputs) => checkFractions(inputs, 1),
    returns: ([value, percentage]) => shaped(exactType(value), percentage),
    largeState: true,
    accumulator: (call) =>
      exactPercentiles(call, constantAt(call.args, 2) === 1n ? [0] : [0, 2], constantAt(call.args, 1), interpolated),
  }),
  orderedSetEntry('percentile_cont', 'The interpolated percentile of the key of WITHIN GROUP.', interpolated),
  orderedSetEntry(
    'percentile_disc',
    'The first key of WITHIN GROUP at which that fraction of the rows is reached.',
    discrete,
  ),
  aggregate({
    name: 'percentile_approx',
    aliases: ['approx_percentile'],
    summary: 'A value whose rank is within `1 / accuracy` of the fraction, found in bounded memory.',
    params: { value: RANKABLE, percentage: FRACTIONS, accuracy: defaulted(INT, 10_000) },
    constants: ['percentage', 'accuracy'],
    check(inputs: readonly Expr[]): void {
      checkFractions(inputs, 1);
      if (Number(constantAt(inputs, 2)) > 0) return;
      throw typeMismatch('VALUE_OUT_OF_RANGE', 'The accuracy must be positive.', 'The default is 10000.');
    },
    returns: ([value, percentage]) => shaped(value.type, percentage),
    largeState: true,
    accumulator: (call) =>
      new QuantileSketch(
        scaleOf(call.args[0].type),
        Number(constantAt(call.args, 2)),
        percentilesOf(call, constantAt(call.args, 1), discrete),
      ),
  }),
];
