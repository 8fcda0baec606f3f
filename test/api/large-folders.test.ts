import { Dir, linkSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { atOnce } from '../../packages/core/src/index.ts';
import { formatEntry, storageFor } from '../../packages/storage/src/index.ts';
import { failureOf } from '../support/engine.ts';
import { meteredClock } from '../support/meters.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { range } from '../support/writing.ts';

const newDirectory = temporaryDirectories();
const NAMES = 5000;
const FILE = (i) => `part-${i}.parquet`;
const PARTITION = (i) => `p=${i}/part-0.parquet`;

let seed;
beforeAll(async () => {
  const folder = newDirectory();
  await using db = await connect();
  await db.write('SELECT 1 AS x', folder);
  seed = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith('.parquet')),
  );
});
const meterOf = meteredClock();
afterEach(() => vi.restoreAllMocks());

function tableOf(nameOf) {
  const table = newDirectory();
  for (const path of range(NAMES, (i) => join(table, nameOf(i)))) {
    mkdirSync(dirname(path), { recursive: true });
    linkSync(seed, path);
  }
  return table;
}

function expectPaced({ total, most }) {
  expect(total).toBeGreaterThanOrEqual(NAMES);
  expect(most).toBeLessThan(NAMES / 2);
}

const valuesOf = async (db, sql) => (await db.query(sql)).rows().flatMap(Object.values);

describe.each([
  ['', {}],
  [' with allowedPaths', { allowedPaths: ['/'] }],
])('a large directory%s', (_, options) => {
  const [files, partitions] = [FILE, PARTITION].map((nameOf) => {
    let table;
    return () => (table ??= tableOf(nameOf));
  });

  test.each([
    ['of files', () => `SELECT count(*) FROM parquet.\`${files()}\``, [BigInt(NAMES)]],
    ['under a pattern', () => `SELECT count(*) FROM parquet.\`${files()}/part-?7*\``, [499n]],
    ['of partitions', () => `SELECT p FROM parquet.\`${partitions()}\` WHERE p % 2000 = 7`, [2007, 4007, 7]],
    ['in order', () => `SELECT p FROM parquet.\`${partitions()}\` ORDER BY p DESC LIMIT 2`, [4999, 4998]],
  ])('%s is read over many turns', async (_, sql, expected) => {
    await using db = await connect({ ...options, threads: 1 });
    const statement = sql();
    const read = meterOf(Dir.prototype, 'readSync');
    expect(await valuesOf(db, statement)).toEqual(expected);
    expectPaced(read);
  });

  test.each([
    ['a query', (db, signal) => db.query(`SELECT * FROM parquet.\`${files()}\``, { signal })],
    ['a pattern', (db, signal) => db.query(`SELECT * FROM parquet.\`${files()}/part-?\``, { signal })],
    ['a write', (db, signal) => db.write('SELECT 2 AS x', files(), { mode: 'append', signal })],
  ])('is closed unread when %s is cancelled', async (_, run) => {
    await using db = await connect(options);
    const controller = new AbortController();
    const [listings, close] = [new Set(), vi.spyOn(Dir.prototype, 'closeSync')];
    const { readSync } = Dir.prototype;
    const read = vi.spyOn(Dir.prototype, 'readSync').mockImplementation(function () {
      // The hint for a missing path reads some names too.
      if (this.path === files() && read.mock.contexts.filter((each) => each === this).length > 2500) controller.abort();
      listings.add(this);
      return readSync.call(this);
    });
    expect((await failureOf(run(db, controller.signal))).code).toBe('OPERATION_CANCELED');
    expect(read.mock.contexts.filter((each) => each === read.mock.contexts.at(-1)).length).toBeLessThan(3000);
    expect(close).toHaveBeenCalledTimes(listings.size);
  });
});

test('a pattern matches a large directory over many turns, at every depth', async () => {
  const table = tableOf(PARTITION);
  const matched = meterOf(RegExp.prototype, 'test', (text) => /^p=\d+\/part/.exec(text) !== null);
  const expected = range(NAMES, (i) => join(table, PARTITION(i))).sort();
  expect(await storageFor(table).glob(`${table}/**/part-?.parquet`)).toEqual(expected);
  expectPaced(matched);
});

test.each([
  ['shown', (db, table) => db.query(`SHOW PARTITIONS parquet.\`${table}\``)],
  ['appended to', (db, table) => db.write('SELECT 2 AS x, 7 AS p', table, { mode: 'append' })],
  ['overwritten', (db, table) => db.write('SELECT 2 AS x, 7 AS p', table, { mode: 'overwrite', partitionBy: ['p'] })],
])('partitions are told apart over many turns when they are %s', async (_, run) => {
  const table = tableOf(PARTITION);
  await using db = await connect();
  const parsed = meterOf(String.prototype, 'indexOf', (text) => text === '=');
  await run(db, table);
  expectPaced(parsed);
});

test('a dropped table is read over many turns, and goes', async () => {
  const [table, warehouse] = [tableOf(FILE), newDirectory()];
  await using db = await connect({ warehouse });
  await db.query('CREATE TABLE t (x INT) USING parquet');
  renameSync(table, join(warehouse, 't', 'more'));
  const read = meterOf(Dir.prototype, 'readSync');
  await db.query('DROP TABLE t');
  expectPaced(read);
  expect(readdirSync(warehouse)).not.toContain('t');
});

test('a long entry of the journal is the JSON of the whole', () => {
  const add = range(600, (i) => ({ staged: `${i}.staged`, path: `d=é"/${i}` }));
  const entry = { write: 'w', add, remove: range(512, FILE) };
  expect(String(atOnce(formatEntry(entry)))).toBe(`${JSON.stringify({ version: 1, ...entry })}\n`);
});
