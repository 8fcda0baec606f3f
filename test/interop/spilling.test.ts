import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ALL_PASSED, inCorpus, report, topicsOf } from '../support/corpus.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const fresh = temporaryDirectories();

describe.each(['cases', 'extra/cases'])('%s give the same rows with forced spilling', (cases) => {
  test.each([
    ['on one thread', {}],
    ['in tiny batches on worker threads', { COPPICE_SPILL_SCATTERED: '1' }],
  ])('%s', async (_, env) => {
    const root = fresh();
    mkdirSync(root);
    const engine = inCorpus('engines/spilling.mjs');
    const output = await report(engine, cases, topicsOf(cases), 'rows', { ...env, COPPICE_SPILL_ROOT: root });
    expect(output).toMatch(ALL_PASSED);
    const spilledCases = readdirSync(root);
    expect(spilledCases.length).toBeGreaterThan(100);
    expect(spilledCases.flatMap((name) => readdirSync(join(root, name)))).toEqual([]);
  });
});
