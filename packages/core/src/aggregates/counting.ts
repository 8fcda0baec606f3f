import { typeMismatch } from '../coercion/mismatch.ts';
import { rowsWhere } from '../evaluator/select.ts';
import type { Expr } from '../expressions/expr.ts';
import { ANY, defaulted, NUMERIC, rest } from '../functions/signature.ts';
import { BIGINT, BOOLEAN, DOUBLE } from '../types/data-type.ts';
import { adapted, type GroupedRows, takeGrouped } from './accumulator.ts';
import { Counts } from './accumulators/counts.ts';
import { HyperLogLog } from './accumulators/hyper-log-log.ts';
import { type AggregateFunction, aggregate, constantAt } from './definition.ts';

const MIN_REGISTER_BITS = 4;
const MAX_REGISTER_BITS = 24;

function trueRows(rows: GroupedRows): GroupedRows {
  const [condition] = rows.columns;
  if (condition.kind === 'constant' && condition.value === true) return rows;
  return takeGrouped({ ...rows, columns: [] }, rowsWhere(condition));
}

/** How many bits of a hash choose a register, for the relative standard deviation that is asked for. */
function registerBits(args: readonly Expr[]): number {
  const bits = Math.ceil(2 * Math.log2(1.106 / Number(constantAt(args, 1))));
  if (bits >= MIN_REGISTER_BITS && bits <= MAX_REGISTER_BITS) return bits;
  const message = 'The deviation of approx_count_distinct must be between 0.0003 and 0.39.';
  throw typeMismatch('VALUE_OUT_OF_RANGE', message, 'For an exact answer, write count(DISTINCT value).');
}

export const COUNTING: readonly AggregateFunction[] = [
  aggregate({
    name: 'count',
    summary: 'The number of rows in which no value is NULL. `count(*)` counts all rows.',
    params: { value: rest(ANY) },
    returns: BIGINT,
    neverNull: true,
    accumulator: () => new Counts(),
  }),
  aggregate({
    name: 'count_if',
    summary: 'The number of rows in which the condition is true.',
    params: { condition: BOOLEAN },
    returns: BIGINT,
    neverNull: true,
    accumulator: () => adapted(new Counts(), { input: trueRows }),
  }),
  aggregate({
    name: 'regr_count',
    summary: 'The number of rows in which neither number is NULL.',
    params: { y: NUMERIC, x: NUMERIC },
    returns: BIGINT,
    neverNull: true,
    accumulator: () => new Counts(),
  }),
  aggregate({
    name: 'approx_count_distinct',
    summary: 'An estimate of the number of distinct values, with the given relative standard deviation.',
    params: { value: ANY, deviation: defaulted(DOUBLE, 0.05) },
    constants: ['deviation'],
    check: registerBits,
    returns: BIGINT,
    neverNull: true,
    repeats: 'harmless',
    largeState: true,
    accumulator: ({ args }) => new HyperLogLog(registerBits(args)),
  }),
];
