import { existsSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Catalog } from '../../packages/coppice/src/tables/catalog.ts';
import { OpenTables } from '../../packages/coppice/src/tables/open-tables.ts';
import { Transaction } from '../../packages/writer/src/commit/transaction.ts';
import { failureOf } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { open } from './support.ts';

const newDirectory = temporaryDirectories();

/** Runs `act` just after the next call of a method, whose caller waits for it. */
function after(object, method: string, act: () => unknown) {
  const original = object[method];
  const spy = vi.spyOn(object, method).mockImplementationOnce(async function (...args) {
    const result = await original.apply(this, args);
    await act();
    return result;
  });
  onTestFinished(() => spy.mockRestore());
}

describe.each(['parquet', 'delta', 'iceberg'])('on one connection, with a table in %s,', (format) => {
  async function withTable() {
    const warehouse = newDirectory();
    const session = await open({ warehouse });
    await session.run(`CREATE TABLE t USING ${format} AS SELECT 0 AS v`);
    return {
      ...session,
      folder: `${warehouse}/t`,
      values: async () => (await session.rows('FROM t |> ORDER BY v')).flat(),
    };
  }

  test.each([
    ['insertInto', (writer) => writer.insertInto('t')],
    ['saveAsTable', (writer) => writer.format(format).saveAsTable('t')],
    ['save', (writer, folder) => writer.save(folder)],
  ])('%s from a cache is refused beside a write that the cache has yet to hear of', async (_, write) => {
    const { db, run, folder, values } = await withTable();
    const cached = db.table('t').cache();
    await cached.count();
    const overwrite = () => write(cached.write.mode('overwrite'), folder);
    let refusal;
    after(Transaction.prototype, 'close', async () => (refusal = await failureOf(overwrite())));
    await run('INSERT INTO t VALUES 1');
    expect(refusal.code).toBe('CONCURRENT_WRITE');
    await overwrite();
    expect(await values()).toEqual([0, 1]);
  });

  test('a cache hears of a write that came while it was being planned', async () => {
    const { db, run } = await withTable();
    const cached = db.table('t').cache();
    after(OpenTables.prototype, 'open', () => run('INSERT INTO t VALUES 1'));
    await cached.count();
    expect(await cached.count()).toBe(2);
  });

  test('OPTIMIZE answers though it is cancelled after its commit', async () => {
    const { db, run } = await withTable();
    await run('INSERT INTO t VALUES 1');
    const controller = new AbortController();
    after(Catalog.prototype, 'changed', () => controller.abort());
    const [{ metrics }] = (await db.query('OPTIMIZE t', { signal: controller.signal })).rows();
    expect([controller.signal.aborted, metrics.numFilesRemoved]).toEqual([true, 2n]);
  });

  test('DROP waits for a write that has begun, and leaves nothing', async () => {
    const { run, rows, folder } = await withTable();
    let dropping;
    after(Transaction.prototype, 'openStaging', async () => {
      dropping = run('DROP TABLE t');
      await vi.waitFor(async () => expect(await rows('SHOW TABLES')).toEqual([]));
    });
    await run('INSERT INTO t VALUES 1');
    await dropping;
    expect(existsSync(folder)).toBe(false);
  });
});

test('an overwrite stores what its cache showed, which a write to another table has left alone', async () => {
  const { db, run, rows } = await open({ warehouse: newDirectory() });
  await run('CREATE TABLE t AS SELECT 0 AS v', 'CREATE TABLE log (v INT)');
  let calls = 0;
  db.registerFunction('next_id', { params: [], returns: 'INT' }, () => ++calls);
  const cached = db.sql('SELECT next_id() AS v FROM t').cache();
  after(OpenTables.prototype, 'open', () => run('INSERT INTO log VALUES 1'));
  expect(await cached.collect()).toEqual([{ v: 1 }]);
  await cached.write.mode('overwrite').saveAsTable('t');
  expect(await rows('FROM t')).toEqual([[1]]);
});

test('DROP spares a table that was made in its folder while it waited', async () => {
  const warehouse = newDirectory();
  const { run, rows } = await open({ warehouse });
  await run('CREATE TABLE t AS SELECT 0 AS v');
  let dropping;
  after(Transaction.prototype, 'openStaging', async () => {
    dropping = run('DROP TABLE t');
    await vi.waitFor(async () => expect(await rows('SHOW TABLES')).toEqual([]));
    await run(`CREATE TABLE u LOCATION '${warehouse}/t'`);
  });
  await run('INSERT INTO t VALUES 1');
  expect((await dropping).warnings).toEqual([expect.stringContaining('was kept')]);
  expect(await rows('SELECT count(*) = 2 FROM u')).toEqual([[true]]);
});
