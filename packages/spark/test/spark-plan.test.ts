import { expect, test } from 'vitest';
import { metricsByScan, parsePlan } from '../src/index.ts';

const scan = (folder, { data = '', partition = '', pushed = '' } = {}) =>
  `FileScan parquet [a#1] Batched: true, DataFilters: [${data}], Format: Parquet, Location: InMemoryFileIndex(1 paths)[file:/${folder}], PartitionFilters: [${partition}], PushedFilters: [${pushed}], ReadSchema: struct<a:int>`;

const { scans } = parsePlan(`== Physical Plan ==
AdaptiveSparkPlan isFinalPlan=false
+- BroadcastHashJoin [p#2], [k#3], Inner, BuildRight, false
   :- Filter (a#1 = Subquery subquery#9, [id=#5])
   :  :  +- Subquery subquery#9, [id=#5]
   :  :     +- ${scan('latest')}
   :  +- ${scan('facts', { partition: 'p#2 INSET 1, 10, 2, dynamicpruningexpression(p#2 IN dynamicpruning#8)' })}
   :        :- Subquery subquery#9, [id=#5]
   :        :  +- ${scan('latest')}
   :        +- SubqueryAdaptiveBroadcast dynamicpruning#8, [0], true
   :           +- ${scan('names')}
   +- *(1) ${scan('names', { data: '(s#4 = a, b\nc), isnotnull(s#4)', pushed: 'In(k, [1,2]), IsNotNull(s)' })}
`);

test('each scan that runs is listed once, with its filters apart', () => {
  expect(scans).toMatchObject([
    { location: 'file:/latest', inSubquery: true },
    {
      location: 'file:/facts',
      partitionFilters: ['p#2 INSET 1, 10, 2', 'dynamicpruningexpression(p#2 IN dynamicpruning#8)'],
    },
    { dataFilters: ['(s#4 = a, b\nc)', 'isnotnull(s#4)'], pushedFilters: ['In(k, [1,2])', 'IsNotNull(s)'] },
  ]);
});

test('metrics go to a scan only where their order proves it', () => {
  const ran = { name: 'Scan parquet ', values: { numFiles: { value: 4 } } };
  expect([...metricsByScan(scans, [ran, { name: 'ReusedExchange', values: {} }])]).toEqual([[scans[1].id, ran]]);
  expect(metricsByScan(scans, [ran]).size).toBe(0);
});
