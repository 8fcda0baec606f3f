import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { RecordBatchReader, Schema } from 'apache-arrow';
import { afterEach, beforeAll, expect, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { toArrowSchema } from '../../packages/core/src/arrow/index.ts';
import { arrayType, atOnce, DOUBLE, INT, STRING } from '../../packages/core/src/index.ts';
import { pool } from '../../packages/executor/src/threads/pool.ts';
import { Aggregation } from '../../packages/planner/src/analyzer/grouping/aggregation.ts';
import { LeafReader } from '../../packages/scanner/src/parquet/columns/leaf-reader.ts';
import { ThriftReader } from '../../packages/scanner/src/parquet/metadata/thrift.ts';
import { schemaMessage } from '../../packages/writer/src/parquet/schema-message.ts';
import { meteredClock } from '../support/meters.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();
const meterOf = meteredClock();
const COLUMNS = 1500;
const numbers = Array.from({ length: COLUMNS }, (_, i) => i);
const ROWS = [0, 1, 2].map((id) => Object.fromEntries(numbers.map((i) => [`c${i}`, id + i])));
const NO_WORKERS = { 'coppice.parallel.threshold': '1p' };

let wide;
beforeAll(async () => {
  wide = join(newDirectory(), 'wide');
  await using db = await connect();
  await db.write(`SELECT ${numbers.map((i) => `int(id + ${i}) c${i}`)} FROM range(3)`, wide);
});
afterEach(() => vi.restoreAllMocks());

const open = (config) => connect({ tables: { wide }, threads: 2, config });

test("a footer's schema, orders and chunks are decoded over many turns", async () => {
  await using db = await open(NO_WORKERS);
  const decoded = meterOf(ThriftReader.prototype, 'struct');
  expect((await db.query('FROM wide')).rows()).toEqual(ROWS);
  expect(decoded.total).toBeGreaterThan(3 * COLUMNS);
  expect(decoded.most).toBeLessThan(COLUMNS / 4);
});

test('a batch that takes many turns does not ask its columns for their bytes in each', async () => {
  await using db = await open(NO_WORKERS);
  const read = meterOf(LeafReader.prototype, 'read');
  const asked = meterOf(LeafReader.prototype, 'fetch', undefined, 0);
  await db.query('FROM wide');
  expect(read.total / read.most).toBeGreaterThan(10);
  expect(asked.total).toBeLessThanOrEqual(4 * COLUMNS);
});

test('a wide row group reaches a worker in installments, and a narrow one whole', async () => {
  await using db = await open({ 'coppice.parallel.threshold': '1k' });
  const { calls } = vi.spyOn(Worker.prototype, 'postMessage').mock;
  const count = (matches) => calls.filter(([command]) => matches(command)).length;
  const posted = () => [count(({ request }) => request?.kind === 'tasks'), count(({ of }) => of === 'request')];
  expect((await db.query('SELECT c7 FROM wide')).rows()).toEqual([{ c7: 7 }, { c7: 8 }, { c7: 9 }]);
  expect(posted()).toEqual([1, 0]);
  expect((await db.query('SELECT * FROM wide WHERE c9 > 9')).rows()).toEqual(ROWS.slice(1));
  const [whole, installments] = posted();
  expect(whole).toBe(1);
  expect(installments).toBeGreaterThan(5);
});

test('Arrow is not asked to merge the fields of a result', async () => {
  await using db = await open(NO_WORKERS);
  const merged = meterOf(Schema.prototype, 'assign', (fields) => fields.length > 0);
  const table = await db.table('wide').toArrow();
  expect(table.toArray().map((row) => row.toJSON())).toEqual(ROWS);
  expect(merged.total).toBe(0);
});

test('a summary is analyzed over many turns, and aggregated on a worker', async () => {
  await using db = await open();
  const names = numbers.slice(0, 300).map((i) => `c${i}`);
  const added = meterOf(Aggregation.prototype, 'addAggregate');
  const { calls } = vi.spyOn(pool.calling, 'post').mock;
  const rows = await db
    .table('wide')
    .describe(...names)
    .collect();
  expect(rows.map(({ c299 }) => c299)).toEqual(['3', '300.0', '1.0', '299', '301']);
  expect(added.total).toBe(5 * names.length);
  expect(added.most).toBeLessThan(names.length / 2);
  const ends = calls.flatMap(([{ pipeline }]) => (pipeline ? [pipeline.source.kind, pipeline.sink.kind] : []));
  expect(ends).not.toContain('hashAggregate');
});

test.each([1, 2, 1024, 1025, 2500])("a write's schema of %i columns is encoded by runs, and reads as one", (length) => {
  const types = [INT, STRING, arrayType(DOUBLE)];
  const fields = Array.from({ length }, (_, i) => ({ name: `é${i}`, type: types[i % 3] }));
  const { schema } = RecordBatchReader.from(atOnce(schemaMessage(fields))).open();
  expect(String(schema)).toBe(String(toArrowSchema(fields)));
  expect([...schemaMessage(fields)]).toHaveLength(length > 1024 ? Math.ceil(length / 1024) : 0);
});
