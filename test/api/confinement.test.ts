import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { atOnce } from '../../packages/core/src/index.ts';
import { formatEntry, isAllowed } from '../../packages/storage/src/index.ts';
import { failureOf, ON_WORKERS } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();
const top = newDirectory();
// The second name begins with the first, as a careless prefix test would overlook.
const [lake, outside] = [join(top, 'lake'), join(top, 'lake-private')];
const [orders, secret, warehouse] = [join(lake, 'orders'), join(outside, 'secret'), join(lake, 'warehouse')];

const tree = (directory) => readdirSync(directory, { recursive: true }).sort();
const fileIn = (directory) =>
  join(
    directory,
    readdirSync(directory).find((name) => name.endsWith('.parquet')),
  );
const countAt = async (db, path) => (await db.query(`SELECT count(id + 1) AS n FROM parquet.\`${path}\``)).rows()[0].n;
const codeOf = async (promise) => (await failureOf(promise)).code;

function copyOfOrders(name) {
  cpSync(orders, join(lake, name), { recursive: true });
  return join(lake, name);
}

beforeAll(async () => {
  const db = await connect({ warehouse });
  for (const path of [orders, secret])
    await db.write('SELECT id, id % 2 AS p FROM range(4)', path, { partitionBy: ['p'] });
  await db.query(`CREATE TABLE external LOCATION '${secret}'`);
  await db.query(`CREATE VIEW peek AS SELECT * FROM parquet.\`${secret}\``);
  await db.query('CREATE TABLE kept PARTITIONED BY (p) AS SELECT 1 AS id, 0 AS p');
  symlinkSync(outside, join(lake, 'door'));
  symlinkSync('../lake-private/unborn', join(lake, 'dangling'));
  symlinkSync(orders, join(lake, 'alias'));
  symlinkSync(orders, join(outside, 'back'));
  symlinkSync(join(secret, 'p=1'), join(copyOfOrders('linked_folder'), 'p=2'));
  symlinkSync(fileIn(join(secret, 'p=1')), join(copyOfOrders('linked_file'), 'p=0', 'z.parquet'));
});

describe('allowedPaths', () => {
  const open = (options = {}) => connect({ warehouse, allowedPaths: [lake], ...options });

  test.each([{ threads: 1 }, ON_WORKERS])('what is inside can be read, by any spelling, with %j', async (options) => {
    const db = await open(options);
    const paths = [orders, `${lake}/alias`, `${outside}/../lake/orders`, pathToFileURL(orders), `${orders}/p={0,1}/*`];
    for (const path of paths) expect(await countAt(db, path)).toBe(4n);
  });

  test.each([
    secret,
    `${lake}/../lake-private/secret`,
    `${pathToFileURL(lake)}/%2e%2e/lake-private/secret`,
    `${lake}/door/secret`,
    `${lake}/door/secret/p=*`,
    `${lake}/do*/secret`,
    `${lake}/doo?/secre?`,
    `${lake}/.{.,x}/lake-private/secret`,
    `${lake}/.{.,x}/lake-privat?/secret`,
    `${lake}/{orders/p=0,.{.,x}/lake-private/secret}`,
    `${lake}*/secret`,
    `${top}/*/secret`,
    `${outside}/back`,
    `${lake}/dangling`,
    `${lake}/linked_folder`,
    `${lake}/linked_file`,
    top,
    's3://bucket/table',
  ])('%# a path that leads outside cannot be read', async (path) => {
    for (const options of [{ threads: 1 }, ON_WORKERS])
      expect(await codeOf(countAt(await open(options), path))).toBe('PATH_NOT_ALLOWED');
  });

  test.each([
    'SELECT * FROM external',
    'DESCRIBE external',
    'REFRESH TABLE external',
    'SELECT * FROM external WHERE false',
    'SELECT * FROM peek',
    'SHOW PARTITIONS external',
    'ANALYZE TABLE external COMPUTE STATISTICS',
    'OPTIMIZE external',
    'INSERT INTO external VALUES (9, 0)',
    'ALTER TABLE external DROP PARTITION (p = 0)',
    `DESCRIBE parquet.\`${secret}\``,
    `EXPLAIN SELECT * FROM parquet.\`${secret}\``,
    `CREATE TEMPORARY VIEW t USING parquet OPTIONS (path '${secret}')`,
    `CREATE TABLE t LOCATION '${secret}'`,
    `CREATE TABLE t (id BIGINT) PARTITIONED BY (p INT) LOCATION '${secret}'`,
    `CREATE TABLE t (id BIGINT) PARTITIONED BY (p INT) LOCATION '${outside}/secre*'`,
    `CREATE TABLE t LOCATION '${outside}/new' AS SELECT 1 AS a`,
    `CREATE TABLE t LOCATION '${lake}/dangling' AS SELECT 1 AS a`,
    `INSERT OVERWRITE DIRECTORY '${lake}/door/secret' USING parquet SELECT 1 AS a`,
    `INSERT OVERWRITE DIRECTORY '${lake}/missing/../../new' USING parquet SELECT 1 AS a`,
  ])('%# a statement cannot reach outside', async (sql) => {
    const before = tree(outside);
    expect(await codeOf((await open()).query(sql))).toBe('PATH_NOT_ALLOWED');
    expect(tree(outside)).toEqual(before);
  });

  test('registered tables, their basePath and a chosen warehouse are bound too', async () => {
    const tables = { secret, based: { path: orders, basePath: top } };
    for (const name of Object.keys(tables))
      expect(await codeOf((await open({ tables })).query(`SELECT * FROM ${name}`))).toBe('PATH_NOT_ALLOWED');
    expect(await codeOf((await open({ warehouse: outside })).query('SHOW TABLES'))).toBe('PATH_NOT_ALLOWED');
  });

  test('a link in a partition that is pruned is in nobody’s way', async () => {
    const db = await open({
      tables: { t: { path: `${lake}/linked_folder`, schema: 'id BIGINT, p INT', partitionedBy: ['p'] } },
    });
    expect((await db.query('SELECT id FROM t WHERE p = 1')).rows()).toEqual([{ id: 1n }, { id: 3n }]);
  });

  test('an error is the same whether or not the path exists, and suggests no name from outside', async () => {
    const db = await open({ allowedPaths: [lake, `${outside}/secrex`] });
    const messageOf = async (path) => (await failureOf(countAt(db, path))).message.replaceAll(path, 'PATH');
    for (const base of [outside, `${lake}/door`])
      expect(await messageOf(`${base}/secreu`)).toBe(await messageOf(`${base}/secret`));
    expect(await messageOf(`${lake}/linked_folder`)).not.toContain('private');
    expect(await messageOf(`${outside}/secrex`)).not.toContain('secret');
    expect(await messageOf(`${lake}/orderz`)).toContain(`Did you mean ${orders}?`);
  });

  test('a journal cannot move, delete or show a file outside', async () => {
    const victim = fileIn(join(secret, 'p=1'));
    const name = victim.split('/').at(-1);
    const entries = [
      { write: 'w', add: [], remove: [`_door/${name}`] },
      { write: 'linked', add: [{ staged: name, path: 'p=0/taken.parquet' }], remove: [] },
    ];
    for (const [i, entry] of entries.entries()) {
      const table = copyOfOrders(`journal${i}`);
      const [marker] = readdirSync(join(table, '_coppice'));
      writeFileSync(join(table, '_coppice', marker), atOnce(formatEntry(entry)));
      mkdirSync(join(table, '_coppice', 'w'));
      for (const link of ['_door', '_coppice/linked']) symlinkSync(join(secret, 'p=1'), join(table, link));
      const db = await open({ tables: { t: table } });
      await failureOf(db.query('INSERT INTO t VALUES (9, 0)'));
      if (i === 1) expect(await codeOf(db.query('SELECT * FROM t'))).toBe('PATH_NOT_ALLOWED');
      expect(fileIn(join(secret, 'p=1'))).toBe(victim);
    }
  });

  test('a catalog entry cannot make DROP delete outside', async () => {
    const own = join(lake, 'edited');
    const db = await open({ warehouse: own });
    await db.query('CREATE TABLE t AS SELECT 1 AS id');
    const file = join(own, '_coppice-catalog', '0000000001.json');
    writeFileSync(
      file,
      readFileSync(file, 'utf8').replace(/"location": ?"t"/, '"location":"../../lake-private/secret"'),
    );
    expect(await codeOf(db.query('DROP TABLE t'))).toMatch(/PATH_NOT_ALLOWED|CORRUPT_CATALOG/);
    expect(readdirSync(secret)).toContain('p=0');
  });

  test('an allowed path may be one file, a link, or a folder that a write creates', async () => {
    const file = fileIn(join(orders, 'p=0'));
    const fresh = join(newDirectory(), 'deep');
    const db = await connect({ allowedPaths: [file, pathToFileURL(`${outside}/back`), fresh] });
    expect(await countAt(await connect({ allowedPaths: [file] }), file)).toBe(2n);
    expect(await countAt(db, `${outside}/back`)).toBe(4n);
    for (const mode of ['error', 'append', 'overwrite'])
      await db.write('SELECT 1 AS id, 2 AS p', fresh, { mode, partitionBy: ['p'] });
    expect(await countAt(db, fresh)).toBe(1n);
  });

  test('overwriting a linked file removes the link and not its target', async () => {
    const table = copyOfOrders('overwritten');
    symlinkSync(fileIn(join(secret, 'p=1')), join(table, 'p=0', 'z.parquet'));
    const before = tree(outside);
    const db = await open();
    await db
      .write('SELECT 1 AS id, 0 AS p', table, { mode: 'overwrite', partitionBy: ['p'] })
      .catch((error) => expect(error.code).toBe('PATH_NOT_ALLOWED'));
    expect(tree(outside)).toEqual(before);
    rmSync(table, { recursive: true });
  });

  test('with no path allowed, memory still works and there is no catalog', async () => {
    const db = await connect({ allowedPaths: [], tables: { t: [{ a: 1 }] } });
    expect((await db.query('SELECT a FROM t')).rows()).toEqual([{ a: 1 }]);
    expect(await codeOf(db.query('SELECT * FROM u'))).toBe('TABLE_OR_VIEW_NOT_FOUND');
    expect(await codeOf(db.query('CREATE DATABASE d'))).toBe('PATH_NOT_ALLOWED');
  });

  test.each([
    ['s3://bucket/lake', true],
    ['s3://bucket/lake/t/a..b.parquet', true],
    ['s3://bucket/lakes', false],
    ['s3://bucket/lake/../other', false],
    ['s3://bucket/lake/%2E%2e%2Fother', false],
    ['s3://bucket/lake/..\\other', false],
  ])('under a URL prefix, %s is allowed: %s', async (url, expected) => {
    expect(await isAllowed(url, { readOnly: false, allowedPaths: ['s3://bucket/lake'] })).toBe(expected);
  });
});

describe('readOnly', () => {
  const open = () => connect({ warehouse, tables: { orders }, readOnly: true });

  test.each([
    'INSERT INTO orders VALUES (9, 0)',
    'INSERT OVERWRITE kept VALUES (9, 0)',
    `INSERT OVERWRITE DIRECTORY '${lake}/new' USING parquet SELECT 1 AS a`,
    'CREATE TABLE t AS SELECT 1 AS a',
    `CREATE TABLE t LOCATION '${orders}'`,
    'CREATE VIEW v AS SELECT 1 AS a',
    'CREATE DATABASE d',
    'DROP TABLE kept',
    'DROP VIEW peek',
    'ALTER TABLE kept DROP PARTITION (p = 0)',
    'ANALYZE TABLE kept COMPUTE STATISTICS',
    'OPTIMIZE kept ZORDER BY (id)',
    'DROP TABLE orders',
    'CREATE OR REPLACE TEMPORARY VIEW ORDERS AS SELECT 1 AS a',
  ])('%# a change is refused', async (sql) => {
    const before = [tree(warehouse), tree(orders), readdirSync(lake)];
    expect(await codeOf((await open()).query(sql))).toBe('READ_ONLY');
    expect([tree(warehouse), tree(orders), readdirSync(lake)]).toEqual(before);
  });

  test('queries, temporary views and ordinary settings work, and write() does not', async () => {
    const db = await open();
    await db.query('SET spark.sql.session.timeZone = Europe/Rome');
    await db.query('CREATE TEMPORARY VIEW v AS SELECT id FROM kept UNION ALL SELECT id FROM orders');
    await db.query('RESET');
    expect((await db.query('SELECT count(*) AS n FROM v')).rows()).toEqual([{ n: 5n }]);
    await db.query('DROP VIEW v');
    expect(await codeOf(db.write([{ a: 1 }], newDirectory()))).toBe('READ_ONLY');
  });
});

test.each([{ readOnly: true }, { allowedPaths: [lake] }])('%j locks the warehouse and the limits', async (options) => {
  const db = await connect(options);
  for (const setting of [
    `SPARK.sql.warehouse.dir = ${warehouse}`,
    'coppice.write.maxPartitions = 99999999',
    'coppice.parallel.threshold = 1p',
  ])
    expect(await codeOf(db.query(`SET ${setting}`))).toBe('CANNOT_MODIFY_CONFIG');
});

test.each([
  { readOnly: 'false' },
  { readOnly: null },
  { allowedPaths: lake },
  { allowedPaths: null },
  { allowedPaths: [''] },
  { allowedPaths: [undefined] },
])('%j is refused, not taken for no limit', async (options) =>
  expect(await codeOf(connect(options))).toBe('INVALID_ARGUMENT'),
);

test('a pattern among the allowed paths is a plain name, and a refusal that it may explain says so', async () => {
  const db = await connect({ allowedPaths: [`${lake}/*`, copyOfOrders('[1]')] });
  expect(await countAt(db, join(lake, '[1]'))).toBe(4n);
  for (const path of [orders, lake])
    expect((await failureOf(countAt(db, path))).hint).toContain(`no patterns, so "${lake}/*" is`);
  expect((await failureOf(countAt(db, secret))).hint).not.toContain(lake);
});

test('a glob is offered only where one is taken', async () => {
  const db = await connect();
  for (const refused of [
    () => connect({ allowedPaths: [''] }),
    () => connect({ warehouse: '' }),
    () => db.write([{ a: 1 }], ''),
  ])
    expect((await failureOf(refused())).message).toMatch(/a folder(?:, a file)? or a URL/);
  expect((await failureOf(connect({ tables: { t: { path: '' } } }))).message).toContain('a glob');
});
