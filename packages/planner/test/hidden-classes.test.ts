import { setFlagsFromString } from 'node:v8';
import { expect, test } from 'vitest';
import { planned, tableOf } from './planning-harness.ts';

// V8 gives each result of `{ ...node, more }` a hidden class of its own. A walk over such nodes is ten times as slow.

setFlagsFromString('--allow-natives-syntax');
const haveOneClass = new Function('a', 'b', 'return %HaveSameMap(a, b)');

const TERMS = 400;
const TABLES = [tableOf('t', 'a INT, b BIGINT, s STRING, p INT', ['p'])];
const list = (item, separator = ', ') => Array.from({ length: TERMS }, (_, i) => item(i)).join(separator);

/** The fields of each sort of object that has a class for every few terms. */
function scatteredIn(root) {
  const classes = new Map();
  const objects = new Set([root]);
  for (const object of objects) {
    for (const part of Object.values(object)) if (typeof part === 'object' && part !== null) objects.add(part);
    if (Array.isArray(object)) continue;
    const fields = Object.keys(object).join();
    const examples = classes.get(fields) ?? [];
    if (!examples.some((example) => haveOneClass(example, object))) classes.set(fields, [...examples, object]);
  }
  return [...classes].filter(([, examples]) => examples.length > TERMS / 10).map(([fields]) => fields);
}

test.each(
  Object.entries({
    items: `SELECT ${list((i) => `a + ${i}, ucase(s) || ${i}, if(a > ${i}, b, 0)`)} FROM t`,
    aggregates: `SELECT ${list((i) => `sum(a + ${i}), count(s) FILTER (WHERE b > ${i})`)} FROM t`,
    'ordered aggregates': `SELECT ${list((i) => `mode() WITHIN GROUP (ORDER BY a + ${i})`)} FROM t`,
    'aggregates over windows': `SELECT ${list((i) => `sum(b + ${i}) OVER (ORDER BY a RANGE ${i} PRECEDING)`)} FROM t`,
    'window functions': `SELECT ${list((i) => `lag(b, ${i}) OVER (PARTITION BY p ORDER BY a)`)} FROM t`,
    'sort keys': `SELECT a FROM t ORDER BY ${list((i) => `a % ${i + 1} DESC`)}`,
    'grouping keys': `SELECT count(*) FROM t GROUP BY ${list((i) => `a % ${i + 1}`)}`,
    conjuncts: `SELECT a FROM t WHERE ${list((i) => `a <> ${i} AND (b + 1 > ${i} OR p = ${i})`, ' AND ')}`,
    branches: `SELECT a FROM t WHERE CASE a ${list((i) => `WHEN ${i} THEN b`, ' ')} END > 5`,
    rows: `SELECT a FROM t WHERE (a, b) IN (${list((i) => `(${i}, ${i})`)})`,
  }),
)('the %s of a plan share their hidden classes', (_, sql) => {
  expect(scatteredIn(planned(sql, TABLES))).toEqual([]);
});
