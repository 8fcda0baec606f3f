import { rmSync } from 'node:fs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { Transaction } from '../../packages/writer/src/commit/transaction.ts';
import { failureOf } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { leftoversOf, readRows } from '../support/writing.ts';

const fresh = temporaryDirectories();
const APPEND = { mode: 'append' } as const;

afterEach(() => void vi.restoreAllMocks());

async function write(...args) {
  await using db = await connect({ threads: 1 });
  return await db.write(...args);
}

describe.each(['begin', 'commit'])('another write lands just before the %s of an append', (step) => {
  function meanwhile(work) {
    const real = Transaction.prototype[step];
    vi.spyOn(Transaction.prototype, step).mockImplementationOnce(async function (...args) {
      await work();
      return real.apply(this, args);
    });
  }

  test.each(["'x' AS a", '2 AS b', '2 AS a, 3 AS b'])('and starts the table with %s', async (columns) => {
    const t = fresh();
    meanwhile(() => write(`SELECT ${columns}`, t, APPEND));
    expect((await failureOf(write('SELECT 1 AS a', t, APPEND))).code).toBe('CONCURRENT_WRITE');
    expect([(await readRows(t)).length, leftoversOf(t)]).toEqual([1, []]);
  });

  test('and starts the table with the same columns', async () => {
    const t = fresh();
    const rest = `NULL AS n, INTERVAL '1' DAY AS d, INTERVAL '1' YEAR AS y, array() AS e, 1Y AS b, 1.5 AS m, x'00' AS x,
      map('k', named_struct('F', 1.5F)) AS p, TIMESTAMP_NTZ '2024-01-01' AS w, TIMESTAMP '2024-01-01' AS z`;
    meanwhile(() => write(`SELECT ${rest}, 2 AS A`, t, APPEND));
    await write(`SELECT 1 AS a, ${rest}`, t, APPEND);
    expect(await readRows(t, 'SELECT a FROM t ORDER BY 1')).toEqual([[1], [2]]);
  });

  test.each([
    ['db.write', (db, t) => db.write([{ a: 2 }], t, APPEND)],
    ['INSERT', (db) => db.query('INSERT INTO t VALUES (2)')],
  ])('and changes the columns that %s was checked against', async (_, append) => {
    const t = fresh();
    await write([{ a: 1 }], t);
    await using db = await connect({ threads: 1, tables: { t } });
    meanwhile(() => write([{ a: 'x' }], t, { mode: 'overwrite' }));
    expect((await failureOf(append(db, t))).code).toBe('CONCURRENT_WRITE');
    expect(await readRows(t)).toEqual([['x']]);
  });

  test('and starts the table again with other columns, and with the same number', async () => {
    const t = fresh();
    await write([{ a: 1 }], t);
    meanwhile(() => {
      rmSync(t, { recursive: true });
      return write([{ a: 'x' }], t);
    });
    expect((await failureOf(write([{ a: 2 }], t, APPEND))).code).toBe('CONCURRENT_WRITE');
    expect([await readRows(t), leftoversOf(t)]).toEqual([[['x']], []]);
  });
});

test('an append refuses a DOUBLE that would become an infinite FLOAT', async () => {
  const t = fresh();
  await write('SELECT 1.5F AS a', t);
  for (const a of [1e300, -1e39])
    expect((await failureOf(write([{ a }], t, APPEND))).code).toBe('CAST_OVERFLOW_IN_TABLE_INSERT');
  await write([{ a: 2.5 }, { a: Infinity }, { a: null }, { a: Number.NaN }], t, APPEND);
  expect((await readRows(t)).flat()).toEqual([null, 1.5, 2.5, Infinity, Number.NaN]);
});

test.each([
  'array(?)',
  "named_struct('n', 1, 'x', ?)",
  "map('k', ?)",
  'map(?, 1)',
  "array(named_struct('xs', array(NULL, ?)), NULL)",
])('and one inside %s', async (shape) => {
  const t = fresh();
  const holding = (number) => `SELECT ${shape.replace('?', number)} AS a`;
  await write(holding('1.5F'), t);
  expect((await failureOf(write(holding('-1e39D'), t, APPEND))).code).toBe('CAST_OVERFLOW_IN_TABLE_INSERT');
  for (const number of ['2.5D', "double('Infinity')", "double('NaN')"]) await write(holding(number), t, APPEND);
  expect(await readRows(t, 'SELECT count(*) FROM t')).toEqual([[4n]]);
});

test('a column of only NULLs warns, and a later value is told the way out', async () => {
  const t = fresh();
  expect((await write([{ a: 1, b: null }], t)).warnings).toEqual([expect.stringContaining('"b" has only NULLs')]);
  expect((await failureOf(write([{ a: 2, b: 5 }], t, APPEND))).hint).toContain('Overwrite the table');
  await write(`SELECT a, CAST(b AS INT) AS b FROM parquet.\`${t}\``, t, { mode: 'overwrite' });
  await write([{ a: 2, b: 5 }], t, APPEND);
  expect(await readRows(t, 'SELECT b FROM t ORDER BY a')).toEqual([[null], [5]]);
});

test('the two zeros are two partitions', async () => {
  const t = fresh();
  await write('SELECT * FROM VALUES (1, -0D), (2, 0D), (3, 0D) t(i, p)', t, { partitionBy: ['p'] });
  await using db = await connect({ tables: { t } });
  expect((await db.query('SELECT p FROM t ORDER BY i')).rows()).toEqual([{ p: -0 }, { p: 0 }, { p: 0 }]);
});
