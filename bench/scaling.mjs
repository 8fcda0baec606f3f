// Shows that cost follows what is read: not the size of the lake, and no faster than the rows, files or partitions.
// It builds its tables from hard links in the temporary folder, where they take about 300 MB.
// From the project's root: node bench/scaling.mjs LAKE [--runs 3] [--only lake,rows,files,partitions]
import { ok, strictEqual } from 'node:assert';
import { copyFileSync, cpSync, linkSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { coppiceRunner, sameAnswer } from './engines.mjs';
import { printFigure, queryNamed, tablesOf, timeInTurn } from './support.mjs';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '3' }, only: { type: 'string', default: 'lake,rows,files,partitions' } },
});
const small = tablesOf(positionals[0]);
const scratch = mkdtempSync(join(tmpdir(), 'coppice-scaling-'));

const LAKE_BYTES = 200e9;
const FIRST_YEAR = 2000;
/** A pruned query is short, so it takes more runs to find its median. */
const SHORT_RUNS = 41;

const filesUnder = (folder) => readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.parquet'));

function link(source, target) {
  mkdirSync(dirname(target), { recursive: true });
  linkSync(source, target);
}

/** The orders of 2024, in as many years as make 200 GB. */
function largeOrders() {
  const [original, table] = [join(scratch, 'year'), join(scratch, 'orders')];
  cpSync(join(small.orders, 'year=2024'), original, { recursive: true });
  const files = filesUnder(original);
  const yearBytes = files.reduce((sum, name) => sum + statSync(join(original, name)).size, 0);
  const years = Math.ceil(LAKE_BYTES / yearBytes);
  for (let year = FIRST_YEAR; year < FIRST_YEAR + years; year++)
    for (const name of files) link(join(original, name), join(table, `year=${year}`, name));
  console.log(`orders: ${Math.round((years * yearBytes) / 1e9)} GB in ${years * files.length} files`);
  return table;
}

/** One folder that holds a small file so many times. */
function flatTable(count) {
  const [original, table] = [join(scratch, `file-${count}`), join(scratch, `files-${count}`)];
  const day = join(small.events, 'event_date=2024-01-01');
  copyFileSync(join(day, filesUnder(day)[0]), original);
  for (let i = 0; i < count; i++) link(original, join(table, `part-${i}.parquet`));
  return table;
}

async function prepare(tables, sql) {
  const run = await coppiceRunner({ tables });
  return { answer: (await run({ sql }))(), run: () => run({ sql }) };
}

async function compareLakes(orders) {
  const { sql } = queryNamed('month-and-country');
  const [before, after] = [await prepare(small, sql), await prepare({ orders }, sql)];
  ok(sameAnswer(after.answer, before.answer), 'The two lakes give different answers.');
  const [inSmall, inLarge] = await timeInTurn(SHORT_RUNS, before.run, after.run);
  printFigure('month-and-country on 200 GB, ms', inLarge, { atMost: 200 });
  printFigure(`200 GB / small lake (${inSmall.toFixed(1)} ms)`, inLarge / inSmall, { atMost: 1.5 });
}

/** `prepareAt` prepares a query at a multiple of its size, and its column `n` counts the rows that it read. */
async function compareTenfold(name, prepareAt) {
  const [once, tenfold] = [await prepareAt(1), await prepareAt(10)];
  strictEqual(tenfold.answer[0].n, 10n * once.answer[0].n);
  const [short, long] = await timeInTurn(options.runs, once.run, tenfold.run);
  printFigure(`${name} (${short.toFixed(0)} and ${long.toFixed(0)} ms)`, long / short, { atMost: 11 });
}

try {
  const orders = largeOrders();
  const ORDERS = 'SELECT count(*) AS n, sum(total), max(quantity) FROM orders';
  const EVENTS = 'SELECT count(*) AS n, sum(value) FROM events';
  const parts = {
    lake: () => compareLakes(orders),
    rows: () =>
      compareTenfold('6M to 60M rows', (times) =>
        prepare({ orders }, `${ORDERS} WHERE country = 'IT' AND year < ${FIRST_YEAR + times}`),
      ),
    files: () =>
      compareTenfold('5,000 to 50,000 files', (times) => prepare({ events: flatTable(5000 * times) }, EVENTS)),
    partitions: () =>
      compareTenfold('10,000 to 100,000 partitions', (times) =>
        prepare(small, `${EVENTS} WHERE event_date < DATE '2024-01-01' + ${100 * times}`),
      ),
  };
  for (const name of options.only.split(',')) await parts[name]();
} finally {
  rmSync(scratch, { recursive: true });
}
