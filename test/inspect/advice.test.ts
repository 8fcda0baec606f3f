import { copyFileSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TimestampNanosecond } from 'apache-arrow';
import { describe, expect, test } from 'vitest';
import { reportText } from '../../packages/coppice/src/cli/inspect-text.ts';
import { writeWithArrow } from '../pruning/support/files.ts';
import { setFooter, setStatistics } from '../pruning/support/metadata.ts';
import { failureOf, queryOnce } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { dataFilesOf, readRows } from '../support/writing.ts';
import { codesOf, reportOn, runScript, tableAt, write } from './support.ts';

const newPath = temporaryDirectories();
/** Every character in it needs quoting somewhere. */
const awkwardPath = () => join(newPath(), "it's a `t`; \\ -- [x]");
const RULE = { minFileSize: '10KB', maxFileSize: '100KB' };

/** Runs a finding's statement, puts a copy in the table's place, and sees that the rows stay and the finding goes. */
async function follow(path: string, code: string, flags = {}) {
  const before = await tableAt(path, flags);
  const { statement } = before.findings.find((finding) => finding.code === code);
  const checksum = 'SELECT count(*), sum(hash(id)) FROM t';
  const rows = await readRows(path, checksum);
  await runScript(statement, { warehouse: newPath() });
  if (statement.includes('CREATE TABLE')) {
    rmSync(path, { recursive: true });
    renameSync(`${path}_rewritten`, path);
  }
  const after = await tableAt(path, flags);
  expect(codesOf(after)).not.toContain(code);
  expect(await readRows(path, checksum)).toEqual(rows);
  expect(after.health.columns.map(({ name }) => name)).toEqual(
    expect.arrayContaining(before.health.columns.map(({ name }) => name)),
  );
  return { before, after };
}

describe('an advised statement settles its finding', () => {
  test.each([{}, RULE])('SMALL_FILES under the rule %o', async (rule) => {
    const path = awkwardPath();
    for (let i = 0; i < 3; i++) {
      await write('SELECT id, id % 2 AS p FROM range(100)', path, { partitionBy: ['p'], mode: 'append' });
    }
    const { after } = await follow(path, 'SMALL_FILES', rule);
    expect([after.health.files, after.findings]).toEqual([2, []]);
  });

  test('TOO_MANY_PARTITIONS keeps the outer column, and sorts by the inner', async () => {
    const sql = "SELECT id, hash(id) AS noise, id % 2 AS `from`, id % 40 AS `it's ``b``` FROM range(8000)";
    const path = await write(sql, awkwardPath(), { partitionBy: ['from', "it's `b`"] });
    const { before, after } = await follow(path, 'TOO_MANY_PARTITIONS', RULE);
    expect(before.findings[0].advice).toContain("partitioned by from and sorted by `it's ``b```");
    expect(after.health.partitioning.columns).toEqual([{ name: 'from', values: 2 }]);
  });

  test('SKEWED_PARTITIONS', async () => {
    const sql = 'SELECT id, IF(id < 30, id % 3, NULL) AS p FROM range(8000)';
    const { before } = await follow(await write(sql, awkwardPath(), { partitionBy: ['p'] }), 'SKEWED_PARTITIONS', RULE);
    expect(before.health.partitioning.largest).toBe('p=__HIVE_DEFAULT_PARTITION__');
  });

  test('LARGE_FILES', async () => {
    const path = await write('SELECT id, hash(id) AS noise FROM range(20000)', awkwardPath());
    const { after } = await follow(path, 'LARGE_FILES', RULE);
    expect(after.findings).toEqual([]);
  });

  test('TINY_ROW_GROUPS', async () => {
    await follow(await write('SELECT * FROM range(200)', awkwardPath(), { rowGroupRows: 10 }), 'TINY_ROW_GROUPS');
  });

  test('UNUSABLE_STATISTICS, which says why a scan would not believe them', async () => {
    const path = await write("SELECT id, 'a' || id AS s FROM range(10)", awkwardPath());
    setFooter(join(path, dataFilesOf(path)[0]), { createdBy: Buffer.from('hyparquet') });
    const { before } = await follow(path, 'UNUSABLE_STATISTICS');
    expect(before.health.columns[1]).toMatchObject({ trusted: 0, doubts: [expect.stringContaining('hyparquet')] });
  });

  async function followSetting(path: string, code: string) {
    const { statement } = (await tableAt(path)).findings.find((finding) => finding.code === code);
    const script = `${newPath()}.sql`;
    writeFileSync(script, `${statement} SELECT * FROM parquet.\`${path}\``);
    expect(codesOf(await tableAt(path, { queries: script }))).not.toContain(code);
  }

  test('MISSED_COLUMNS, and a rewrite keeps them', async () => {
    const path = newPath();
    for (let p = 0; p < 9; p++) {
      mkdirSync(join(path, `p=${p}`), { recursive: true });
      const part = await write(`SELECT 1 AS id ${p === 4 ? ', 2 AS late' : ''}`, newPath());
      copyFileSync(join(part, dataFilesOf(part)[0]), join(path, `p=${p}/part-0.parquet`));
    }
    await followSetting(path, 'MISSED_COLUMNS');
    await follow(path, 'TOO_MANY_PARTITIONS');
    expect(await readRows(path, 'SELECT count(late) FROM t')).toEqual([[1n]]);
  });

  test('POSSIBLE_NAN', async () => {
    const path = await write('SELECT CAST(id AS DOUBLE) AS x FROM range(40)', newPath(), { rowGroupRows: 10 });
    setStatistics(join(path, dataFilesOf(path)[0]), { nanCount: undefined });
    await followSetting(path, 'POSSIBLE_NAN');
  });
});

describe('an advised copy loses nothing', () => {
  const INFERENCE = 'spark.sql.sources.partitionColumnTypeInference.enabled';

  test.each([
    ["lpad(2130 + id % 10, 5, '0')", '02130'],
    ["'+3' || id % 10", '+30'],
    ["'1.1' || id % 10", '1.10'],
  ])('of directories named by %s, and the other columns keep their types', async (code, first) => {
    const sql = `SELECT id, DATE '2024-05-06' AS d, ${code} AS code, 7 AS \`n 1\` FROM range(100)`;
    const path = await write(sql, awkwardPath(), { partitionBy: ['d', 'code', 'n 1'] });
    const { before } = await follow(path, 'TOO_MANY_PARTITIONS');
    expect(before.findings.at(-1).advice).toContain('It keeps code as text');
    const copied = await readRows(path, 'SELECT code, typeof(d), `n 1` FROM t WHERE id = 0');
    expect(copied).toEqual([[first, 'date', 7]]);
  });

  test.each([
    ['id % 10', 'int'],
    ["lpad(id % 12, 2, '0')", 'int'],
    ['CAST(id % 10 / 2 AS DOUBLE)', 'double'],
    ["replace(CAST(id % 10 / 2 AS STRING), '.0', '')", 'double'],
  ])('and %s stays a number', async (value, type) => {
    const path = await write(`SELECT id, ${value} AS p FROM range(100)`, newPath(), { partitionBy: ['p'] });
    await follow(path, 'TOO_MANY_PARTITIONS');
    expect(await readRows(path, 'SELECT DISTINCT typeof(p) FROM t')).toEqual([[type]]);
  });

  test('of the names of the partitions that it keeps', async () => {
    const sql = "SELECT id, hash(id) AS noise, '00' || id % 2 AS zip FROM range(40000)";
    const path = await write(sql, newPath(), { partitionBy: ['zip'] });
    await follow(path, 'LARGE_FILES', RULE);
    expect(readdirSync(path).filter((name) => name.includes('='))).toEqual(['zip=000', 'zip=001']);
  });

  test.each([
    [INFERENCE, 'false', 'id % 10', 'p', '0'],
    ['spark.sql.session.timeZone', '+02:00', "'1970-01-01 0' || (2 + id % 8) || ':00:00'", 'unix_seconds(p)', 0n],
  ])('of how %s had the table read', async (setting, value, partition, probe, expected) => {
    const path = await write(`SELECT id, ${partition} AS p FROM range(80)`, newPath(), { partitionBy: ['p'] });
    await follow(path, 'TOO_MANY_PARTITIONS', { set: [[setting, value]] });
    expect(await readRows(path, `SELECT ${probe} FROM t WHERE id = 0`)).toEqual([[expected]]);
  });

  test('or says that it has not seen every footer', async () => {
    const path = await write('SELECT id, id % 10 AS p FROM range(100)', newPath(), { partitionBy: ['p'] });
    const adviceAt = async (sample) => (await tableAt(path, { sample })).findings.at(-1).advice;
    expect(await adviceAt('2')).toContain('Run --sample all first');
    expect(await adviceAt('all')).not.toContain('--sample');
  });

  test('since none is advised of timestamps in nanoseconds', async () => {
    const path = newPath();
    for (const name of ['part-0.parquet', 'part-1.parquet'])
      writeWithArrow(join(path, name), { ts: [new TimestampNanosecond(), [1]] });
    const { advice, statement } = (await tableAt(path)).findings.find(({ code }) => code === 'SMALL_FILES');
    expect([advice, statement]).toEqual([expect.stringContaining('timestamps in nanoseconds'), undefined]);
  });
});

describe('a file of queries', () => {
  const SALES = `SELECT id, pmod(hash(id), 5000) AS customer, elt(CAST(1 + pmod(hash(id, 1), 4) AS INT), 'DE', 'FR', 'IT', 'NL') AS country,
    hash(id, 2) / 7 AS total, hash(id, 3) AS other FROM range(120000)`;
  const QUERIES = [
    "SELECT sum(total) FROM sales WHERE country = 'IT'",
    "SELECT sum(other) FROM sales WHERE country IN ('DE', 'FR') AND customer < 500",
    'SELECT max(total), sum(id) FROM sales WHERE customer BETWEEN 1000 AND 1200',
    'SELECT sum(other) FROM sales',
  ];
  const SETTINGS = { minFileSize: '300KB', set: [['coppice.write.rowGroupRows', '4000']] };
  const small = write('SELECT id, id % 9 AS p FROM range(90)', join(newPath(), 'sales'), { partitionBy: ['p'] });

  function saved(text: string) {
    const path = `${newPath()}.sql`;
    writeFileSync(path, text);
    return path;
  }

  async function bytesRead(path: string) {
    const results = await Promise.all(QUERIES.map((sql) => queryOnce(sql, { tables: { sales: path }, threads: 1 })));
    return results.map(({ scans: [{ metrics }] }) => metrics.bytesRead + metrics.discovery.bytesRead);
  }

  test('gives a layout, and estimates that a real rewrite bears out', async () => {
    const path = await write(SALES, join(newPath(), 'sales'), { rowGroupRows: 4000 });
    const now = await bytesRead(path);
    const { before } = await follow(path, 'BETTER_LAYOUT', { ...SETTINGS, queries: saved(QUERIES.join(';\n')) });
    const after = await bytesRead(path);
    expect([...before.workload.partitionBy, ...before.workload.sortBy].sort()).toEqual(['country', 'customer']);
    for (const [i, { bytesNow, bytesAfter }] of before.workload.queries.entries()) {
      expect(Math.abs(bytesNow - now[i]) / now[i]).toBeLessThan(0.1);
      expect(Math.abs(bytesAfter - after[i]) / now[i]).toBeLessThan(0.1);
    }
  });

  test.each(['customer < 3', "kind = 'rare'", 'sparse = 1', 'gappy IS NULL'])(
    'promises no skipping for %s, which a sample seldom shows',
    async (filter) => {
      const rows = `SELECT *, if(id % 1000 = 1, 'rare', 'common') AS kind,
      if(id % 1000 = 2, 1, NULL) AS sparse, nullif(id % 1000, 3) AS gappy FROM (${SALES})`;
      const path = await write(rows, join(newPath(), 'sales'), { rowGroupRows: 4000 });
      const queries = [
        ...Array(3).fill('SELECT * FROM sales WHERE other > 2e9'),
        `SELECT * FROM sales WHERE ${filter}`,
      ];
      const { workload } = await tableAt(path, { ...SETTINGS, queries: saved(queries.join(';\n')) });
      const { bytesNow, bytesAfter } = workload.queries.at(-1);
      expect(workload.sortBy[0]).toBe('other');
      expect(bytesAfter / bytesNow).toBeGreaterThan(0.85);
    },
  );

  test('counts the row group of a value that lies below all of the sample', async () => {
    const path = await write(SALES, join(newPath(), 'sales'), { rowGroupRows: 4000 });
    const { workload } = await tableAt(path, { ...SETTINGS, queries: saved('SELECT * FROM sales WHERE id = 0') });
    expect(workload.bytesAfter / workload.bytesNow).toBeGreaterThan(0.85);
  });

  test('says so where no rewrite would read less', async () => {
    const path = await write(SALES, join(newPath(), 'sales'), { rowGroupRows: 4000 });
    const report = await reportOn(path, { queries: saved('SELECT * FROM sales WHERE id = 7') });
    expect(reportText(report)).toContain('No rewrite reads fewer bytes');
  });

  test.each(['a, b', ' a ', '`a`', "it's, `b` \\"])('has a table sorted by a column named "%s"', async (name) => {
    const column = `\`${name.replaceAll('`', '``')}\``;
    const sql = `SELECT id, hash(id) AS ${column} FROM range(40000)`;
    const path = await write(sql, join(newPath(), 't'), { rowGroupRows: 4000 });
    const queries = saved(`SELECT sum(id) FROM t WHERE ${column} BETWEEN 0 AND 9000000`);
    const { before, after } = await follow(path, 'BETTER_LAYOUT', { ...SETTINGS, queries });
    expect([before.workload.sortBy, after.health.columns[1].skips]).toEqual([[name], 1]);
  });

  test.each([
    ['DE', ['country']],
    ['', []],
  ])("with one country of '%s', partitions by %j", async (rare, partitionBy) => {
    const sql = `SELECT id, total, IF(id = 77, '${rare}', country) AS country FROM (${SALES})`;
    const path = await write(sql, join(newPath(), 'sales'));
    const { workload } = await tableAt(path, { minFileSize: '100KB', queries: saved(QUERIES[0]) });
    expect(workload.partitionBy).toEqual(partitionBy);
  });

  test('reads the same with a BOM, CRLF, comments and other letter case', async () => {
    const estimates = async (text) =>
      (await tableAt(await small, { queries: saved(text), param: [['p', '3']] })).workload.queries.map(
        ({ sql, ...rest }) => rest,
      );
    const clean = await estimates('SELECT id FROM sales WHERE p = 3;\n\nSELECT p FROM sales WHERE id < 9');
    expect(clean.map(({ line }) => line)).toEqual([1, 3]);
    expect(
      await estimates(
        '\ufeffselect ID from SALES where P = :p;\r\n-- a; b\r\n/* ; */ select p from Sales where ID < 9;;\r\n',
      ),
    ).toEqual(clean);
  });

  test('runs nothing, and says what it left out', async () => {
    const path = await small;
    const script = `ALTER TABLE sales DROP PARTITION (p = 1);
      INSERT OVERWRITE sales SELECT * FROM sales WHERE id = 1;
      SELECT * FROM elsewhere;
      SELECT * FROM sales ORDER BY id LIMIT 1;
      SELECT * FROM sales WHERE id > 5 LIMIT 1`;
    const { tables, skippedQueries } = await reportOn(path, { queries: saved(script) });
    expect(skippedQueries.map(({ line }) => line)).toEqual([1, 3, 4]);
    expect(tables[0].workload.queries).toMatchObject([
      { line: 2, atMost: false },
      { line: 5, atMost: true },
    ]);
    expect(dataFilesOf(path)).toHaveLength(9);
  });

  test('may be one of several, and its queries then name it', async () => {
    const queries = ['p = 1', 'id = 2'].map((filter) => saved(`SELECT * FROM sales WHERE ${filter};\nSHOW TABLES`));
    const report = await reportOn(await small, { queries });
    expect(report.tables[0].workload.queries).toMatchObject(queries.map((file) => ({ file, line: 1 })));
    for (const file of queries) expect(reportText(report)).toContain(`Line 2 of ${file}: It has no query.`);
  });

  test('with a mistake, or with nothing about the table, is refused', async () => {
    const failure = async (text) => failureOf(reportOn(await small, { queries: saved(text) }));
    expect((await failure('SELECT 1;\nSELECT nope FROM sales')).position).toEqual({ line: 2, column: 8 });
    expect((await failure('SELECT * FROM sale')).hint).toContain('sales');
  });
});
