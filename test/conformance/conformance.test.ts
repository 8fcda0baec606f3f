import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ALL_PASSED, DIFFERENCES, inCorpus, report, topicsOf } from '../support/corpus.ts';
import { projectPath } from '../support/engine.ts';
import { sortColumns } from './sort-columns.mjs';

describe.each(['cases', 'extra/cases'])('%s', (cases) => {
  const topics = topicsOf(cases);

  test.each([
    ["give Spark's rows and plans, from no more files", projectPath('dist/index.js'), 'rows,plans,files'],
    ['give the same rows on one thread with nothing skipped', inCorpus('engines/unpruned.mjs'), 'rows'],
    ['give the same rows in tiny batches on worker threads', inCorpus('engines/scattered.mjs'), 'rows'],
  ])('%s', async (_, engine, checks) => {
    expect(await report(engine, cases, topics, checks)).toMatch(ALL_PASSED);
  });
});

test('each known difference from Spark still is one', async () => {
  const output = await report(projectPath('dist/index.js'), 'extra/cases', [DIFFERENCES], 'rows,plans');
  const lines = readFileSync(inCorpus(`extra/cases/${DIFFERENCES}.jsonl`), 'utf8')
    .trim()
    .split('\n');
  for (const line of lines) expect(output).toContain(`FAIL ${JSON.parse(line).id} `);
});

test.each([
  ['SELECT * FROM t ORDER BY B DESC NULLS FIRST, 1 LIMIT 5 OFFSET 2', [1, 0]],
  ['SELECT * FROM t ORDER BY a, hidden', [0, 1, 2]],
  ['SELECT * FROM t ORDER BY a, -b', [0, 1, 2]],
  ['SELECT * FROM (SELECT * FROM t ORDER BY a) ORDER BY abs(b)', [0, 1, 2]],
])('row order is checked by the sort keys where the result has them: %s', (sql, positions) => {
  expect(sortColumns(sql, ['a', 'b', 'c'])).toEqual(positions);
});
