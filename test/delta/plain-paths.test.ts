import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { useEngine } from '../iceberg/support.ts';

const { fresh, open } = useEngine();

describe.each([
  ['delta', ''],
  ['iceberg', '/data'],
])('the replaced rows of a table in %s', (format, data) => {
  async function overwritten(name) {
    const lake = fresh();
    const engine = await open();
    await engine.db.write('SELECT 1 AS id, 0 AS k', `${lake}/${name}`, { format, partitionBy: ['k'] });
    await engine.db.write('SELECT 2 AS id, 0 AS k', `${lake}/${name}`, { mode: 'overwrite' });
    return { ...engine, lake };
  }

  test('come back through no pattern, partition or parent', async () => {
    const { lake, column, failure } = await overwritten('t');
    const paths = [`/t${data}/k=0`, `/t${data}/k=0/*`, `/t${data}/*`, '/t/**/*.parquet', '/*', '/{t,u}', ''];
    for (const path of paths) {
      const { message } = await failure(`SELECT id FROM parquet.\`${lake}${path}\``);
      expect(message, path).toContain(`Query it as ${format}.\`${lake}/t\``);
    }
    expect(await column(`SELECT id FROM parquet.\`${lake}/t/\``)).toEqual([2]);

    const declared = { path: `${lake}/t${data}/k=0`, schema: 'id INT', partitionedBy: [] };
    const other = await open({ tables: { declared } });
    expect((await other.failure('SELECT id FROM declared')).message).toContain('cannot be used as plain Parquet');
  });

  test('do not stop a query that reads none of its files', async () => {
    const { lake, db, column } = await overwritten('plain/backup');
    await db.write('SELECT 3 AS id', `${lake}/plain/kept/year=1`);
    expect(await column(`SELECT id FROM parquet.\`${lake}/plain/*/year=1\``)).toEqual([3]);
    await db.write('SELECT 4 AS id', `${lake}/flat`);
    renameSync(`${lake}/plain/backup`, `${lake}/flat/backup`);
    expect(await column(`SELECT id FROM parquet.\`${lake}/flat\``)).toEqual([4]);
  });
});

test("a folder is no Iceberg table for another program's metadata.json", async () => {
  const project = fresh();
  mkdirSync(`${project}/metadata`, { recursive: true });
  writeFileSync(`${project}/metadata/dataset.metadata.json`, '{}');
  const { db, column } = await open();
  await db.write('SELECT 1 AS id', `${project}/data`);
  expect(await column(`SELECT id FROM parquet.\`${project}/data\``)).toEqual([1]);
});
