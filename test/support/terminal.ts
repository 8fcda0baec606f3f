import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { corpusLake, projectPath } from './engine.ts';
import { temporaryDirectories } from './temporary.ts';

const [CTRL_C, CTRL_D, UP] = ['\x03', '\x04', '\x1b[A'];
const [PASTE_START, PASTE_END] = ['\x1b[200~', '\x1b[201~'];
const ENDLESS = 'SELECT sum(hash(id)) FROM range(1000000000000);';

/** What a user does at the shell's prompt. `launcher` is the command that gives a Node script its terminal. */
export function shellTests(launcher: string[]) {
  const newPath = temporaryDirectories();

  async function open(history = newPath(), TERM = 'xterm') {
    const args = ['shell', '--table', `orders=${corpusLake('orders')}`, '--history', history, '--format', 'csv'];
    const [command, ...rest] = [...launcher, projectPath('dist/bin.js'), ...args];
    const child = spawn(command, rest, { env: { ...process.env, TERM } });
    onTestFinished(() => void child.kill());
    let screen = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (screen += data));
    const shown = () => stripVTControlCharacters(screen).replaceAll('\r', '');
    /** Waits for each of the texts to appear after the keys, and gives all that did. */
    async function type(keys: string, ...texts: string[]) {
      screen = '';
      child.stdin.write(keys);
      for (const text of texts)
        await vi.waitFor(() => expect(shown()).toContain(text), { timeout: 30_000, interval: 10 });
      return shown();
    }
    async function leave() {
      child.stdin.write(CTRL_D);
      expect((await once(child, 'exit'))[0]).toBe(0);
    }
    await type('', 'coppice> ');
    return { type, leave };
  }

  test('statements span lines, survive errors, and are recalled whole by the next shell', async () => {
    const history = newPath();
    const first = await open(history);
    await first.type('SELECT nonsense; SELECT 1;\r', 'UNRESOLVED_COLUMN', 'Not run', 'coppice> ');
    await first.type("SELECT upper('a;\r", '...> ');
    await first.type("b') -- not the end;\r", '...> ');
    await first.type('\tAS x;\r', 'x\n"A;\nB"\n', 'Time: ', 'coppice> ');
    await first.type(`${UP}\r`, '"A;\nB"\n', 'coppice> ');
    await first.leave();
    expect(readFileSync(history, 'utf8')).toBe("SELECT nonsense;\nSELECT 1;\nSELECT upper('a;\\nb') AS x;\n");
    const second = await open(history);
    await second.type(`${UP}\r`, '"A;\nB"\n');
    await second.leave();
  });

  test('a statement that is being typed outlasts the error before it', async () => {
    const { type, leave } = await open();
    await type('SELECT nonsense;\r', 'nonsense');
    await type('S');
    // The error waits for half a second of silence.
    await setTimeout(1000);
    await type('ELECT 6 * 7 AS n;\r', 'n\n42\n');
    await leave();
  });

  const FAILING = 'CREATE TEMP VIEW precious AS SELECT 6 * 7 AS kept;\rSELECT nonsense;\r';
  const COMMENTS = '-- one of many lines that explain the next step\r'.repeat(500);

  test.each([
    ['a long paste', `${COMMENTS}DROP VIEW precious;\r`, 'xterm'],
    ['a last line that is not ended', 'DROP VIEW precious;', 'xterm'],
    ['the same on a dumb terminal', 'DROP VIEW precious;', 'dumb'],
    ['half a statement', 'DROP VIEW\rprecious', 'xterm'],
  ])('nothing behind an error runs: %s', async (_, rest, term) => {
    const { type, leave } = await open(newPath(), term);
    await type(FAILING + rest, 'UNRESOLVED_COLUMN', 'Not run: the 1 entered');
    await type('\r;\rFROM precious;\r', 'kept\n42\n');
    await leave();
  });

  test('a marked paste is dropped to its end, however long it stalls', async () => {
    const { type, leave } = await open();
    await type(PASTE_START + FAILING, 'Time: ');
    await setTimeout(1000);
    await type(`DROP VIEW precious;\r${PASTE_END}`, 'UNRESOLVED_COLUMN', 'Not run: the 1 entered');
    await type(`${PASTE_START}FROM precious;\r${PASTE_END}`, 'kept\n42\n');
    await type(`${PASTE_START}SELECT nonsense;\r`, 'nonsense');
    await type(CTRL_C, 'coppice> ');
    await leave();
  });

  test('a tab in a marked paste is text, even where the paste stalls', async () => {
    const { type, leave } = await open();
    await type(`${PASTE_START}SELECT hex('a\t`, "hex('a");
    await type(`b') AS h;\r${PASTE_END}`, 'h\n610962\n');
    await leave();
  });

  test('Ctrl-C cancels a query or a draft and keeps the shell, Tab completes, and a paste runs in order', async () => {
    const { type, leave } = await open();
    await type(`${ENDLESS}\r`, 'range');
    await type(CTRL_C, 'Cancelled.', 'coppice> ');
    await type("SELECT 'never closed\r", '...> ');
    await type(CTRL_C, '^C', 'coppice> ');
    await type('SELECT sum(DISTINCT year) AS y FROM ord', 'FROM ord');
    await type('\t', 'ers');
    await type(' o WHERE o.mon', 'o.mon');
    await type('\t', 'th');
    await type(' = 12;\r', 'y\n4047\n', 'directories pruned: 25');
    await type('.format table\r.maxrows 2\rSELECT id\rFROM range(1000000000000);\r', '2 rows', 'There are more rows.');
    await leave();
  });
}
