import { match, notEqual } from 'node:assert';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { project } from './consumer.mjs';
import { ORDERS, recordedRows, SQL } from './library.mjs';

const JEST = 'jest@30.5.2';
const { devDependencies } = JSON.parse(readFileSync(join(project, 'package.json'), 'utf8'));

const IMPORTS = [
  ['assert', 'node:assert'],
  ['{ CoppiceError, connect, sql }', 'coppice'],
  ['{ declareLake, expectScan }', 'coppice/testing'],
];
const imported = (imports) => imports.map(([names, from]) => `import ${names} from '${from}';`).join('\n');
const required = (imports) => imports.map(([names, from]) => `const ${names} = require('${from}');`).join('\n');

const LAKE = `
const lake = declareLake({ tables: { orders: { schema: 'dt DATE, year INT', partitionedBy: ['year'] } } });`;

const PASSING = `${LAKE}
test('a declared lake', () => {
  const plan = lake.plan(sql\`SELECT * FROM orders WHERE year = \${2024} AND dt < \${new Date(0)}\`);
  expectScan(plan, 'orders').toPrune('year');
  assert.throws(() => expectScan(plan, 'ordres'), CoppiceError);
});
test('a connection', async () => {
  const db = await connect({ tables: { orders: ${JSON.stringify(ORDERS)} }, threads: 2, config: { 'coppice.parallel.threshold': 0 } });
  const result = await db.query(${JSON.stringify(SQL)});
  assert.strictEqual(JSON.stringify(result.rows()), ${JSON.stringify(JSON.stringify(recordedRows()))});
  expectScan(result, 'orders').toPrune('year', 'month');
  const path = 'written/' + process.pid;
  await db.write([{ k: 1, v: 'a' }, { k: 2, v: 'b' }], path, { partitionBy: ['k'], compression: 'zstd' });
  const written = await db.query('SELECT v FROM parquet.\`' + path + '/**/*.parquet\` WHERE v > "a"');
  assert.strictEqual(written.table.getChild('v').get(0), 'b');
  await db.close();
}, 60_000);`;

const FAILING = `${LAKE}
test('a failure', () => expectScan(lake.plan('SELECT * FROM orders WHERE year(dt) = 2024'), 'orders').toPrune('year'));`;

/** Under each runner a true assertion must pass, and a false one must fail with its reasons. */
export function checkTestRunners(consumer, tarball) {
  consumer.install(tarball, JEST, `vitest@${devDependencies.vitest}`);
  const jest = consumer.bin('jest');
  const runners = [
    ['node-esm', 'mjs', imported([...IMPORTS, ['{ test }', 'node:test']]), ['node', '--test']],
    ['node-cjs', 'cjs', required([...IMPORTS, ['{ test }', 'node:test']]), ['node', '--test']],
    ['vitest', 'mjs', imported([...IMPORTS, ['{ test }', 'vitest']]), [consumer.bin('vitest'), 'run']],
    ['jest-cjs', 'js', required(IMPORTS), [jest]],
    ['jest-esm', 'mjs', imported(IMPORTS), ['node', '--experimental-vm-modules', jest]],
  ];
  for (const [name, extension, header, command] of runners) {
    const [passing, failing] = ['passing', 'failing'].map((kind) => `${name}-${kind}.test.${extension}`);
    consumer.write(passing, header + PASSING);
    consumer.write(failing, header + FAILING);
    consumer.run(...command, passing);
    const { status, output } = consumer.attempt(...command, failing);
    notEqual(status, 0, `A false assertion passed under ${name}.`);
    match(output, /Expected orders to prune by year\..*Rewrite: dt >= DATE/s);
  }
}
