import type { AggregateCall } from '../expressions/expr.ts';
import { checkOrderable } from '../expressions/resolve.ts';
import { firstType } from '../functions/definition.ts';
import { ANY, defaulted, optional } from '../functions/signature.ts';
import { BIGINT, BOOLEAN, structType } from '../types/data-type.ts';
import { constantVector, type Vector } from '../vectors/vector.ts';
import { type Accumulator, adapted, asDoubles, type GroupedRows, presentRows } from './accumulator.ts';
import { extremes, Picks, type Preference } from './accumulators/picks.ts';
import { SingleValue } from './accumulators/single-value.ts';
import { type AggregateFunction, aggregate, constantAt } from './definition.ts';

function extremeEntry(name: string, summary: string, prefers: Preference): AggregateFunction {
  return aggregate({
    name,
    summary,
    params: { value: ANY },
    check: ([value]) => checkOrderable(value.type),
    returns: firstType,
    repeats: 'harmless',
    accumulator: ({ type }) => extremes(type, prefers),
  });
}

function keyedEntry(name: string, summary: string, prefers: Preference): AggregateFunction {
  return aggregate({
    name,
    summary,
    params: { value: ANY, key: ANY },
    check: ([, key]) => checkOrderable(key.type),
    returns: firstType,
    orderSensitive: true,
    accumulator: ({ args }) => new Picks({ types: args.map(({ type }) => type), prefers, onTie: 'last' }),
  });
}

/** Every row gets the same key, so that the rule for ties decides. */
function byPosition({ args, type }: AggregateCall, onTie: 'first' | 'last'): Accumulator {
  const input = (rows: GroupedRows): GroupedRows => {
    const keyed = { ...rows, columns: [rows.columns[0], constantVector(BOOLEAN, true, rows.length)] };
    return constantAt(args, 1) === true ? presentRows(keyed) : keyed;
  };
  return adapted(new Picks({ types: [type, BOOLEAN], prefers: 1, onTie }), { input });
}

function positionEntry(name: string, summary: string, onTie: 'first' | 'last'): AggregateFunction {
  return aggregate({
    name,
    summary,
    params: { value: ANY, ignoreNulls: defaulted(BOOLEAN, false) },
    constants: ['ignoreNulls'],
    ignoreNulls: 'ignoreNulls',
    returns: firstType,
    orderSensitive: true,
    accumulator: (call) => byPosition(call, onTie),
  });
}

/** Picks by count and then by value. The counts are negated where the least value is to win a tie. */
function mostFrequent({ type, order }: AggregateCall): Accumulator {
  const prefers = order?.[0].descending ? 1 : -1;
  const keyType = structType([
    { name: 'count', type: BIGINT },
    { name: 'value', type },
  ]);
  const input = (counted: GroupedRows): GroupedRows => {
    const rows = presentRows(counted, counted.columns.slice(0, 1));
    const [value] = rows.columns;
    const column = { length: rows.length, valid: null };
    const values = asDoubles(rows.columns[rows.columns.length - 1]).map((count) => prefers * count);
    const fields: Vector[] = [{ kind: 'float64', type: BIGINT, ...column, values }, value];
    return { ...rows, columns: [value, { kind: 'struct', type: keyType, ...column, fields }] };
  };
  return adapted(new Picks({ types: [type, keyType], prefers, onTie: 'first' }), { input });
}

export const PICKING: readonly AggregateFunction[] = [
  extremeEntry('min', 'The least value.', -1),
  extremeEntry('max', 'The greatest value. NaN is greater than any number.', 1),
  keyedEntry('min_by', 'The value in the row with the least key.', -1),
  keyedEntry('max_by', 'The value in the row with the greatest key.', 1),
  { ...positionEntry('first', 'The value in the first row.', 'first'), aliases: ['first_value'] },
  { ...positionEntry('last', 'The value in the last row.', 'last'), aliases: ['last_value'] },
  positionEntry('any_value', 'The value in one of the rows.', 'first'),
  aggregate({
    name: 'single_value',
    summary: 'The value in the only row, as a scalar subquery gives it. A second row is an error.',
    params: { value: ANY },
    returns: firstType,
    accumulator: (call) => new SingleValue(byPosition(call, 'first')),
  }),
  aggregate({
    name: 'mode',
    summary: 'The most frequent value. Of several, it is the least, or the first in the order of WITHIN GROUP.',
    params: { value: optional(ANY), deterministic: optional(BOOLEAN) },
    constants: ['deterministic'],
    withinGroup: { role: 'value', accepts: ANY, argumentCount: 0 },
    returns: firstType,
    repeats: 'counted',
    largeState: true,
    accumulator: mostFrequent,
  }),
];
