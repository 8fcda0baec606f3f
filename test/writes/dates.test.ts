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
