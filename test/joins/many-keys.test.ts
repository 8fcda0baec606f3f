import { expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { queryOnce } from '../support/engine.ts';

// Among so many keys, some share a 32-bit hash.
const ROWS = 200_000;

test.each([
  ['BROADCAST', 'xxhash64(id)'],
  ['BROADCAST', 'sqrt(id)'],
  ['BROADCAST', 'struct(xxhash64(id), id)'],
  ['SHUFFLE_HASH', 'timestamp_micros(id * 4000000007)'],
])('a %s join on %s pairs each row with its own', async (hint, key) => {
  const side = `(SELECT id, ${key} AS k FROM range(${ROWS}))`;
  const sql = `SELECT /*+ ${hint}(b) */ count(*) AS pairs, count_if(a.id = b.id) AS right FROM ${side} a JOIN ${side} b USING (k)`;
  expect((await queryOnce(sql)).rows()).toEqual([{ pairs: BigInt(ROWS), right: BigInt(ROWS) }]);
});

test('two keys with one hash keep their own rows', async () => {
  const rows = "VALUES (1, 0, 'p'), (2, -1571238304, 'q'), (3, 5, 'r')";
  const sql = `SELECT a.name || b.name AS pair FROM ${rows} a(x, y, name) JOIN ${rows} b(x, y, name) USING (x, y) ORDER BY 1`;
  expect((await queryOnce(sql)).rows().map(({ pair }) => pair)).toEqual(['pp', 'qq', 'rr']);
});

test.each([
  ['EXISTS', 1998n],
  ['NOT EXISTS', 2n],
  ['id < 0 OR EXISTS', 1998n],
])('%s stops at the first match of its condition', async (quantifier, n) => {
  const db = await connect({ config: { 'coppice.parallel.threshold': '1p' } });
  let tested = 0;
  db.registerFunction('less', { params: ['BIGINT', 'BIGINT'], returns: 'BOOLEAN', deterministic: true }, (a, b) => {
    tested++;
    return a < b;
  });
  const earlier = 'SELECT 1 FROM range(2000) b WHERE a.id % 2 = b.id % 2 AND less(b.id, a.id)';
  const result = await db.query(`SELECT count(*) AS n FROM range(2000) a WHERE ${quantifier} (${earlier})`);
  expect(result.rows()).toEqual([{ n }]);
  expect(tested).toBeLessThan(20_000);
});
