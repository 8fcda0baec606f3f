import { CoppiceError } from '@coppice/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_NESTING } from '../src/grammar/base.ts';
import { MAX_TEXT_LENGTH, parseStatement } from '../src/index.ts';

function failure(sql) {
  try {
    parseStatement(sql);
  } catch (error) {
    return error;
  }
  return undefined;
}

test.each([
  ['SELEC 1', 'SELEC', 'Did you mean SELECT?'],
  ['SELECT a FROM t TABLESAMPLE (5 PERCENT) REPEATABLE (2.5)', '2.5', 'REPEATABLE (42)'],
  ['SELECT a FORM t', 'FORM', 'Did you mean FROM?'],
  ['SELECT * FORM t', 'FORM', 'Did you mean FROM?'],
  ['SELECT a FROM t WHER a = 1', 'WHER', 'Did you mean WHERE?'],
  ['SELECT a FROM t GRUOP BY a', 'GRUOP', 'Did you mean GROUP?'],
  ['SELECT * FROM orders WHER a = 1', 'WHER', 'Did you mean WHERE?'],
  ['SELECT * FROM t WHERE a ORDERS BY a', 'ORDERS', 'Did you mean ORDER?'],
  ['select * from orders where', '', 'condition after WHERE is missing'],
  ['select * from orders where order by id', 'order', 'condition after WHERE is missing'],
  ['SELECT * FROM a JOIN orders ON WHERE a = 1', 'WHERE', 'condition after ON is missing'],
  ['SELECT * FROM orders WHERE LIMIT 5', 'LIMIT', 'condition after WHERE is missing'],
  ['SELECT * FROM top WHERE', '', 'condition after WHERE is missing'],
  ['SELECT * FROM orders o p', 'p', 'missing comma'],
  ['SELECT * FROM orders)', ')', 'closes nothing'],
  ['SELECT * FROM t WHERE limits >', '', 'unfinished'],
  ['SELECT f(a,) FROM t', ',', 'Remove the comma'],
  ['SELECT (1 + 2 FROM t', 'FROM', 'missing ")"'],
  ['SELECT 1)', ')', 'closes nothing'],
  ["SELECT 'abc FROM t", "'", "Add the closing '"],
  ['SELECT ‘a’', '‘', 'typographic quote'],
  ['SELECT a FROM t LIMIT 1 WHERE a', 'WHERE', 'in the order'],
  ['SELECT a FROM t WHERE a AND ORDER BY a', 'ORDER', 'missing'],
  ['SELECT TOP 5 a FROM t', 'TOP', 'LIMIT'],
  ['SELECT * FROM ./lake', '.', 'backquotes'],
  ['SELECT 1; SELECT 2', ';', 'one statement at a time'],
  ['SELECT a FROM', '', 'unfinished'],
  ['SELECT note FROM ?', '?', 'sql.id(name)'],
  ['SELECT a FROM t, :u', ':', 'sql.id(name)'],
  ['SELECT a AS ?', '?', 'sql.id(name)'],
  ['SELECT date ?', '?', 'CAST(? AS DATE)'],
  ['SELECT a FROM t WHERE a < TIMESTAMP :at', ':', 'CAST(? AS TIMESTAMP)'],
  ['SELECT (d + INTERVAL ? DAYS)', '?', '? * INTERVAL 1 DAY'],
  ['SELECT a FROM t WHERE a IN ?', '?', 'sql.list(values)'],
  ['SELECT CAST(a AS ?)', '?', 'Write this part out'],
  ['SELECT 1 ?', '?', 'missing comma'],
])('%s points at %s', (sql, culprit, hint) => {
  const { code, span, hint: given } = failure(sql).details;
  expect([code, sql.slice(span.start, span.end)]).toEqual(['PARSE_SYNTAX_ERROR', culprit]);
  expect(given).toContain(hint);
});

test.each([
  [' -- nothing', 'PARSE_EMPTY_STATEMENT'],
  ['SELECT 1 /* /* */', 'UNCLOSED_BRACKETED_COMMENT'],
  ['SELECT a, FROM t', 'TRAILING_COMMA_IN_SELECT'],
  ['SELECT 1::whole', 'UNSUPPORTED_DATATYPE'],
  ['SELECT 1::varchar', 'DATATYPE_MISSING_SIZE'],
  ['SELECT 1::array', 'INCOMPLETE_TYPE_DEFINITION.ARRAY'],
  ['SELECT 1::decimal(39)', 'DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION'],
  ['WITH t AS (SELECT 1), T AS (SELECT 2) TABLE t', 'DUPLICATED_CTE_NAMES'],
  ['SELECT :a, ?', 'INVALID_QUERY_MIXED_QUERY_PARAMETERS'],
  ["SELECT a LIKE b ESCAPE 'xy'", 'INVALID_ESC'],
  ['SET a b', 'INVALID_SET_SYNTAX'],
  ['UPDATE t SET a = 1', 'UNSUPPORTED_FEATURE'],
  ['SELECT a COLLATE unicode', 'UNSUPPORTED_FEATURE'],
])('%s is %s', (sql, code) => expect(failure(sql).code).toBe(code));

test.each([
  ['SELECT ', '(', '1', ')'],
  ['SELECT ', 'f(', '1', ')'],
  ['SELECT ', 'CASE WHEN a THEN ', '1', ' END'],
  ['SELECT ', 'sum(a) FILTER (WHERE a NOT IN (', '1', '))'],
  ['', 'SELECT * FROM (', 'SELECT 1', ')'],
  ['SELECT * FROM ', '(', 't', ')'],
])('%s%s nests up to the limit, and is refused beyond it', (start, open, core, close) => {
  const nested = (depth) => start + open.repeat(depth) + core + close.repeat(depth);
  expect(failure(nested(MAX_NESTING / close.replace(' END', ')').length - 2))).toBeUndefined();
  expect(failure(nested(5000)).code).toBe('FAILED_TO_PARSE_TOO_COMPLEX');
});

test('text beyond the limit is refused unread', () => {
  expect(failure(' '.repeat(MAX_TEXT_LENGTH + 1)).code).toBe('FAILED_TO_PARSE_TOO_COMPLEX');
});

test('any sequence of tokens parses or gives a CoppiceError with a position', () => {
  const words = `SELECT FROM WHERE GROUP BY ORDER AS a b 1 's' ( ) ( ) , . * - NOT IN CASE WHEN THEN END JOIN ON WITH
    INTERVAL DAY TO OVER CAST int |> UNION VALUES -> : ? [ ] < > ; SET EXPLAIN " trim LIMIT`.split(/\s+/);
  const property = fc.property(fc.array(fc.constantFrom(...words), { maxLength: 8 }), (tokens) => {
    const error = failure(`SELECT ${tokens.join(' ')}`);
    return error === undefined || (error instanceof CoppiceError && error.position !== undefined);
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});

test.each([
  ['CACHE TABLE t', expect.stringContaining('cache()')],
  ['DELETE FROM t', expect.stringContaining('INSERT OVERWRITE')],
  ['COMMIT', expect.stringContaining('commits by itself')],
  ['GRANT SELECT ON t TO u', undefined],
])('%s is refused with a hint of its own, or none', (sql, hint) => {
  const { details } = failure(sql);
  expect([details.code, details.hint]).toEqual(['UNSUPPORTED_FEATURE', hint]);
});
