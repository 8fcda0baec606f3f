// Runs queries that hold more than their memory limit, each in a process of its own. It checks their answers against
// DuckDB's, and prints their time and the peak memory of the process.
// From the project's root: node bench/memory.mjs LAKE [--limit 256MB|none] [--only NAME,NAME] [--threads N]
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    limit: { type: 'string', default: '256MB' },
    only: { type: 'string' },
    threads: { type: 'string', default: '2' },
    engine: { type: 'string' },
  },
});
const [lake] = positionals;
const TABLES = ['orders', 'sales'];

function benchmarkQuery(name) {
  const text = readFileSync(new URL('queries.sql', import.meta.url), 'utf8');
  return text.match(new RegExp(`-- name: ${name} .*\\n([^;]+);`))[1];
}

// A sort is streamed, and its answer is a checksum that depends on the order of its rows.
const QUERIES = {
  'many-groups': { sql: benchmarkQuery('many-groups') },
  'fact-to-fact': { sql: benchmarkQuery('fact-to-fact') },
  'sort-by-number': { sql: 'SELECT * FROM orders ORDER BY total, order_id', streams: true },
  'sort-by-string': { sql: 'SELECT * FROM orders ORDER BY note, order_id', streams: true },
  'count-distinct': { sql: 'SELECT count(DISTINCT note), max(total) FROM orders' },
  window: {
    sql: 'SELECT sum(n * quantity) FROM (SELECT quantity, rank() OVER (PARTITION BY customer_id ORDER BY total) AS n FROM orders)',
  },
};

class Checksum {
  rows = 0;
  hash = 0;

  /** Takes the bytes of the next `count` order ids. */
  add({ buffer, byteOffset }, count) {
    const words = new Int32Array(buffer, byteOffset, 2 * count);
    let { hash } = this;
    for (let row = 0; row < count; row++) hash = (Math.imul(hash, 31) + words[2 * row]) | 0;
    this.hash = hash;
    this.rows += count;
  }
}

const ENGINES = {
  async coppice({ sql, streams }) {
    const { connect } = await import('coppice');
    const db = await connect({
      tables: Object.fromEntries(TABLES.map((name) => [name, join(lake, name)])),
      threads: Number(flags.threads),
      memoryLimit: flags.limit === 'none' ? undefined : flags.limit,
    });
    return async () => {
      if (!streams) return (await db.query(sql)).rows().map(Object.values);
      const checksum = new Checksum();
      for await (const batch of db.stream(sql)) checksum.add(batch.getChild('order_id').data[0].values, batch.numRows);
      return [[checksum.rows, checksum.hash]];
    };
  },

  async duckdb({ sql, streams }) {
    const { DuckDBInstance } = await import('@duckdb/node-api');
    const bindings = createRequire(import.meta.resolve('@duckdb/node-api'))('@duckdb/node-bindings');
    const db = await (await DuckDBInstance.create(':memory:', { threads: flags.threads })).connect();
    for (const name of TABLES)
      await db.run(
        `CREATE VIEW ${name} AS FROM read_parquet('${join(lake, name)}/**/*.parquet', hive_partitioning = true)`,
      );
    return async () => {
      if (!streams) return (await db.runAndReadAll(sql)).getRows();
      const checksum = new Checksum();
      const result = await db.stream(sql);
      for (let next = await result.fetchChunk(); next?.rowCount > 0; next = await result.fetchChunk()) {
        const ids = bindings.vector_get_data(bindings.data_chunk_get_vector(next.chunk, 0), 8 * next.rowCount);
        checksum.add(ids, next.rowCount);
      }
      return [[checksum.rows, checksum.hash]];
    };
  },
};

/** Sums of doubles differ in their last digits with the order of adding. */
const canonical = (value) =>
  typeof value === 'number' && !Number.isInteger(value) ? value.toPrecision(9) : String(value);

async function measure(engine, query) {
  const run = await ENGINES[engine](query);
  const started = performance.now();
  const answer = JSON.stringify((await run()).map((row) => row.map(canonical)));
  const seconds = (performance.now() - started) / 1000;
  return { answer, seconds, megabytes: Math.round((process.resourceUsage().maxRSS * 1024) / 1e6) };
}

function inOwnProcess(engine, name) {
  const args = [
    process.argv[1],
    lake,
    '--engine',
    engine,
    '--only',
    name,
    '--limit',
    flags.limit,
    '--threads',
    flags.threads,
  ];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
}

if (flags.engine) {
  console.log(JSON.stringify(await measure(flags.engine, QUERIES[flags.only])));
} else {
  console.log(`coppice with memoryLimit ${flags.limit}, DuckDB with none, ${flags.threads} threads`);
  for (const name of flags.only?.split(',') ?? Object.keys(QUERIES)) {
    const [ours, theirs] = [inOwnProcess('coppice', name), inOwnProcess('duckdb', name)];
    const figures = ({ seconds, megabytes }) =>
      `${seconds.toFixed(1).padStart(5)} s ${String(megabytes).padStart(5)} MB`;
    const verdict = ours.answer === theirs.answer ? 'same answer' : `WRONG: ${ours.answer} for ${theirs.answer}`;
    const ratio = (ours.seconds / theirs.seconds).toFixed(2);
    console.log(`${name.padEnd(16)}${figures(ours)}   DuckDB ${figures(theirs)}   ${ratio}x   ${verdict}`);
    if (ours.answer !== theirs.answer) process.exitCode = 1;
  }
}
