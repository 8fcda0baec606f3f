import { describe, expect, test } from 'vitest';
import { NEW, OLD, range } from '../../support/basics.ts';
import { oneInTen, refusal } from './proxy.mjs';
import { never, onFirst, rowsOf, useS3 } from './support.ts';

const s3 = useS3();
const [APPEND, OVERWRITE] = [{ mode: 'append' }, { mode: 'overwrite' }];
/** It makes two parts. */
const LARGE = 'SELECT xxhash64(id) AS a, xxhash64(id, 1) AS b FROM range(1100000)';
const LARGE_LAYOUT = { rowGroupRows: 100_000, compression: 'uncompressed' };

const write = (db, t, rows, options = {}) =>
  db.write(`SELECT * FROM VALUES ${rows.map(([v, d]) => `(${v}, '${d}')`)} AS t(v, d)`, t, {
    partitionBy: ['d'],
    ...options,
  });
const read = async (path) => {
  const t = { path, schema: 'v INT, d STRING', partitionedBy: ['d'] };
  return rowsOf(await s3.direct({ tables: { t } }), 'SELECT * FROM t ORDER BY 1');
};
/** What a table holds besides its data, `_SUCCESS` and the marker of its last commit. */
const leftovers = async (t) => {
  const others = (await s3.admin.keys(t)).filter((key) => !key.endsWith('.parquet') && key !== '_SUCCESS');
  return others.filter((key) => key !== others.findLast((each) => each.endsWith('.commit')));
};
const outcomeOf = (promise) =>
  promise.then(
    () => 'done',
    (error) => error.code,
  );

async function oldTable() {
  const t = s3.fresh();
  await write(await s3.direct(), t, OLD);
  return t;
}

describe('a write', () => {
  test('obeys each mode', async () => {
    const [t, db] = [await oldTable(), await s3.open()];
    expect(await outcomeOf(write(db, t, NEW))).toBe('PATH_ALREADY_EXISTS');
    await write(db, t, NEW, { mode: 'ignore' });
    expect(await read(t)).toEqual(OLD);
    await write(db, t.replace('s3:', 's3a:'), NEW, APPEND);
    expect(await read(t)).toEqual([...OLD, ...NEW]);
    await write(db, t, [[5, 'b']], { ...OVERWRITE, partitionOverwriteMode: 'dynamic' });
    expect(await read(t)).toEqual([OLD[0], NEW[1], [5, 'b']]);
    await write(db, t, NEW, OVERWRITE);
    expect([await read(t), await leftovers(t)]).toEqual([NEW, []]);
  });

  test('keeps any text as text, in keys, headers and XML', async () => {
    const values = ['a+b', 'a b ', 'a/b', '..', '%3A', '<Key>&amp;"', 'line\r\nbreak', 'ü😀?#', '007'];
    const db = await s3.open({ warehouse: `${s3.fresh()}/a <b> &amp; ü+` });
    await db.query('CREATE TABLE t (v INT) PARTITIONED BY (d STRING)');
    await db.query(`INSERT INTO t VALUES ${values.map((_, i) => `(${i}, ?)`)}`, { params: values });
    expect((await rowsOf(db, 'SELECT d FROM t ORDER BY v')).flat()).toEqual(values);
    await db.query('DROP TABLE t');
    expect((await s3.admin.keys(s3.bucket)).filter((key) => key.includes('/t/'))).toEqual([]);
  });

  test('needs no rights above its table', async () => {
    const bucket = await s3.admin.newBucket();
    await s3.admin.allowAnyone(bucket, 'team/t', ['s3:GetObject', 's3:PutObject', 's3:DeleteObject']);
    const t = `${bucket}/team/t`;
    const db = await s3.open({ s3: { credentials: 'anonymous' }, tables: { t } });
    await write(db, t, OLD);
    await write(db, t, NEW, OVERWRITE);
    expect(await rowsOf(db, 'SELECT * FROM t ORDER BY 1')).toEqual(NEW);
    expect(await outcomeOf(write(db, `${bucket}/other`, NEW))).toBe('PERMISSION_DENIED');
  });
});

describe('an overwrite leaves the old table or the new one', () => {
  const TRUTHS = {
    STORAGE_UNAVAILABLE: [OLD],
    COMMIT_STATE_UNKNOWN: [OLD, NEW],
    COMMIT_NOT_APPLIED: [NEW],
    done: [NEW],
  };

  test.each([
    ['any one request fails after it has acted', (call, failing) => call === failing, true],
    ['every request fails from some point on, as in a crash', (call, failing) => call >= failing, false],
  ])('when %s', async (_, fails, acts) => {
    const [t, healthy] = [await oldTable(), await s3.direct()];
    const db = await s3.open({ requests: { retries: 0 } });
    const outcomes = new Set();
    for (let failing = 0, calls = 0; failing <= calls; failing++) {
      calls = 0;
      s3.proxy.handle = async (_call, forward) => {
        if (!fails(calls++, failing)) return forward();
        if (acts) await forward();
        return refusal(500, 'InternalError');
      };
      const outcome = await outcomeOf(write(db, t, NEW, OVERWRITE));
      const rows = await read(t);
      expect(TRUTHS[outcome], `request ${failing} gave ${outcome}`).toContainEqual(rows);
      outcomes.add(outcome);
      if (s3.proxy.calls.splice(0).every(({ method }) => method !== 'PUT')) continue;
      // The next write finishes what is committed, and clears the rest away.
      await write(healthy, t, OLD, OVERWRITE);
      expect([await read(t), await leftovers(t)], `request ${failing}`).toEqual([OLD, []]);
    }
    expect([...outcomes].sort()).toEqual(
      Object.keys(TRUTHS)
        .sort()
        .filter((code) => !acts || !code.endsWith('UNKNOWN')),
    );
  });

  test('when it is cancelled, which ends a request that hangs', async () => {
    const [t, controller] = [await oldTable(), new AbortController()];
    s3.proxy.handle = onFirst('put', () => {
      controller.abort();
      return never();
    });
    const db = await s3.open();
    const outcome = await outcomeOf(write(db, t, NEW, { ...OVERWRITE, signal: controller.signal }));
    await db.close();
    expect([outcome, await read(t), await leftovers(t)]).toEqual(['OPERATION_CANCELED', OLD, []]);
  });

  test('when a copy fails in a reply of status 200', async () => {
    const t = await oldTable();
    s3.proxy.handle = onFirst('copy', () => refusal(200, 'InternalError'), 3);
    await write(await s3.open(), t, NEW, OVERWRITE);
    expect([await read(t), await leftovers(t)]).toEqual([NEW, []]);
  });
});

describe('a commit whose reply is lost', () => {
  test.each([0, 1, 2])('is made once, with %i other commits before it is repeated', async (others) => {
    const t = await oldTable();
    const rivals = range(others, (i) => [5 + i, 'z']);
    s3.proxy.handle = onFirst('commit', async (_, forward) => {
      await forward();
      for (const row of rivals) await write(await s3.direct(), t, [row], APPEND);
      return 'reset';
    });
    await write(await s3.open(), t, NEW, APPEND);
    expect([await read(t), await leftovers(t)]).toEqual([[...OLD, ...NEW, ...rivals], []]);
  });

  test('is not taken for made if a rival won', async () => {
    const t = await oldTable();
    s3.proxy.handle = onFirst('commit', async () =>
      write(await s3.direct(), t, [[5, 'z']], APPEND).then(() => 'reset'),
    );
    await write(await s3.open(), t, NEW, APPEND);
    expect(await read(t)).toEqual([...OLD, ...NEW, [5, 'z']]);
  });

  test('finds its files if it arrives only during the next write', async () => {
    const t = await oldTable();
    let arrive;
    s3.proxy.handle = onFirst('commit', (_, forward) => {
      arrive = forward;
      return 'reset';
    });
    const db = await s3.open({ requests: { retries: 0 } });
    expect([await outcomeOf(write(db, t, NEW, OVERWRITE)), await read(t)]).toEqual(['COMMIT_STATE_UNKNOWN', OLD]);
    s3.proxy.handle = onFirst('put', (_, forward) => arrive().then(() => forward()));
    await write(db, t, [[5, 'z']], APPEND);
    expect([await read(t), await leftovers(t)]).toEqual([[...NEW, [5, 'z']], []]);
  });

  test('changes the catalog once, though another change has emptied its file', async () => {
    const warehouse = s3.fresh();
    s3.proxy.handle = onFirst('commit', async (_, forward) => {
      await forward();
      await (await s3.direct({ warehouse })).query('CREATE DATABASE b');
      return 'reset';
    });
    const db = await s3.open({ warehouse });
    await db.query('CREATE DATABASE a');
    expect((await rowsOf(db, 'SHOW DATABASES')).flat()).toEqual(['a', 'b', 'default']);
  });
});

describe('writers that overlap', () => {
  test('lose no append while one request in ten fails', async () => {
    const t = await oldTable();
    s3.proxy.handle = oneInTen(2);
    const rows = range(8, (i) => [3 + i, `p${i % 3}`]);
    const writer = async (first) => {
      const db = await s3.open();
      for (const row of rows.slice(first, first + 2)) await write(db, t, [row], APPEND);
    };
    await Promise.all([0, 2, 4, 6].map(writer));
    expect(await read(t)).toEqual([...OLD, ...rows]);
  });

  test('an overwrite fails rather than remove rows that were committed while it ran', async () => {
    const t = await oldTable();
    s3.proxy.handle = onFirst('commit', async (_, forward) =>
      write(await s3.direct(), t, [[5, 'a']], APPEND).then(() => forward()),
    );
    expect(await outcomeOf(write(await s3.open(), t, NEW, OVERWRITE))).toBe('CONCURRENT_WRITE');
    expect([await read(t), await leftovers(t)]).toEqual([[...OLD, [5, 'a']], []]);
  });

  test.each(['its writer', 'a later writer'])(
    'a removed file stays removed, though %s is slow to copy it',
    async (who) => {
      const t = await oldTable();
      if (who !== 'its writer') {
        s3.proxy.handle = onFirst('copy', () => refusal(403, 'AccessDenied'));
        expect(await outcomeOf(write(await s3.open(), t, [[5, 'z']], APPEND))).toBe('COMMIT_NOT_APPLIED');
      }
      let meanwhile;
      // The server has read the source, and takes until after an overwrite to store the copy.
      s3.proxy.handle = onFirst('copy', async ({ url, headers }) => {
        const bytes = await s3.admin.get(`s3:/${decodeURIComponent(headers['x-amz-copy-source'])}`);
        await write(await s3.direct(), t, NEW, OVERWRITE);
        await s3.admin.put(`s3:/${decodeURIComponent(url)}`, bytes);
        meanwhile = await read(t);
        return { status: 200, body: '<CopyObjectResult></CopyObjectResult>' };
      });
      const own = who === 'its writer' ? [] : [[6, 'y']];
      await write(await s3.open(), t, [[6, 'y']], APPEND);
      expect([meanwhile, await read(t), await leftovers(t)]).toEqual([NEW, [...NEW, ...own], []]);
    },
  );

  test('a query that overlaps a commit fails clearly', async () => {
    const t = await oldTable();
    const db = await s3.open({ tables: { t: { path: t, schema: 'v INT, d STRING', partitionedBy: ['d'] } } });
    s3.proxy.handle = onFirst('get', async (_, forward) =>
      write(await s3.direct(), t, NEW, OVERWRITE).then(() => forward()),
    );
    expect(await outcomeOf(db.query('SELECT * FROM t'))).toBe('CONCURRENT_WRITE');
  });
});

describe('a large file', () => {
  test('goes up in parts, whatever replies are lost or fail under status 200', async () => {
    const t = s3.fresh();
    const lost = (_, forward) => forward().then(() => 'reset');
    const faults = { begin: [lost], part: [lost], complete: [() => refusal(200, 'InternalError'), lost] };
    s3.proxy.handle = (call, forward) => faults[call.kind]?.shift()?.(call, forward) ?? forward();
    const db = await s3.open({ tables: { t } });
    await db.write(LARGE, t, LARGE_LAYOUT);
    expect(['part', 'complete'].map(s3.proxy.count)).toEqual([3, 3]);
    const digest = (source) => rowsOf(db, `SELECT count(*), sum(a % 1000), sum(b % 1000) FROM ${source}`);
    expect(await digest('t')).toEqual(await digest(`(${LARGE})`));
    expect(await s3.admin.uploads(s3.bucket)).toEqual([]);
  });

  test('is aborted when its query fails', async () => {
    const t = s3.fresh();
    const failing = LARGE.replace('AS b', 'AS b, 1 div (id - 1000000) AS c');
    const db = await s3.open({ memoryLimit: '16MB' });
    expect(await outcomeOf(db.write(failing, t, LARGE_LAYOUT))).toBe('DIVIDE_BY_ZERO');
    expect([s3.proxy.count('part') > 0, s3.proxy.count('abort')]).toEqual([true, 1]);
    expect([await s3.admin.uploads(s3.bucket), await s3.admin.keys(t)]).toEqual([[], []]);
  });
});

describe('a warehouse', () => {
  test('takes every statement while one request in ten fails', async () => {
    const warehouse = s3.fresh();
    s3.proxy.handle = oneInTen(3);
    const db = await s3.open({ warehouse });
    for (const statement of [
      'CREATE DATABASE shop',
      'CREATE TABLE shop.sales (id BIGINT) PARTITIONED BY (day INT)',
      'INSERT INTO shop.sales SELECT id, id % 12 FROM range(24)',
      'INSERT INTO shop.sales VALUES (100, 10), (101, 2)',
      'INSERT OVERWRITE shop.sales PARTITION (day = 2) VALUES (200)',
      'ALTER TABLE shop.sales DROP PARTITION (day = 1)',
      'OPTIMIZE shop.sales',
      'ANALYZE TABLE shop.sales COMPUTE STATISTICS',
      'CREATE TABLE shop.sale AS SELECT * FROM shop.sales WHERE day = 10',
      'CREATE VIEW early AS SELECT id FROM shop.sales WHERE day IN (1, 2, 10)',
      'DROP TABLE shop.sale',
    ])
      await db.query(statement);
    const other = await s3.direct({ warehouse });
    expect((await rowsOf(other, 'SELECT * FROM early ORDER BY 1')).flat()).toEqual([10n, 22n, 100n, 200n]);
    const keys = await s3.admin.keys(`${warehouse}/shop.db`);
    expect(keys.filter((key) => key.endsWith('.parquet'))).toHaveLength(11);
    expect(keys.filter((key) => !key.startsWith('sales/'))).toEqual([]);
  });

  test.each(['SELECT * FROM t', 'SHOW TABLES', 'CREATE TABLE t (a INT)', 'DROP TABLE t', 'CREATE DATABASE d'])(
    'that hangs does not delay the cancelling of %s',
    async (statement) => {
      const [db, controller] = [await s3.open({ warehouse: s3.fresh() }), new AbortController()];
      s3.proxy.handle = () => {
        controller.abort();
        return never();
      };
      expect(await outcomeOf(db.query(statement, { signal: controller.signal }))).toBe('OPERATION_CANCELED');
      expect(s3.proxy.calls).toHaveLength(1);
    },
  );

  test('takes an append from a DataFrame as the first thing that a connection does', async () => {
    const db = await s3.open({ warehouse: s3.fresh() });
    for (const _ of [1, 2]) await db.range(2).write.mode('append').saveAsTable('t');
    expect(await rowsOf(db, 'SELECT count(*) FROM t')).toEqual([[4n]]);
  });

  test('reports a key that a batch delete did not remove', async () => {
    const db = await s3.open({ warehouse: s3.fresh() });
    await db.query('CREATE TABLE t AS SELECT 1 AS a');
    const partly = '<DeleteResult><Error><Key>k</Key><Code>AccessDenied</Code></Error></DeleteResult>';
    const replies = { batch: { status: 200, body: partly }, delete: refusal(403, 'AccessDenied') };
    s3.proxy.handle = ({ kind }, forward) => replies[kind] ?? forward();
    expect((await db.query('DROP TABLE t')).warnings).toEqual([
      expect.stringMatching(/could not all be deleted.*denied/i),
    ]);
  });
});
