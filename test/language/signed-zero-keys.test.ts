import { expect, test } from 'vitest';
import { declareLake, expectScan } from '../../packages/coppice/src/testing/index.ts';
import { open } from '../catalog/support.ts';

const ROWS = `(SELECT CASE id WHEN 0 THEN double('-0.0') WHEN 1 THEN 0D ELSE 2D END AS d, 6 AS x FROM range(3))`;
const groups = (key: string) => `(SELECT ${key} AS k, count(*) AS n FROM ${ROWS} GROUP BY 1)`;

test.each([
  [`SELECT n FROM ${groups('d')} WHERE string(k) = '0.0'`, [[2]]],
  [`SELECT n FROM ${groups('d')} WHERE string(k) = '-0.0'`, []],
  [`SELECT n FROM ${groups('float(d)')} WHERE atan2(k, -1) > 3`, [[2]]],
  [`SELECT n FROM ${groups('array(d)')} WHERE string(k) = '[0.0]'`, [[2]]],
  [`SELECT n FROM ${groups('struct(d)')} WHERE string(k.d) = '-0.0'`, []],
  [`SELECT n FROM ${groups('struct(d)')} WHERE string(k.d) = '0.0' AND string(k) = '{0.0}'`, [[2]]],
  [`SELECT n FROM ${groups('d')} WHERE string(k) IN (SELECT concat(id, '.0') FROM range(1))`, [[2]]],
  [`SELECT n FROM ${groups('d')} JOIN VALUES ('0.0') v(s) ON string(k) = s`, [[2]]],
  [`SELECT * FROM (SELECT DISTINCT d FROM ${ROWS} WHERE string(d) = '-0.0') WHERE string(d) = '-0.0'`, []],
  [`SELECT * FROM (SELECT DISTINCT d FROM ${ROWS} WHERE string(d) = '-0.0' LIMIT 9) WHERE string(d) = '-0.0'`, []],
  [`SELECT count(*) FROM (SELECT DISTINCT d FROM ${ROWS} WHERE string(d) = '-0.0') WHERE string(d) = '0.0'`, [[1]]],
  [
    `WITH s AS (SELECT d, sum(double(x)) AS total FROM ${ROWS} GROUP BY d)
     SELECT total FROM s WHERE string(d) = '0.0' AND total = (SELECT max(total) FROM s WHERE string(d) = '0.0')`,
    [[12]],
  ],
])('a condition on a key sees the 0.0 of its group, and keeps or drops all its rows: %s', async (sql, expected) => {
  expect(await (await open()).rows(sql)).toEqual(expected);
});

test('such a condition still keeps a group from being computed', async () => {
  const { rows } = await open();
  expect(await rows(`SELECT sum(x / d) FROM ${ROWS} GROUP BY d HAVING abs(d) > 0`)).toEqual([[3]]);
});

test.each(["geo.city LIKE 'R%'", 'abs(geo.lat) > 1'])(
  '%s on a key that holds floats still lets its OR prune',
  (condition) => {
    const schema = 'geo STRUCT<lat: DOUBLE, city: STRING>, year INT';
    const lake = declareLake({ tables: { t: { schema, partitionedBy: ['year'] } } });
    const plan = lake.plan(`SELECT * FROM (SELECT DISTINCT * FROM t) WHERE (year = 1 AND ${condition}) OR year = 2`);
    expectScan(plan, 't').toPrune('year');
  },
);
