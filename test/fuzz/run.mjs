// `npm run fuzz -- [sql] [paths] [parquet] [--cases N] [--from SEED]`. With `--seed SEED` it replays and shows one case.
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'rolldown';
import { supervise } from './supervise.mjs';

const LIMITS = { milliseconds: 10_000, bytes: 768 << 20 };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    cases: { type: 'string', default: '1000000' },
    from: { type: 'string', default: '0' },
    seed: { type: 'string' },
  },
});
const first = Number(values.seed ?? values.from);
const cases = values.seed === undefined ? Number(values.cases) : 1;

// The targets reach inside the packages, so they are bundled from source, in a place that can see node_modules.
mkdirSync('.cache', { recursive: true });
const dir = mkdtempSync('.cache/fuzz-');
try {
  const external = Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies);
  await build({ input: 'test/fuzz/child.ts', external, platform: 'node', output: { dir } });
  copyFileSync('dist/kernels.wasm', join(dir, 'kernels.wasm'));

  for (const target of positionals.length > 0 ? positionals : ['sql', 'paths', 'parquet']) {
    const kinds = new Set();
    const job = { target, first, end: first + cases, progressFile: join(dir, 'progress'), limits: LIMITS };
    const { answered, refused } = await supervise(join(dir, 'child.js'), job, ({ seed, problem }) => {
      const kind = problem.replace(/-?\d+/g, '');
      if (!kinds.has(kind) || !problem.includes('Error'))
        console.log(`${problem}\n  npm run fuzz -- ${target} --seed ${seed}`);
      kinds.add(kind);
      process.exitCode = 1;
    });
    console.log(
      `${target}: ${cases} cases, ${answered} answered, ${refused} refused, ${cases - answered - refused} faults`,
    );
  }
} finally {
  rmSync(dir, { recursive: true });
}
