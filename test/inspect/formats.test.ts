import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { reportText } from '../../packages/coppice/src/cli/inspect-text.ts';
import { deltaTables, field, inlineVector, metaData, protocol } from '../delta/support.ts';
import { editMetadata, fixture } from '../iceberg/support.ts';
import { failureOf } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { dataFilesOf, readRows } from '../support/writing.ts';
import { codesOf, reportOn, runScript, tableAt, write } from './support.ts';

const newPath = temporaryDirectories();
const newDeltaTable = deltaTables();
const awkwardPath = () => join(newPath(), "it's a `t`; -- x");
const RULE = { minFileSize: '10KB', maxFileSize: '100KB' };
const CHECKSUM = 'SELECT count(*), sum(hash(id)) FROM t';

/** Runs a finding's statement, and sees that the rows stay and the finding goes, in the table or in its copy. */
async function follow(path, code, flags = {}) {
  const before = await tableAt(path, flags);
  const { statement } = before.findings.find((finding) => finding.code === code);
  const rows = await readRows(path, CHECKSUM);
  await runScript(statement, { warehouse: newPath() });
  const isCopy = statement.includes('CREATE TABLE');
  const mended = isCopy ? `${path}_rewritten` : path;
  const after = await tableAt(mended, { ...flags, table: [['t', mended]] });
  expect(codesOf(after)).not.toContain(code);
  expect([after.health.format, await readRows(mended, CHECKSUM)]).toEqual([before.health.format, rows]);
  return { before, after, isCopy };
}

function queriesFile(text) {
  const path = `${newPath()}.sql`;
  writeFileSync(path, text);
  return path;
}

describe.each(['delta', 'iceberg'])('a table in %s', (format) => {
  test('is reported by its current files, as the same rows in plain Parquet are', async () => {
    const sql = 'SELECT id, hash(id) AS noise, CAST(id % 3 AS INT) AS p FROM range(3000)';
    const options = { partitionBy: ['p'], rowGroupRows: 250 };
    const path = await write('SELECT 1L AS id, 1 AS noise, 7 AS p', newPath(), { ...options, format });
    await write(sql, path, { ...options, mode: 'overwrite' });
    const [{ health }, { health: plain }] = [await tableAt(path), await tableAt(await write(sql, newPath(), options))];
    expect(health).toMatchObject({ format, files: 3, rows: 3000, deletedRows: 0, rowGroups: 12, damaged: [] });
    expect(health.partitioning.columns).toEqual([{ name: 'p', values: 3 }]);
    const skipping = ({ columns }) => columns.map(({ name, partition, skips }) => [name, partition, skips]);
    expect(skipping(health)).toEqual(skipping(plain));
  });

  test('has a report of its own in a folder of tables, and may be empty', async () => {
    const lake = newPath();
    await write('SELECT id FROM range(5)', join(lake, 'a'), { format });
    await write('SELECT id FROM range(0)', join(lake, 'b'), { format });
    await write('SELECT id FROM range(7)', join(lake, 'c'));
    const { tables } = await reportOn(lake);
    expect(tables.map(({ name, health, findings }) => [name, health.format, health.rows, findings])).toEqual([
      ['a', format, 5, []],
      ['b', format, 0, []],
      ['c', 'parquet', 7, []],
    ]);
  });

  test('names a file that is missing', async () => {
    const path = await write('SELECT id, id % 2 AS p FROM range(10)', newPath(), { format, partitionBy: ['p'] });
    const [lost] = dataFilesOf(path);
    rmSync(join(path, lost));
    const { health, findings } = await tableAt(path);
    expect(health.damaged.map((damage) => damage.path)).toEqual([join(path, lost)]);
    expect(findings[0].advice).not.toContain('move it');
  });

  test('has its small files merged', async () => {
    const path = awkwardPath();
    for (let i = 0; i < 3; i++)
      await write('SELECT id, id % 2 AS p FROM range(100)', path, { format, partitionBy: ['p'], mode: 'append' });
    const { after } = await follow(path, 'SMALL_FILES');
    expect([after.health.files, after.findings]).toEqual([2, []]);
  });

  test('is rewritten in place while it keeps its partitions', async () => {
    const sql = 'SELECT id, hash(id) AS noise, id % 2 AS p FROM range(40000)';
    const path = await write(sql, awkwardPath(), { format, partitionBy: ['p'] });
    const { isCopy, after } = await follow(path, 'LARGE_FILES', RULE);
    expect([isCopy, after.health.partitioning.partitions]).toEqual([false, 2]);
  });

  test('is copied for other partitions', async () => {
    const sql = 'SELECT id, hash(id) AS noise, id % 2 AS a, id % 40 AS b FROM range(8000)';
    const path = await write(sql, awkwardPath(), { format, partitionBy: ['a', 'b'] });
    const { isCopy, after } = await follow(path, 'TOO_MANY_PARTITIONS', RULE);
    expect([isCopy, after.health.partitioning.columns]).toEqual([true, [{ name: 'a', values: 2 }]]);
  });

  test('leaves out a query on a past version', async () => {
    const path = await write('SELECT id, hash(id) AS k FROM range(20000)', newPath(), { format, rowGroupRows: 1000 });
    const [[version]] = await readRows(path, 'DESCRIBE HISTORY t');
    const queries = queriesFile(`SELECT sum(k) FROM t WHERE id < 5;
      SELECT sum(id) FROM t VERSION AS OF ${version} WHERE k < -2100000000;`);
    await write('SELECT 0L AS id, 0 AS k', path, { mode: 'append' });
    const { tables, skippedQueries } = await reportOn(path, { queries, table: [['t', path]] });
    expect([tables[0].workload.queries.length, tables[0].workload.sortBy.includes('k')]).toEqual([1, false]);
    expect(skippedQueries).toMatchObject([{ line: 2, reason: expect.stringContaining('past version') }]);
  });

  test('tells NULL from the texts that stand for it', async () => {
    const sql = "SELECT * FROM VALUES (1, NULL), (2, '__HIVE_DEFAULT_PARTITION__'), (3, 'null') t(id, p)";
    const { health, findings } = await tableAt(await write(sql, newPath(), { format, partitionBy: ['p'] }));
    expect([health.partitioning.columns, findings]).toEqual([[{ name: 'p', values: 3 }], []]);
  });

  test('is sorted for its queries', async () => {
    const path = await write('SELECT id, hash(id) AS k FROM range(20000)', newPath(), { format, rowGroupRows: 1000 });
    const queries = queriesFile('SELECT sum(id) FROM t WHERE k BETWEEN 0 AND 9000000;');
    const flags = {
      ...RULE,
      maxFileSize: '1MB',
      queries,
      table: [['t', path]],
      set: [['coppice.write.rowGroupRows', '1000']],
    };
    const { isCopy, before, after } = await follow(path, 'BETTER_LAYOUT', flags);
    expect([isCopy, before.workload.sortBy]).toEqual([false, ['k']]);
    expect(after.health.columns.find(({ name }) => name === 'k').skips).toBe(1);
  });
});

describe('Delta', () => {
  test('counts deleted rows apart, and finds columns by their mapping', async () => {
    const { add, commit, path } = await newDeltaTable();
    const mapped = field('id', 'long', { 'delta.columnMapping.id': 1, 'delta.columnMapping.physicalName': 'c1' });
    const deletionVector = inlineVector([1, 2, 3]);
    commit(
      0,
      protocol('deletionVectors', 'columnMapping'),
      metaData([mapped], [], { 'delta.columnMapping.mode': 'name' }),
      await add('a.parquet', 'SELECT id AS c1, 1 AS dropped FROM range(10)', { deletionVector }, { rowGroupRows: 5 }),
    );
    const report = await reportOn(path);
    const [{ health, findings }] = report.tables;
    expect([health.rows, health.deletedRows, findings]).toEqual([7, 3, []]);
    expect(health.columns).toMatchObject([{ name: 'id', trusted: 1, skips: 1 }]);
    expect(reportText(report)).toContain('The files also hold 3 deleted rows.');
  });

  test.each([
    ['an identity column', { 'delta.identity.start': 1 }, {}],
    ['a constraint that coppice cannot check', {}, { 'delta.constraints.odd': 'no_such_function(id)' }],
  ])('copies a table with %s', async (_, metadata, configuration) => {
    const { add, commit, path } = await newDeltaTable();
    const fields = [field('id', 'long', metadata), field('noise', 'integer')];
    const file = await add('a.parquet', 'SELECT id, hash(id) AS noise FROM range(20000)');
    commit(0, { protocol: { minReaderVersion: 1, minWriterVersion: 6 } }, metaData(fields, [], configuration), file);
    expect((await follow(path, 'LARGE_FILES', RULE)).isCopy).toBe(true);
  });

  test('copies a table whose rows may not be replaced', async () => {
    const path = newPath();
    const sql = `CREATE TABLE t USING delta LOCATION '${path}' TBLPROPERTIES ('delta.appendOnly' = 'true')
      AS SELECT id, hash(id) AS noise FROM range(20000)`;
    await runScript(sql, { warehouse: newPath() });
    expect((await follow(path, 'LARGE_FILES', RULE)).isCopy).toBe(true);
  });
});

describe('Iceberg', () => {
  const DAYS = "SELECT id, hash(id) AS noise, DATE '2024-01-01' + CAST(id % 60 AS INT) AS d FROM range(40000)";
  const byTerm = (term) => write(DAYS, newPath(), { format: 'iceberg', partitionBy: [term] });

  test('reports hidden partitions, and keeps those that are sound', async () => {
    const { isCopy, after } = await follow(await byTerm('months(d)'), 'LARGE_FILES', RULE);
    expect(isCopy).toBe(false);
    expect(after.health.partitioning).toMatchObject({
      columns: [{ name: 'd_month', values: 2 }],
      largest: 'd_month=2024-01',
    });
  });

  test('sorts by the column of hidden partitions that are too many', async () => {
    const { before } = await follow(await byTerm('days(d)'), 'TOO_MANY_PARTITIONS', { minFileSize: '100KB' });
    expect(before.findings[0].advice).toContain('not partitioned and sorted by d,');
  });

  test("puts the rows of a former partitioning under today's", async () => {
    const path = await write(DAYS, newPath(), { format: 'iceberg' });
    editMetadata(path, (metadata) => {
      const fields = [{ name: 'd_month', 'source-id': 3, 'field-id': 1000, transform: 'month' }];
      metadata['partition-specs'].push({ 'spec-id': 1, fields });
      Object.assign(metadata, { 'default-spec-id': 1, 'last-partition-id': 1000 });
    });
    await write(`${DAYS} LIMIT 100`, path, { mode: 'append' });
    const { isCopy, before, after } = await follow(path, 'SKEWED_PARTITIONS', RULE);
    expect(before.health.partitioning.largest).toBe('the unpartitioned data');
    expect([isCopy, after.health.partitioning.partitions]).toEqual([false, 2]);
  });

  test('merges small files in one run after a partition field was dropped', async () => {
    const path = await byTerm('months(d)');
    await write(`${DAYS} LIMIT 1`, path, { mode: 'append' });
    editMetadata(path, (metadata) => {
      metadata['partition-specs'].push({ 'spec-id': 1, fields: [] });
      metadata['default-spec-id'] = 1;
    });
    await write(`${DAYS} LIMIT 1`, path, { mode: 'append' });
    const { isCopy, after } = await follow(path, 'SMALL_FILES');
    expect([isCopy, after.health.files]).toEqual([false, 1]);
  });

  test('advises no statement for types that cannot be written', async () => {
    const { findings } = await tableAt(fixture('unusual'), { minFileSize: '10B', maxFileSize: '20B' });
    const { advice, statement } = findings.find(({ code }) => code === 'LARGE_FILES');
    expect([advice, statement]).toEqual([expect.stringContaining('the engine that wrote it'), undefined]);
  });

  test('has a finding for a missing manifest', async () => {
    const path = await byTerm('months(d)');
    const manifest = readdirSync(join(path, 'metadata')).find((name) => name.endsWith('m0.avro'));
    rmSync(join(path, 'metadata', manifest));
    expect(codesOf(await tableAt(path))).toEqual(['PATH_NOT_FOUND']);
  });

  test('names a missing file of deletes, and not the file that it applies to', async () => {
    const path = newPath();
    cpSync(fixture('deletes'), path, { recursive: true });
    const lost = join(path, 'data', 'one-partition.parquet');
    rmSync(lost);
    expect((await tableAt(path)).health.damaged.map((damage) => damage.path)).toEqual([lost]);
  });

  test('says that queries on hidden partitions are not estimated', async () => {
    const path = await byTerm('bucket(4, id)');
    const flags = { queries: queriesFile('SELECT * FROM t WHERE id = 5;'), table: [['t', path]] };
    expect((await failureOf(reportOn(path, flags))).hint).toContain(
      'What the partitions of t skip by id is not modelled',
    );
  });

  test.each(['deletes', 'evolved', 'imported', 'unusual'])(
    "counts the rows of another writer's table: %s",
    async (name) => {
      const path = newPath();
      cpSync(fixture(name), path, { recursive: true });
      const { health } = await tableAt(path);
      expect([health.damaged, await readRows(path, 'SELECT count(*) FROM t')]).toEqual([[], [[BigInt(health.rows)]]]);
    },
  );
});

test('a Hudi table is refused', async () => {
  const path = await write('SELECT 1 AS id', newPath());
  mkdirSync(join(path, '.hoodie'));
  writeFileSync(join(path, '.hoodie', 'hoodie.properties'), '');
  expect((await failureOf(reportOn(path))).message).toContain('Hudi');
});
