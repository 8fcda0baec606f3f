import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { failureOf, range } from '../../support/basics.ts';
import { temporaryDirectories } from '../../support/temporary.ts';
import { rowsOf, useS3 } from './support.ts';

const s3 = useS3();
const fresh = temporaryDirectories();

test('an Iceberg table takes appends at once and an overwrite, and is pruned', async () => {
  const t = s3.fresh();
  const db = await s3.open({ tables: { t } });
  const month = (m) => `SELECT ${m} AS v, DATE'2024-0${m}-10' AS d`;
  await db.write(month(1), t, { format: 'iceberg', partitionBy: ['months(d)'] });
  await Promise.all(range(4, async (i) => (await s3.direct()).write(month(i + 2), t, { mode: 'append' })));
  await db.write("SELECT 9 AS v, DATE'2024-02-20' AS d", t, { mode: 'overwrite', partitionOverwriteMode: 'dynamic' });
  expect((await rowsOf(db, 'SELECT v FROM t ORDER BY v')).flat()).toEqual([1, 3, 4, 5, 9]);
  expect(await rowsOf(db, 'DESCRIBE HISTORY t')).toHaveLength(6);

  const result = await (await s3.open({ tables: { t } })).query("SELECT v FROM t WHERE d = '2024-04-10'");
  expect([result.rows(), result.scans[0].metrics.filesRead]).toEqual([[{ v: 4 }], 1]);
});

test('a data file that has been emptied is called empty, after one request', async () => {
  const t = s3.fresh();
  const db = await s3.open({ tables: { t } });
  await db.write('SELECT 1 AS v', t, { format: 'iceberg' });
  await s3.admin.put(`${t}/data/${(await s3.admin.keys(`${t}/data`))[0]}`);
  s3.proxy.reset();
  expect((await failureOf(db.query('SELECT * FROM t'))).message).toContain('it is empty');
  expect(s3.proxy.calls.filter(({ url }) => url.includes('/data/'))).toHaveLength(1);
});

describe('a table that names files on another kind of storage is refused', () => {
  const METADATA = 'metadata/v1.metadata.json';

  test('in a bucket, with no request for the key that a local path resembles', async () => {
    const [local, t] = [fresh(), s3.fresh()];
    const db = await s3.open({ tables: { t }, allowedPaths: [local, '/srv/lake', t] });
    await db.write('SELECT 1 AS v', local, { format: 'iceberg' });
    const metadata = readFileSync(`${local}/${METADATA}`, 'utf8');
    await s3.admin.put(`${t}/${METADATA}`, metadata.replaceAll(`${local}/metadata/`, '/srv/lake/'));
    expect((await failureOf(db.query('SELECT * FROM t'))).code).toBe('UNSUPPORTED_FEATURE');
    expect(s3.proxy.calls.filter(({ url }) => url.startsWith('/lake'))).toEqual([]);
  });

  test('on a disk or a web server, for a read', async () => {
    const [t, local] = [s3.fresh(), `${fresh()}.metadata.json`];
    const db = await s3.open();
    await db.write('SELECT 1 AS v', t, { format: 'iceberg' });
    writeFileSync(local, await s3.admin.get(`${t}/${METADATA}`));
    s3.proxy.handle = () => ({ status: 200, body: readFileSync(local) });
    for (const path of [local, `${s3.proxy.endpoint}/v1.metadata.json`])
      expect((await failureOf(db.query(`SELECT * FROM iceberg.\`${path}\``))).code).toBe('UNSUPPORTED_FEATURE');
  });

  test('on a disk, for a write, which makes no folder named after the URL', async () => {
    const t = fresh();
    const db = await s3.open();
    await db.write('SELECT 1 AS v', t, { format: 'iceberg' });
    const metadata = readFileSync(`${t}/${METADATA}`, 'utf8');
    writeFileSync(
      `${t}/${METADATA}`,
      metadata.replace('"properties":{}', `"properties":{"write.metadata.path":"${s3.fresh()}"}`),
    );
    const error = await failureOf(db.write('SELECT 2 AS v', t, { mode: 'append' }));
    expect([error.code, existsSync('s3:')]).toEqual(['UNSUPPORTED_FEATURE', false]);
    expect(await rowsOf(db, `SELECT v FROM iceberg.\`${t}\``)).toEqual([[1]]);
  });
});
