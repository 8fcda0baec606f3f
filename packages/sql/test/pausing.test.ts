import { atOnce } from '@coppice/core';
import { describe, expect, test, vi } from 'vitest';
import { Bookmarks } from '../src/grammar/bookmarks.ts';
import { StatementGrammar } from '../src/grammar/statements.ts';
import { parseStatement, parseStatementInSteps } from '../src/index.ts';

const list = (n, item, separator = ', ') => Array.from({ length: n }, (_, i) => item(i)).join(separator);
const OPERATORS = ['UNION ALL', 'UNION ALL', 'UNION', 'EXCEPT', 'INTERSECT', 'INTERSECT'];

const LONG = {
  IN: `SELECT ? FROM t WHERE a IN (${list(3000, (i) => (i % 3 ? i : '?'))}) AND b = ? AND c IN (FROM u)`,
  VALUES: `INSERT INTO t VALUES ${list(1000, (i) => `(${i}, :v${i}, DATE '2024-01-01')`)}`,
  'lists in a list': `SELECT ${list(20, (i) => `array(${list(300, () => '?')}) c${i}`)}`,
  'AND and OR': `SELECT 1 WHERE ${list(1000, (i) => `(a = ${i}) ${i % 3 ? 'AND' : 'OR'}`, ' ')} true`,
  CASE: `SELECT CASE a ${list(1000, (i) => `WHEN ${i} THEN (SELECT 1 FROM t${i})`, ' ')} END FROM u`,
  'set operations': `${list(1000, (i) => `(SELECT ${i} FROM t${i}) ${OPERATORS[i % 6]}`, ' ')} SELECT 0`,
  CTEs: `WITH ${list(60, (i) => `c${i + 1} AS (SELECT ${list(60, () => `(FROM c${i})`)} FROM t${i})`)} FROM c60, u`,
};

/** What `work` gives, and how often the parser paused in it. */
function counted(work) {
  const spy = vi.spyOn(Bookmarks.prototype, 'pausesAt');
  try {
    return { result: work(), pauses: spy.mock.results.filter(({ value }) => value).length };
  } finally {
    spy.mockRestore();
  }
}

function withoutPauses(work) {
  const spy = vi.spyOn(Bookmarks.prototype, 'pausesAt').mockReturnValue(false);
  try {
    return work();
  } finally {
    spy.mockRestore();
  }
}

function errorOf(sql) {
  try {
    return parseStatement(sql);
  } catch ({ code, message, hint, position }) {
    return { code, message, hint, position };
  }
}

describe.each(Object.entries(LONG))('a long %s', (_, sql) => {
  test('pauses, and gives the tree of a parse that does not', () => {
    const { result, pauses } = counted(() => parseStatement(sql));
    expect(pauses).toBeGreaterThan(3);
    expect(result).toEqual(withoutPauses(() => parseStatement(sql)));
  });

  test('fails as a parse without pauses does', () => {
    for (const broken of [`${sql} )`, `${sql.slice(0, sql.length * 0.8)} ]`, `${sql} ORDER BY :a, ?`]) {
      expect(errorOf(broken)).toHaveProperty('position.column');
      expect(errorOf(broken)).toEqual(withoutPauses(() => errorOf(broken)));
    }
  });
});

test('parses may alternate, also with those that fail', () => {
  const texts = Object.values(LONG);
  const parses = texts.map(parseStatementInSteps);
  const trees = new Map();
  while (trees.size < parses.length) {
    for (const [i, parse] of parses.entries()) {
      const step = trees.has(i) ? undefined : parse.next();
      if (step?.done) trees.set(i, step.value);
    }
    expect(errorOf('SELECT ?, (FROM other').code).toBe('PARSE_SYNTAX_ERROR');
  }
  expect(texts.map((_, i) => trees.get(i))).toEqual(texts.map(parseStatement));
});

test('a short statement is parsed in one go', () => {
  expect(counted(() => parseStatement(`SELECT ${list(200, (i) => i)}`)).pauses).toBe(0);
});

test('what has to be read again after each pause stays in proportion', () => {
  const sql = `FROM t ${list(1000, () => '|> WHERE a', ' ')} |> SELECT ${list(20_000, (i) => i)}`;
  const spy = vi.spyOn(StatementGrammar.prototype, 'take');
  atOnce(parseStatementInSteps(sql));
  const taken = spy.mock.calls.length;
  spy.mockRestore();
  expect(taken).toBeGreaterThan(43_000);
  expect(taken).toBeLessThan(2.2 * 43_000);
});
