// A pruned query on a Delta table of 100,000 files, beside deltalake opening it and listing the matching files.
// node bench/delta.mjs [--files 100000] [--runs 5]. It needs deltalake, as the Delta tests do.
import { appendFileSync, linkSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { connect } from '../dist/index.js';
import { startDeltalake } from '../test/interop/delta/peer.mjs';
import { printFigure, printRow, timeInTurn } from './support.mjs';

const options = { files: { type: 'string', default: '100000' }, runs: { type: 'string', default: '5' } };
const { values } = parseArgs({ options, strict: false });
const [FILES_PER_DAY, ROWS, DAY] = [100, 100, 7];
const path = mkdtempSync(join(tmpdir(), 'coppice-delta-'));
const peer = startDeltalake();

/** Only the files that the query opens exist, and deltalake writes the checkpoint. */
async function makeTable() {
  const db = await connect();
  await db.write(`SELECT id, id / 3 AS amount, 'n' || id AS note, 0 AS day FROM range(${ROWS})`, path, {
    format: 'delta',
    partitionBy: ['day'],
  });
  await db.close();
  const commit = (version) => `${path}/_delta_log/${String(version).padStart(20, '0')}.json`;
  const { add } = JSON.parse(readFileSync(commit(0), 'utf8').trim().split('\n').at(-1));
  mkdirSync(`${path}/day=${DAY}`);
  const lines = [];
  for (let file = 1; file < Number(values.files); file++) {
    const day = Math.floor(file / FILES_PER_DAY);
    const name = `day=${day}/part-00000-${crypto.randomUUID()}-c000.snappy.parquet`;
    if (day === DAY) linkSync(`${path}/${add.path}`, `${path}/${name}`);
    const stats = day === DAY ? add.stats : add.stats.replace('"id":99', `"id":${99 + file}`);
    lines.push(JSON.stringify({ add: { ...add, path: name, partitionValues: { day: String(day) }, stats } }));
  }
  appendFileSync(commit(1), `${lines.join('\n')}\n`);
  await peer.ask('checkpoint', path);
}

/** A new connection each time, so that the log is read again. */
async function query() {
  const db = await connect({ tables: { t: path } });
  const result = await db.query(`SELECT count(*) AS n, sum(amount) FROM t WHERE day = ${DAY}`);
  await db.close();
  if (result.rows()[0].n !== BigInt(FILES_PER_DAY * ROWS)) throw new Error('coppice gave a wrong count.');
}

async function list() {
  const count = await peer.ask('files', path, { partition_filters: [['day', '=', String(DAY)]] });
  if (count !== FILES_PER_DAY) throw new Error('deltalake gave a wrong count.');
}

try {
  await makeTable();
  const [ours, theirs] = await timeInTurn(values.runs, query, list);
  printRow('milliseconds', 'coppice', 'deltalake');
  printRow(`${values.files} files`, ours.toFixed(0), theirs.toFixed(0));
  printFigure('A pruned query, over opening and listing', ours / theirs, { atMost: 1 });
} finally {
  peer.stop();
  rmSync(path, { recursive: true });
}
