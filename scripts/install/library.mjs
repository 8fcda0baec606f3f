import { deepStrictEqual, match, ok } from 'node:assert';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { project } from './consumer.mjs';

export const ORDERS = join(project, 'test/conformance/lakes/orders');
export const SQL = "SELECT sum(total) FROM orders WHERE year = 2024 AND month = 3 AND country = 'IT'";

const MOST_MEGABYTES = 40;

// The threshold sends the query to the workers, so that every built file is loaded.
const PROGRAM = `
import { connect, type QueryResult } from 'coppice';
import { expectScan } from 'coppice/testing';
connect({ tables: { orders: ${JSON.stringify(ORDERS)} }, threads: 2, config: { 'coppice.parallel.threshold': 0 } }).then(async (db) => {
  const result: QueryResult = await db.query(${JSON.stringify(SQL)});
  const filesRead: number = result.scans[0].metrics.filesRead;
  expectScan(result, 'orders').toPrune('year', 'month');
  console.log(JSON.stringify({ rows: result.rows(), arrowRows: result.table.numRows, filesRead }));
  await db.close();
});
`;

/** Uses the library from TypeScript, as an ES module and as CommonJS, and then the command. */
export function checkLibrary(consumer, specifier) {
  const expected = recordedRows();
  consumer.install(specifier);
  checkSize(join(consumer.directory, 'node_modules'));
  consumer.write('use.mts', PROGRAM);
  consumer.write('use.cts', PROGRAM);
  const options = '--strict --skipLibCheck --module nodenext --target esnext --types node'.split(' ');
  const typeRoots = ['--typeRoots', join(project, 'node_modules/@types')];
  consumer.run(join(project, 'node_modules/.bin/tsc'), ...options, ...typeRoots, 'use.mts', 'use.cts');
  for (const program of ['use.mjs', 'use.cjs']) {
    deepStrictEqual(JSON.parse(consumer.run('node', program)), { rows: expected, arrowRows: 1, filesRead: 1 });
  }

  const command = (...args) => consumer.run(consumer.bin('coppice'), ...args);
  deepStrictEqual(JSON.parse(command('query', SQL, '--table', `orders=${ORDERS}`, '--format', 'json')), expected);
  match(command('explain', SQL, '--table', `orders=${ORDERS}`), /PartitionFilters/);
  const codecs = join(project, 'test/conformance/lakes/layouts/codecs_arrow');
  match(command('query', 'SELECT codec, max(v) FROM t GROUP BY codec', '--table', `t=${codecs}/**/*.parquet`), /zstd/i);
}

/** The package with all of its dependencies. */
function checkSize(folder) {
  const entries = readdirSync(folder, { recursive: true }).map((name) => lstatSync(join(folder, name)));
  const megabytes = entries.reduce((sum, entry) => sum + entry.size, 0) / 1e6;
  console.log(`The install takes ${megabytes.toFixed(1)} MB.`);
  ok(megabytes < MOST_MEGABYTES, `The install must be under ${MOST_MEGABYTES} MB.`);
}

/** What Spark answered. */
export function recordedRows() {
  const lines = readFileSync(join(project, 'test/conformance/cases/classify.jsonl'), 'utf8').trim().split('\n');
  const { columns, rows } = lines.map((line) => JSON.parse(line)).find(({ sql }) => sql === SQL);
  return rows.map(([sum]) => ({ [columns[0].name]: sum }));
}
