import { allOf, atOnce, compileExpr, parseDate, vectorOf, vectorValues } from '@coppice/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planQuery } from '../src/index.ts';
import { predicateOn, tableOf } from './planning-harness.ts';

const TABLE = tableOf('t', 'a INT, b SMALLINT, x DOUBLE, d DECIMAL(5,2), s STRING, f BOOLEAN, dt DATE, p INT, q INT', [
  'p',
  'q',
]);
const INTEGERS = [null, -7, -1, 0, 1, 2, 3, 5, 100];
const DOMAINS = [
  INTEGERS,
  INTEGERS,
  [null, -5.5, -0, 0, 1, 2.5, 2.75, 3, 100, Number.NaN],
  [null, -100n, 0n, 100n, 249n, 250n, 251n, 300n],
  [null, '', 'a', 'ab', 'aba', 'abba', 'b', '2', 'a%'],
  [null, true, false],
  [null, ...['2023-12-31', '2024-01-01', '2024-12-31', '2025-01-01'].map(parseDate)],
  [null, 0, 1, 2, 3],
  [null, 0, 1, 2, 3],
];
const ROWS = fc.sample(fc.tuple(...DOMAINS.map((values) => fc.constantFrom(...values))), { seed: 1, numRuns: 400 });
const BATCH = {
  length: ROWS.length,
  columns: TABLE.columns.map(({ type }, i) =>
    vectorOf(
      type,
      ROWS.map((row) => row[i]),
    ),
  ),
};

const oneOf = fc.constantFrom;
const sql = (text, ...parts) => fc.tuple(...parts).map((values) => String.raw({ raw: text }, ...values));
const constant = oneOf('0', '1', '2', '3', '-1', '2.5', '2.495', '2.5D', '100000', '32767', 'NULL', "double('NaN')");
const operator = oneOf('=', '=', '<>', '<', '<=', '>', '>=', '<=>');
const column = oneOf('a', 'b', 'x', 'd', 'p', 'q');
const step = oneOf('1', '2', '-3');

const { predicate } = fc.letrec((tie) => ({
  number: fc.oneof(
    { maxDepth: 2 },
    { weight: 6, arbitrary: column },
    sql`(${tie('number')} ${oneOf('+', '-', '*', '/')} ${step})`,
    sql`(${step} - ${column})`,
    sql`(- ${column})`,
    sql`CAST(${column} AS DOUBLE)`,
    sql`try_cast(${column} AS ${oneOf('TINYINT', 'BIGINT', 'FLOAT')})`,
    sql`coalesce(${column}, ${fc.oneof(column, step)})`,
    sql`if(${tie('test')}, ${fc.oneof(column, constant)}, ${constant})`,
    sql`CASE WHEN ${tie('test')} THEN ${constant} END`,
  ),
  test: fc.oneof(
    { maxDepth: 2 },
    { weight: 3, arbitrary: sql`${column} ${operator} ${fc.oneof(constant, step, column)}` },
    { weight: 3, arbitrary: sql`${tie('number')} ${operator} ${constant}` },
    sql`${constant} ${operator} ${tie('number')}`,
    sql`${tie('number')} ${oneOf('IN', 'NOT IN')} (${constant}, ${constant}, ${constant})`,
    sql`array_contains(array(${constant}, ${constant}), ${tie('number')})`,
    sql`${tie('number')} IS ${oneOf('NULL', 'NOT NULL')}`,
    sql`s LIKE '${oneOf('a%', '%a', 'ab%ba', '%b%', 'a_', 'a%b%', 'a', 'a\\\\%%')}'`,
    sql`year(dt) ${operator} ${oneOf('2023', '2024')}`,
    sql`CAST(${oneOf('a', 'b', 'x')} AS STRING) = ${oneOf("'2'", "'02'", "'-0.0'", 's')}`,
    oneOf('f', 'f', 'true', 'false', 'CAST(NULL AS BOOLEAN)'),
  ),
  predicate: fc.oneof(
    { maxDepth: 4 },
    { weight: 2, arbitrary: tie('test') },
    { weight: 4, arbitrary: sql`(${tie('predicate')} ${oneOf('AND', 'AND', 'OR')} ${tie('predicate')})` },
    sql`(NOT ${tie('predicate')})`,
    sql`((${tie('predicate')}) ${oneOf('IS TRUE', 'IS NOT FALSE', 'IS NULL', '= false')})`,
    sql`CASE WHEN ${tie('test')} THEN ${tie('predicate')} ELSE ${tie('test')} END`,
    fc
      .tuple(tie('test'), tie('test'), oneOf('AND', 'OR'), oneOf('AND', 'OR'), oneOf('', 'NOT'))
      .map(([a, b, outer, inner, not]) => `(${a} ${outer} (${not} ${a} ${inner} ${b}))`),
  ),
}));

// Set SEED and RUNS for a longer search.
const OPTIONS = { seed: Number(process.env.SEED ?? 7), numRuns: Number(process.env.RUNS ?? 250) };

function setUp(text) {
  const { condition, table, columns, context } = predicateOn(TABLE, text);
  const values = (expr) => vectorValues(compileExpr(expr, columns, context.settings)(BATCH));
  const kept = (conjuncts) =>
    values(allOf(conjuncts))
      .flatMap((value, row) => (value ? [row] : []))
      .join();
  return { condition, context, scan: { kind: 'scan', table, columns }, values, kept };
}

test('partition, pushed and residual filters together equal the predicate, and the others follow from it', () => {
  const property = fc.property(predicate, (text) => {
    const { condition, context, scan, kept } = setUp(text);
    const expected = kept([condition]);
    const [planned] = atOnce(planQuery({ kind: 'filter', condition, input: scan }, context)).scans;
    if (planned === undefined) return expected === '';

    const { filters, dataFilters } = planned.classification;
    const { partitionFilters, rowFilters, skipFilters } = planned.operator.spec;
    expect(kept(filters.filter(({ kind }) => kind !== 'derived').map(({ expr }) => expr))).toBe(expected);
    expect(kept([...partitionFilters, ...rowFilters])).toBe(expected);
    expect(kept([condition, ...filters.map(({ expr }) => expr), ...dataFilters, ...skipFilters])).toBe(expected);
    for (const { expr, rewrite } of filters) if (rewrite) expect(kept([rewrite])).toBe(kept([expr]));
    return true;
  });
  fc.assert(property, OPTIONS);
});

test('a selected predicate keeps its value, NULL included', () => {
  const property = fc.property(predicate, (text) => {
    const { condition, context, scan, values } = setUp(text);
    const items = [{ column: context.ids.newColumn('result', condition.type), expr: condition }];
    const { optimized } = atOnce(planQuery({ kind: 'project', items, input: scan }, context));
    expect(values(optimized.items[0].expr).join()).toBe(values(condition).join());
  });
  fc.assert(property, OPTIONS);
});
