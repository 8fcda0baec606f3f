import { expect, test } from 'vitest';
import { range } from '../../support/basics.ts';
import { rowsOf, useS3 } from './support.ts';

const s3 = useS3();

test('an Iceberg table takes appends at once and an overwrite, and is pruned', async () => {
  const t = s3.fresh();
  const db = await s3.open({ tables: { t } });
  const month = (m) => `SELECT ${m} AS v, DATE'2024-0${m}-10' AS d`;
  await db.write(month(1), t, { format: 'iceberg', partitionBy: ['months(d)'] });
  await Promise.all(range(4, async (i) => (await s3.direct()).write(month(i + 2), t, { mode: 'append' })));
  await db.write("SELECT 9 AS v, DATE'2024-02-20' AS d", t, { mode: 'overwrite', partitionOverwriteMode: 'dynamic' });
  expect((await rowsOf(db, 'SELECT v FROM t ORDER BY v')).flat()).toEqual([1, 3, 4, 5, 9]);
  expect(await rowsOf(db, 'DESCRIBE HISTORY t')).toHaveLength(6);

  const result = await (await s3.open({ tables: { t } })).query("SELECT v FROM t WHERE d = '2024-04-10'");
  expect([result.rows(), result.scans[0].metrics.filesRead]).toEqual([[{ v: 4 }], 1]);
});
