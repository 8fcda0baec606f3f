import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { expectScan } from '../../../dist/testing.js';
import { loadClient, parseEndpoint } from '../../../packages/spark/src/index.ts';
import { lastJob, local, newDirectory, remote, spark, TABLES, urlOf } from './support.ts';

const FILTERED =
  "SELECT sum(total) FROM orders WHERE year = 2024 AND month IN (1, 2) AND country = 'IT' AND total > qty";
const STAR = "SELECT count(*) FROM sales JOIN regions USING (region_id) WHERE region_name LIKE 'N%'";

describe("Spark's own plan", () => {
  test('gives the scans, as this process lists them, and runs nothing', async () => {
    const [before, plan] = [await lastJob(), await (await remote()).explain(FILTERED)];
    const [own] = (await (await local()).explain(FILTERED)).scans;
    expect(plan.scans).toHaveLength(1);
    for (const list of ['partitionFilters', 'dataFilters', 'pushedFilters'])
      expect(plan.scans[0][list].toSorted()).toEqual(own[list].toSorted());
    expect(plan.scans[0]).toMatchObject({ table: 'orders', readSchema: own.readSchema, metrics: { filesRead: 0 } });
    expect(plan.text).toContain(`Runs on: sc://127.0.0.1:${spark.port}\n`);
    expect(plan.text).toContain('FileScan parquet');
    expect(JSON.stringify([plan, plan.text])).not.toContain(spark.token);
    expect((await lastJob())?.jobId).toBe(before?.jobId);
  });

  test('passes and fails pruning assertions', async () => {
    const db = await remote();
    const scan = expectScan(await db.explain(FILTERED), 'orders');
    scan.toPruneStatically('year', 'month');
    scan.toPush('country');
    scan.not.toPush('qty');
    scan.toReadOnly('total', 'country', 'qty');
    expect(() => scan.not.toLeaveResidual()).toThrow('does not say');
    const whole = expectScan(
      await db.explain('SELECT * FROM orders WHERE year IS NOT NULL AND (year = 2024 OR qty = 1)'),
      'orders',
    );
    expect(() => whole.toPrune()).toThrow('Expected orders to prune');
    expectScan(
      await db.explain('SELECT * FROM sales WHERE event_date = (SELECT max(dt) FROM orders)'),
      'sales',
    ).toPruneDynamically('event_date');
  });

  test("tells a column with a dot in its name from a struct's field", async () => {
    const path = join(newDirectory(), 'dotted');
    await (await local()).write("SELECT id AS `a.b`, named_struct('b', id, 'c d', id) AS a FROM range(9)", path);
    const db = await remote({ tables: { t: path } });
    const names = ['`a.b`', 'a.b', 'a.`c d`'];
    for (const name of names) {
      const scan = expectScan(await db.explain(`SELECT ${name} FROM t WHERE ${name} > 3`), 't');
      scan.toReadOnly(name);
      scan.not.toPush(...names.filter((other) => other !== name));
      scan.toPush(name);
    }
  });

  test('counts the files that a run left, and says which counts it lacks', async () => {
    const [ours, theirs] = [await (await local()).query(STAR), await (await remote()).query(STAR)];
    const files = ({ scans }) => Object.fromEntries(scans.map(({ table, metrics }) => [table, metrics.filesRead]));
    expect(files(theirs)).toEqual(files(ours));
    expect(files(theirs).sales).toBeLessThan(48);
    expectScan(theirs, 'sales').toPruneDynamically('region_id');
    expect(theirs.scans[0].metrics.pagesSkipped).toBeNaN();
  });

  test('comes in every mode, and follows settings and hints', async () => {
    const db = await remote();
    expect((await db.explain(STAR, { mode: 'formatted' })).text).toMatch(/^\(\d+\) BroadcastHashJoin/m);
    expect((await db.explain(STAR, { mode: 'extended' })).text).toContain('== Optimized Logical Plan ==');
    expect((await db.explain(STAR, { analyze: true })).text).toMatch(
      /Measured on the Cluster.*Scan parquet: \d+ rows, \d+ files/s,
    );
    await db.query("SET spark.sql.autoBroadcastJoinThreshold = '-1'");
    await db.query('SET spark.sql.shuffle.partitions = 7');
    const [{ plan }] = (await db.query(`EXPLAIN ${STAR}`)).rows();
    expect(plan).toMatch(/SortMergeJoin.*hashpartitioning\(.*, 7\)/s);
    const hinted = JSON.parse(
      (await db.explain(STAR.replace('SELECT', 'SELECT /*+ BROADCAST(regions) */'), { mode: 'json' })).text,
    );
    expect(hinted).toMatchObject({ placement: { where: 'remote' }, plan: { name: 'AdaptiveSparkPlan' } });
    expect(JSON.stringify(hinted.plan)).toContain('"name":"BroadcastHashJoin"');
  });
});

describe('what only the cluster can reach', () => {
  const COUNT = 'SELECT month, count(*) AS n FROM orders WHERE year = 2024 GROUP BY month ORDER BY month';

  test('a file system of Hadoop is read and written, whatever offloadAbove says', async () => {
    const name = randomUUID();
    cpSync(TABLES.orders, join(spark.mounted, name), { recursive: true });
    const db = await remote({ tables: { orders: `viewfs://lake/data/${name}` }, offloadAbove: '1TB' });
    const [expected, result] = [(await (await local()).query(COUNT)).rows(), await db.query(COUNT)];
    expect(result.rows()).toEqual(expected);
    expectScan(result, 'orders').toPrune('year');

    const write = (path, mode) => db.write(COUNT, `viewfs://lake/data/${path}`, { partitionBy: ['month'], mode });
    expect(await write(`${name}-out`)).toMatchObject({ rows: Number.NaN, files: Number.NaN });
    await expect(write(`${name}-out`)).rejects.toMatchObject({ code: 'PATH_ALREADY_EXISTS' });
    await expect(write(name, 'overwrite')).rejects.toThrow('by a query that reads it');
    const back = await local({ tables: { out: join(spark.mounted, `${name}-out`) } });
    expect((await back.query('SELECT month, n FROM out ORDER BY month')).rows()).toEqual(expected);
  });

  test("a table of the cluster's catalog is queried, and nothing else", async () => {
    const name = `t${Date.now()}`;
    const client = await loadClient(parseEndpoint(urlOf()));
    const asker = { settings: {}, signal: new AbortController().signal };
    for (const text of [`CREATE TABLE ${name} USING parquet LOCATION '${TABLES.orders}'`, `MSCK REPAIR TABLE ${name}`])
      for await (const _ of client.execute({ root: { sql: { text, parameters: {} } } }, asker));
    await client.close();

    const db = await remote();
    const result = await db.query(COUNT.replace('orders', `default.${name}`));
    expect(result.rows()).toEqual((await (await local()).query(COUNT)).rows());
    expectScan(result, name).toPrune('year');
    await expect(db.query(`INSERT INTO ${name} SELECT * FROM orders`)).rejects.toMatchObject({
      code: 'UNSUPPORTED_FEATURE.REMOTE',
    });
  });
});
