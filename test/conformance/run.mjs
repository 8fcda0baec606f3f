#!/usr/bin/env node
// Runs the recorded cases against an engine. See README.md.
import { fork } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { sortColumns } from './sort-columns.mjs';

const here = dirname(fileURLToPath(import.meta.url));
const { values: options } = parseArgs({
  options: {
    engine: { type: 'string' },
    cases: { type: 'string', default: join(here, 'cases') },
    lakes: { type: 'string', multiple: true, default: [] },
    topic: { type: 'string' },
    id: { type: 'string' },
    check: { type: 'string', default: 'rows,plans,files' },
    min: { type: 'string', default: '1' },
    timeout: { type: 'string', default: '20' },
    verbose: { type: 'boolean', default: false },
    child: { type: 'boolean', default: false },
  },
});

function quit(message) {
  console.error(message);
  process.exit(2);
}

// ---- Arrow values in canonical form. Buffers are read directly wherever get() would round.

const ARROW = {
  Dictionary: -1,
  Null: 1,
  Int: 2,
  Float: 3,
  Binary: 4,
  Utf8: 5,
  Bool: 6,
  Decimal: 7,
  Date: 8,
  Timestamp: 10,
  List: 12,
  Struct: 13,
  Map: 17,
  LargeBinary: 19,
  LargeUtf8: 20,
};

function readCell(chunks, row) {
  for (const data of chunks) {
    if (row < data.length) return readValue(data, row);
    row -= data.length;
  }
}

function readValue(data, i) {
  const { type, values, valueOffsets, children } = data;
  if (type.typeId === ARROW.Null || !data.getValid(i)) return null;
  const bytes = () => Buffer.from(values.subarray(Number(valueOffsets[i]), Number(valueOffsets[i + 1])));
  const span = (read) =>
    Array.from({ length: Number(valueOffsets[i + 1] - valueOffsets[i]) }, (_, j) => read(Number(valueOffsets[i]) + j));
  switch (type.typeId) {
    case ARROW.Int:
      return Number.isSafeInteger(Number(values[i])) ? Number(values[i]) : String(values[i]);
    case ARROW.Float:
      return Number.isFinite(values[i]) ? values[i] : String(values[i]);
    case ARROW.Bool:
      return ((values[(data.offset + i) >> 3] >> ((data.offset + i) & 7)) & 1) === 1;
    case ARROW.Utf8:
    case ARROW.LargeUtf8:
      return bytes().toString('utf8');
    case ARROW.Binary:
    case ARROW.LargeBinary:
      return bytes().toString('hex');
    case ARROW.Decimal:
      return decimalText(values.subarray(i * data.stride, (i + 1) * data.stride), type.scale);
    case ARROW.Date:
      return new Date(Number(values[i]) * (type.unit === 0 ? 86400000 : 1)).toISOString().slice(0, 10);
    case ARROW.Timestamp:
      return timestampText((values[i] * 1000000n) / 1000n ** BigInt(type.unit));
    case ARROW.List:
      return span((j) => readValue(children[0], j));
    case ARROW.Struct:
      return Object.fromEntries(type.children.map((field, c) => [field.name, readValue(children[c], i)]));
    case ARROW.Map:
      return span((j) => children[0].children.map((side) => readValue(side, j)));
    case ARROW.Dictionary:
      return readCell(data.dictionary.data, Number(values[i]));
    default:
      throw new Error(`unexpected Arrow type ${type}`);
  }
}

function decimalText(words, scale) {
  const unscaled = BigInt.asIntN(
    32 * words.length,
    words.reduceRight((sum, word) => (sum << 32n) | BigInt(word), 0n),
  );
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  return (unscaled < 0n ? '-' : '') + (scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits);
}

function timestampText(micros) {
  const fraction = ((micros % 1000000n) + 1000000n) % 1000000n;
  const second = new Date(Number((micros - fraction) / 1000n)).toISOString().slice(0, 19);
  return `${second.replace('T', ' ')}.${String(fraction).padStart(6, '0')}`;
}

function readRows(table) {
  const columns = table.schema.fields.map((_, c) => table.getChildAt(c).data);
  return Array.from({ length: table.numRows }, (_, row) => columns.map((chunks) => readCell(chunks, row)));
}

// ---- Comparison, guided by Spark's type names.

/** 'map<string,array<int>>' gives ['string', 'array<int>']. */
function typeArguments(type) {
  const parts = [''];
  let depth = 0;
  for (const char of type.slice(type.indexOf('<') + 1, -1)) {
    depth += '<('.includes(char) - '>)'.includes(char);
    if (char === ',' && depth === 0) parts.push('');
    else parts[parts.length - 1] += char;
  }
  return parts;
}

function sameValue(want, got, type) {
  if (want === null || got === null) return want === got;
  if (type.startsWith('array<')) return sameList(want, got, (a, b) => sameValue(a, b, typeArguments(type)[0]));
  if (type.startsWith('map<')) return sameBag(want, got, (a, b) => sameTuple(a, b, typeArguments(type)));
  if (type.startsWith('struct<')) {
    const types = typeArguments(type).map((field) => field.slice(field.indexOf(':') + 1));
    return sameList(Object.keys(want), Object.keys(got)) && sameTuple(Object.values(want), Object.values(got), types);
  }
  const tolerance = { double: 1e-9, float: 1e-6 }[type];
  if (!tolerance || typeof want !== 'number' || typeof got !== 'number') return want === got;
  return Math.abs(want - got) <= tolerance * Math.max(Math.abs(want), Math.abs(got));
}

const sameList = (want, got, same = (a, b) => a === b) =>
  Array.isArray(got) && want.length === got.length && want.every((item, i) => same(item, got[i], i));
const sameTuple = (want, got, types) => sameList(want, got, (a, b, i) => sameValue(a, b, types[i]));
const sameBag = (want, got, same) =>
  Array.isArray(got) && unmatched(want, got, same).every((side) => side.length === 0);

/** What is left of each list once equal items have been paired off. */
function unmatched(want, got, same) {
  const extra = [...got];
  const missing = want.filter((item) => {
    const at = extra.findIndex((other) => same(item, other));
    return at < 0 || !extra.splice(at, 1);
  });
  return [missing, extra];
}

// ---- The three checks. run() returns nothing, or what differed.

const differs = (what, expected, actual) => ({ what, expected, actual });
const condition = (code) => String(code).split('.')[0];
const withoutIds = (text) => text.replace(/#\d+L?/g, '');
const filesRead = (scans, table, count) => scans.filter((s) => s.table === table).reduce((sum, s) => sum + count(s), 0);

const CHECKS = {
  rows: {
    applies: () => true,
    run(test, result) {
      if (test.error) return differs('error', test.error, 'no error');
      const header = (columns) => columns.map(({ name, type }) => `${name}: ${type}`);
      if (!sameList(header(test.columns), header(result.columns)))
        return differs('columns', header(test.columns), header(result.columns));
      const rows = readRows(result.table);
      const sameRow = (a, b) =>
        sameTuple(
          a,
          b,
          test.columns.map((column) => column.type),
        );
      const [missing, extra] = unmatched(test.rows, rows, sameRow);
      if (missing.length || extra.length)
        return differs(`unmatched rows (${test.rows.length} expected, ${rows.length} returned)`, missing, extra);
      const names = test.columns.map((column) => column.name);
      const keys = sortColumns(test.sql, names);
      const ties = (a, b) => keys.every((i) => sameValue(a[i], b[i], test.columns[i].type));
      if (test.ordered && !sameList(test.rows, rows, ties)) return differs('row order', test.rows, rows);
    },
  },
  plans: {
    applies: (test) => Object.keys(test.tables).length === 1 && test.scans?.length === 1,
    run({ scans: [want] }, { scans }) {
      if (scans.length !== 1) return differs('number of scans', 1, scans.length);
      for (const key of ['partitionFilters', 'dataFilters', 'pushedFilters']) {
        if (want[key] === null) continue;
        const [expected, actual] = [want, scans[0]].map((scan) => [...new Set(scan[key].map(withoutIds))].sort());
        if (!sameList(expected, actual)) return differs(key, expected, actual);
      }
      if (want.readSchema !== scans[0].readSchema) return differs('readSchema', want.readSchema, scans[0].readSchema);
    },
  },
  files: {
    applies: (test) => test.scans !== undefined && !/\bLIMIT\b/i.test(test.sql),
    run(test, { scans }) {
      const stranger = scans.find((scan) => !(scan.table in test.tables));
      if (stranger) return differs('scanned table', Object.keys(test.tables), stranger.table);
      const needsData = test.rows.length > 0 && test.scans.some((scan) => scan.filesRead > 0);
      if (needsData && scans.length === 0) return differs('number of scans', 'at least 1', 0);
      for (const table of Object.keys(test.tables)) {
        const most = filesRead(test.scans, table, (scan) => scan.filesRead);
        const read = filesRead(scans, table, (scan) => scan.metrics.filesRead);
        if (!(read <= most)) return differs(`files read from ${table}`, `at most ${most}`, read);
      }
    },
  },
};

function judge(name, test, { result, error }) {
  if (result === undefined) {
    if (test.error && condition(error?.code) === condition(test.error)) return undefined;
    return differs('error', test.error ?? 'no error', `${error?.code ?? error?.name}: ${error?.message}`);
  }
  try {
    return CHECKS[name].run(test, result);
  } catch (problem) {
    return differs('result', 'the documented shape', problem.message);
  }
}

// ---- The child process: loads the engine and judges the cases it is sent, one at a time.

function engineEntry() {
  if (options.engine) return resolve(options.engine);
  if (!existsSync('package.json')) quit("No package.json here: run from the engine's directory, or pass --engine.");
  const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
  let entry = manifest.exports?.['.'] ?? manifest.exports ?? manifest.main;
  while (entry && typeof entry === 'object') entry = entry.import ?? entry.node ?? entry.default;
  return entry ? resolve(entry) : quit('package.json exports no entry point.');
}

function findLake(relative) {
  const roots = [...options.lakes, join(options.cases, '..', 'lakes'), join(here, 'lakes')];
  const candidates = roots.map((root) => resolve(root, relative));
  return candidates.find(existsSync) ?? candidates.at(-1);
}

async function execute(engine, test) {
  const tables = Object.fromEntries(Object.entries(test.tables).map(([name, lake]) => [name, findLake(lake)]));
  const db = await engine.connect({ tables, config: test.config ?? {} });
  try {
    return await db.query(test.sql);
  } finally {
    await db.close();
  }
}

async function serve() {
  const engine = await import(pathToFileURL(engineEntry()).href);
  process.on('disconnect', () => process.exit());
  process.on('message', async ({ test, checks }) => {
    const outcome = await execute(engine, test).then(
      (result) => ({ result }),
      (error) => ({ error }),
    );
    process.send(checks.map((name) => judge(name, test, outcome)));
  });
  process.send('ready');
}

// ---- The parent process: a child that hangs or crashes is replaced, and costs one case.

let child;

/** The child's next message, or an Error if it exits or stays silent. */
function reply() {
  return new Promise((done) => {
    const finish = (value) => {
      clearTimeout(timer);
      child.off('message', finish).off('exit', exited);
      done(value);
    };
    const exited = (code, signal) => finish(new Error(`the process ended (${signal ?? code})`));
    const timer = setTimeout(() => finish(new Error(`no answer after ${options.timeout} s`)), options.timeout * 1000);
    child.on('message', finish).on('exit', exited);
  });
}

async function ask(test, checks) {
  if (!child?.connected) {
    child = fork(fileURLToPath(import.meta.url), [...process.argv.slice(2), '--child'], { serialization: 'advanced' });
    const started = await reply();
    if (started instanceof Error) {
      child.kill('SIGKILL');
      quit(`Could not load the engine: ${started.message}`);
    }
  }
  child.send({ test, checks }, () => {});
  const verdicts = await reply();
  if (!(verdicts instanceof Error)) return verdicts;
  child.kill('SIGKILL');
  child = undefined;
  return checks.map(() => differs('engine', 'an answer', verdicts.message));
}

function show({ test, name, what, expected, actual }) {
  const text = (value) => {
    const full = typeof value === 'object' ? JSON.stringify(value) : String(value);
    return options.verbose || full.length <= 400 ? full : `${full.slice(0, 400)}...`;
  };
  console.log(
    `FAIL ${test.id} [${name}] ${what}\n  ${test.sql}\n  expected: ${text(expected)}\n  actual:   ${text(actual)}\n`,
  );
}

async function main() {
  const checks = options.check.split(',');
  const available = readdirSync(options.cases)
    .filter((file) => file.endsWith('.jsonl'))
    .map((file) => file.slice(0, -6))
    .sort();
  const topics = options.topic?.split(',') ?? available;
  for (const name of checks) if (!(name in CHECKS)) quit(`Unknown check: ${name}`);
  for (const topic of topics) if (!available.includes(topic)) quit(`Unknown topic: ${topic}`);

  const failures = [];
  const report = [['topic', ...checks]];
  let total = 0;
  for (const topic of topics) {
    const lines = readFileSync(join(options.cases, `${topic}.jsonl`), 'utf8')
      .split('\n')
      .filter(Boolean);
    const tally = Object.fromEntries(checks.map((name) => [name, { passed: 0, run: 0 }]));
    for (const test of lines.map((line) => JSON.parse(line))) {
      const applicable = checks.filter((name) => CHECKS[name].applies(test));
      if (applicable.length === 0 || (options.id && options.id !== test.id)) continue;
      for (const [i, failure] of (await ask(test, applicable)).entries()) {
        if (failure) failures.push({ test, name: applicable[i], ...failure });
        else tally[applicable[i]].passed++;
        tally[applicable[i]].run++;
        total++;
      }
    }
    const cells = Object.values(tally).map(({ passed, run }) => (run ? `${passed}/${run}` : '-'));
    if (cells.some((cell) => cell !== '-')) report.push([topic, ...cells]);
  }
  if (total === 0) quit('Nothing matched.');
  if (child?.connected) {
    child.disconnect();
    await reply(); // Let it finish printing, so that the totals come last.
    child.kill('SIGKILL');
  }

  const shown = options.verbose ? failures : failures.slice(0, 10);
  shown.forEach(show);
  if (shown.length < failures.length)
    console.log(`${failures.length - shown.length} more failures; --verbose shows them all.\n`);
  for (const [topic, ...cells] of report)
    console.log(topic.padEnd(12) + cells.map((cell) => cell.padStart(10)).join(''));
  const passed = total - failures.length;
  console.log(`\n${passed} passed, ${failures.length} failed`);
  process.exitCode = passed / total >= Number(options.min) ? 0 : 1;
}

await (options.child ? serve() : main());
