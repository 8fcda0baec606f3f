import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { threadHeap } from '../../packages/core/src/index.ts';
import { queryOnce } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();
const NAMES = ['a', 'b', 'c'];

/** Few values, so that keys repeat, with NULLs in every column and integers on both sides of 2^53. */
const rowsOf = (seed: number, rows: number) => {
  const pick = (salt, values) => `[${values}][1 + (hash(i * 7 + ${seed * 1000 + salt}) % len([${values}]))::INT]`;
  return `SELECT i::INT AS id, ${pick(1, `NULL, ${seed}, 1, 2, 3, 4`)}::INT AS p, ${pick(2, 'NULL, -1, 0, 2, 3, 9007199254740993, 9007199254740992')}::BIGINT AS k,
    ${pick(3, "NULL, '', 'x', 'é', 'a longer string of text'")} AS s, ${pick(4, "NULL, 0.0, 2, 2.5, 'nan'::DOUBLE")} AS x FROM range(${rows}) t(i)`;
};

const condition = (l, r) =>
  fc
    .subarray(
      [
        `${l}.p = ${r}.p`,
        `${l}.k = ${r}.k`,
        `${l}.s = ${r}.s`,
        `${l}.x = ${r}.x`,
        `${l}.p + 1 = ${r}.k`,
        `${l}.p IS NOT DISTINCT FROM ${r}.p`,
        `${l}.s IS NOT DISTINCT FROM ${r}.s`,
        `coalesce(${l}.p, 2) = ${r}.p`,
        `${l}.id < ${r}.id`,
        `${r}.id % 9 = 0`,
        `(${l}.p = ${r}.p OR ${l}.id = ${r}.id)`,
      ],
      { minLength: 1, maxLength: 2 },
    )
    .map((terms) => terms.join(' AND '));

const WIDENING = ['JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN'];

const queries = fc
  .record({
    first: fc.constantFrom(...WIDENING),
    on: condition('a', 'b'),
    second: fc.constantFrom(...WIDENING, 'SEMI JOIN', 'ANTI JOIN'),
    andOn: fc.constantFrom('a', 'b').chain((side) => condition(side, 'c')),
    where: fc.constantFrom(
      'true',
      'true',
      'a.p > 2',
      "b.s = 'x'",
      'b.id IS NULL',
      'a.p = 1 OR b.p = 3',
      'a.k NOT IN (SELECT k FROM c WHERE id < 3)',
    ),
  })
  .map(({ first, on, second, andOn, where }) => {
    const sums = (WIDENING.includes(second) ? NAMES : ['a', 'b']).map(
      (name) => `sum(${name}.id * (a.id + 1)), count(${name}.s)`,
    );
    return `count(*), ${sums} FROM a ${first} b ON ${on} ${second} c ON ${andOn} WHERE ${where}`;
  });

const hint = (name) => `/*+ ${name}(a, b, c) */`;
const WAYS = [
  [hint('BROADCAST'), {}, 1],
  ['', {}],
  [hint('BROADCAST'), { 'coppice.parallel.threshold': 0 }],
  [hint('MERGE'), { 'spark.sql.parquet.columnarReaderBatchSize': 16 }],
  [hint('SHUFFLE_HASH'), { 'coppice.parallel.threshold': 0 }],
  ['', { 'spark.sql.autoBroadcastJoinThreshold': -1, 'spark.sql.adaptive.autoBroadcastJoinThreshold': '1k' }],
  [
    '',
    {
      'spark.sql.optimizer.dynamicPartitionPruning.enabled': false,
      'coppice.pruning.enabled': false,
      'spark.sql.adaptive.enabled': false,
    },
  ],
];

test('random joins give the rows that DuckDB gives, under every strategy and with pruning on and off', async () => {
  const duckDb = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
  const tables = Object.fromEntries(NAMES.map((name) => [name, newDirectory()]));
  for (const [i, name] of NAMES.entries()) {
    await duckDb.run(
      `CREATE TABLE ${name} AS ${rowsOf(5 + i, [400, 60, 12][i])}; COPY ${name} TO '${tables[name]}' (FORMAT parquet, PARTITION_BY (p))`,
    );
  }
  let pruned = 0;
  await fc.assert(
    fc.asyncProperty(queries, async (query) => {
      const expected = (await duckDb.runAndReadAll(`SELECT ${query}`)).getRows()[0].map(String);
      for (const [hints, config, memoryLimit] of WAYS) {
        const result = await queryOnce(`SELECT ${hints} ${query}`, { tables, config, threads: 2, memoryLimit });
        expect(Object.values(result.rows()[0]).map(String), `${hints} ${JSON.stringify(config)}`).toEqual(expected);
        pruned += result.scans.filter(
          (scan) => scan.dynamicFilters.length > 0 && scan.metrics.directoriesPruned > 0,
        ).length;
      }
    }),
    { seed: 9, numRuns: Number(process.env.COPPICE_RUNS ?? 25), endOnFailure: true },
  );
  expect(pruned).toBeGreaterThan(20);
  expect(threadHeap().blocksInUse).toBe(0);
}, 3_600_000);
