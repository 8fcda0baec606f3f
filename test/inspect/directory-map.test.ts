import { beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { directoryMap, mappedCounters } from '../../packages/coppice/src/report/directory-map.ts';
import { FATES } from '../../packages/coppice/src/report/map-format.ts';
import { html, jsonMarkup } from '../../packages/coppice/src/report/markup.ts';
import { Session } from '../../packages/coppice/src/session/session.ts';
import { ON_WORKERS } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newPath = temporaryDirectories();
const [path, coded] = [newPath(), newPath()];

beforeAll(async () => {
  await using db = await connect({ threads: 1 });
  const rows = 'SELECT id, 9 + id DIV 20 AS m, id DIV 10 % 2 AS r FROM range(60)';
  await db.write(rows, path, { partitionBy: ['m', 'r'] });
  await db.write("SELECT IF(id % 2 = 0, 'a', 'z') AS s, 0 AS r FROM range(5000)", coded, { partitionBy: ['r'] });
});

async function scanOf(sql: string, options = { threads: 1 }, mapsDirectories = true) {
  const query = sql.replace('FROM t', `FROM parquet.\`${path}\``);
  const { profile } = await new Session(options).explain(query, 'simple', true, { mapsDirectories });
  return [...profile.scans.values()][0];
}

async function outline(sql: string, options?) {
  const map = directoryMap((await scanOf(sql, options)).directories);
  return map.name.map((name, i) => `${map.names[name]} ${FATES[map.fate[i]]}`).slice(1);
}

test('a query records no directory unless a map is asked for', async () => {
  expect((await scanOf('SELECT * FROM t', ON_WORKERS, false)).directories).toBeUndefined();
});

test('nothing appears under a pruned directory, and numbers are in their own order', async () => {
  expect(await outline('SELECT * FROM t WHERE m = 10 AND id > 35')).toEqual([
    'm=9 pruned',
    'm=10 read',
    'r=0 skipped',
    'r=1 read',
    'm=11 pruned',
  ]);
});

test('a partition that a dictionary rules out on a worker is not called read', async () => {
  expect(await outline(`SELECT * FROM parquet.\`${coded}\` WHERE s = 'k'`, ON_WORKERS)).toEqual(['r=0 skipped']);
});

test('footers, a LIMIT and pruning that is off each show as what they are', async () => {
  expect(await outline('SELECT count(*) FROM t WHERE m = 9')).toContain('m=9 footers');
  expect(await outline('SELECT * FROM t LIMIT 1')).toContain('m=9 unreached');
  const off = { threads: 1, config: { 'coppice.pruning.enabled': false } };
  expect((await outline('SELECT * FROM t WHERE m = 9', off)).slice(3, 5)).toEqual(['m=10 listed', 'r=0 listed']);
});

test.each([
  'SELECT * FROM t WHERE id > 15 AND r = 1',
  'SELECT * FROM t ORDER BY id DESC LIMIT 1',
  'SELECT * FROM t ORDER BY m DESC LIMIT 1',
  'SELECT m, count(*) FROM t GROUP BY m',
])('the directories add up to the funnel: %s', async (sql) => {
  for (const options of [{ threads: 1 }, ON_WORKERS]) {
    const { counters, directories } = await scanOf(sql, options);
    const all = [...directories.values()];
    const { directoriesListed, directoriesPruned, ...others } = counters;
    expect(all.filter(({ state }) => state === 'listed')).toHaveLength(directoriesListed);
    expect(all.filter(({ state }) => state === 'pruned')).toHaveLength(directoriesPruned);
    for (const [name, count] of Object.entries(others)) {
      expect(all.reduce((sum, each) => sum + (each.counters?.[name] ?? 0), 0)).toBe(count);
    }
  }
});

describe.each(['delta', 'iceberg'])('a table in %s', (format) => {
  const location = newPath();
  const from = `FROM ${format}.\`${location}\``;

  beforeAll(async () => {
    await using db = await connect({ threads: 1 });
    const rows = "SELECT id, 9 + id DIV 20 AS m, IF(id DIV 10 % 2 = 0, 'a/b', NULL) AS r FROM range(60)";
    await db.write(rows, location, { partitionBy: ['m', 'r'], format });
  });

  test.each([{ threads: 1 }, ON_WORKERS])('has its partitions for directories, with %o', async (options) => {
    const sql = `SELECT * ${from} WHERE m = 10 AND id > 35`;
    expect(await outline(sql, options)).toEqual([
      'm=9 pruned',
      'm=10 read',
      'r=__HIVE_DEFAULT_PARTITION__ read',
      'r=a/b pruned',
      'm=11 pruned',
    ]);
    const scan = await scanOf(sql, options);
    expect(mappedCounters(scan)).toMatchObject({ directoriesListed: 3, directoriesPruned: 3 });
    const { files, rows, bytes } = directoryMap(scan.directories);
    expect([files[0], rows[0], bytes[0]]).toEqual([1, 4, scan.counters.bytesRead]);
  });

  test('records nothing unless a map is asked for', async () => {
    expect((await scanOf(`SELECT * ${from} WHERE m = 10`, ON_WORKERS, false)).directories).toBeUndefined();
  });
});

test('hidden partitions are levels, and a manifest that was not read is told of and not drawn', async () => {
  const warehouse = newPath();
  await using db = await connect({ threads: 1, warehouse });
  await db.query('CREATE TABLE e (d DATE, k INT) USING iceberg PARTITIONED BY (months(d), k)');
  await db.query("INSERT INTO e VALUES (DATE '2023-01-05', 7)");
  await db.query("INSERT INTO e VALUES (DATE '2024-01-05', 1), (DATE '2024-02-05', 1), (DATE '2024-02-05', 2)");
  await db.query("INSERT INTO e VALUES (DATE '2024-02-06', 1), (DATE '2024-02-06', 2)");
  const [sql, options] = ["SELECT * FROM e WHERE d > DATE '2024-02-01' AND k = 1", { threads: 1, warehouse }];
  expect(await outline(sql, options)).toEqual([
    'k=1 read',
    'd_month=2024-01 pruned',
    'd_month=2024-02 read',
    'k=2 pruned',
  ]);
  for (const limit of ['', ' LIMIT 1'])
    expect([...(await scanOf(sql + limit, options)).notes]).toContainEqual(
      expect.stringContaining('1 manifest unread'),
    );
});

test('values stay text in markup', () => {
  expect(html`<a title="${'"<'}">${['&', html`<b>`, false]}</a>`.source).toBe('<a title="&#34;&#60;">&#38;<b></a>');
  expect(jsonMarkup('</script>').source).toBe('"\\u003c/script>"');
});

test.each([
  ['id > 999', { threads: 1 }],
  ['id > 999', ON_WORKERS],
  ['m = 1', { threads: 1 }],
])('a scan that reads nothing for %s shows 0 rows, as does each operator above it', async (filter, options) => {
  const sql = `SELECT id + 1 FROM parquet.\`${path}\` WHERE ${filter} ORDER BY id`;
  const { text, profile } = await new Session(options).explain(sql, 'simple', true, {});
  const operators = text.match(/\b(?:Project|Sort|FileScan) /g);
  expect(text.match(/Actual: 0 rows in/g)).toHaveLength(operators.length);
  const [scan] = profile.scans.keys();
  expect(profile.operators.get(scan).milliseconds).not.toBe(0);
});
