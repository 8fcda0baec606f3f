import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { CoppiceError } from '../../packages/core/src/index.ts';
import { afterCancelledWrites } from '../../packages/writer/src/index.ts';
import { NEW, OLD } from '../support/basics.ts';
import { REAL, readersDisk, restoreWriters, writersDisk } from '../support/disk.ts';
import { failureOf } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { askDuckDB, leftoversOf, range, readRows, treeOf, writeRows } from '../support/writing.ts';

const fresh = temporaryDirectories();
const [APPEND, OVERWRITE] = [{ mode: 'append' }, { mode: 'overwrite' }];
const diskFull = () => new CoppiceError({ code: 'DISK_FULL', message: 'The disk is full.' });

afterEach(() => {
  restoreWriters();
  vi.restoreAllMocks();
});

/** Puts `around` around every call that writers make to the disk. A flush is passed over, which keeps this quick. */
function intercept(around) {
  for (const [name, method] of Object.entries(REAL)) {
    writersDisk[name] = (...args) => around(async () => (name === 'sync' ? undefined : method(...args)), name);
  }
}

/** Runs `work` to its end just before the first call of this name. */
function before(name, work) {
  intercept(async (call, called) => {
    if (called !== name) return call();
    restoreWriters();
    await work();
    return call();
  });
}

async function oldTable() {
  const t = fresh();
  await writeRows(t, OLD);
  return t;
}

describe('an overwrite leaves the old table or the new one', () => {
  test.each([
    ['one call fails', (call, failing) => call === failing, false],
    ['one call fails after it has acted', (call, failing) => call === failing, true],
    ['every call fails from some point on', (call, failing) => call >= failing, false],
  ])('when %s', async (_, fails, acts) => {
    const template = await oldTable();
    const outcomes = new Set();
    for (let failing = 0, calls = 0; failing <= calls; failing++) {
      const t = fresh();
      cpSync(template, t, { recursive: true });
      calls = 0;
      intercept(async (call) => {
        if (!fails(calls++, failing)) return call();
        if (acts)
          await call().then(
            (result) => result?.close?.(),
            () => undefined,
          );
        throw diskFull();
      });
      const code = await writeRows(t, NEW, OVERWRITE).then(
        () => 'done',
        (error) => error.code,
      );
      const rows = await readRows(t);
      // What the caller is told is true.
      const allowed = { DISK_FULL: [OLD], COMMIT_STATE_UNKNOWN: [OLD, NEW], COMMIT_NOT_APPLIED: [NEW], done: [NEW] };
      expect(allowed[code], `call ${failing} gave ${code}`).toContainEqual(rows);
      outcomes.add(code);

      intercept((call) => call());
      await writeRows(t, [[9, 'z']], APPEND);
      expect(await readRows(t)).toEqual([...rows, [9, 'z']]);
      expect(leftoversOf(t), `call ${failing}`).toEqual([]);
    }
    expect([...outcomes].sort()).toEqual(expect.arrayContaining(['COMMIT_NOT_APPLIED', 'DISK_FULL', 'done']));
  });

  test('to a reader at every step, and shows other engines no staged file', async () => {
    const t = await oldTable();
    const seen = [];
    intercept(async (call, name) => {
      if (name === 'createIfAbsent') expect(await askDuckDB(`FROM '${t}/**/*.parquet' ORDER BY 1`)).toEqual(OLD);
      const rows = await readRows(t);
      if (String(rows) !== String(seen.at(-1))) seen.push(rows);
      return call();
    });
    await writeRows(t, NEW, OVERWRITE);
    expect(seen).toEqual([OLD, NEW]);
  });

  test('when it is cancelled', async () => {
    const t = await oldTable();
    const controller = new AbortController();
    before('finish', () => controller.abort());
    expect((await failureOf(writeRows(t, NEW, OVERWRITE, { signal: controller.signal }))).code).toBe(
      'OPERATION_CANCELED',
    );
    await afterCancelledWrites(t, undefined);
    expect([await readRows(t), leftoversOf(t)]).toEqual([OLD, []]);
  });
});

test('no old file is deleted if a staged one has been lost', async () => {
  const t = await oldTable();
  before('move', () =>
    rmSync(
      join(
        t,
        treeOf(t).find((path) => path.endsWith('.staged')),
      ),
    ),
  );
  expect((await failureOf(writeRows(t, NEW, OVERWRITE))).code).toBe('COMMIT_NOT_APPLIED');
  expect((await failureOf(writeRows(t, NEW, APPEND))).code).toBe('CORRUPT_JOURNAL');
  expect(await askDuckDB(`FROM '${t}/**/*.parquet' ORDER BY 1`)).toEqual(OLD);
});

test('new files reach the disk before the commit, and their names before an old file goes', async () => {
  const t = await oldTable();
  const steps = [];
  for (const name of ['sync', 'createIfAbsent', 'move', 'delete']) {
    writersDisk[name] = (path, ...rest) => {
      steps.push(`${name} ${path.slice(t.length).replace(/.*\.(staged|parquet|commit)$/, '$1')}`);
      return REAL[name](path, ...rest);
    };
  }
  await writeRows(t, NEW, OVERWRITE);
  const order = ['sync staged', 'createIfAbsent commit', 'move staged', 'sync /d=c', 'delete parquet'];
  expect([...new Set(steps)].filter((step) => order.includes(step))).toEqual(order);
});

describe('writers that overlap', () => {
  test('lose no append, wherever two others cut in', async () => {
    for (let at = 0, calls = 1; at < calls; at++) {
      const t = fresh();
      calls = 0;
      const cutIn = async (call) => {
        if (calls++ !== at) return call();
        intercept((inner) => inner());
        // Two, so that the second frees the number which the first took.
        for (const v of [2, 3]) await writeRows(t, [[v, 'a']], APPEND);
        intercept(cutIn);
        return call();
      };
      intercept(cutIn);
      await writeRows(t, [[1, 'a']], APPEND);
      if (at >= calls) break;
      expect(await readRows(t), `call ${at}`).toEqual(range(3, (i) => [i + 1, 'a']));
      expect(leftoversOf(t), `call ${at}`).toEqual([]);
    }
  });

  test('both succeed in different partitions', async () => {
    const t = await oldTable();
    const dynamic = { ...OVERWRITE, overwrite: { kind: 'dynamic' } };
    before('createIfAbsent', () => writeRows(t, [[5, 'a']], dynamic));
    await writeRows(t, NEW, dynamic);
    expect(await readRows(t)).toEqual([...NEW, [5, 'a']]);
  });

  test('an overwrite fails rather than remove rows that were committed while it ran', async () => {
    const t = await oldTable();
    before('createIfAbsent', () => writeRows(t, [[5, 'a']], APPEND));
    expect((await failureOf(writeRows(t, NEW, OVERWRITE))).code).toBe('CONCURRENT_WRITE');
    expect([await readRows(t), leftoversOf(t)]).toEqual([[...OLD, [5, 'a']], []]);
  });

  test('only one creates a table', async () => {
    const t = fresh();
    before('createIfAbsent', () => writeRows(t, OLD));
    expect((await failureOf(writeRows(t, NEW))).code).toBe('PATH_ALREADY_EXISTS');
    expect([await readRows(t), leftoversOf(t)]).toEqual([OLD, []]);
  });
});

describe('a query', () => {
  /** Commits an overwrite once the query has listed the table's root and is about to list `d=b`. */
  function overwriteDuringScan(t) {
    const spy = vi.spyOn(readersDisk, 'list').mockImplementation(async (path) => {
      if (path.endsWith('d=b')) {
        spy.mockRestore();
        await writeRows(t, NEW, OVERWRITE);
      }
      return REAL.list(path);
    });
  }

  test.each([
    ['a later commit', false],
    ["the table's first commit", true],
  ])('that overlaps %s fails clearly', async (_, foreign) => {
    const t = await oldTable();
    if (foreign) rmSync(join(t, '_coppice'), { recursive: true });
    const db = await connect({ tables: { t: { path: t, schema: 'v INT, d STRING', partitionedBy: ['d'] } } });
    overwriteDuringScan(t);
    expect((await failureOf(db.query('SELECT sum(v) AS s FROM t'))).code).toBe('CONCURRENT_WRITE');
    expect((await db.query('SELECT sum(v) AS s FROM t')).rows()).toEqual([{ s: 7n }]);
    await db.close();
  });

  test('whose discovery overlaps a commit discovers again', async () => {
    const t = await oldTable();
    overwriteDuringScan(t);
    expect(await readRows(t)).toEqual(NEW);
  });

  test('that scans a table twice fails if a commit comes in between', async () => {
    const t = await oldTable();
    const db = await connect({ tables: { t }, threads: 1 });
    const sql = 'SELECT v FROM t UNION ALL SELECT -v FROM t';
    await db.query(sql);
    let journalReads = 0;
    vi.spyOn(readersDisk, 'list').mockImplementation(async (path) => {
      const entries = await REAL.list(path);
      // A scan lists the journal before and after, so the first scan has just ended.
      if (path.endsWith('_coppice') && ++journalReads === 2) await writeRows(t, NEW, APPEND);
      return entries;
    });
    expect((await failureOf(db.query(sql))).code).toBe('CONCURRENT_WRITE');
    await db.close();
  });

  test('of a table without a journal lists each directory once, and opens only data', async () => {
    const t = await oldTable();
    rmSync(join(t, '_coppice'), { recursive: true });
    const [list, open] = [vi.spyOn(readersDisk, 'list'), vi.spyOn(readersDisk, 'open')];
    expect(await readRows({ path: t, schema: 'v INT, d STRING', partitionedBy: ['d'] })).toEqual(OLD);
    expect(list.mock.calls.map(([path]) => path)).toEqual([t, `${t}/d=a`, `${t}/d=b`]);
    expect(open.mock.calls.filter(([path]) => !path.endsWith('.parquet'))).toEqual([]);
  });

  test('through a glob sees an unapplied commit too', async () => {
    const t = await oldTable();
    before('move', async () => expect(await readRows(`${t}/**/*.parquet`)).toEqual(NEW));
    await writeRows(t, NEW, OVERWRITE);
    expect.assertions(1);
  });
});
