import { existsSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Catalog } from '../../packages/coppice/src/tables/catalog.ts';
import { OpenTables } from '../../packages/coppice/src/tables/open-tables.ts';
import { Transaction } from '../../packages/writer/src/commit/transaction.ts';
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
  ])('%s from a cache keeps the rows of a write that the cache has yet to hear of', async (_, write) => {
    const { db, run, folder, values } = await withTable();
    const cached = db.table('t').cache();
    await cached.count();
    const deaf = vi.spyOn(Catalog.prototype, 'changed').mockResolvedValueOnce([]);
    onTestFinished(() => deaf.mockRestore());
    await run('INSERT INTO t VALUES 1');
    await write(cached.write.mode('overwrite'), folder);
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

test('an overwrite of another folder reads the cache', async () => {
  const { db, run } = await open({ warehouse: newDirectory() });
  await run('CREATE TABLE t AS SELECT 0 AS v');
  let calls = 0;
  db.registerFunction('seen', { params: ['INT'], returns: 'INT' }, () => ++calls);
  const cached = db.sql('SELECT seen(v) AS v FROM t').cache();
  for (const folder of [newDirectory(), newDirectory()]) await cached.write.mode('overwrite').parquet(folder);
  expect(calls).toBe(1);
});
