import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { projectPath } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newPath = temporaryDirectories();

function start(...args: string[]) {
  const child = spawn(process.execPath, [projectPath('dist/bin.js'), ...args]);
  onTestFinished(() => void child.kill('SIGKILL'));
  let stderr = '';
  child.stderr.on('data', (data) => (stderr += data));
  async function interrupt() {
    child.kill('SIGINT');
    await once(child.stderr, 'data');
    child.stdout.resume();
    const [status] = await once(child, 'close');
    expect({ status, stderr }).toEqual({ status: 130, stderr: expect.stringMatching(/^OPERATION_CANCELED/) });
  }
  return { child, interrupt };
}

describe.skipIf(process.platform === 'win32')('Ctrl-C', () => {
  test.each(['', '; SELECT 1'])('stops a result that is being printed, with %j after it', async (rest) => {
    const { child, interrupt } = start('query', `SELECT id FROM range(500000)${rest}`, '--format', 'csv');
    await once(child.stdout, 'readable');
    await interrupt();
  });

  test('ends a piped shell that waits for input', async () => {
    const { child, interrupt } = start('shell');
    child.stdin.write('SELECT 1;\n');
    await once(child.stdout, 'data');
    await interrupt();
  });

  test('leaves no file of a write in a piped shell', async () => {
    const warehouse = newPath();
    mkdirSync(warehouse);
    const files = () =>
      readdirSync(warehouse, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
    const { child, interrupt } = start('shell', '--warehouse', warehouse);
    child.stdin.write('CREATE TABLE t USING parquet AS SELECT hash(id) AS h FROM range(1000000000000);\n');
    await vi.waitFor(() => expect(files()).not.toEqual([]), { timeout: 30_000 });
    await interrupt();
    expect(files()).toEqual([]);
  });
});
