import { mkdirSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { fromArrowTable } from '../../packages/core/src/arrow/index.ts';
import { atOnce } from '../../packages/core/src/index.ts';
import { exactRows } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { choicesFrom } from './choices.ts';
import { randomQuery, TABLE_ROWS, tableValues } from './queries.ts';

const RUNS = Number(process.env.COPPICE_RUNS ?? 60);
const SEED = process.env.COPPICE_SEED ?? '1';

const directory = temporaryDirectories()();
let db;
let duckDb;

beforeAll(async () => {
  duckDb = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
  mkdirSync(directory);
  const tables = {};
  for (const [name, rows] of Object.entries(TABLE_ROWS)) {
    tables[name] = `${directory}/${name}`;
    await duckDb.run(`CREATE TABLE ${name} AS ${tableValues(rows, choicesFrom(`${SEED}/${name}`))}`);
    await duckDb.run(`COPY ${name} TO '${tables[name]}' (FORMAT parquet, PARTITION_BY p)`);
  }
  db = await connect({ tables, threads: 1 });
});
afterAll(() => db.close());

// The engines may pick different widths and scales, so numbers are compared by value.
const asBag = (rows) => rows.map((row) => JSON.stringify(row)).sort();

async function ourRows(sql) {
  const { table } = await db.query(sql);
  const scales = atOnce(fromArrowTable(table, 1)).columns.map(({ type }) => type.scale ?? 0);
  const plain = (value, i) => (typeof value === 'bigint' ? Number(value) / 10 ** scales[i] : value);
  return asBag(exactRows(table).map((row) => row.map(plain)));
}

async function peerRows(sql) {
  const plain = (value) => (typeof value === 'bigint' ? Number(value) : (value?.days ?? value?.toDouble?.() ?? value));
  return asBag((await duckDb.runAndReadAll(sql)).getRows().map((row) => row.map(plain)));
}

test(`${RUNS} generated queries give the rows that DuckDB gives`, { timeout: 20_000 + 200 * RUNS }, async () => {
  let withRows = 0;
  for (let run = 0; run < RUNS; run++) {
    const sql = randomQuery(choicesFrom(`${SEED}/${run}`));
    const expected = await peerRows(sql).catch(String);
    expect.soft(await ourRows(sql).catch(String), `Query ${run} of seed ${SEED}: ${sql}`).toEqual(expected);
    if (expected.length > 0) withRows++;
  }
  expect(withRows).toBeGreaterThan(RUNS / 2);
});
