import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';

/**
 * Runs the seeds from `first` up to `end` in a child process, and goes on in another after one that kills it.
 * `limits` has the `milliseconds` of one case and the `bytes` of the process. It gives the counts of the other cases.
 */
export async function supervise(script, job, onFault) {
  const counts = { answered: 0, refused: 0 };
  for (let { first } = job; first < job.end; ) {
    const { seed, answered, refused, problem } = await runChild(script, { ...job, first }, onFault);
    counts.answered += answered;
    counts.refused += refused;
    if (seed < job.end) onFault({ seed, problem });
    first = seed + 1;
  }
  return counts;
}

async function runChild(script, job, onFault) {
  const { progressFile, limits } = job;
  writeFileSync(progressFile, '');
  const progress = () => new Int32Array(Uint8Array.from(readFileSync(progressFile)).buffer);
  const execArgv = [`--max-old-space-size=${limits.bytes >> 20}`];
  const child = fork(script, [JSON.stringify(job)], { execArgv, stdio: ['ignore', 'inherit', 'pipe', 'ipc'] });
  let [errors, lastSeed] = ['', undefined];
  child.on('message', onFault);
  child.stderr.on('data', (text) => {
    errors += text;
  });
  const watchdog = setInterval(() => {
    const [seed] = progress();
    if (seed !== undefined && seed === lastSeed) child.kill('SIGKILL');
    lastSeed = seed;
  }, limits.milliseconds);
  const [code, signal] = await once(child, 'close');
  clearInterval(watchdog);

  const [seed, answered, refused] = progress();
  if (seed === undefined) throw new Error(`The fuzzer did not start.\n${errors}`);
  const lastWords = /^.*\b(?:Error|ERROR): .*/m.exec(errors)?.[0] ?? `It ended with ${signal ?? code}.`;
  return { seed, answered, refused, problem: child.killed ? 'It hangs.' : lastWords };
}
