// Work that is slow out of proportion to what it reads, or that converts much on the calling thread.
import { join } from 'node:path';
import { connect } from 'coppice';

const query = (sql) => (db) => db.query(sql);
const MONTH = 'orders WHERE year = 2025 AND month = 3';
const DAY = "sales WHERE event_date = DATE '2025-01-05'";

const stream = (sql) => async (db) => {
  for await (const _ of db.stream(sql));
};
const SLOWER = 3000;

function withFunction(sql, length = 50) {
  const spin = (n) => Array.from({ length }, (_, i) => i * n).length + n;
  return (db) => {
    db.registerFunction('slow', { params: ['DOUBLE'], returns: 'DOUBLE', deterministic: length > 50 }, spin);
    return db.query(sql);
  };
}

/** Runs on a table of 500 rows, which another connection has written. */
function overColumns(count, run) {
  const prepare = async ({ folder }) => {
    const columns = Array.from({ length: count }, (_, i) => `double(id * ${i + 1} % 1001) c${i}`);
    const db = await connect();
    await db.write(`SELECT ${columns} FROM range(500)`, join(folder, 'wide'));
    await db.close();
  };
  return Object.assign((db, { folder }) => run(db.read.parquet(join(folder, 'wide')), folder), { prepare });
}

/** Each is given a connection, a `folder` that it may write and, as `prepared`, what its `prepare` returned. */
export const AWKWARD = {
  'function in a filter': withFunction(`SELECT count(*) FROM ${MONTH} AND slow(total) > 100`),
  'function as a key': withFunction(`SELECT max(n) FROM (SELECT slow(order_id), count(*) n FROM ${MONTH} GROUP BY 1)`),
  'function in a window': withFunction(
    `SELECT max(n) FROM (SELECT rank() OVER (ORDER BY slow(total)) n FROM ${MONTH})`,
  ),
  'function on pairs': withFunction(
    'SELECT count(*) FROM range(100) a JOIN range(100) b ON slow(a.id * b.id) > 9',
    SLOWER,
  ),
  'function beside a slow row': withFunction(
    "SELECT count(*) FROM range(8) WHERE slow(id) < 9 OR (repeat('a', 34) || id) RLIKE '^(a|aa)+$'",
  ),
  'function over a long array': withFunction(
    'SELECT array_max(transform(sequence(id, 200000), x -> slow(x))) FROM range(2)',
  ),
  'function after NULLs': withFunction('SELECT sum(slow(if(id < 20000, NULL, id))) FROM range(25000)', SLOWER),
  'function on partitions': withFunction(
    'SELECT count(*) FROM events WHERE slow(day(event_date) * region_id) < 0',
    SLOWER / 10,
  ),
  'long arrays in each row': query('SELECT sum(size(array_distinct(sequence(id, id + 20000)))) FROM range(100)'),
  'long constant': query('SELECT size(array_distinct(sequence(1, 2000000)))'),
  backtracking: query("SELECT repeat('a', 32) || 'b' RLIKE '^(a|aa)+$'"),
  'long values made': stream('SELECT repeat(string(id), 50000), sequence(id, id + 3000) FROM range(2000)'),
  'long values joined': stream("SELECT s FROM (SELECT repeat('x', 20000) || id s FROM range(1)), range(20000)"),
  'long values grouped': stream('SELECT collect_list(id) FROM range(10000000) GROUP BY id % 40'),
  'long lists collected': (db) =>
    db.sql(`SELECT collect_list(struct(order_id, order_ts, price)) FROM ${MONTH} GROUP BY order_id % 2`).collect(),
  'long map collected': (db) => db.sql('SELECT map_from_entries(collect_list((id, -id))) FROM range(500000)').collect(),
  'long lists shown': async (db) => {
    const { log } = console;
    console.log = () => undefined;
    const lists = db.sql(`SELECT collect_list(struct(order_id, order_ts, price)) FROM ${MONTH} GROUP BY order_id % 2`);
    await lists.show(true).finally(() => (console.log = log));
  },
  'wide pivot as Arrow': (db) =>
    db.sql(`SELECT * FROM ${MONTH}`).groupBy('product_id').pivot('store_id').sum('total').toArrow(),
  'slow text functions': query(`SELECT max(sha2(regexp_replace(repeat(id, 20), '(.)', '$1-'), 512)) FROM ${DAY}`),
  lambdas: query('SELECT sum(aggregate(sequence(1, 200), 0L, (a, b) -> a + b * id)) FROM range(50000)'),
  'sorted cross join': query(`SELECT max(n) FROM
    (SELECT rank() OVER (ORDER BY a.id * b.id) n FROM range(1500) a, range(1500) b)`),
  'grouped cross join': query('SELECT percentile(a.id * b.id, 0.5) FROM range(1500) a, range(1500) b'),
  'grouped explosion': query('SELECT count(DISTINCT n) FROM (SELECT explode(sequence(1, 10000000)) n)'),
  'running percentile': query('SELECT max(p) FROM (SELECT percentile(id, 0.5) OVER (ORDER BY id) p FROM range(4000))'),
  'window over 24 million rows': query(
    'SELECT max(n) FROM (SELECT rank() OVER (ORDER BY total, order_id) n FROM orders)',
  ),
  'distinct over 24 million rows': query('SELECT count(DISTINCT order_id), count(DISTINCT note) FROM orders'),
  'text sort of 24 million rows': stream('SELECT * FROM orders ORDER BY note'),
  'long top list': query(`SELECT sum(total) FROM (SELECT total FROM ${MONTH} ORDER BY total LIMIT 400000)`),
  'written cross join': (db, { folder }) =>
    db.write('SELECT a.id x, b.id y FROM range(1500) a, range(1500) b', folder, { mode: 'overwrite' }),
  'collected objects': (db) => db.table('orders').where('year = 2025 AND month = 3').collect(),
  'collected Arrow': (db) => db.table('orders').where('year = 2025 AND month <= 3').toArrow(),
  'written objects': Object.assign((db, { folder, prepared }) => db.write(prepared, folder, { mode: 'overwrite' }), {
    prepare: () => Array.from({ length: 500_000 }, (_, id) => ({ id, name: `name ${id}`, price: id / 8 })),
  }),
  'written Arrow lists': Object.assign(
    (db, { folder, prepared }) => db.write(prepared, folder, { mode: 'overwrite' }),
    {
      prepare: async () =>
        (await connect())
          .sql('SELECT collect_list(struct(id, string(id) s)) l FROM range(1000000) GROUP BY id % 4')
          .toArrow(),
    },
  ),
  'compressible text': async (db) => {
    await db.query("CREATE TABLE logs USING parquet AS SELECT repeat('lorem ipsum ', 800) || id body FROM range(8000)");
    await db.query('SELECT count(DISTINCT body) FROM logs');
    await db.query('SELECT body FROM logs ORDER BY body');
  },
  'dropped partitions': async (db) => {
    await db.query('CREATE TABLE parts USING parquet PARTITIONED BY (p) AS SELECT id, id p FROM range(9000)');
    await db.query('DROP TABLE parts');
  },
  'long date sequences': query(
    "SELECT sum(size(sequence(DATE '2000-01-01' + int(id), DATE '2025-01-01'))) FROM range(500)",
  ),
  '500 columns': async (db) => {
    const columns = Array.from({ length: 500 }, (_, i) => `id * ${i} c${i}`);
    await db.query(`CREATE TABLE wide USING parquet AS SELECT ${columns} FROM range(20000)`);
    await db.query('SELECT * FROM wide');
  },
  '2,000 columns summarized': overColumns(2000, (wide) => wide.summary().collect()),
  '2,000 columns described': overColumns(2000, (wide) => wide.describe().collect()),
  '10,000 columns filtered': overColumns(10_000, (wide) => wide.where('c0 > 400 AND c5 < 900').result()),
  '10,000 columns collected': overColumns(10_000, (wide) => wide.collect()),
  '10,000 columns as Arrow': overColumns(10_000, (wide) => wide.toArrow()),
  '10,000 columns streamed': overColumns(10_000, async (wide) => {
    for await (const _ of wide.stream());
  }),
  '10,000 columns written': overColumns(10_000, (wide, folder) => wide.write.parquet(join(folder, 'copy'))),
  sketches: query(`SELECT max(n), max(p) FROM
    (SELECT approx_count_distinct(id) n, approx_percentile(id, 0.5) p FROM range(200000) GROUP BY id % 20000)`),
  'partitions shown': query('SHOW PARTITIONS events'),
  'Delta commit': (db, { folder }) =>
    db.query(`CREATE TABLE d USING delta PARTITIONED BY (p) LOCATION '${folder}' AS SELECT id, id p FROM range(3000)`),
  '400 ORs': query(
    `SELECT count(*) FROM ${DAY} AND (${Array.from({ length: 400 }, (_, i) => `id % ${i + 2} = 1`).join(' OR ')})`,
  ),
};
