import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

const BIN = join(import.meta.dirname, '../../dist/bin.js');

function cacheHome() {
  const home = mkdtempSync(join(tmpdir(), 'coppice-cache-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const run = (env = {}, sql = 'SELECT 6 * 7 AS n') => {
    const options = { cwd: home, env: { XDG_CACHE_HOME: home, ...env }, encoding: 'utf8' } as const;
    expect(execFileSync(process.execPath, [BIN, 'query', sql, '--format', 'csv'], options)).toMatch(/42/);
  };
  return { home, folder: join(home, 'coppice'), run };
}

test('compiled code is written once, and again if it is damaged', () => {
  const { folder, run } = cacheHome();
  run();
  const file = join(folder, readdirSync(folder)[0]);
  const first = statSync(file);
  run();
  expect(statSync(file).ino).toBe(first.ino);
  for (const damaged of [readFileSync(file).fill(0, 40_960, 45_056), Buffer.alloc(0)]) {
    writeFileSync(file, damaged);
    run();
    expect(readFileSync(file).equals(damaged)).toBe(false);
  }
}, 60_000);

test('the first eight command lines each add what they compiled', () => {
  const { folder, run } = cacheHome();
  const statAfter = (sql) => {
    run({}, sql);
    return statSync(join(folder, readdirSync(folder)[0]));
  };
  const first = statAfter('SELECT 42');
  expect(statAfter('SELECT sum(id) * 2 FROM range(7) GROUP BY id < 9').size).toBeGreaterThan(first.size);
  const [seventh, eighth, ninth] = [3, 4, 5, 6, 7, 8, 9].map((n) => statAfter(`SELECT 42, ${n}`).ino).slice(-3);
  expect([eighth === seventh, ninth === eighth]).toEqual([false, true]);
}, 60_000);

test('the command runs without a cache that is turned off, unusable or open to others', () => {
  const { home, folder, run } = cacheHome();
  run({ NODE_DISABLE_COMPILE_CACHE: '1' });
  run({ XDG_CACHE_HOME: 'relative' });
  expect(readdirSync(home)).toEqual([]);
  run({ XDG_CACHE_HOME: BIN });
  mkdirSync(folder);
  chmodSync(folder, 0o777);
  run();
  expect(readdirSync(folder)).toEqual([]);
}, 60_000);
