import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();

// New York skipped 02:30 on 10 March, and had 01:30 twice on 3 November.
const ROWS = `SELECT d, t, ts, array(t, NULL) list, map(d, t) clocks, named_struct('d', d, 'ts', ts, 'days', array(d)) parts
  FROM VALUES (DATE '2024-01-05', TIMESTAMP_NTZ '2024-03-10 02:30:00', TIMESTAMP '2024-11-03 06:30:00Z'),
    (DATE '1500-12-31', TIMESTAMP_NTZ '2024-11-03 06:30:00.123', NULL) v(d, t, ts)`;
const SCHEMA = `d DATE, t TIMESTAMP_NTZ, ts TIMESTAMP, list ARRAY<TIMESTAMP_NTZ>, clocks MAP<DATE, TIMESTAMP_NTZ>,
  parts STRUCT<d: DATE, ts: TIMESTAMP, days: ARRAY<DATE>>`;

async function connectIn(zone) {
  const db = await connect({ config: { 'spark.sql.session.timeZone': zone }, values: { date: 'date' } });
  onTestFinished(() => db.close());
  return db;
}

test.each([
  ['America/New_York', 'parquet'],
  ['Asia/Tokyo', 'delta'],
  ['America/New_York', 'iceberg'],
])('in %s, rows that are read and appended to %s keep their days and clocks', async (zone, format) => {
  const [db, path] = [await connectIn(zone), newDirectory()];
  await db.write(ROWS, path, { format });
  const read = () => db.read.format(format).load(path).orderBy('d').collect();
  const [first, second] = await read();
  await db.write([first, second], path, { mode: 'append' });
  expect(await read()).toEqual([first, first, second, second]);
});

test('a schema takes a Date for a day or a clock by its UTC fields', async () => {
  const db = await connectIn('America/New_York');
  const rows = await db.sql(ROWS).collect();
  expect(await db.createDataFrame(rows, SCHEMA).collect()).toEqual(rows);
});

test.each([
  ['Asia/Tokyo', '2024-01-05T00:00:00+09:00'],
  ['America/New_York', '2024-01-05T23:00:00-05:00'],
  ['America/New_York', '2024-01-05T00:00:00Z'],
])('in %s, a Date of %s is 5 January in a write, a schema and a function', async (zone, text) => {
  const [db, path, d] = [await connectIn(zone), newDirectory(), new Date(text)];
  await db.write("SELECT DATE '2024-01-05' d", path);
  await db.write([{ d }], path, { mode: 'append' });
  db.registerFunction('given', { params: [], returns: 'DATE' }, () => d);
  const all = db.read
    .parquet(path)
    .union(db.createDataFrame([{ d }], 'd DATE'))
    .union(db.sql('SELECT given()'));
  expect(await all.distinct().collect()).toEqual([{ d: new Date('2024-01-05') }]);
});

test('the fields of structs in arrays and maps match by name', async () => {
  const [db, path] = [await connectIn('UTC'), newDirectory()];
  await db.write("SELECT 0 id, array(struct(0 a, 0 b)) l, map('k', struct(0 a, 0 b)) m", path);
  const append = (row) => db.write([row], path, { mode: 'append' });
  await append({ id: 1, l: [{ b: 1, a: 2 }, null], m: new Map([['k', { B: 3 }]]) });
  expect(await db.read.parquet(path).where('id = 1').collect()).toEqual([
    { id: 1, l: [{ a: 2, b: 1 }, null], m: new Map([['k', { a: null, b: 3 }]]) },
  ]);
  await expect(append({ l: [{ a: 1, c: 2 }] })).rejects.toThrow('"l" has no field "c"');
  await expect(append({ l: [{ b: 0.5 }] })).rejects.toThrow('"l.b" is INT');
});

const EXACT = `9007199254740993L n, 1.10 p, DATE '2024-01-05' d, TIMESTAMP '2024-11-03 06:30:00.000001Z' ts,
  TIMESTAMP_NTZ '2024-03-10 02:30:00.000001' t, array(named_struct('n', -1L, 'ts', ts)) l, map(n, t) m`;
const INTERVALS = `INTERVAL 1 DAY a, INTERVAL '-1 02:03:04.000005' DAY TO SECOND b, INTERVAL '1-2' YEAR TO MONTH c,
  array(INTERVAL 90 MINUTES) e`;
const AS_TEXT = { bigint: 'string', timestamp: 'string', date: 'string' };

test.each([
  ['numbers and times', 'parquet', EXACT, []],
  ['numbers and times', 'delta', EXACT, ['ts']],
  ['numbers and times', 'iceberg', EXACT, ['n']],
  ['partition values', 'parquet', "1 id, 9007199254740993L n, TIMESTAMP '2024-01-05 06:30:00Z' ts", ['n', 'ts']],
  ['intervals', 'parquet', INTERVALS, []],
])('%s that are read as text go back into %s unchanged', async (_, format, items, partitionBy) => {
  const [db, path] = [await connectIn('America/New_York'), newDirectory()];
  await db.write(`SELECT ${items}`, path, { format, partitionBy });
  const read = async () => (await db.query(`FROM ${format}.\`${path}\``, { values: AS_TEXT })).rows();
  const [row] = await read();
  await db.write([row], path, { mode: 'append' });
  expect(await read()).toEqual([row, row]);
});

test.each([
  [{ ts: 1704070800000000n }, 'does not tell its unit'],
  [{ ts: 'soon' }, 'CAST_INVALID_INPUT'],
  [{ n: '1.5' }, 'CAST_INVALID_INPUT'],
  [{ n: 2 ** 53 }, 'CANNOT_SAFELY_CAST'],
  [{ i: '1' }, 'CANNOT_SAFELY_CAST'],
])('an append of %o is refused', async (row, words) => {
  const [db, path] = [await connectIn('UTC'), newDirectory()];
  await db.write("SELECT 1 i, 1L n, TIMESTAMP '2024-01-05' ts", path);
  await expect(db.write([row], path, { mode: 'append' })).rejects.toThrow(words);
  expect(await db.read.parquet(path).count()).toBe(1);
});
