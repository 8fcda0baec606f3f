import { BIGINT, DEFAULT_SETTINGS, INT, STRING, typeName } from '@coppice/core';
import { parseStatement } from '@coppice/sql';
import { describe, expect, test } from 'vitest';
import { analyzePredicate, ColumnIds, outputOf, referencedTables } from '../src/index.ts';
import { analyzed, failureOf, namesOf, stepsOf } from './analyzer-harness.ts';

describe('plans', () => {
  test.each([
    ['SELECT ID FROM t WHERE T.Dept = 1', 'filter (dept = 1)', 'project id', 'project id AS ID'],
    ['SELECT name FROM t ORDER BY id DESC', 'project name, id', 'sort id DESC', 'project name'],
    ['SELECT dept AS id FROM t ORDER BY id, t.id', 'project dept AS id, id', 'sort id, id', 'project id'],
    [
      'SELECT id, dept FROM t ORDER BY ALL DESC OFFSET 2',
      'project id, dept',
      'sort id DESC, dept DESC',
      'limit undefined after 2',
    ],
    ['SELECT DISTINCT dept FROM t ORDER BY 1', 'project dept', 'aggregate [dept] []', 'sort dept'],
    ['SELECT count(*) AS n, count(1) AS m FROM t', 'aggregate [] [count(1)]', 'project count(1) AS n, count(1) AS m'],
    [
      'SELECT dept + 1 AS d FROM t GROUP BY 1 + dept',
      'aggregate [(1 + dept) AS (1 + dept)] []',
      'project (1 + dept) AS d',
    ],
    ['SELECT 1 AS dept FROM t GROUP BY dept', 'aggregate [dept] []', 'project 1 AS dept'],
    ['SELECT id AS a FROM t GROUP BY a, 1', 'aggregate [id] []', 'project id AS a'],
    ['SELECT max(id) AS m, dept FROM t GROUP BY ALL', 'aggregate [dept] [max(id)]', 'project max(id) AS m, dept'],
    ['SELECT 0 AS id FROM t GROUP BY id HAVING id > 7', 'aggregate [id] []', 'filter (id > 7)', 'project 0 AS id'],
    [
      'SELECT max(id) AS id FROM t GROUP BY dept HAVING id > min(id)',
      'aggregate [dept] [max(id), min(id)]',
      'project dept, max(id), min(id), max(id) AS id',
      'filter (id > min(id))',
      'project id',
    ],
    [
      'SELECT dept FROM t GROUP BY dept ORDER BY max(id)',
      'aggregate [dept] [max(id)]',
      'project dept, max(id)',
      'sort max(id)',
      'project dept',
    ],
    ['SELECT 1 AS a, a + a AS b, b AS c', 'project 1 AS a', 'project a, (a + a) AS b', 'project a, b, b AS c'],
    ['WITH t(x) AS (SELECT id FROM t) SELECT t.x FROM t', 'project id', 'project id AS x', 'project x'],
    ['FROM t |> AGGREGATE max(id) AS m GROUP BY 3', 'aggregate [dept] [max(id)]', 'project dept, max(id) AS m'],
  ])('%s', (sql, ...steps) => expect(stepsOf(sql)).toEqual(steps));

  test.each([
    ['id BETWEEN 1 AND 2', '((id >= 1) AND (id <= 2))'],
    ['id <> 1', 'NOT (id = 1)'],
    ['(id > 1) IS NOT TRUE', 'NOT ((id > 1) <=> true)'],
    ["name NOT LIKE ANY ('a_', 'b_')", 'notlikeany(name, a_, b_)'],
  ])('WHERE %s', (condition, text) => expect(stepsOf(`FROM t |> WHERE ${condition}`)).toEqual([`filter ${text}`]));

  test('a column selected twice has two ids in the result', () => {
    const [first, second] = outputOf(analyzed('SELECT id, id FROM t ORDER BY id'));
    expect(first.id).not.toBe(second.id);
  });

  test('parameters are values, never positions', () => {
    const parameters = [
      { type: INT, value: 9 },
      { type: BIGINT, value: 5n },
    ];
    expect(stepsOf('SELECT id FROM t ORDER BY ? LIMIT ?', { parameters })).toEqual([
      'project id',
      'sort 9',
      'limit 5 after 0',
    ]);
    const named = { who: { type: STRING, value: 'Ana' } };
    expect(stepsOf('FROM t |> WHERE name = :who', { parameters: named })).toEqual(['filter (name = Ana)']);
  });

  test('tables are named or are paths', () => {
    const { query } = parseStatement('WITH a AS (FROM Parquet.`./x`) FROM a, shop.sales');
    expect(referencedTables(query)).toMatchObject([{ format: 'parquet', path: './x' }, { parts: ['shop', 'sales'] }]);
  });

  test('a predicate alone reports its errors in its own text', () => {
    const context = { settings: DEFAULT_SETTINGS, ids: new ColumnIds(), parameters: () => undefined, now: 0n };
    const columns = [context.ids.newColumn('a', INT)];
    expect(analyzePredicate('A > 1', columns, context)).toMatchObject({ op: '>', left: columns[0] });
    expect(() => analyzePredicate('1 < b', columns, context)).toThrow('at 1:5');
  });
});

describe('literals', () => {
  test.each([
    ['-2147483648', 'int', -2147483648],
    ['2147483648', 'bigint', 2147483648n],
    ['99999999999999999999', 'decimal(20,0)', 99999999999999999999n],
    ['1Y', 'tinyint', 1],
    ['0.001', 'decimal(3,3)', 1n],
    ['1e2BD', 'decimal(3,0)', 100n],
    ['0.1F', 'float', Math.fround(0.1)],
    ['1e3', 'double', 1000],
    ["X'aBc'", 'binary', Uint8Array.of(0x0a, 0xbc)],
    ["DATE 'tomorrow'", 'date', 19676],
    ['INTERVAL 1 WEEK -1 HOUR', 'interval day to hour', 167n * 3_600_000_000n],
    ["INTERVAL '1 month 2 years'", 'interval year to month', 25],
    ["INTERVAL -'1:30' MINUTE TO SECOND", 'interval minute to second', -90_000_000n],
    ['INTERVAL 1.5 SECONDS', 'interval second', 1_500_000n],
  ])('%s is %s', (text, type, value) => {
    const { columns, rows } = analyzed(`VALUES (${text})`);
    expect([typeName(columns[0].type), rows[0][0]]).toEqual([type, value]);
  });

  test('a timestamp is in the session time zone', () => {
    const { rows } = analyzed("VALUES (TIMESTAMP '1970-01-01 02:00')", { settings: { timeZone: '+02:00' } });
    expect(rows).toEqual([[0n]]);
  });
});

describe("column names are Spark's", () => {
  test.each([
    ['t.NAME', 'NAME'],
    ['-ID + ~id', '((- ID) + ~id)'],
    ['id NOT BETWEEN 1 AND 2L', '(NOT between(id, 1, 2))'],
    ["name NOT LIKE 'a' ESCAPE '!'", "(NOT name LIKE a ESCAPE '!')"],
    ["name ILIKE ANY ('a')", 'likeany(lower(name))'],
    ['true AND false AND true OR NULL', '(((true AND false) AND true) OR NULL)'],
    ['CAST(id AS string)', 'id'],
    ['CAST(id + 1 AS decimal(5,2))', 'CAST((id + 1) AS DECIMAL(5,2))'],
    ["CASE id WHEN 1 THEN 'a' ELSE 'b' END", 'CASE WHEN (id = 1) THEN a ELSE b END'],
    ['home.CITY', 'CITY'],
    ["home['city']", 'home.city'],
    ["attrs['k']", 'attrs[k]'],
    ["DATE '2024-1-1'", "DATE '2024-01-01'"],
    ['INTERVAL 2 WEEKS', "INTERVAL '14' DAY"],
    ['COUNT(*)', 'count(1)'],
    ['count(DISTINCT id) FILTER (WHERE id > 1)', 'count(DISTINCT id) FILTER (WHERE (id > 1))'],
  ])('%s', (expression, name) => expect(namesOf(`SELECT ${expression} FROM t`)).toEqual([name]));

  test.each([
    ['SELECT 1 AS a, a + 1, A', 'a', '(lateralAliasReference(a) + 1)', 'A'],
    ['SELECT home.* EXCEPT (zip), e.* EXCEPT (name, dept, pay, hired, skills, home, attrs) FROM t e', 'city', 'id'],
    ['VALUES (1, 2)', 'col1', 'col2'],
    ['VALUES (1, 2) v(a, b) |> EXTEND a + b |> SET A = 0 |> DROP b', 'A', '(a + b)'],
  ])('%s', (sql, ...names) => expect(namesOf(sql)).toEqual(names));
});

describe('errors', () => {
  test.each([
    ['SELECT nmae FROM t', 'UNRESOLVED_COLUMN.WITH_SUGGESTION', 'nmae'],
    ['SELECT t.id FROM t e', 'UNRESOLVED_COLUMN.WITH_SUGGESTION', 't.id'],
    ['SELECT t.id FROM (TABLE t)', 'UNRESOLVED_COLUMN.WITH_SUGGESTION', 't.id'],
    ['SELECT a', 'UNRESOLVED_COLUMN.WITHOUT_SUGGESTION', 'a'],
    ['SELECT home.street FROM t', 'FIELD_NOT_FOUND', 'street'],
    ['SELECT a FROM (SELECT 1 a, 2 A)', 'AMBIGUOUS_REFERENCE', 'a'],
    ['SELECT 1 a, 2 a, A', 'AMBIGUOUS_LATERAL_COLUMN_ALIAS', 'A'],
    ['SELECT cuont(id) FROM t', 'UNRESOLVED_ROUTINE', 'cuont'],
    ['SELECT x.* FROM t', 'CANNOT_RESOLVE_STAR_EXPAND', 'x.*'],
    ['SELECT * EXCEPT (id, ID) FROM t', 'EXCEPT_OVERLAPPING_COLUMNS', 'ID'],
    ['SELECT 1 FROM t WHERE id', 'DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN', 'id'],
    ['SELECT 1 FROM t WHERE true AND hired > 1', 'DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES', 'hired > 1'],
    ['SELECT 1 FROM t WHERE max(id) > 1', 'INVALID_WHERE_CONDITION', 'max(id)'],
    ['SELECT id + 1, count(*) FROM t', 'MISSING_GROUP_BY', 'id'],
    ['SELECT * FROM t GROUP BY id', 'MISSING_AGGREGATION', '*'],
    ['SELECT max(min(id)) FROM t', 'NESTED_AGGREGATE_FUNCTION', 'min(id)'],
    ['SELECT 1 a, max(a) FROM t', 'UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC', 'a'],
    ['SELECT id a, a + 1 b FROM t GROUP BY a, b', 'UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_GROUP_BY', 'b'],
    ['SELECT id FROM t GROUP BY id dept', 'PARSE_SYNTAX_ERROR', 'dept'],
    ['SELECT id FROM t WHERE name', 'DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN', 'name'],
    ['SELECT max(id) FROM t GROUP BY 1', 'GROUP_BY_POS_AGGREGATE', '1'],
    ['SELECT max(id) m FROM t GROUP BY m', 'GROUP_BY_AGGREGATE', 'm'],
    ['SELECT id + max(id) FROM t GROUP BY ALL', 'UNRESOLVED_ALL_IN_GROUP_BY', 'ALL'],
    ['SELECT dept FROM t GROUP BY dept HAVING id > 1', 'UNRESOLVED_COLUMN.WITH_SUGGESTION', 'id'],
    ['SELECT DISTINCT dept FROM t ORDER BY id', 'UNRESOLVED_COLUMN.WITH_SUGGESTION', 'id'],
    ['SELECT id FROM t ORDER BY max(id)', 'UNSUPPORTED_EXPR_FOR_OPERATOR', 'max(id)'],
    ['SELECT id FROM t ORDER BY 2', 'ORDER_BY_POS_OUT_OF_RANGE', '2'],
    ['SELECT id FROM t ORDER BY attrs', 'DATATYPE_MISMATCH.INVALID_ORDERING_TYPE', 'attrs'],
    ['TABLE t LIMIT -1', 'INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE', '-1'],
    ['TABLE t LIMIT 1L', 'INVALID_LIMIT_LIKE_EXPRESSION.DATA_TYPE', '1L'],
    ['SELECT :a', 'UNBOUND_SQL_PARAMETER', ':a'],
    ['SELECT 128Y', 'INVALID_NUMERIC_LITERAL_RANGE', '128Y'],
    ["SELECT DATE '2024-13-01'", 'INVALID_TYPED_LITERAL', "DATE '2024-13-01'"],
    ['VALUES (1), (1, 2)', 'INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH', '(1, 2)'],
    ["VALUES 1, 'a'", 'INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE', "VALUES 1, 'a'"],
    ['FROM (SELECT 1, 2) s(a)', 'ASSIGNMENT_ARITY_MISMATCH', 's(a)'],
    ['WITH unused AS (SELECT b FROM t) SELECT 1', 'UNRESOLVED_COLUMN.WITH_SUGGESTION', 'b'],
    ['FROM t |> SELECT max(id)', 'PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION', 'max(id)'],
    ['SELECT rank() FROM t', 'WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE', 'rank'],
  ])('%s', (sql, code, culprit) => expect(failureOf(sql)).toMatchObject({ code, culprit }));

  test.each([
    ['SELECT nmae FROM t', '"name"'],
    ['SELECT e.nmae FROM t e', '"e.name"'],
    ['SELECT home.ctiy FROM t', '"city"'],
    ['SELECT cuont(id) FROM t', '"count"'],
  ])('%s suggests %s', (sql, name) => expect(failureOf(sql).hint).toContain(name));
});

describe('size', () => {
  const names = Array.from({ length: 5000 }, (_, i) => `c${i}`);
  const schema = names.map((name) => `${name} INT`).join();

  test('5,000 columns can be selected, grouped and ordered', () => {
    const items = names.map((name) => `${name} + 1 AS a${name}`);
    expect(namesOf(`SELECT ${items} FROM t GROUP BY ${names} ORDER BY ${names}`, { schema })).toHaveLength(5000);
  });

  test('a chain of aliases that each read the last twice stays small', () => {
    const items = names.slice(1, 60).map((name, i) => `${names[i]} + ${names[i]} AS ${name}`);
    expect(stepsOf(`SELECT 1 AS c0, ${items}`)).toHaveLength(60);
  });

  test.each([
    ['a sum', (n) => `SELECT ${names.slice(0, n).join(' + ')} FROM t`],
    ['signs', (n) => `SELECT ${'- '.repeat(n)} c0 FROM t`],
    ['pipes', (n) => `FROM t ${'|> WHERE true '.repeat(n)}`],
    [
      'CTEs',
      (n) =>
        `WITH c0 AS (SELECT 1), ${names.slice(1, n).map((name, i) => `${name} AS (SELECT 1 FROM ${names[i]})`)} TABLE c${n - 1}`,
    ],
  ])('%s may be deep, within a limit', (_, query) => {
    expect(failureOf(query(490), { schema })).toBeUndefined();
    expect(failureOf(query(5000), { schema }).code).toBe('FAILED_TO_PARSE_TOO_COMPLEX');
  });
});
