// Scans a table of a million hard links, and prints the memory in use every ten seconds.
// `node bench/million-files.mjs [FILES]` makes the table in the temporary folder, and deletes it afterwards.
import assert from 'node:assert/strict';
import { copyFileSync, linkSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from '../dist/index.js';

const FILES_PER_PARTITION = 1000;
const partitions = Math.ceil(Number(process.argv[2] ?? 1e6) / FILES_PER_PARTITION);
const files = partitions * FILES_PER_PARTITION;
const root = mkdtempSync(join(tmpdir(), 'coppice-million-'));
const db = await connect({ tables: { t: join(root, 't') }, threads: 1 });

async function makeTable() {
  await db.write('SELECT id AS x FROM range(10)', join(root, 'one'));
  const name = readdirSync(join(root, 'one')).find((each) => each.endsWith('.parquet'));
  for (let p = 0; p < partitions; p++) {
    const file = (i) => join(root, 't', `p=${p}`, `${i}.parquet`);
    mkdirSync(join(root, 't', `p=${p}`), { recursive: true });
    // File systems limit the links to one file, so each partition has its own.
    copyFileSync(join(root, 'one', name), file(0));
    for (let i = 1; i < FILES_PER_PARTITION; i++) linkSync(file(0), file(i));
  }
}

try {
  await makeTable();
  const before = process.cpuUsage();
  const report = () => {
    const { user, system } = process.cpuUsage(before);
    console.log(`${((user + system) / 1e6).toFixed(0)} s of CPU: ${process.memoryUsage.rss() >> 20} MiB`);
  };
  setInterval(report, 10_000).unref();
  const result = await db.query('SELECT sum(x) AS x FROM t');
  assert.equal(result.rows()[0].x, 45n * BigInt(files));
  assert.equal(result.scans[0].metrics.filesRead, files);
  report();
  console.log(`The answer is right. Peak memory: ${process.resourceUsage().maxRSS >> 10} MiB.`);
} finally {
  await db.close();
  rmSync(root, { recursive: true });
}
