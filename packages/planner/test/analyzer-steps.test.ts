import { describe, expect, test } from 'vitest';
import { outputOf } from '../src/index.ts';
import { operatorsOf } from '../src/logical/references.ts';
import { analyzed, failureOf } from './analyzer-harness.ts';

const operators = (sql) => operatorsOf(analyzed(sql));

/** The steps other than projections, in the order in which they run. */
const shapeOf = (sql) =>
  operators(sql)
    .map(({ kind }) => kind)
    .filter((kind) => kind !== 'project')
    .reverse()
    .join(' ');

describe('plans', () => {
  test.each([
    ['SELECT rank() OVER w, sum(pay) OVER w FROM t WINDOW w AS (ORDER BY id)', 'scan window'],
    ['SELECT sum(rank() OVER w) OVER w FROM t WINDOW w AS (ORDER BY id)', 'scan window window'],
    ['SELECT rank() OVER (ORDER BY max(pay)) FROM t GROUP BY dept HAVING dept > 1', 'scan aggregate filter window'],
    ['SELECT count(*) OVER (), explode(skills) FROM t', 'scan generate window'],
    ['SELECT collect_list(id) OVER () AS ids, explode(ids) FROM t', 'scan window generate'],
    ['SELECT count(*) FROM t GROUP BY CUBE (id, dept, name)', 'scan generate aggregate'],
    ['SELECT * FROM (SELECT dept, pay FROM t) PIVOT (sum(pay), count(*) FOR dept IN (1, 2))', 'scan aggregate'],
    ['SELECT * FROM t UNPIVOT (n FOR kind IN (id, dept))', 'scan generate filter'],
    ['SELECT * FROM t, LATERAL explode(attrs)', 'scan generate'],
    ['(SELECT id FROM t LIMIT 2) ORDER BY pay', 'scan limit sort'],
  ])('%s', (sql, shape) => expect(shapeOf(sql)).toBe(shape));

  test('a correlated LIMIT numbers the rows of each outer value, and reads its table once', () => {
    const sql = 'SELECT (SELECT name FROM u WHERE u.dept = t.dept ORDER BY pay LIMIT 1) FROM t';
    const { partition, order, calls } = operators(sql).find(({ kind }) => kind === 'window');
    expect([partition[0].name, order[0].expr.name, calls[0].call.name]).toEqual(['dept', 'pay', 'row_number']);
    expect(operators(sql).filter(({ kind }) => kind === 'scan')).toHaveLength(2);
  });

  test('a key that every grouping set has stays a plain column', () => {
    const { keys } = operators('SELECT 1 FROM t GROUP BY dept, ROLLUP (id)').find(({ kind }) => kind === 'aggregate');
    expect(keys.map(({ expr }) => expr.kind)).toEqual(['column', 'case', 'column']);
  });

  test('grouping sets make a key nullable', () => {
    const [key] = outputOf(analyzed('SELECT a FROM VALUES (1) t(a) GROUP BY ROLLUP (a)'));
    expect(key.nullable).toBe(true);
  });

  test('2,000 calls over one window are one step', () => {
    const calls = Array.from({ length: 2000 }, (_, i) => `lag(id, ${i}) OVER (ORDER BY id)`);
    expect(shapeOf(`SELECT ${calls} FROM t`)).toBe('scan window');
  });
});

describe('errors point at their cause', () => {
  const cube = `CUBE (${Array.from({ length: 40 }, (_, i) => `id + ${i}`)})`;
  test.each([
    ['SELECT 1 FROM t WHERE rank() OVER () = 1', 'UNSUPPORTED_EXPR_FOR_OPERATOR', 'rank() OVER ()'],
    ['SELECT rank() OVER () FROM t', 'WINDOW_FUNCTION_FRAME_NOT_ORDERED', 'rank() OVER ()'],
    ['SELECT max(id) OVER x FROM t WINDOW w AS ()', 'MISSING_WINDOW_SPECIFICATION', 'x'],
    ['SELECT transform(skills, s -> max(s) OVER ()) FROM t', 'UNSUPPORTED_EXPR_FOR_WINDOW', 'max(s) OVER ()'],
    ['SELECT explode(skills) s FROM t GROUP BY s', 'UNRESOLVED_COLUMN.WITH_SUGGESTION', 's'],
    ['SELECT grouping(id) FROM t GROUP BY CUBE (dept)', 'GROUPING_COLUMN_MISMATCH', 'grouping(id)'],
    [`SELECT 1 FROM t GROUP BY ${cube}`, 'FAILED_TO_PARSE_TOO_COMPLEX', cube],
    ['SELECT stack(2000000000, 1)', 'UNSUPPORTED_FEATURE', 'stack(2000000000, 1)'],
    ['SELECT * FROM range((SELECT 1))', 'NON_FOLDABLE_ARGUMENT', '(SELECT 1)'],
  ])('%s', (sql, code, culprit) => expect(failureOf(sql)).toMatchObject({ code, culprit }));

  test.each([
    ['SELECT explod(skills) FROM t', '"explode"'],
    ['SELECT row_numbr() OVER (ORDER BY id) FROM t', '"row_number"'],
    ['SELECT * FROM rnge(3)', '"range"'],
  ])('%s suggests %s', (sql, name) => expect(failureOf(sql).hint).toContain(name));
});
