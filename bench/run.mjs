// Times coppice beside DuckDB on the benchmark lake and checks that their answers agree.
// From the project's root: node bench/run.mjs LAKE... [--suite prune,scan] [--only NAME,NAME] [--queries FILE]
//   [--runs 5] [--max-ratio 1.0] [--target-mean 0.9] [--target-worst 1.3]
import { parseArgs } from 'node:util';
import { coppiceRunner, duckdbRunner, sameAnswer } from './engines.mjs';
import { geometricMean, printFigure, printRow, readQueries, tablesOf, timeInTurn } from './support.mjs';

const { values: options, positionals: lakes } = parseArgs({
  allowPositionals: true,
  options: {
    suite: { type: 'string' },
    only: { type: 'string' },
    runs: { type: 'string', default: '5' },
    'max-ratio': { type: 'string', default: 'Infinity' },
    'target-mean': { type: 'string' },
    'target-worst': { type: 'string' },
    queries: { type: 'string' },
    engine: { type: 'string' },
    peers: { type: 'string' },
  },
});
const tables = tablesOf(...lakes);
const among = (list, name) => list?.split(',').includes(name) ?? true;
const queries = readQueries(options.queries).filter(
  ({ name, suite }) => among(options.suite, suite) && among(options.only, name),
);

const [coppice, duckdb] = [
  await coppiceRunner({ tables }, options.engine),
  await duckdbRunner({ tables }, options.peers),
];
const ratios = [];
let wrong = 0;
printRow('query', 'coppice ms', 'DuckDB ms', 'ratio');
for (const query of queries) {
  const agrees = sameAnswer((await coppice(query))(), (await duckdb(query))());
  const [ours, theirs] = await timeInTurn(options.runs, ...[coppice, duckdb].map((run) => () => run(query)));
  ratios.push(ours / theirs);
  if (!agrees) wrong++;
  printRow(
    query.name,
    ours.toFixed(1),
    theirs.toFixed(1),
    (ours / theirs).toFixed(3),
    agrees ? '' : '  ANSWERS DIFFER',
  );
}

const [mean, worst] = [geometricMean(ratios), Math.max(...ratios)];
console.log(
  `time / DuckDB: geometric mean ${mean.toFixed(3)}, worst ${worst.toFixed(2)}, ${wrong} wrong of ${ratios.length}`,
);
if (options['target-mean']) printFigure('geometric mean', mean, { atMost: Number(options['target-mean']) });
if (options['target-worst']) printFigure('worst query', worst, { atMost: Number(options['target-worst']) });
process.exitCode = wrong === 0 && mean <= Number(options['max-ratio']) ? 0 : 1;
