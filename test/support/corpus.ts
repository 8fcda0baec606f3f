import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { promisify } from 'node:util';
import { projectPath } from './engine.ts';

export const DIFFERENCES = 'differences';
export const ALL_PASSED = /\n\d{3,} passed, 0 failed\n$/;

export const inCorpus = (path: string) => projectPath(`test/conformance/${path}`);

export const topicsOf = (cases: string) =>
  readdirSync(inCorpus(cases))
    .map((file) => basename(file, '.jsonl'))
    .filter((topic) => topic !== DIFFERENCES);

/** What the corpus runner prints. */
export async function report(engine: string, cases: string, topics: string[], checks: string, env = {}, timeout = 20) {
  const options = { engine, cases: inCorpus(cases), topic: topics.join(), check: checks, timeout: String(timeout) };
  const args = Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]);
  const run = promisify(execFile)(process.execPath, [inCorpus('run.mjs'), ...args, '--verbose'], {
    env: { ...process.env, ...env },
  });
  return (await run.catch((error) => error)).stdout;
}
