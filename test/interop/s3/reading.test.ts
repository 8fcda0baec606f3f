import { createHash } from 'node:crypto';
import { describe, expect, test, vi } from 'vitest';
import { failureOf, ON_WORKERS, range } from '../../support/basics.ts';
import { refusal } from './proxy.mjs';
import { never, onFirst, rowsOf, SAMPLE, useS3 } from './support.ts';

const s3 = useS3();
const MD5 = createHash('md5').update(SAMPLE).digest('hex');
const declared = (path, ...keys) => ({
  path,
  schema: ['id INT, v STRING', ...keys.map((key) => `${key} INT`)].join(),
  partitionedBy: keys,
});
const ranges = () => s3.proxy.calls.flatMap(({ kind, headers }) => (kind === 'get' ? headers.range : []));
const filesIn = async (table, where = 'true') => {
  const db = await s3.open({ tables: { t: table } });
  return (await db.query(`SELECT count(*) FROM t WHERE ${where}`)).scans[0].metrics.filesRead;
};

async function lake(...names) {
  const t = s3.fresh();
  await s3.admin.putAll(
    names.map((name) => (Array.isArray(name) ? [`${t}${name[0]}`, name[1]] : [`${t}/${name}`, SAMPLE])),
  );
  return t;
}

const once = (make) => {
  let made;
  return () => {
    made ??= make();
    return made;
  };
};

/** 1,000 days, of which one has all of its 100 regions. No listing of the others shows how many they have. */
const calendar = once(async () => {
  const days = range(1000, (day) => `day=${day}/region=0/a.parquet`);
  const t = await lake(...days, ...range(99, (region) => `day=500/region=${region + 1}/a.parquet`));
  return declared(t, 'day', 'region');
});

/** One file of 8 row groups and about 10 MB. */
const wide = once(async () => {
  const path = s3.fresh();
  const columns = ['a', 'b', 'c'].map((name, i) => `xxhash64(id, ${i}) AS ${name}`);
  const db = await s3.direct();
  await db.write(`SELECT id, ${columns} FROM range(320000)`, path, { rowGroupRows: 40_000 });
  return { path, schema: 'id BIGINT, a BIGINT, b BIGINT, c BIGINT', partitionedBy: [] };
});

describe('listing', () => {
  test('one partition of 1,000 days by 100 regions takes 4 LIST and 1 GET, as the metrics say', async () => {
    const t = await calendar();
    // These put the root on two pages.
    await s3.admin.putAll(
      [`_SUCCESS`, `_coppice/${'1'.padStart(20, '0')}.commit`].map((name) => [`${t.path}/${name}`]),
    );
    const db = await s3.open({ tables: { t } });
    const { text, scans } = await db.explain('SELECT v FROM t WHERE day = 500 AND region = 42', { analyze: true });
    expect(['list', 'journal', 'get', 'head'].map(s3.proxy.count)).toEqual([4, 2, 1, 1]);
    // With a delimiter, these replies are the same however many regions the other days have.
    const above = s3.proxy.calls.filter(({ kind, url }) => kind === 'list' && !url.includes('region%3D'));
    expect(above.map(({ url }) => url.includes('delimiter=%2F'))).toEqual([true, true, true]);
    const bytes = s3.proxy.calls.reduce((sum, { replyBytes }) => sum + replyBytes, 0);
    expect(scans[0].metrics.requests).toEqual({ list: 6, get: 1, head: 1, retries: 0, bytes });
    expect(text).toContain('Requests: 6 LIST, 1 GET, 1 HEAD, 0 retried');
  });

  test('is flat once nothing is left to prune, and follows its token past 1,000 keys', async () => {
    const db = await s3.open({ tables: { t: await calendar() } });
    expect(await rowsOf(db, 'SELECT count(DISTINCT region) FROM t WHERE day = 500')).toEqual([[100n]]);
    expect(s3.proxy.calls.filter(({ kind, url }) => kind === 'list' && url.includes('day%3D'))).toHaveLength(1);
    s3.proxy.reset();
    expect(await rowsOf(db, 'SHOW PARTITIONS t')).toHaveLength(1099);
    expect(s3.proxy.count('list')).toBe(2);
  });

  test('lists the directories of a level at once, and none that is excluded', async () => {
    s3.proxy.handle = (_, forward) => new Promise((done) => setTimeout(done, 10)).then(() => forward());
    expect(await filesIn(await calendar(), 'day < 60 AND region = 7')).toBe(0);
    expect(s3.proxy.count('list')).toBeLessThanOrEqual(62);
    expect(s3.proxy.mostOpen).toBeGreaterThan(8);
  });

  test('in pages of any size gives the same files, empty pages included', async () => {
    const names = ['a=1/b=1/x', 'a=1/b=1/y', 'a=1/b=10/x', 'a=1/b=2/x', 'a=10/b=1/x', 'a=2/b=1/x', 'a=2/b=2/x'];
    const t = declared(await lake(...names, 'a=1/_temporary/0/x', 'a=1/b=1/.hidden'), 'a', 'b');
    const sql = 'SELECT a, b, count(*) FROM t GROUP BY ALL ORDER BY ALL';
    const expected = await rowsOf(await s3.direct({ tables: { t } }), sql);
    expect(expected).toHaveLength(6);
    // A page's size is signed, so pages are cut from the whole reply.
    for (const size of [1, 2, 3]) {
      const rest = new Map();
      s3.proxy.handle = async ({ kind, url }, forward) => {
        if (kind !== 'list') return forward();
        const token = new URL(url, s3.proxy.endpoint).searchParams.get('continuation-token');
        const items = token
          ? rest.get(token)
          : String((await forward()).body).match(/<(Contents|CommonPrefixes)>.*?<\/\1>/g);
        const [page, next] = [token ? items.splice(0, size) : [], crypto.randomUUID()];
        rest.set(next, items);
        const end = `<IsTruncated>${items.length > 0}</IsTruncated><NextContinuationToken>${next}</NextContinuationToken>`;
        return {
          status: 200,
          body: `<ListBucketResult><EncodingType>url</EncodingType>${page.join('')}${end}</ListBucketResult>`,
        };
      };
      expect(await rowsOf(await s3.open({ tables: { t } }), sql)).toEqual(expected);
    }
  });

  test('that is truncated without a token is an error', async () => {
    const t = await lake('k=1/a');
    s3.proxy.handle = onFirst('list', async (_, forward) => {
      const reply = await forward();
      return { ...reply, body: String(reply.body).replace('<IsTruncated>false', '<IsTruncated>true') };
    });
    expect((await failureOf(filesIn(t))).message).toContain('does not say where to go on');
  });

  test('day=1 does not take in day=10', async () => {
    const t = await lake('day=1/a', 'day=10/a', 'day=10/b');
    expect([await filesIn(t, 'day = 1'), await filesIn(`${t}/day=1`)]).toEqual([1, 1]);
  });

  test('keys are raw text', async () => {
    const values = ['a+b', 'a b', 'a:b', 'a?b', 'a=b', 'a%3Ac', "it's (ü) <&>", '007', 'a#b'];
    const t = await lake(...values.map((value) => `k=${value}/p ${value}.parquet`));
    const found = await rowsOf(await s3.open({ tables: { t } }), 'SELECT k FROM t GROUP BY k HAVING max(v || id) > ""');
    expect(found.flat().sort()).toEqual(values.map((value) => value.replace('%3A', ':')).sort());
  });

  test.each(['true', 'k = 1'])('data behind a doubled slash is an error, where %s', async (where) => {
    const t = declared(await lake('k=1/a'), 'k');
    const root = `${t.path.replace(`${s3.bucket}/`, '')}/`;
    // MinIO refuses such keys, which S3 takes.
    const listing = (names) => (call, forward) => {
      if (call.kind !== 'list') return forward();
      const query = new URL(call.url, s3.proxy.endpoint).searchParams;
      const prefix = query.get('prefix');
      const keys = ['k=1/a', ...names].map((name) => root + name).filter((key) => key.startsWith(prefix));
      const items = keys.map((key) => {
        const slash = query.has('delimiter') ? key.indexOf('/', prefix.length) : -1;
        if (slash >= 0) return `<CommonPrefixes><Prefix>${key.slice(0, slash + 1)}</Prefix></CommonPrefixes>`;
        return `<Contents><Key>${key}</Key><Size>${key.endsWith('/') ? 0 : SAMPLE.length}</Size><ETag>"${MD5}"</ETag></Contents>`;
      });
      const body = `<ListBucketResult>${[...new Set(items)].join('')}<IsTruncated>false</IsTruncated></ListBucketResult>`;
      return { status: 200, body };
    };
    s3.proxy.handle = listing(['k=1//', 'k=1//_metadata']);
    expect(await filesIn(t, where)).toBe(1);
    for (const name of ['k=1//b', '/k=1/b']) {
      s3.proxy.handle = listing([name]);
      expect(await failureOf(filesIn(t, where))).toMatchObject({ code: 'INVALID_PATH', path: `${t.path}/${name}` });
    }
  });

  test('directory markers are not data, and a folder may be named like a file', async () => {
    const markers = ['/', '_$folder$', '/k=1/', '/k=1_$folder$', '/k=2/'].map((name) => [`/x.parquet${name}`, '']);
    const t = `${await lake('x.parquet/k=1/a', ...markers)}/x.parquet`;
    // MinIO cannot hold an object that has the name of a directory, as S3 can.
    s3.proxy.handle = ({ kind, url }, forward) =>
      kind === 'head' && url.endsWith('x.parquet')
        ? { status: 200, headers: { 'content-length': 0, etag: '"e"' } }
        : forward();
    const result = await (await s3.open({ tables: { t } })).query('SELECT DISTINCT k FROM t');
    expect([result.rows(), result.warnings]).toEqual([[{ k: 1 }], []]);
  });

  test('a table may be a file, a pattern or a whole bucket', async () => {
    const t = await lake('k=1/a.parquet', 'k=1/b.txt', 'k=2/a.parquet', 'k=30/a.parquet');
    const counts = { 'k=1/a.parquet': 1, '**/*.parquet': 3, 'k=?/a*': 2, 'k={1,30}/a.parquet': 2, 'k=[2-3]*': 2 };
    for (const [below, count] of Object.entries(counts)) expect(await filesIn(`${t}/${below}`), below).toBe(count);
    const bucket = await s3.admin.newBucket();
    await s3.admin.put(`${bucket}/k=1/a`, SAMPLE);
    expect(await filesIn(`${bucket}/`)).toBe(1);
  });
});

describe('reading', () => {
  test('takes one suffix request for a footer, and none once it is cached', async () => {
    const db = await s3.open({ tables: { t: await wide() } });
    for (const _ of [1, 2]) expect(await rowsOf(db, 'SELECT count(*) FROM t')).toEqual([[320000n]]);
    expect(ranges()).toEqual(['bytes=-65536']);
  });

  test.each([
    ['a ^ b ^ c', 1],
    ['id ^ c', 2],
  ])('merges neighbouring chunks, and no others: %s', async (expr, perRowGroup) => {
    const db = await s3.open({ tables: { t: await wide() } });
    const { metrics } = (await db.query(`SELECT sum((${expr}) % 7) FROM t`)).scans[0];
    expect(metrics.requests.get).toBe(1 + 8 * perRowGroup);
    expect(metrics.requests.bytes).toBeLessThan(metrics.bytesRead + 100_000);
  });

  test.each([{}, ON_WORKERS])('fetches the other columns only for the pages that a filter leaves', async (options) => {
    const db = await s3.open({ tables: { t: await wide() }, ...options });
    const result = await db.query(
      'SELECT a = xxhash64(id, 0) AND c = xxhash64(id, 2) AS ok, b FROM t WHERE id = 100001',
    );
    expect(result.rows()).toMatchObject([{ ok: true }]);
    const { requests, pagesSkipped } = result.scans[0].metrics;
    expect(pagesSkipped).toBeGreaterThan(0);
    expect(requests.get).toBe(s3.proxy.count('get'));
    expect(requests.get).toBeLessThanOrEqual(6);
    expect(requests.bytes).toBeLessThan(1_300_000);
  });

  test('runs ahead of a stream as far as the memory limit allows', async () => {
    const aheadUnder = async (memoryLimit) => {
      s3.proxy.reset();
      const db = await s3.open({ tables: { t: await wide() }, memoryLimit });
      let rows = 0;
      for await (const batch of db.stream('SELECT a, b, c FROM t')) {
        rows += batch.numRows;
        if (rows <= 120_000) continue;
        await vi.waitFor(() => expect(s3.proxy.open).toBe(0));
        return s3.proxy.calls.reduce((sum, call) => sum + call.replyBytes, 0) - 4 * 960_000;
      }
    };
    expect(await aheadUnder('1GB')).toBeGreaterThan(2_500_000);
    expect(await aheadUnder('8MB')).toBeLessThan(2_000_000);
  });

  test('fails clearly on an object that is replaced after its footer was read', async () => {
    const db = await s3.direct();
    const path = s3.fresh();
    await db.write('SELECT xxhash64(id) AS a FROM range(20000)', path);
    const [name] = (await s3.admin.keys(path)).filter((key) => key.endsWith('.parquet'));
    s3.proxy.handle = async ({ headers }, forward) => {
      if (/^bytes=\d/.test(headers.range)) await s3.admin.put(`${path}/${name}`, SAMPLE);
      return forward();
    };
    const reader = await s3.open({ tables: { t: path } });
    expect((await failureOf(reader.query('SELECT sum(a % 7) FROM t'))).code).toBe('FAILED_READ_FILE.FILE_CHANGED');
    expect(s3.proxy.calls.findLast(({ kind }) => kind === 'get').headers['if-match']).toMatch(/^".+"$/);
    // The cached footer is that of another ETag.
    await reader.query('REFRESH TABLE t');
    expect((await reader.query('SELECT * FROM t')).columns.map((column) => column.name)).toEqual(['id', 'v']);
  });

  test('takes its bytes from the whole object if a range is answered with 200', async () => {
    const sql = 'SELECT sum(b % 7) FROM t WHERE id < 50000';
    const expected = await rowsOf(await s3.direct({ tables: { t: await wide() } }), sql);
    s3.proxy.handle = ({ headers: { range: _, ...headers } }, forward) => forward({ headers });
    expect(await rowsOf(await s3.open({ tables: { t: await wide() } }), sql)).toEqual(expected);
  });

  test.each([
    ['503 SlowDown', () => refusal(503, 'SlowDown')],
    ['a reset', () => 'reset'],
    ['a body that breaks off', async (_, forward) => ({ ...(await forward()), cutAt: 10 })],
    ['silence', never],
  ])('repeats a request after %s', async (_, fault) => {
    const t = declared(await lake('a'));
    s3.proxy.handle = onFirst('get', fault);
    const db = await s3.open({ tables: { t }, requests: { timeoutMs: fault === never ? 1000 : 20_000 } });
    const result = await db.query('SELECT * FROM t');
    expect(result.rows()).toEqual((await (await s3.direct({ tables: { t } })).query('SELECT * FROM t')).rows());
    expect(result.scans[0].metrics.requests).toMatchObject({ get: 2, retries: 1 });
  });

  test('gives up after its retries', async () => {
    s3.proxy.handle = () => refusal(503, 'SlowDown');
    const db = await s3.open({ tables: { t: s3.fresh() }, requests: { retries: 3 } });
    expect((await failureOf(db.query('SELECT * FROM t'))).code).toBe('STORAGE_UNAVAILABLE');
    expect(s3.proxy.calls).toHaveLength(4);
  });

  test('under a LIMIT stops early, and leaves no request open', async () => {
    const db = await s3.open({ tables: { t: await calendar() } });
    await db.query('SELECT v FROM t LIMIT 1');
    expect(s3.proxy.count('get')).toBe(1);
    s3.proxy.handle = ({ kind, url }, forward) => (kind === 'get' && url.includes('day%3D102') ? never() : forward());
    const { table } = await db.query(`SELECT day FROM t WHERE id = (SELECT min(id) FROM t WHERE day = 0) LIMIT 4`);
    expect(table.numRows).toBe(4);
    await vi.waitFor(() => expect(s3.proxy.open).toBe(0));
  });

  test.each([{}, ON_WORKERS])('ends its requests when it is cancelled', async (options) => {
    const db = await s3.open({ tables: { t: await wide() }, ...options });
    const controller = new AbortController();
    s3.proxy.handle = ({ headers }, forward) => {
      if (!/^bytes=\d/.test(headers.range)) return forward();
      controller.abort();
      return never();
    };
    const cancelled = db.query('SELECT a, b FROM t WHERE id = 100001', { signal: controller.signal });
    expect((await failureOf(cancelled)).code).toBe('OPERATION_CANCELED');
    await vi.waitFor(() => expect(s3.proxy.open).toBe(0));
    s3.proxy.reset();
    expect(await rowsOf(db, 'SELECT id FROM t WHERE id = 100001')).toEqual([[100001n]]);
  });
});

test('several paths are one table, and the prefix above them need not be allowed', async () => {
  const t = await lake('a/k=1/p', 'a/k=2/p', 'b/k=1/p', 'c/k=1/p');
  const paths = [`${t}/a`, `${t}/b`];
  const db = await s3.open({ allowedPaths: paths });
  const { scans } = await db.read
    .parquet(...paths)
    .where('k = 1')
    .result();
  expect(scans).toMatchObject([{ metrics: { directoriesPruned: 1, filesRead: 2 } }]);
  expect((await failureOf(db.read.parquet(paths[0], `${t}/c`).count())).code).toBe('PATH_NOT_ALLOWED');
});

test('a partition is cached though its table is not allowed', async () => {
  const partition = `${await lake('k=1/p', 'k=2/p')}/k=1`;
  const frame = (await s3.open({ allowedPaths: [partition] })).read.parquet(partition);
  const rows = await frame.collect();
  expect([rows.length > 0, await frame.cache().collect()]).toEqual([true, rows]);
});

test('an overwrite from a cache notices a rewritten object, by listing the table as a whole', async () => {
  const t = await lake(...range(100, (k) => `k=${k}/p.parquet`));
  const db = await s3.open();
  const cached = db.read.parquet(t).cache();
  const overwrite = () =>
    cached.where('k = 1').write.mode('overwrite').option('partitionOverwriteMode', 'dynamic').parquet(t);
  await cached.count();
  await s3.admin.putAll([[`${t}/k=7/p.parquet`, Buffer.alloc(0)]]);
  expect((await failureOf(overwrite())).code).toBe('CONCURRENT_WRITE');
  await cached.count();
  s3.proxy.calls.length = 0;
  expect((await overwrite()).files).toBe(1);
  expect(s3.proxy.calls.length).toBeLessThan(150);
});
