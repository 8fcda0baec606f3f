// Statements of thousands of terms, as programs generate them.
import { col, sql } from 'coppice';

const DAY = "sales WHERE event_date = DATE '2025-01-05'";
const items = (n, item) => Array.from({ length: n }, (_, i) => item(i));
const list = (n, item, separator = ', ') => items(n, item).join(separator);
const ids = (n) => items(n, (i) => 7 * i);
const pairs = (n) => list(n, (i) => `(id = ${i} AND region_id = ${i % 50})`, ' OR ');
const everyMonth = (i) => new Date(Date.UTC(2025, i, 5)).toISOString().slice(0, 10);

/** Making the statement is the program's own work, so it is left out of the measurement. */
const prepared = (prepare, run) => Object.assign((db, { prepared }) => run(db, prepared), { prepare });
const query = (text) => prepared(text, (db, statement) => db.query(statement));

/** Each is given a connection and, as `prepared`, what its `prepare` returned. */
export const LONG_STATEMENTS = {
  'IN of 400,000 numbers': query(() => `SELECT count(*) FROM ${DAY} AND id IN (${ids(400_000)})`),
  'IN of 100,000 strings': query(
    () => `SELECT count(*) FROM products WHERE brand IN (${list(100_000, (i) => `'b${i}'`)})`,
  ),
  'IN of 400,000 parameters': prepared(
    () => [`SELECT count(*) FROM ${DAY} AND id IN (${list(400_000, () => '?')})`, { params: ids(400_000) }],
    (db, args) => db.query(...args),
  ),
  'IN of 400,000 in a template': query(
    () => sql`SELECT count(*) FROM sales WHERE event_date = DATE '2025-01-05' AND id IN (${sql.join(ids(400_000))})`,
  ),
  'isin of 50,000': prepared(
    () => col('id').isin(ids(50_000)),
    (db, test) => db.table('sales').where("event_date = DATE '2025-01-05'").where(test).count(),
  ),
  'IN of 100,000 partitions': query(
    () => `SELECT count(*) FROM orders WHERE year = 2025 AND month IN (${ids(100_000)})`,
  ),
  'IN of 10,000 days as text': query(
    () => `SELECT count(*) FROM sales WHERE event_date IN (${list(10_000, (i) => `'${everyMonth(i)}'`)})`,
  ),
  'VALUES of 100,000 rows': query(
    () => `SELECT count(*), max(b) FROM VALUES ${list(100_000, (i) => `(${i}, 'b${i}')`)} t(a, b)`,
  ),
  'INSERT of 10,000 rows': prepared(
    () => `INSERT INTO inserted VALUES ${list(10_000, (i) => `(${i}, 'b${i}', ${i}.5, DATE '2024-01-01')`)}`,
    async (db, statement) => {
      await db.query('CREATE TABLE inserted (a BIGINT, b STRING, c DOUBLE, d DATE) USING parquet');
      await db.query(statement);
    },
  ),
  'slow constant in VALUES': query(() => 'VALUES (size(array_distinct(sequence(1, 2000000))))'),
  'IN of 100,000 in GROUP BY': query(() => `SELECT count(*) FROM stores GROUP BY store_id IN (${ids(100_000)})`),
  'IN of 100,000 in ORDER BY': query(() => `SELECT store_id FROM stores ORDER BY store_id IN (${ids(100_000)})`),
  'IN of 100,000 unaliased': query(() => `SELECT store_id IN (${ids(100_000)}) FROM stores`),
  'IN of 100,000 rows': query(
    () => `SELECT count(*) FROM ${DAY} AND (id, region_id) IN (${list(100_000, (i) => `(${i}, ${i % 50})`)})`,
  ),
  'IN of 50,000 in a view': prepared(
    () => `CREATE VIEW listed AS SELECT * FROM stores WHERE store_id IN (${ids(50_000)})`,
    async (db, statement) => {
      await db.query(statement);
      await db.query('SELECT count(*) FROM listed');
    },
  ),
  'IN of 200,000 under a compared aggregate': query(
    () => `WITH s AS (SELECT store_id, avg(store_id / 3) a FROM stores WHERE store_id IN (${ids(200_000)}) GROUP BY 1)
      SELECT * FROM s WHERE a = (SELECT max(a) FROM s)`,
  ),
  'UNION ALL of 10,000': query(() => list(10_000, (i) => `SELECT ${i} a`, ' UNION ALL ')),
  '30,000 CTEs': query(() => `WITH ${list(30_000, (i) => `c${i} AS (SELECT ${i} a)`)} SELECT * FROM c7`),
  '400 subqueries': query(() => `SELECT ${list(400, (i) => `(SELECT max(store_id) + ${i} FROM stores) c${i}`)}`),
  '50,000 select items': query(() => `SELECT ${list(50_000, (i) => `store_id + ${i} c${i}`)} FROM stores`),
  '40,000 aggregates': query(() => `SELECT ${list(40_000, (i) => `sum(store_id + ${i}) c${i}`)} FROM stores`),
  '20,000 window calls': query(
    () => `SELECT ${list(20_000, (i) => `sum(store_id + ${i}) OVER (ORDER BY store_id) c${i}`)} FROM stores`,
  ),
  '10,000 sort keys': query(() => `SELECT store_id FROM stores ORDER BY ${list(10_000, (i) => `store_id % ${i + 1}`)}`),
  'AND of 80,000': query(
    () => `SELECT count(*) FROM stores WHERE ${list(80_000, (i) => `store_id <> ${-i}`, ' AND ')}`,
  ),
  'EXPLAIN of 15,000 key pairs': query(() => `EXPLAIN SELECT count(*) FROM ${DAY} AND (${pairs(15_000)})`),
  'CASE of 50,000 branches': query(
    () => `SELECT max(CASE store_id ${list(50_000, (i) => `WHEN ${i} THEN ${3 * i}`, ' ')} END) FROM stores`,
  ),
  'CASE of 80,000 branches in a filter': query(
    () =>
      `SELECT count(*) FROM stores WHERE CASE store_id ${list(80_000, (i) => `WHEN ${i} THEN ${3 * i}`, ' ')} END > 5`,
  ),
  'OR of 100,000 keys': query(
    () => `SELECT count(*) FROM stores WHERE ${list(100_000, (i) => `store_id = ${i}`, ' OR ')}`,
  ),
  'OR of 20,000 on a computed column': query(
    () => `SELECT count(*) FROM stores WHERE ${list(20_000, (i) => `store_id + 1 = ${-i}`, ' OR ')}`,
  ),
  'OR of 80,000 partitions': query(
    () => `SELECT count(*) FROM orders WHERE ${list(80_000, (i) => `(year = ${i} AND month = ${i % 12})`, ' OR ')}`,
  ),
  'OR of 15,000 key pairs': query(() => `SELECT count(*) FROM ${DAY} AND (${pairs(15_000)})`),
  'self-join of 10,000 key pairs': query(
    () => `WITH v AS (SELECT * FROM ${DAY} AND (${pairs(10_000)})) SELECT count(*) FROM v a JOIN v b ON a.id = b.id`,
  ),
  'array of 100,000': query(() => `SELECT count(*) FROM stores WHERE array_contains(array(${ids(100_000)}), store_id)`),
  'array parameter of 500,000': prepared(
    () => [ids(500_000)],
    (db, params) => db.query('SELECT count(*) FROM stores WHERE array_contains(?, store_id)', { params }),
  ),
  'constant from 4 MB': query(() => `SELECT size(split('${'ab,'.repeat(1_400_000)}', ','))`),
  'literal of 2 million escapes': query(() => `SELECT '${String.raw`\n`.repeat(2_000_000)}' a`),
};
