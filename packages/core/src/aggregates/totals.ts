import { sqlTypeName } from '../coercion/mismatch.ts';
import { decimalToString, divideRounded, fitsPrecision, powerOfTen } from '../decimal/decimal.ts';
import { boundedDecimal, scaleOf } from '../decimal/types.ts';
import { cast } from '../expressions/build.ts';
import type { Expr } from '../expressions/expr.ts';
import { fail, orNull } from '../functions/failure.ts';
import { NUMERIC, NUMERIC_OR_INTERVAL, type TypeRule } from '../functions/signature.ts';
import {
  BIGINT,
  DAY_TO_SECOND,
  type DataType,
  DOUBLE,
  isFloating,
  isIntegral,
  MAX_DECIMAL_PRECISION,
  YEAR_TO_MONTH,
} from '../types/data-type.ts';
import { integerFitter, integerRange } from '../types/range.ts';
import type { Value } from '../types/value.ts';
import { vectorOf } from '../vectors/build.ts';
import { nearestDoubles } from '../vectors/doubles.ts';
import { vectorValues } from '../vectors/read.ts';
import { flatten } from '../vectors/take.ts';
import type { Vector } from '../vectors/vector.ts';
import { type Accumulator, adapted, asDoubles, type GroupedRows, presentRows } from './accumulator.ts';
import { Counts } from './accumulators/counts.ts';
import { DoubleSums, IntegerSums } from './accumulators/sums.ts';
import { type AggregateFunction, aggregate } from './definition.ts';

// Exact sums have no bound while they run, and only the result is checked. So whether a sum overflows
// does not depend on the order of its rows, or on how threads shared them.

type OnOverflow = 'fail' | 'null';

/** A TIMESTAMP counts as its seconds since 1970. */
const SUMMABLE: TypeRule = {
  ...NUMERIC_OR_INTERVAL,
  coerce: (arg) => (arg.type.kind === 'timestamp' ? cast(arg, DOUBLE) : NUMERIC_OR_INTERVAL.coerce(arg)),
};

function sumType([{ type }]: readonly Expr[]): DataType {
  if (type.kind === 'decimal') return boundedDecimal(type.precision + 10, type.scale);
  return isIntegral(type) ? BIGINT : isFloating(type) ? DOUBLE : type;
}

export function averageType(type: DataType): DataType {
  if (type.kind === 'decimal') return boundedDecimal(type.precision + 4, type.scale + 4);
  if (type.kind === 'yearMonthInterval') return YEAR_TO_MONTH;
  return type.kind === 'dayTimeInterval' ? DAY_TO_SECOND : DOUBLE;
}

function overflow(name: string, type: DataType): never {
  const isNumber = type.kind === 'bigint' || type.kind === 'decimal';
  return fail(
    isNumber ? 'ARITHMETIC_OVERFLOW' : 'INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION',
    `The sum does not fit in ${sqlTypeName(type)}.`,
    `Use try_${name} to get NULL instead.`,
  );
}

function mapTotals(
  totals: Vector,
  type: DataType,
  onOverflow: OnOverflow,
  convert: (total: bigint, group: number) => Value,
): Vector {
  const guarded = onOverflow === 'null' ? orNull(convert) : convert;
  return vectorOf(
    type,
    vectorValues(totals).map((total, group) => (typeof total === 'bigint' ? guarded(total, group) : null)),
  );
}

function sum(type: DataType, onOverflow: OnOverflow): Accumulator {
  if (type.kind === 'double') return new DoubleSums();
  const fit = integerFitter(type);
  const limit = Number(integerRange(type)?.max);
  const result = (totals: Vector): Vector => {
    const isNarrow = totals.kind === 'float64' && type.kind !== 'yearMonthInterval';
    if (isNarrow && (limit > Number.MAX_SAFE_INTEGER || totals.values.every((total) => Math.abs(total) <= limit))) {
      return { ...totals, type };
    }
    return mapTotals(totals, type, onOverflow, (total) => fit(total) ?? overflow('sum', type));
  };
  return adapted(new IntegerSums(), { result });
}

function average(input: DataType, type: DataType, onOverflow: OnOverflow): Accumulator {
  const sums = isFloating(input) ? new DoubleSums() : new IntegerSums();
  const counts = new Counts();
  return {
    get byteSize(): number {
      return sums.byteSize + counts.byteSize;
    },
    resize(groupCount: number): void {
      sums.resize(groupCount);
      counts.resize(groupCount);
    },
    add(rows: GroupedRows): void {
      sums.add(rows);
      counts.add(rows);
    },
    merge(states: GroupedRows): void {
      sums.merge({ ...states, columns: states.columns.slice(0, 1) });
      counts.merge({ ...states, columns: states.columns.slice(1) });
    },
    state: () => [...sums.state(), ...counts.state()],
    result(): Vector {
      const [totals, sizes] = [sums.result(), asDoubles(counts.result())];
      if (type.kind !== 'double') {
        const mean = exactMean(input, type);
        return mapTotals(totals, type, onOverflow, (total, group) => mean(total, BigInt(sizes[group])));
      }
      const values = nearestDoubles(totals).map((total, group) => total / sizes[group]);
      return { kind: 'float64', type, length: values.length, valid: flatten(totals).valid, values };
    },
  };
}

function exactMean(input: DataType, type: DataType): (total: bigint, count: bigint) => Value {
  const fit = integerFitter(type);
  const factor = powerOfTen(scaleOf(type) - scaleOf(input));
  return (total, count) => {
    const sumFits = type.kind === 'decimal' ? fitsPrecision(total, MAX_DECIMAL_PRECISION) : fit(total) !== undefined;
    if (!sumFits) overflow('avg', type);
    const mean = divideRounded(total * factor, count);
    return (
      fit(mean) ??
      fail(
        'NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION',
        `The average ${decimalToString(mean, scaleOf(type))} does not fit in ${sqlTypeName(type)}.`,
        'Cast the values to DOUBLE, or use try_avg to get NULL instead.',
      )
    );
  };
}

function sumEntry(name: string, summary: string, onOverflow: OnOverflow): AggregateFunction {
  const params = { value: SUMMABLE };
  return aggregate({ name, summary, params, returns: sumType, accumulator: ({ type }) => sum(type, onOverflow) });
}

function averageEntry(name: string, summary: string, onOverflow: OnOverflow): AggregateFunction {
  return aggregate({
    name,
    summary,
    params: { value: SUMMABLE },
    returns: ([value]) => averageType(value.type),
    accumulator: ({ args, type }) => average(args[0].type, type, onOverflow),
  });
}

function pairedAverageEntry(variable: 'y' | 'x'): AggregateFunction {
  const position = variable === 'y' ? 0 : 1;
  const input = (rows: GroupedRows): GroupedRows =>
    presentRows({ ...rows, columns: [rows.columns[position]] }, rows.columns);
  return aggregate({
    name: `regr_avg${variable}`,
    summary: `The mean of ${variable} over the rows in which neither number is NULL.`,
    params: { y: NUMERIC, x: NUMERIC },
    returns: (args) => averageType(args[position].type),
    accumulator: ({ args, type }) => adapted(average(args[position].type, type, 'fail'), { input }),
  });
}

export const TOTALS: readonly AggregateFunction[] = [
  sumEntry('sum', 'The sum, which is exact for integers, decimals and intervals.', 'fail'),
  sumEntry('try_sum', 'The sum, or NULL if it overflows.', 'null'),
  { ...averageEntry('avg', 'The mean.', 'fail'), aliases: ['mean'] },
  averageEntry('try_avg', 'The mean, or NULL if it overflows.', 'null'),
  pairedAverageEntry('x'),
  pairedAverageEntry('y'),
];
