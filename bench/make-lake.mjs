// Writes the benchmark lake (about 1.5 GB) into an empty folder, or the tables of the suite `extra`:
// node bench/make-lake.mjs DIR [--extra]
// @duckdb/node-api is resolved from the current directory.
import { linkSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';

const { values: options, positionals } = parseArgs({ allowPositionals: true, options: { extra: { type: 'boolean' } } });
const { DuckDBInstance } = createRequire(resolve('package.json'))('@duckdb/node-api');
const script = readFileSync(new URL(options.extra ? 'lake-extra.sql' : 'lake.sql', import.meta.url), 'utf8');
const DAYS = 1000;

/** DuckDB is slow at writing 100,000 partitions, so one day's files are linked into every day. */
function linkEvents() {
  const regions = readdirSync('events_day').map((region) => [region, readdirSync(`events_day/${region}`)]);
  for (let day = 0; day < DAYS; day++) {
    const date = new Date(Date.UTC(2024, 0, 1 + day)).toISOString().slice(0, 10);
    for (const [region, files] of regions) {
      const directory = `events/event_date=${date}/${region}`;
      mkdirSync(directory, { recursive: true });
      for (const file of files) linkSync(`events_day/${region}/${file}`, `${directory}/${file}`);
    }
  }
  rmSync('events_day', { recursive: true });
}

mkdirSync(positionals[0], { recursive: true });
process.chdir(positionals[0]);
const duckdb = await (await DuckDBInstance.create()).connect();
await duckdb.run(script);
if (!options.extra) linkEvents();
