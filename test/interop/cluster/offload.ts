import { describe, expect, test } from 'vitest';
import { startProxy } from './proxy.ts';
import { local, newDirectory, remote, spark, urlOf } from './support.ts';

const WHOLE = 'SELECT sum(total) AS total, max(created_at) AS latest FROM orders';
const PRUNED = `${WHOLE} WHERE year = 2024 AND month = 3`;

describe('offloadAbove', () => {
  test('keeps a pruned query here, and sends the whole one, with the same answers', async () => {
    const proxy = await startProxy(spark.port);
    const [here, db] = [await local(), await remote({ remote: urlOf(proxy.port), offloadAbove: '10KB' })];
    expect((await db.query(PRUNED)).rows()).toEqual((await here.query(PRUNED)).rows());
    expect((await db.explain(PRUNED)).text).toMatch(
      /^== Placement ==\nRuns on: this process\nReason: .* within offloadAbove \(10 KB\)/,
    );
    await db.write(PRUNED, newDirectory());
    expect(proxy.connections).toBe(0);

    expect((await db.query(WHOLE)).rows()).toEqual((await here.query(WHOLE)).rows());
    expect(proxy.connections).toBe(1);
    expect((await db.explain(WHOLE)).text).toMatch(
      /^== Placement ==\nRuns on: sc:.*\nReason: .* over offloadAbove \(10 KB\)/,
    );
  });

  test('shares views, settings and written tables between the two sides', async () => {
    const db = await remote({ offloadAbove: '10KB' });
    await db.query("SET TIME ZONE 'Asia/Tokyo'");
    await db.query('CREATE TEMP VIEW days AS SELECT year, month, total, string(created_at) AS at FROM orders');
    const create =
      'CREATE TABLE latest USING parquet AS SELECT year, month, max(at) AS at, sum(total) FROM days GROUP BY ALL';
    expect((await db.explain(create)).placement.where).toBe('remote');
    await db.query(create);
    const both =
      'SELECT (SELECT at FROM latest WHERE year = 2024 AND month = 3) = max(at) AS same FROM days WHERE year = 2024 AND month = 3';
    expect((await db.explain(both)).placement.where).toBe('local');
    expect((await db.query(both)).rows()).toEqual([{ same: true }]);
  });
});
