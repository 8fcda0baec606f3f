import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { tableFromIPC } from 'apache-arrow';
import { expect, test } from 'vitest';
import { progressLine } from '../../packages/coppice/src/cli/progress-bar.ts';
import { corpusLake, projectPath } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newPath = temporaryDirectories();
const BIN = projectPath('dist/bin.js');
const ORDERS = ['--table', `orders=${corpusLake('orders')}`];

function coppice(args: string[], input: string | Buffer = '') {
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], { input });
  return { status, bytes: stdout, stdout: stdout.toString(), stderr: stderr.toString() };
}

function saved(content: string | Buffer) {
  const file = `${newPath()}.sql`;
  writeFileSync(file, content);
  return file;
}

const AWKWARD = `SELECT * FROM VALUES (1, '東京'), (-20, '=1+1'), (NULL, 'a,"b"\\n'), (3, '') t(n, s)`;

test('a table lines up wide characters, and spells out control characters', () => {
  expect(coppice(['query', AWKWARD]).stdout).toBe(
    [
      '+------+---------+',
      '|    n | s       |',
      '+------+---------+',
      '|    1 | 東京    |',
      '|  -20 | =1+1    |',
      '| NULL | a,"b"\\n |',
      '|    3 |         |',
      '+------+---------+',
      '4 rows\n',
    ].join('\n'),
  );
});

test('CSV tells NULL from the empty string, and defuses formulas', () => {
  expect(coppice(['query', AWKWARD, '--format', 'csv']).stdout).toBe(`n,s\n1,東京\n-20,'=1+1\n,"a,""b""\n"\n3,""\n`);
  expect(coppice(['query', AWKWARD, '--format', 'csv', '--no-escape-formulas']).stdout).toContain('-20,=1+1');
});

test('JSON keeps the columns in order, whatever their names', () => {
  const { stdout } = coppice(['query', 'SELECT 1 AS a, 2 AS `2024`, 3 AS __proto__, 4 AS a', '--format', 'jsonl']);
  expect(stdout).toBe('{"a":1,"2024":2,"__proto__":3,"a_1":4}\n');
});

test('JSON, JSON lines and Arrow hold the same rows', () => {
  const rows = JSON.parse(coppice(['query', AWKWARD, '--format', 'json']).stdout);
  expect(rows[2]).toEqual({ n: null, s: 'a,"b"\n' });
  expect(
    coppice(['query', AWKWARD, '--format', 'jsonl'])
      .stdout.trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual(rows);
  expect(
    tableFromIPC(coppice(['query', AWKWARD, '--format', 'arrow']).bytes)
      .toArray()
      .map((row) => row.toJSON()),
  ).toEqual(rows);
});

test('a script from Windows runs against each folder of a lake', () => {
  const script =
    '\ufeff-- report\r\nSET spark.sql.session.timeZone = Asia/Tokyo;\r\nSELECT count(*) AS n\r\nFROM dept WHERE city = :city;\r\n';
  const run = coppice(['query', '--lake', corpusLake('small'), '--param', 'city=Kazan', '--format', 'csv'], script);
  expect(run).toMatchObject({ status: 0, stdout: 'n\n1\n', stderr: '' });
});

test('SQL that begins with a comment is no option', () => {
  expect(coppice(['query', '-- one\nSELECT 1 AS n', '--format', 'csv'])).toMatchObject({ status: 0, stdout: 'n\n1\n' });
});

test('explain shows why', () => {
  const { stdout } = coppice([
    'explain',
    "SELECT sum(total) FROM orders WHERE year = 2024 AND country = 'IT'",
    ...ORDERS,
  ]);
  expect(stdout).toMatch(
    /^== Physical Plan ==\n.*FileScan parquet .*PartitionFilters: \[isnotnull\(year#\d+\), \(year#\d+ = 2024\)\]/s,
  );
});

test('a mistake shows its line in the script, a caret and a suggestion', () => {
  expect(coppice(['query', ...ORDERS], 'SET coppice.pruning.enabled = true;\nSELECT totl FROM orders')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(
      /^UNRESOLVED_COLUMN\S* at 2:8: .*\n {2}SELECT totl FROM orders\n {9}\^{4}\n {2}Did you mean "total"\?\n$/,
    ),
  });
});

test('a query that fails late prints no part of its answer', () => {
  const run = coppice(['query', 'SELECT 1 / (3480 - order_id) FROM orders', ...ORDERS, '--format', 'csv']);
  expect(run).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('DIVIDE_BY_ZERO') });
});

test.skipIf(process.platform === 'win32')('a closed pipe ends it quietly', () => {
  const args = [
    '-c',
    'set -o pipefail; "$@" | head -1',
    'bash',
    process.execPath,
    BIN,
    'query',
    'SELECT * FROM orders',
    ...ORDERS,
    '--format',
    'jsonl',
  ];
  expect(spawnSync('bash', args, { encoding: 'utf8' })).toMatchObject({ status: 0, stderr: '' });
});

test('help has examples', () => {
  expect(coppice(['--help']).stdout).toMatch(/Examples:\n {2}coppice query .*coppice explain /s);
});

test('the progress line is a bar once the total is known', () => {
  expect(progressLine({ done: 1, total: 2 }, 1500)).toBe(`${'█'.repeat(15)}${'░'.repeat(15)} 50%  1.5 s`);
  expect(progressLine({ done: 3 << 20 }, 700)).toBe('Running: 3 MB so far, 0.7 s');
});

test.each([
  ['--remot=sc://host:15002/;user_id=ann;token=c2VjcmV0=='],
  ['--table', 'https://ann:c2VjcmV0@host/t.parquet'],
  ['-rsc://host/;token=c2VjcmV0'],
  ['--remot=host:15002/;authorization=Bearer c2VjcmV0'],
  ["--remot=sc://host/;token=it'sc2VjcmV0"],
  ['--remot=sc://ann:c2VjcmV0@host:15002'],
  ['--format', 'sc:/host/;token=c2VjcmV0'],
])('a mistyped %s does not show its secret', (...args) => {
  const { status, stderr } = coppice(['query', 'SELECT 1', ...args]);
  expect(status).toBe(1);
  expect(stderr).toContain('host');
  expect(stderr).not.toContain('c2VjcmV0');
});

test('a missing lake is named as it would be found', () => {
  const { stderr } = coppice(['query', 'SELECT 1', '--lake', 'no-such-lake']);
  expect(stderr).toContain(`There is no "no-such-lake" in ${process.cwd()}.`);
});

test.each(['\ufeffSELECT 1', 'SELECT 1'])('%j in UTF-16 is refused for its encoding', (script) => {
  const bytes = Buffer.from(script, 'utf16le');
  const file = `${newPath()}.sql`;
  writeFileSync(file, bytes);
  for (const { status, stderr } of [coppice(['query', '--file', file]), coppice(['query'], bytes.swap16())])
    expect([status, stderr]).toEqual([1, expect.stringMatching(/UTF-16.*Save it as UTF-8/s)]);
});

test('a script in Windows-1252 is refused, from a file and from standard input', () => {
  const bytes = Buffer.from("SELECT 'café'", 'latin1');
  for (const { status, stderr } of [coppice(['query', '--file', saved(bytes)]), coppice(['query'], bytes)])
    expect([status, stderr]).toEqual([1, expect.stringContaining('Save it as UTF-8')]);
});

test('every --file is run, in order and in one session, and an error names its file', () => {
  const files = ['CREATE TEMP VIEW v AS SELECT 1 AS a -- no semicolon', 'TABLE v', '\nSELECT b'].map(saved);
  const { stdout, stderr } = coppice(['query', '--format', 'csv', ...files.flatMap((file) => ['-f', file])]);
  expect([stdout, stderr]).toEqual(['a\n1\n', expect.stringContaining(`at 2:8: In ${files[2]}: `)]);
});

test('--require-pruning judges every --file', () => {
  const files = ['TABLE orders', 'SELECT * FROM orders WHERE year = 2024'].flatMap((sql) => ['--file', saved(sql)]);
  const { status, stderr } = coppice(['explain', ...files, ...ORDERS, '--require-pruning', 'orders']);
  expect([status, stderr]).toEqual([1, expect.stringContaining('PRUNING_REQUIRED')]);
});

test('write stores the last statement of the last --file that has one', () => {
  const files = ['-- none', 'SELECT 1 AS a', 'SELECT * FROM range(3)', ''].flatMap((sql) => ['--file', saved(sql)]);
  expect(coppice(['write', ...files, '--to', newPath(), '--format', 'csv']).stdout).toMatch(/^a\n1\nrows,.*\n3,/);
});

test.each([
  [['--to', newPath()], 'only once'],
  [['--mode', 'append', '--mode=overwrite'], 'only once'],
  [['-w', newPath(), '--warehouse', newPath()], 'only once'],
  [['--param', 'a=1', '--param', 'a=2'], 'a already has a value'],
])('a repeat that would drop a value is refused: %#', (args, message) => {
  const { status, stderr } = coppice(['write', 'SELECT 1 AS a', '--to', newPath(), ...args]);
  expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
});

test('SQL that begins with a ruled comment is no option, and an option may hold blanks', () => {
  const args = ['query', '--=======\nSELECT :a AS a', '--param=a=b c', '--format=csv'];
  expect(coppice(args)).toMatchObject({ status: 0, stdout: 'a\nb c\n' });
});

test.each(['CREATE TEMP VIEW v AS SELECT 1 AS a', 'SELECT 1 AS a; RESET'])('write refuses to end in %s', (script) => {
  const { status, stderr } = coppice(['write', script, '--to', newPath()]);
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining('nothing was written') });
});
