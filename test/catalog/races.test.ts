import { cpSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Warehouse } from '../../packages/coppice/src/catalog/warehouse.ts';
import { OutgoingTable } from '../../packages/coppice/src/commands/outgoing-table.ts';
import { PreparedQuery } from '../../packages/coppice/src/session/prepared-query.ts';
import { Catalog } from '../../packages/coppice/src/tables/catalog.ts';
import { OpenTables } from '../../packages/coppice/src/tables/open-tables.ts';
import { Journal, JournalWriter } from '../../packages/storage/src/index.ts';
import { Transaction } from '../../packages/writer/src/commit/transaction.ts';
import { newWriteId } from '../../packages/writer/src/commit/write-id.ts';
import { StagedFiles } from '../../packages/writer/src/files/staged-files.ts';
import { failureOf } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { leftoversOf, treeOf } from '../support/writing.ts';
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

/** The same, just before it. */
function before(object, method: string, act: () => unknown) {
  const original = object[method];
  const spy = vi.spyOn(object, method).mockImplementationOnce(async function (...args) {
    await act();
    return original.apply(this, args);
  });
  onTestFinished(() => spy.mockRestore());
}

/** Runs `act` once a replacement has found its old table unchanged, and before the catalog has the new one. */
function beforeSwap(act: () => unknown) {
  before(OutgoingTable.prototype, 'giveWay', () => before(Warehouse.prototype, 'update', act));
}

const outcomeOf = (work: Promise<unknown>) =>
  work.then(
    () => 'done',
    (error) => error.code,
  );

/** Runs statements as another process would, which waits for no write of this one. Gives the step that shows them. */
async function elsewhere(warehouse: string, ...statements: string[]) {
  const copy = newDirectory();
  cpSync(warehouse, copy, { recursive: true });
  await (await open({ warehouse: copy })).run(...statements);
  return () => {
    rmSync(warehouse, { recursive: true });
    cpSync(copy, warehouse, { recursive: true });
  };
}

const FORMATS = ['parquet', 'delta', 'iceberg'];

describe.each(FORMATS)('on one connection, with a table in %s,', (format) => {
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
    expect(await outcomeOf(run('INSERT INTO t VALUES 1'))).toBe('CONCURRENT_WRITE');
    await dropping;
    expect(existsSync(folder)).toBe(false);
  });
});

describe.each(FORMATS)('a table in %s', (format) => {
  const create = (query: string) => `CREATE OR REPLACE TABLE t USING ${format} PARTITIONED BY (p) AS ${query}`;
  const ADD_COLUMN = create('SELECT v, 0 AS w, p FROM t');
  const TO_PARQUET = 'CREATE OR REPLACE TABLE t AS SELECT v, 0 AS w, p FROM t';

  async function withTable(config = {}) {
    const warehouse = newDirectory();
    const session = await open({ warehouse, config });
    await session.run(create('FROM VALUES (0, 0), (1, 1) AS x(v, p)'));
    const values = async () => (await session.rows('SELECT v FROM t ORDER BY v')).flat();
    return { ...session, warehouse, folder: `${warehouse}/t`, values };
  }

  describe('is not replaced', () => {
    test.each([
      [ADD_COLUMN, 'INSERT INTO t VALUES (2, 1)', [0, 1, 2]],
      [TO_PARQUET, 'INSERT INTO t VALUES (2, 1)', [0, 1, 2]],
      [ADD_COLUMN, 'ALTER TABLE t DROP PARTITION (p = 0)', [1]],
      [TO_PARQUET, create('SELECT 7 AS v, 1 AS other, 1 AS p'), [7]],
    ])('by %s, once it has been read, after %s', async (replacement, other, expected) => {
      const { run, code, values, warehouse } = await withTable();
      after(StagedFiles.prototype, 'finishAll', () => run(other));
      expect(await code(replacement)).toBe('CONCURRENT_WRITE');
      expect([await values(), readdirSync(warehouse).length]).toEqual([expected, 2]);
    });

    test('by a query that was planned before an INSERT', async () => {
      const { run, code, values } = await withTable();
      after(PreparedQuery, 'prepare', () => run('INSERT INTO t VALUES (2, 1)'));
      expect([await code(ADD_COLUMN), await values()]).toEqual(['CONCURRENT_WRITE', [0, 1, 2]]);
    });

    test('from a cache that has yet to hear of an INSERT', async () => {
      const { db, run, values } = await withTable();
      const cached = db.sql('SELECT v, 0 AS w, p FROM t').cache();
      await cached.count();
      let replacing;
      before(Catalog.prototype, 'changed', async () => {
        const staged = new Promise((resolve) => after(StagedFiles.prototype, 'finishAll', () => resolve(undefined)));
        replacing = outcomeOf(cached.write.mode('overwrite').saveAsTable('t'));
        await staged;
      });
      await run('INSERT INTO t VALUES (2, 1)');
      expect([await replacing, await values()]).toEqual(['CONCURRENT_WRITE', [0, 1, 2]]);
    });

    test('while another process is about to commit', async () => {
      const { code, values, folder, warehouse } = await withTable();
      before(OutgoingTable.prototype, 'giveWay', async () => {
        const commit = await elsewhere(warehouse, 'INSERT INTO t VALUES (2, 1)');
        mkdirSync(`${folder}/_coppice/${newWriteId()}`, { recursive: true });
        after(Journal.prototype, 'contents', commit);
      });
      expect([await code(TO_PARQUET), await values()]).toEqual(['CONCURRENT_WRITE', [0, 1, 2]]);
    });

    test('after a DROP', async () => {
      const { code, rows, warehouse } = await withTable();
      after(Catalog.prototype, 'changed', async () => (await elsewhere(warehouse, 'DROP TABLE t'))());
      expect(await code(ADD_COLUMN)).toBe('CONCURRENT_WRITE');
      expect([await rows('SHOW TABLES'), readdirSync(warehouse)]).toEqual([[], ['_coppice-catalog']]);
    });
  });

  test('holds back an INSERT while its folder is swapped, and then refuses it', async () => {
    const { run, values, warehouse } = await withTable();
    let inserting;
    beforeSwap(async () => {
      inserting = outcomeOf(run('INSERT INTO t VALUES (2, 1)'));
      // Three more writes give it the turns to commit, if nothing holds it back.
      await run('CREATE TABLE u AS SELECT 1 AS v', 'INSERT INTO u VALUES 2', 'DROP TABLE u');
    });
    await run(TO_PARQUET);
    expect([await inserting, await values(), readdirSync(warehouse).length]).toEqual(['CONCURRENT_WRITE', [0, 1], 2]);
  });

  test('keeps its old folder if another process commits there during the swap', async () => {
    const { run, rows, folder, warehouse } = await withTable();
    beforeSwap(async () => (await elsewhere(warehouse, 'INSERT INTO t VALUES (2, 1)'))());
    expect((await run(TO_PARQUET)).warnings).toEqual([expect.stringContaining(`${folder} was kept`)]);
    expect((await rows(`SELECT v FROM ${format}.\`${folder}\` ORDER BY v`)).flat()).toEqual([0, 1, 2]);
    await run("CREATE OR REPLACE TABLE t AS SELECT 'third' AS w");
    expect(await rows('SELECT * FROM t')).toEqual([['third']]);
    expect((await rows(`SELECT v FROM ${format}.\`${folder}\` ORDER BY v`)).flat()).toEqual([0, 1, 2]);
  });

  describe.each([
    ['is dropped', ['DROP TABLE t']],
    ['is made again', ['DROP TABLE t', create("SELECT 'new' AS v, 1 AS p")]],
    ['is replaced', ["CREATE OR REPLACE TABLE t AS SELECT 'new' AS v"]],
  ])('that %s takes nothing', (_, statements) => {
    test.each([
      ['an INSERT', ({ run }) => run('INSERT INTO t VALUES (2, 1)')],
      ['an overwrite', ({ run }) => run('INSERT OVERWRITE t VALUES (2, 1)')],
      ['a write to its path', ({ db, folder }) => db.write('SELECT 2 AS v, 1 AS p', folder, { mode: 'append' })],
    ])('from %s that was being planned', async (_, write) => {
      const table = await withTable();
      let tree;
      after(PreparedQuery, 'prepare', async () => {
        await table.run(...statements);
        tree = treeOf(table.warehouse);
      });
      expect(await outcomeOf(write(table))).toBe('CONCURRENT_WRITE');
      expect(treeOf(table.warehouse)).toEqual(tree);
    });

    test.each([
      ['begin', Transaction],
      ['openStaging', Transaction],
      ['finishAll', StagedFiles],
    ])("from another process's INSERT that is past %s", async (step, { prototype }) => {
      const { code, warehouse } = await withTable();
      const show = await elsewhere(warehouse, ...statements);
      let tree;
      after(prototype, step, () => {
        show();
        tree = treeOf(warehouse);
      });
      expect(await code('INSERT INTO t VALUES (2, 1)')).toBe('CONCURRENT_WRITE');
      expect(treeOf(warehouse)).toEqual(tree);
    });
  });

  test('that is made again loses no partition to a DROP PARTITION of the old one', async () => {
    const { run, code, values } = await withTable();
    after(OpenTables.prototype, 'open', () => run('DROP TABLE t', create("SELECT 'new' AS v, 1 AS p")));
    expect(await code('ALTER TABLE t DROP IF EXISTS PARTITION (p = 1)')).toBe('CONCURRENT_WRITE');
    expect(await values()).toEqual(['new']);
  });

  test('takes an INSERT beside ANALYZE', async () => {
    const { run, values } = await withTable();
    after(PreparedQuery, 'prepare', () => run('ANALYZE TABLE t COMPUTE STATISTICS'));
    await run('INSERT INTO t VALUES (2, 1)');
    expect(await values()).toEqual([0, 1, 2]);
  });

  test.each([
    ['static', 'INSERT OVERWRITE t SELECT v + 10, p FROM t', 'CONCURRENT_WRITE', [1]],
    ['dynamic', 'INSERT OVERWRITE t SELECT v + 10, p FROM t', 'CONCURRENT_WRITE', [1]],
    ['static', 'INSERT OVERWRITE t PARTITION (p = 0) SELECT v FROM t WHERE p = 0', 'CONCURRENT_WRITE', [1]],
    ['static', 'INSERT OVERWRITE t PARTITION (p = 1) SELECT v + 10 FROM t WHERE p = 1', 'done', [11]],
    ['dynamic', 'INSERT OVERWRITE t SELECT v + 10, 2 FROM t WHERE p = 1', 'done', [1, 11]],
  ])('gets no dropped partition back from the %s %s', async (mode, overwrite, outcome, expected) => {
    const { run, values } = await withTable({ 'spark.sql.sources.partitionOverwriteMode': mode });
    after(StagedFiles.prototype, 'finishAll', () => run('ALTER TABLE t DROP PARTITION (p = 0)'));
    expect([await outcomeOf(run(overwrite)), await values()]).toEqual([outcome, expected]);
  });
});

test('an overwrite from a cache is refused beside a DROP PARTITION that the cache has yet to hear of', async () => {
  const { db, run, rows } = await open({ warehouse: newDirectory() });
  await run('CREATE TABLE t PARTITIONED BY (p) AS SELECT id AS v, id AS p FROM range(2)');
  const cached = db.table('t').cache();
  await cached.count();
  let outcome;
  before(Catalog.prototype, 'changed', async () => {
    outcome = await outcomeOf(cached.write.mode('overwrite').insertInto('t'));
  });
  await run('ALTER TABLE t DROP PARTITION (p = 0)');
  expect([outcome, await rows('SELECT int(v) FROM t')]).toEqual(['CONCURRENT_WRITE', [[1]]]);
});

test('a write that has drafted its entry does not bring back a folder that another process dropped', async () => {
  const warehouse = newDirectory();
  const { run, code } = await open({ warehouse });
  await run('CREATE TABLE t PARTITIONED BY (p) AS SELECT 0 AS v, 0 AS p');
  after(JournalWriter.prototype, 'draft', await elsewhere(warehouse, 'DROP TABLE t'));
  expect([await code('INSERT INTO t VALUES (1, 1)'), readdirSync(warehouse)]).toEqual([
    'CONCURRENT_WRITE',
    ['_coppice-catalog'],
  ]);
});

test('a write commits no entry whose staged files have gone, though its staging folder is there', async () => {
  const warehouse = newDirectory();
  const { run, code, rows } = await open({ warehouse });
  await run('CREATE TABLE t AS SELECT 0 AS v');
  after(StagedFiles.prototype, 'finishAll', () => {
    for (const path of treeOf(warehouse)) if (path.endsWith('.staged')) rmSync(`${warehouse}/${path}`);
  });
  expect(await code('INSERT INTO t VALUES 1')).toBe('CONCURRENT_WRITE');
  expect([await rows('FROM t'), leftoversOf(`${warehouse}/t`)]).toEqual([[[0]], []]);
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
  expect(await outcomeOf(run('INSERT INTO t VALUES 1'))).toBe('CONCURRENT_WRITE');
  expect((await dropping).warnings).toEqual([expect.stringContaining('was kept')]);
  expect(await rows('FROM u')).toEqual([[0]]);
});
