// Times statements of a large size beside the same at a tenth of it. Linear cost gives a ratio of about 10, or less.
// `node bench/planning.mjs [PATTERN] [SCALE]` runs the shapes whose names match, at a multiple of their usual size.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from '../dist/index.js';

const [pattern = '', scale = '1'] = process.argv.slice(2);
const root = mkdtempSync(join(tmpdir(), 'coppice-planning-'));
const items = (n, item) => Array.from({ length: n }, (_, i) => item(i));
const list = (n, item, separator = ', ') => items(n, item).join(separator);

const db = await connect({ tables: { t: join(root, 't') }, threads: 1 });
const rows = `SELECT int(id) AS a, int(id % 7) AS b, concat('s', id) AS s, int(id % 20) AS p, concat('k', id % 2) AS k
  FROM range(2000)`;
await db.write(rows, join(root, 't'), { partitionBy: ['p', 'k'] });

const query = (sql, params) => () => db.query(sql, { params });
const where = (condition, params) => query(`SELECT sum(a) FROM t WHERE ${condition}`, params);
const wideRows = (n) => `SELECT ${list(n, (i) => `id + ${i} AS c${i}`)} FROM range(10)`;

async function wide(n) {
  await db.write(wideRows(n), join(root, `wide${n}`), { mode: 'ignore' });
  return `parquet.\`${join(root, `wide${n}`)}\``;
}

/** A name, the large size, and what prepares a run of a given size. */
const SHAPES = [
  ['IN numbers', 100_000, (n) => where(`a IN (${list(n, (i) => 3 * i)})`)],
  ['IN strings', 100_000, (n) => where(`s IN (${list(n, (i) => `'s${3 * i}'`)})`)],
  [
    'IN parameters',
    100_000,
    (n) =>
      where(
        `a IN (${list(n, () => '?')})`,
        items(n, (i) => 3 * i),
      ),
  ],
  ['NOT IN', 100_000, (n) => where(`a NOT IN (${list(n, (i) => 3 * i)})`)],
  ['IN partition numbers', 100_000, (n) => where(`p IN (${list(n, (i) => 3 * i)})`)],
  ['IN partition strings', 100_000, (n) => where(`k IN (${list(n, (i) => `'k${3 * i}'`)})`)],
  ['NOT IN partition', 100_000, (n) => where(`p NOT IN (${list(n, (i) => 3 * i)})`)],
  ['OR of equalities', 5000, (n) => where(list(n, (i) => `a = ${3 * i}`, ' OR '))],
  ['OR of partition equalities', 5000, (n) => where(list(n, (i) => `p = ${3 * i}`, ' OR '))],
  ['OR of ANDs', 5000, (n) => where(list(n, (i) => `(a = ${3 * i} AND b = ${i % 7})`, ' OR '))],
  ['OR of ANDs with partitions', 5000, (n) => where(list(n, (i) => `(p = ${i} AND a > ${i})`, ' OR '))],
  ['ANDs', 5000, (n) => where(list(n, (i) => `a <> ${3 * i}`, ' AND '))],
  ['ANDs of ORs', 5000, (n) => where(list(n, (i) => `(a <> ${3 * i} OR p <> ${i})`, ' AND '))],
  [
    'CASE branches',
    5000,
    (n) => query(`SELECT sum(CASE ${list(n, (i) => `WHEN a = ${i} THEN ${i}`, ' ')} END) FROM t`),
  ],
  ['UNION ALL of constants', 1000, (n) => query(list(n, (i) => `SELECT ${i} AS x`, ' UNION ALL '))],
  ['UNION ALL of scans', 1000, (n) => query(list(n, (i) => `SELECT a FROM t WHERE p = 1 AND a = ${i}`, ' UNION ALL '))],
  ['VALUES rows', 10_000, (n) => query(`VALUES ${list(n, (i) => `(${i}, 'v${i}', ${i}.5)`)}`)],
  ['+ chain', 490, (n) => query(`SELECT sum(${list(n, (i) => (i % 2 ? 'a' : 'b'), ' + ')}) FROM t`)],
  ['|| chain', 490, (n) => query(`SELECT max(${list(n, (i) => (i % 2 ? 's' : "'-'"), ' || ')}) FROM t`)],
  [
    'wide plan',
    5000,
    async (n) => {
      const sql = `SELECT ${list(n, (i) => `c${i}`)} FROM ${await wide(n)} WHERE c1 > 2`;
      return () => db.explain(sql);
    },
  ],
  ['wide EXPLAIN', 5000, async (n) => query(`EXPLAIN EXTENDED SELECT * FROM ${await wide(n)}`)],
  [
    'wide SELECT *',
    5000,
    async (n) => {
      const run = query(`SELECT * FROM ${await wide(n)}`);
      return async () => (await run()).rows();
    },
  ],
  ['wide aggregate', 5000, async (n) => query(`SELECT ${list(n, (i) => `sum(c${i})`)} FROM ${await wide(n)}`)],
  ['wide write', 5000, (n) => () => db.write(wideRows(n), join(root, `written${n}`), { mode: 'overwrite' })],
];

async function cpuMilliseconds(run) {
  const before = process.cpuUsage();
  await run();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

const line = (name, ...cells) => console.log(name.padEnd(28), ...cells.map((cell) => String(cell).padStart(10)));

try {
  line('CPU milliseconds', '10n', 'at n', 'at 10n', 'ratio');
  for (const [name, usual, prepare] of SHAPES.filter(([name]) => new RegExp(pattern).test(name))) {
    const size = Math.round(usual * Number(scale));
    const small = await prepare(Math.round(size / 10));
    await small();
    const times = [await cpuMilliseconds(small), await cpuMilliseconds(await prepare(size))];
    line(name, size, ...times.map(Math.round), (times[1] / times[0]).toFixed(1));
  }
} finally {
  await db.close();
  rmSync(root, { recursive: true });
}
