// Runs cases for supervise.mjs. It notes each seed in a file first, since after a hang or a crash it can say nothing.
import { openSync, writeSync } from 'node:fs';
import { threadHeap } from '../../packages/core/src/index.ts';
import { outcomeOf, TARGETS } from './cases.ts';
import { Random } from './random.ts';

/** Too short to fill much memory, so that the system need not be asked. */
const QUICK_MILLISECONDS = 5;

const { target, first, end, progressFile, limits } = JSON.parse(process.argv[2]);
const makeCase = await TARGETS[target]();
const file = openSync(progressFile, 'w');
const counts = { answered: 0, refused: 0 };
const note = (seed: number) => writeSync(file, Int32Array.of(seed, counts.answered, counts.refused), 0, 12, 0);
const isReplay = end === first + 1;
if (isReplay) console.log(makeCase(new Random(first)).input());
// Most cases end in an error, whose stack would cost more than the case.
Error.stackTraceLimit = isReplay ? 20 : 0;

for (let seed = first; seed < end; seed++) {
  note(seed);
  const start = performance.now();
  const { kind, error } = await outcomeOf(makeCase, seed);
  if (isReplay && error) console.log(error);
  // The wasm heap counts even where it is not yet touched. Neither measure ever falls, so a new process must go on.
  const resident = performance.now() - start > QUICK_MILLISECONDS ? 1024 * process.resourceUsage().maxRSS : 0;
  const bytes = Math.max(resident, threadHeap().buffer.byteLength);
  if (bytes > limits.bytes) throw new Error(`It took ${bytes >> 20} MiB.`);
  if (kind === 'fault') process.send({ seed, problem: String(error.cause ?? error).split('\n')[0] });
  else counts[kind]++;
}
note(end);
process.disconnect();
