import { expect, test } from 'vitest';
import { ALL_PASSED, inCorpus, report } from '../../support/corpus.ts';
import { askSpark } from './spark-server.mjs';
import { spark, urlOf } from './support.ts';

test('the corpus has the same rows through the cluster, and both executors work', async () => {
  const tasks = async () =>
    (await askSpark(spark, 'executors')).filter(({ id }) => id !== 'driver').map((each) => each.completedTasks);
  const before = await tasks();
  const topics = ['aggregate', 'joins', 'dpp'];
  const output = await report(
    inCorpus('engines/remote.mjs'),
    'cases',
    topics,
    'rows',
    { COPPICE_REMOTE: urlOf() },
    120,
  );
  expect(output).toMatch(ALL_PASSED);
  expect((await tasks()).map((count, i) => count > before[i])).toEqual([true, true]);
}, 1_200_000);
