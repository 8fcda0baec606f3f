import { describe, expect, test } from 'vitest';
import { outputOf } from '../src/index.ts';
import { operatorsOf } from '../src/logical/references.ts';
import { analyzed, failureOf, namesOf } from './analyzer-harness.ts';

const small = { schema: 'k INT, v INT' };
const operators = (sql, kind) => operatorsOf(analyzed(sql, small)).filter((node) => node.kind === kind);

describe('names', () => {
  test.each([
    ['SELECT * FROM a JOIN b USING (v)', 'v k k'],
    ['SELECT * FROM a SEMI JOIN b USING (v)', 'v k'],
    ['SELECT * FROM a NATURAL JOIN (SELECT 1 AS w, 2 AS V)', 'v k w'],
    ['SELECT b.* FROM a FULL JOIN b USING (v)', 'v k'],
    ['SELECT j.* FROM (a JOIN b USING (k)) j', 'k v v'],
    ['SELECT * FROM a, LATERAL (SELECT a.*)', 'k v k v'],
    ['SELECT k AS x, k FROM a UNION SELECT * FROM b', 'x k'],
    ['SELECT (SELECT 1), EXISTS (SELECT 1 FROM b WHERE b.k = a.k) FROM a', 'scalarsubquery() exists(k)'],
    ['SELECT k NOT IN (SELECT k FROM b WHERE b.v > a.v) FROM a', '(NOT (k IN (listquery(v))))'],
    ['SELECT (k, v) IN (SELECT 1, 2) FROM a', "(named_struct('k', k, 'v', v) IN (listquery()))"],
  ])('%s', (sql, names) => expect(namesOf(sql, small).join(' ')).toBe(names));

  test('an outer join makes the padded side nullable', () => {
    const nullable = (type) =>
      outputOf(analyzed(`SELECT x + 0, y + 0 FROM (SELECT 1 x) ${type} JOIN (SELECT 1 y) ON x = y`)).map(
        (c) => c.nullable,
      );
    expect(['INNER', 'LEFT', 'RIGHT', 'FULL'].map(nullable)).toEqual([
      [false, false],
      [false, true],
      [true, false],
      [true, true],
    ]);
  });
});

describe('hints', () => {
  test.each([
    ['/*+ BROADCAST(y) */ * FROM a x JOIN b y', [{ right: 'broadcast' }]],
    ['/*+ mapjoin(A), MERGEJOIN(b) */ * FROM a JOIN db.b', [{ left: 'broadcast', right: 'merge' }]],
    ['/*+ SHUFFLE_HASH(a), BROADCAST(a, b) */ * FROM a, b', [{ left: 'shuffleHash', right: 'broadcast' }]],
    ['/*+ SHUFFLE_REPLICATE_NL(a) */ * FROM a, b, c', [undefined, { left: 'nestedLoop' }]],
    ['/*+ BROADCAST(b), REPARTITION(3) */ * FROM a JOIN b y', [undefined]],
    ['/*+ BROADCAST(b) */ * FROM a JOIN (SELECT * FROM b)', [undefined]],
    ['* FROM a JOIN (SELECT /*+ BROADCAST(b) */ k FROM b WHERE v > 0) y', [{ right: 'broadcast' }]],
    ['* FROM a WHERE k IN (SELECT /*+ MERGE */ k FROM b)', [{ right: 'merge' }]],
  ])('%s', (sql, hints) => expect(operators(`SELECT ${sql}`, 'join').map((join) => join.hints)).toEqual(hints));
});

describe('a subquery is a join', () => {
  test.each([
    ['k IN (SELECT k FROM b)', 'semi', 2],
    ['k NOT IN (SELECT k FROM b)', 'mark', 2],
    ['EXISTS (SELECT 1 FROM b WHERE b.v < a.v LIMIT 1)', 'semi', 2],
    ['NOT EXISTS (SELECT 1 FROM b WHERE b.k = a.k)', 'anti', 2],
    ['v = 1 OR EXISTS (SELECT 1 FROM b WHERE b.k = a.k)', 'mark', 2],
    ['v = (SELECT v FROM b)', 'inner', 2],
    ['v = (SELECT v FROM b WHERE b.k = a.k)', 'single', 2],
    ['v = (SELECT count(*) FROM b WHERE b.k = a.k)', 'left', 2],
    ['v = (SELECT count(*) FROM b WHERE b.k < a.k)', 'left inner', 3],
  ])('%s', (condition, types, scans) => {
    const sql = `SELECT * FROM a WHERE ${condition}`;
    expect(
      operators(sql, 'join')
        .map((join) => join.type)
        .join(' '),
    ).toBe(types);
    expect(operators(sql, 'scan')).toHaveLength(scans);
  });

  test('the plan grows in step with the number of subqueries', () => {
    const items = Array.from({ length: 40 }, (_, i) => `(SELECT count(*) FROM b WHERE b.k < a.k + ${i})`);
    expect(operators(`SELECT ${items} FROM a`, 'scan')).toHaveLength(81);
    expect(operators(`SELECT 1 FROM a WHERE v > ${items.join(' AND v > ')}`, 'scan')).toHaveLength(81);
  });
});

describe('errors', () => {
  const doubling = Array.from({ length: 40 }, (_, i) => `c${i + 1} AS (SELECT x.k FROM c${i} x, c${i} y)`);
  test.each([
    ['SELECT id FROM a, b', 'AMBIGUOUS_REFERENCE'],
    ['SELECT b.id FROM a SEMI JOIN b ON true', 'UNRESOLVED_COLUMN'],
    ['SELECT b.id FROM (SELECT * FROM a JOIN b USING (id))', 'UNRESOLVED_COLUMN'],
    ['SELECT 1 FROM a, (SELECT a.id)', 'UNRESOLVED_COLUMN'],
    ['SELECT (SELECT (SELECT a.id) FROM b) FROM a', 'UNRESOLVED_COLUMN'],
    ['SELECT 1 FROM a JOIN b USING (nope)', 'UNRESOLVED_USING_COLUMN_FOR_JOIN'],
    ['SELECT 1 FROM a JOIN b ON 1', 'JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE'],
    ['SELECT 1 FROM a JOIN b ON max(a.id) > 1', 'UNSUPPORTED_EXPR_FOR_OPERATOR'],
    ['SELECT 1 FROM a JOIN b ON rand() > 0.5', 'INVALID_NON_DETERMINISTIC_EXPRESSIONS'],
    ['SELECT 1 FROM a NATURAL CROSS JOIN b', 'INCOMPATIBLE_JOIN_TYPES'],
    ['SELECT 1 FROM a RIGHT JOIN LATERAL (SELECT id) ON true', 'INVALID_LATERAL_JOIN_TYPE'],
    ['SELECT 1 FROM a JOIN LATERAL (SELECT id) USING (id)', 'LATERAL_JOIN_USING'],
    ['SELECT 1 UNION SELECT 1, 2', 'NUM_COLUMNS_MISMATCH'],
    ['SELECT 1 UNION ALL SELECT hired FROM a', 'INCOMPATIBLE_COLUMN_TYPE'],
    ['SELECT attrs FROM a EXCEPT SELECT attrs FROM b', 'SET_OPERATION_ON_MAP_TYPE'],
    ['SELECT (SELECT 1, 2)', 'SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN'],
    ['SELECT 1 IN (SELECT 1, 2)', 'IN_SUBQUERY_LENGTH_MISMATCH'],
    ['SELECT 1 IN (SELECT hired FROM a)', 'IN_SUBQUERY_DATA_TYPE_MISMATCH'],
    ['SELECT (SELECT max(a.id + b.id) FROM b) FROM a', 'AGGREGATE_FUNCTION_MIXED_OUTER_LOCAL_REFERENCES'],
    ['SELECT (SELECT a.id) FROM a GROUP BY dept', 'SCALAR_SUBQUERY_IS_IN_GROUP_BY_OR_AGGREGATE_FUNCTION'],
    ['SELECT id IN (SELECT 1) FROM a GROUP BY dept', 'MISSING_AGGREGATION'],
    ['SELECT transform(skills, s -> (SELECT 1)) FROM a', 'HIGHER_ORDER_FUNCTION'],
    ['SELECT 1 LIMIT (SELECT 1)', 'IS_UNFOLDABLE'],
    ['VALUES ((SELECT 1))', 'SCALAR_SUBQUERY_IN_VALUES'],
    [
      'SELECT 1 FROM a LEFT JOIN b ON EXISTS (SELECT 1 WHERE a.id = b.id)',
      'UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION',
    ],
    ["SELECT (SELECT count(*) FROM b WHERE b.id < a.attrs['x']) FROM a", 'UNSUPPORTED_CORRELATED_REFERENCE_DATA_TYPE'],
    [
      'SELECT (SELECT count(*) FROM b WHERE id < r) FROM (SELECT rand() r FROM a)',
      'CORRELATED_COLUMN_IS_NOT_ALLOWED_IN_PREDICATE',
    ],
    [`WITH c0 AS (SELECT 1 k), ${doubling} SELECT 1`, 'FAILED_TO_PARSE_TOO_COMPLEX'],
  ])('%# is refused', (sql, condition) => {
    const failure = failureOf(sql);
    expect(failure.code.split('.')).toContain(condition);
    expect(failure.culprit).toBeTruthy();
  });
});
