import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openSession } from '../../packages/coppice/src/cli/open-session.ts';
import { completeSql } from '../../packages/coppice/src/cli/shell/completion.ts';
import { completeDotCommand, runDotCommand } from '../../packages/coppice/src/cli/shell/dot-commands.ts';
import { onOneLine } from '../../packages/coppice/src/cli/shell/history.ts';
import { StatementBuffer } from '../../packages/coppice/src/cli/shell/statement-buffer.ts';
import { corpusLake, projectPath } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { shellTests } from '../support/terminal.ts';

const newPath = temporaryDirectories();

// Pipes that pass for a terminal. test/interop does the same in a real one.
shellTests([process.execPath, '--import', 'data:text/javascript,process.stdin.isTTY = process.stderr.isTTY = true']);

function piped(input: string | Buffer, env = process.env) {
  const args = [projectPath('dist/bin.js'), 'shell', '--format', 'csv'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { input, env, encoding: 'utf8' });
  return { status, stdout, stderr };
}

test('piped input, saved on Windows, gives results and nothing else', () => {
  const file = newPath();
  writeFileSync(file, '\ufeffSELECT 2 AS b;\r\n');
  const lines = ['\ufeff.FORMAT JSONL', '-- a comment;', ...Array(12).fill('SET spark.sql.session.timeZone=UTC;')];
  lines.push('SELECT 1', 'AS a; -- done', `.read ${file}`, '.format csv;', 'SELECT', '.5 AS c');
  expect(piped(lines.join('\r\n'))).toEqual({ status: 0, stdout: '{"a":1}\n{"b":2}\nc\n0.5\n', stderr: '' });
});

test('piped input keeps the line breaks inside a string, as a script does', () => {
  const script = "SELECT hex('a\r\nb\rc\n') AS h;\r\n";
  const args = [projectPath('dist/bin.js'), 'query', '--format', 'csv'];
  expect(piped(script).stdout).toBe('h\n610D0A620D630A\n');
  expect(spawnSync(process.execPath, args, { input: script, encoding: 'utf8' }).stdout).toBe(piped(script).stdout);
});

test.each([
  ['latin1', "SELECT 1 AS a;\nSELECT 'é';\n", 'a\n1\n'],
  ['utf16le', '\ufeffSELECT 1;\n', ''],
  ['utf16le', 'SELECT 1;\n', ''],
])('piped input in %s stops at the first line that is not UTF-8', (encoding, script, stdout) => {
  const stderr = expect.stringContaining('Save it as UTF-8');
  expect(piped(Buffer.from(script, encoding))).toEqual({ status: 1, stdout, stderr });
});

test('piped input may have a character that spans two reads', () => {
  expect(piped(`SELECT length('${'東'.repeat(100_000)}') AS n`).stdout).toBe('n\n100000\n');
});

test('.read takes a path in quotes, and one below ~', () => {
  const home = newPath();
  mkdirSync(home, { recursive: true });
  const file = `${home}/my script.sql`;
  writeFileSync(file, 'SELECT 2 AS b;');
  const paths = [file, `'${file}'`, `"${file}";`, '~/my script.sql', "'~/my script.sql'"];
  const { stdout, stderr } = piped(paths.map((path) => `.read ${path}\n`).join(''), { ...process.env, HOME: home });
  expect([stdout.match(/^2$/gm)?.length, stderr]).toEqual([paths.length, '']);
});

test('.schema takes a name as .tables lists it, or as SQL', () => {
  const view = 'CREATE TEMP VIEW `odd one` AS SELECT 1 AS price;\n';
  for (const name of ['odd one', '`odd one`']) expect(piped(`${view}.schema ${name}`).stdout).toContain('price,int');
});

test('piped input stops at its first error, and at .quit', () => {
  const failed = piped('SELECT 1 AS a;\nSELECT b;\nSELECT 3;\n');
  expect(failed).toEqual({ status: 1, stdout: 'a\n1\n', stderr: expect.stringContaining('up to line 2') });
  expect(piped('help\n.quit\nSELECT b;')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('.timing on|off'),
  });
});

test.each([
  [['SELECT 1; SELECT', '2;'], ['SELECT 1', 'SELECT\n2'], ''],
  [['SELECT `a;', "b`, '\\';', \";\" /* ; /* ; */", '; */'], [], "SELECT `a;\nb`, '\\';', \";\" /* ; /* ; */\n; */\n"],
  [['SELECT /* a', ';b */', '1 -- ;', '', ';'], ['SELECT /* a\n;b */\n1'], ''],
  [['/* only', 'a comment */', '', ';;'], [], ''],
])('the lines %j complete %j', (lines, statements, rest) => {
  const buffer = new StatementBuffer();
  expect(lines.flatMap((line) => buffer.add(line))).toEqual(statements);
  expect(buffer.text).toBe(rest);
});

test('a statement that one line cannot hold stays out of the history', () => {
  expect(onOneLine("SELECT  'a\\\\\nb' /* c */, -- d\n  2;")).toBe("SELECT  'a\\\\\\nb' /* c */, 2;");
  expect(onOneLine("SELECT r'a\nb';")).toBeUndefined();
});

test.each([
  ['sel|', ['select']],
  ['SELECT 1 GROUP BY date_tr|', ['date_trunc']],
  ['SELECT * FROM |', ['`odd one`', 'default', 'orders']],
  ['SELECT * FROM OR|', ['orders']],
  ['SELECT * FROM `od|', ['`odd one`']],
  ['SELECT qt|', ['qty']],
  ['SELECT uni| FROM `odd one`', ['`unit price`', 'union']],
  ['SELECT x.| FROM orders o,\n`odd one` AS x', ['`unit price`']],
  ['SELECT * FROM `odd one` WHERE `u|', ['`unit price`']],
  ['SELECT `odd one`.`u|', ['`unit price`']],
  ['SELECT * FROM orders ORDER BY qty DESC, qt|', ['qty']],
  ['SELECT extract(year from qt|', ['qty']],
  ['SELECT extract(year FROM o.qt|) FROM orders o', ['qty']],
  ['SELECT extract(year FROM orders.qty), qt|', ['qty']],
  ['SELECT * FROM orders WHERE 1 IS NOT DISTINCT FROM qt|', ['qty']],
  ["SELECT trim(BOTH lower(')') FROM qt|", ['qty']],
  ["SELECT overlay('a' PLACING substring('b' FROM 1) FROM qt|", ['qty']],
  ['SELECT trim((SELECT 1 FROM or|', ['orders']],
  ["SELECT trim('a') FROM or|", ['orders']],
  ['SELECT DISTINCT FROM or|', ['orders']],
  ['SELECT missing.|', []],
  ['SET spark.sql.session.t|', ['spark.sql.session.timeZone']],
])('%s completes to %j', async (text, expected) => {
  const session = await openSession({ table: [['orders', corpusLake('orders')]], warehouse: newPath() });
  await session.run('CREATE TEMP VIEW `odd one` AS SELECT 1 AS `unit price`, 2 AS `\x1b[2J`', {});
  const [before, after] = text.split('|');
  const [candidates] = await completeSql(session, before, after);
  expect(candidates.filter((name) => name !== 'uniform' && !name.startsWith('unix'))).toEqual(expected);
});

test('dot commands complete, and explain their misuse', async () => {
  expect(completeDotCommand('.t')).toEqual([['.tables', '.timing'], '.t']);
  expect(completeDotCommand('.format j')).toEqual([['json', 'jsonl'], 'j']);
  await expect(runDotCommand('.tabels', {})).rejects.toThrow('Did you mean ".tables"?');
  await expect(runDotCommand('.format xml', {})).rejects.toThrow('.format table|csv|json|jsonl');
  await expect(runDotCommand('.maxrows -1', {})).rejects.toThrow('not a number of rows');
  await expect(runDotCommand('.schema', {})).rejects.toThrow('.schema TABLE');
});
