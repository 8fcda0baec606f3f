import { expect, test } from 'vitest';
import { declareLake } from '../../packages/coppice/src/testing/index.ts';

const lake = declareLake({
  tables: {
    sales: { schema: 'shop INT, year INT', partitionedBy: ['year'] },
    few: { schema: 'k INT', size: '1KB' },
  },
});

const OFF = 'no. It is switched off: coppice.pruning.enabled is false.';
const PRUNES = 'yes. The right side runs first, and prunes sales by year.';

test.each([
  ['coppice.pruning.enabled', 'JOIN few ON year = k', OFF],
  ['coppice.pruning.enabled', 'JOIN few ON shop = k', OFF],
  ['coppice.pruning.enabled', 'WHERE year = (SELECT max(k) FROM few)', OFF],
  ['spark.sql.parquet.filterPushdown', 'JOIN few ON year = k', PRUNES],
  ['spark.sql.parquet.filterPushdown', 'JOIN few ON shop = k', 'no. The key is not a partition column.'],
])('with %s off, EXPLAIN claims only what %s still skips', (setting, rest, verdict) => {
  const { text } = lake.plan(`SELECT * FROM sales ${rest}`, { config: { [setting]: false } });
  expect(text.match(/Pruning: .*/g)).toEqual([`Pruning: ${verdict}`]);
});
