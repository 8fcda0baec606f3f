import { readdirSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { columnRef, DEFAULT_SETTINGS, INT, STRING, vectorOf } from '../../packages/core/src/index.ts';
import { MemoryPool, newQueryProfile, writeTable } from '../../packages/executor/src/index.ts';
import { range } from './basics.ts';
import { exactRows, queryOnce } from './engine.ts';

export { range };

export const fieldsOf = (types) => Object.entries(types).map(([name, type]) => ({ name, type }));

export function writeContext({ settings = {}, memoryLimit = 1 << 30, ...rest } = {}) {
  const all = { ...DEFAULT_SETTINGS, ...settings };
  return { settings: all, threads: 1, memoryPool: new MemoryPool(memoryLimit), profile: newQueryProfile(), ...rest };
}

/** Writes rows of the engine's own values. By default they are `(v INT, d STRING)`, partitioned by `d`. */
export function writeRows(location, rows, request = {}, options = {}) {
  const columns = request.columns ?? fieldsOf({ v: INT, d: STRING });
  const context = writeContext(options);
  const { batchRows } = context.settings;
  const batches = range(Math.ceil(rows.length / batchRows), (i) => {
    const part = rows.slice(i * batchRows, (i + 1) * batchRows);
    const vectorAt = (type, column) =>
      vectorOf(
        type,
        part.map((row) => row[column]),
      );
    return { length: part.length, columns: columns.map(({ type }, column) => vectorAt(type, column)) };
  });
  const output = columns.map(({ name, type }, id) => columnRef(id, name, type));
  const plan = { kind: 'memoryScan', id: 0, output, table: {}, dynamicFilters: [] };
  const partitionBy = request.columns ? [] : ['d'];
  const memory = () => ({ columns, batches });
  return writeTable(plan, { location, columns, partitionBy, mode: 'error', ...request }, { ...context, memory });
}

export async function readRows(location, sql = 'SELECT * FROM t ORDER BY 1', options = {}) {
  return exactRows((await queryOnce(sql, { tables: { t: location }, ...options })).table);
}

/** Everything under a directory, with `/` after each empty directory. */
export function treeOf(root, directory = root) {
  const names = readdirSync(directory).sort();
  if (names.length === 0 && directory !== root) return [`${relative(root, directory)}/`];
  return names.flatMap((name) => {
    const path = join(directory, name);
    return statSync(path).isDirectory() ? treeOf(root, path) : relative(root, path);
  });
}

export const dataFilesOf = (root) => treeOf(root).filter((path) => path.endsWith('.parquet'));

/** What a table holds besides its data, less what it should hold at rest. */
export function leftoversOf(root) {
  const others = treeOf(root).filter((path) => !path.endsWith('.parquet') && path !== '_SUCCESS');
  const marker = others.findLast(
    (path) => /^_coppice\/\d+\.commit$/.test(path) && statSync(join(root, path)).size === 0,
  );
  return others.filter((path) => path !== marker);
}

export async function askDuckDB(sql) {
  const instance = await DuckDBInstance.create(':memory:', { threads: '1' });
  const connection = await instance.connect();
  try {
    return (await connection.runAndReadAll(sql)).getRowsJson();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}
