import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryDirectories } from '../support/temporary.ts';
import { outcomeOf, TARGETS } from './cases.ts';
import { supervise } from './supervise.mjs';

const newDirectory = temporaryDirectories();
const CASES = 400;

test.each(Object.keys(TARGETS))('mutated %s input is answered or refused', async (target) => {
  const makeCase = await TARGETS[target]();
  const outcomes = [];
  for (let seed = 0; seed < CASES; seed++) outcomes.push({ seed, ...(await outcomeOf(makeCase, seed)) });
  const ofKind = (kind: string) => outcomes.filter((outcome) => outcome.kind === kind);
  expect(ofKind('fault')).toEqual([]);
  // Mutations that always break the input, or never do, would test little.
  expect(Math.min(ofKind('answered').length, ofKind('refused').length)).toBeGreaterThan(CASES / 20);
});

test.each([
  ['a hang', 'for (;;);', 300, /hangs/],
  ['a runaway allocation', 'for (const all = []; ; ) all.push(Array(1e5).fill(0));', 60_000, /out of memory/],
])('the supervisor gives the seed of %s', async (_, code, milliseconds, problem) => {
  const folder = newDirectory();
  const [script, progressFile] = [join(folder, 'child.cjs'), join(folder, 'progress')];
  mkdirSync(folder);
  writeFileSync(
    script,
    `require('fs').writeFileSync(${JSON.stringify(progressFile)}, Int32Array.of(7, 4, 3)); ${code}`,
  );
  const faults = [];
  const job = { first: 0, end: 8, progressFile, limits: { milliseconds, bytes: 32 << 20 } };
  expect(await supervise(script, job, (fault) => faults.push(fault))).toEqual({ answered: 4, refused: 3 });
  expect(faults).toEqual([{ seed: 7, problem: expect.stringMatching(problem) }]);
});
