// Runs a query on either engine, to the form of result that it asks for.
// A run gives a function, so that reading the answer for a check is not timed.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DataType } from 'apache-arrow';

/** Of a result in columns, one row in this many is checked, and the number of rows. */
const SAMPLE_STEP = 101;

/** Every run gets a new connection, so neither engine is timed on cached listings, footers or pages. */
export async function coppiceRunner(connection, entry = packageEntry()) {
  const { connect } = await import(pathToFileURL(resolve(entry)).href);
  return async ({ sql, form }) => {
    const db = await connect(connection);
    const result = await db.query(sql);
    const answer = form === 'arrow' ? result.table : result.rows();
    await db.close();
    return () => (form === 'arrow' ? sampleOfArrow(answer) : answer);
  };
}

function packageEntry() {
  const entry = JSON.parse(readFileSync('package.json', 'utf8')).exports['.'];
  return entry.import ?? entry.default ?? entry;
}

function sampleOfArrow(table) {
  const columns = table.schema.fields.map((_, i) => table.getChildAt(i));
  const rows = [[table.numRows]];
  for (let row = 0; row < table.numRows; row += SAMPLE_STEP)
    rows.push(columns.map((column) => plainValue(column.get(row), column.type)));
  return rows;
}

function plainValue(value, type) {
  if (value === null) return null;
  if (DataType.isDecimal(type)) return Number(String(value)) / 10 ** type.scale;
  if (DataType.isList(type)) return Array.from(value, (element) => plainValue(element, type.valueType));
  if (DataType.isStruct(type)) return type.children.map((field) => plainValue(value[field.name], field.type));
  return DataType.isMap(type) ? [...value] : value;
}

/**
 * DuckDB keeps one instance, with its file cache off, so its start-up is not counted against it.
 * Its Node client has no Arrow output, so it is only asked to fetch its own column chunks, with nothing converted.
 * Objects are those of `getRowObjects`, which leaves dates and decimals as wrappers and is its quickest way.
 */
export async function duckdbRunner({ tables, threads }, peers = '.') {
  const { DuckDBInstance, JSDuckDBValueConverter } = createRequire(resolve(peers, 'package.json'))('@duckdb/node-api');
  const settings = { enable_external_file_cache: 'false', ...(threads && { threads: String(threads) }) };
  const db = await (await DuckDBInstance.create(':memory:', settings)).connect();
  await db.run('CREATE MACRO size(list) AS len(list); CREATE MACRO explode(list) AS unnest(list)');
  const source = (name) =>
    `${name} AS NOT MATERIALIZED (FROM read_parquet('${tables[name]}/**/*.parquet', hive_partitioning = true))`;

  return async ({ sql, form }) => {
    const used = Object.keys(tables).filter((name) => new RegExp(`\\b(FROM|JOIN) ${name}\\b`).test(sql));
    const statement = `WITH ${used.map(source).join(', ')} ${sql}`;
    if (form === 'arrow') {
      const chunks = await (await db.run(statement)).fetchAllChunks();
      return () => sampleOfChunks(chunks, JSDuckDBValueConverter);
    }
    const reader = await db.runAndReadAll(statement);
    if (form === 'objects') reader.getRowObjects();
    else reader.getRows();
    return () => reader.getRowsJS();
  };
}

function sampleOfChunks(chunks, converter) {
  const rows = [[chunks.reduce((sum, chunk) => sum + chunk.rowCount, 0)]];
  let row = 0;
  for (const chunk of chunks) {
    for (; row < chunk.rowCount; row += SAMPLE_STEP) rows.push(chunk.convertRowValues(row, converter));
    row -= chunk.rowCount;
  }
  return rows;
}

/** The engines differ in how they hold a value, and sums of doubles in their last digits. */
export function sameAnswer(ours, theirs) {
  if (ours === null || theirs === null) return ours === theirs;
  if (theirs instanceof Date) return new Date(ours).getTime() === theirs.getTime();
  if (typeof theirs === 'object') {
    const [a, b] = [Object.values(ours), Object.values(theirs)];
    return a.length === b.length && b.every((value, i) => sameAnswer(a[i], value));
  }
  const [x, y] = [String(ours), String(theirs)];
  return x === y || Math.abs(Number(x) - Number(y)) <= 1e-9 * Math.abs(Number(y));
}
