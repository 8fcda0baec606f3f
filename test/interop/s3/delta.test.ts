import { expect, test } from 'vitest';
import { rowsOf, useS3 } from './support.ts';

const s3 = useS3();

test('a Delta table on S3 takes racing appends, a checkpoint and an overwrite, and is pruned', async () => {
  const t = s3.fresh();
  const append = async (id) =>
    (await s3.direct()).write(`SELECT ${id} AS id, 'p:${id % 2}' AS p`, t, {
      format: 'delta',
      mode: 'append',
      partitionBy: ['p'],
    });
  const written = await Promise.all(Array.from({ length: 12 }, (_, id) => append(id)));
  expect(written.flatMap(({ warnings }) => warnings)).toEqual([]);
  expect(await s3.admin.keys(t)).toContain('_delta_log/00000000000000000010.checkpoint.parquet');

  const db = await s3.direct({ tables: { t } });
  const result = await db.query('SELECT p FROM t WHERE id = 7');
  expect([result.rows(), result.scans[0].metrics.filesRead]).toEqual([[{ p: 'p:1' }], 1]);
  await db.query("INSERT OVERWRITE t PARTITION (p = 'p:1') VALUES (100)");
  expect(await rowsOf(db, 'SELECT sum(id) FROM t')).toEqual([[130n]]);
  expect(await rowsOf(db, 'SELECT sum(id) FROM t VERSION AS OF 11')).toEqual([[66n]]);
  expect(await rowsOf(db, "SELECT sum(id) FROM t TIMESTAMP AS OF '2999-01-01'")).toEqual([[130n]]);
});
