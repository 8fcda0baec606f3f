// Times the suite `scan` on one thread and on two, with DuckDB's gain beside it to show what the machine allows.
// From the project's root: node bench/threads.mjs LAKE [--runs 3]
import { ok } from 'node:assert';
import { parseArgs } from 'node:util';
import { coppiceRunner, duckdbRunner, sameAnswer } from './engines.mjs';
import { geometricMean, printFigure, printRow, readQueries, tablesOf, timeInTurn } from './support.mjs';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '3' } },
});
const tables = tablesOf(positionals[0]);
const runners = [
  await coppiceRunner({ tables, threads: 1 }),
  await coppiceRunner({ tables, threads: 2 }),
  await duckdbRunner({ tables, threads: 1 }),
  await duckdbRunner({ tables, threads: 2 }),
];

const gains = [];
printRow('query', '1 thread ms', '2 ms', 'gain', 'DuckDB gain');
for (const query of readQueries().filter(({ suite }) => suite === 'scan')) {
  const expected = (await runners[3](query))();
  for (const run of runners.slice(0, 2)) ok(sameAnswer((await run(query))(), expected), `${query.name} differs.`);
  const [one, two, theirOne, theirTwo] = await timeInTurn(options.runs, ...runners.map((run) => () => run(query)));
  gains.push(one / two);
  printRow(query.name, one.toFixed(1), two.toFixed(1), (one / two).toFixed(2), (theirOne / theirTwo).toFixed(2));
}
printFigure('gain from a second thread, geometric mean', geometricMean(gains), { atLeast: 1.7 });
