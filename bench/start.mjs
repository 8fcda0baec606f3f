// Times a pruned query as a whole process: the command, a script that uses the library, and one that uses DuckDB.
// From the project's root: node bench/start.mjs LAKE [--runs 15]
import { ok } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { sameAnswer } from './engines.mjs';
import { printFigure, printRow, queryNamed, tablesOf, timeInTurn } from './support.mjs';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '15' } },
});
const { orders } = tablesOf(positionals[0]);
const { sql } = queryNamed('month-and-country');

const LIBRARY = `
  import { connect } from 'coppice';
  const [sql, orders] = process.argv.slice(1);
  const db = await connect({ tables: { orders } });
  console.log(JSON.stringify((await db.query(sql)).rows()));`;

// DuckDB's client is CommonJS, and starts sooner when it is required than when it is imported.
const DUCKDB = `
  const { DuckDBInstance } = require('@duckdb/node-api');
  DuckDBInstance.create().then(async (instance) => {
    const reader = await (await instance.connect()).runAndReadAll(process.argv[1]);
    console.log(JSON.stringify(reader.getRowObjects()));
  });`;

const files = `read_parquet('${orders}/**/*.parquet', hive_partitioning = true)`;
const PROCESSES = {
  'coppice query': ['dist/bin.js', 'query', sql, '--table', `orders=${orders}`, '--format', 'json'],
  'script with coppice': ['--input-type=module', '--eval', LIBRARY, sql, orders],
  'script with DuckDB': ['--eval', DUCKDB, sql.replace('FROM orders', `FROM ${files}`)],
  'Node alone': ['--eval', ''],
};

const runs = Object.values(PROCESSES).map((args) => () => execFileSync(process.execPath, args, { encoding: 'utf8' }));
const [command, library, expected] = runs.slice(0, 3).map((run) => JSON.parse(run()));
ok(sameAnswer(command, expected) && sameAnswer(library, expected), 'The answers differ.');

const times = await timeInTurn(options.runs, ...runs);
printRow('process', 'ms', 'ratio');
for (const [i, name] of Object.keys(PROCESSES).entries())
  printRow(name, times[i].toFixed(0), (times[i] / times[2]).toFixed(2));
printFigure('command / DuckDB script', times[0] / times[2], { atMost: 1 });
