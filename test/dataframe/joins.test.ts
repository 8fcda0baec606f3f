import { describe, expect, test } from 'vitest';
import { broadcast, col, functions as F, lit, Window } from '../../packages/coppice/src/index.ts';
import { smallLake } from './support.ts';

// The answers are PySpark 4.1's, except where a test says otherwise.

const STAFF = `(VALUES (1, 1, NULL, 300), (2, 1, 1, 200), (3, 2, 1, 100), (4, 2, 2, NULL), (5, NULL, 2, 250), (6, 9, 3, 100))
  t(id, dept, boss, sal)`;
const DEPTS = "(VALUES (1, 'x'), (2, 'y'), (3, 'z'), (NULL, 'n')) u(dept, dname)";

const lake = smallLake();
const frames = () => ({ e: lake.db.sql(`FROM ${STAFF}`), d: lake.db.sql(`FROM ${DEPTS}`) });

async function linesOf(frame) {
  const rows = await frame.collect();
  return rows.map((row) => Object.values(row).map(String).join(' ')).sort();
}

describe("a DataFrame's star", () => {
  test.each(['inner', 'left', 'right', 'full', 'semi', 'anti'])('keeps its order after a %s join', async (how) => {
    const { e, d } = frames();
    const joined = e.join(d, 'dept', how);
    for (const frame of [joined, joined.withColumn('z', lit(1)), joined.distinct().cache()]) {
      expect(await frame.select(e.col('*')).columns()).toEqual(await e.columns());
      const nested = frame.select(F.struct(e.col('*')).as('s')).select('s.*');
      expect(await linesOf(nested)).toEqual(await linesOf(joined.select('id', e.col('dept'), 'boss', 'sal')));
    }
  });

  test('puts each value in its column of a table', async () => {
    const { e, d } = frames();
    await lake.db.query('CREATE TABLE placed (id INT, dept INT, boss INT, sal INT)');
    await e.join(d, 'dept', 'semi').where('id = 3').select(e.col('*')).write.insertInto('placed');
    expect(await lake.db.table('placed').collect()).toEqual([{ id: 3, dept: 2, boss: 1, sal: 100 }]);
  });

  test.each([
    (e) => e.select('sal', 'ID', 'boss', 'dept'),
    (e) => e.select('*', 'id').cache(),
    (e) => e.union(e.limit(0)),
    (e) => e.join(e, 'id'),
    (e) => e.distinct().join(e, 'id', 'semi'),
    (e) => e.join(broadcast(e), 'id'),
    (e) => e.join(e.groupBy('dept').count(), 'dept', 'left'),
  ])('is whole after %s', async (build) => {
    const { e } = frames();
    const frame = build(e).select(e.col('*'));
    expect([await frame.columns(), await linesOf(frame)]).toEqual([await e.columns(), await linesOf(e)]);
  });

  test.each([
    (e) => e.withColumn('sal', lit(1)),
    (e) => e.drop('sal'),
    (e) => e.withColumnRenamed('sal', 'pay'),
    (e) => e.select('id', 'dept', 'boss'),
  ])('fails after %s', async (build) => {
    const { e } = frames();
    await expect(build(e).select(e.col('*')).columns()).rejects.toThrow('No column "sal" here comes from');
  });

  test('of a struct means the struct of that DataFrame, where Spark has none', async () => {
    const [a, b] = ['id', 'sal'].map((name) => frames().e.select(F.struct(name).as('s')));
    expect(await a.crossJoin(b).select(b.col('s.*')).columns()).toEqual(['sal']);
  });
});

describe('the key that a join on names merges away', () => {
  const RIGHT_SIDE = ['1 x', '1 x', '2 y', '2 y', 'null null', 'null null'];
  const KEYS = ['1', '1', '2', '2', 'null', 'null'];

  test.each([
    (j) => j.withColumn('z', lit(1)).withColumn('y', lit(2)),
    (j) => j.withColumn('dept', lit(1)),
    (j) => j.withColumn('z', F.sum('sal').over(Window.orderBy('id'))),
    (j) => j.selectExpr('dname', '(SELECT max(id) FROM range(3) WHERE id < sal)'),
    (j) => j.select('*', F.explode(F.array(lit(1)))),
    (j) => j.select('id', 'dname'),
    (j) => j.drop('dept'),
    (j) => j.withColumnRenamed('sal', 'pay'),
    (j) => j.fillna(0),
    (j) => j.distinct(),
    (j) => j.dropDuplicates(['id']),
    (j) => j.cache(),
    (j) => j.drop('sal').cache().distinct().cache(),
  ])('outlasts %s', async (step) => {
    const { e, d } = frames();
    const frame = step(e.alias('a').join(d.alias('b'), 'dept', 'left'));
    const columns = await frame.columns();
    for (const star of [d.col('*'), 'b.*']) expect(await linesOf(frame.select(star))).toEqual(RIGHT_SIDE);
    for (const key of [d.col('dept'), 'b.dept']) expect(await linesOf(frame.select(key))).toEqual(KEYS);
    expect(await frame.where(d.col('dept').isNull()).count()).toBe(2);
    expect(await frame.union(frame).columns()).toEqual(columns);
  });

  test.each(['|> EXTEND 1 z', '|> SELECT id, dname', '|> DROP sal', '|> SET id = 1'])('outlasts %s', async (step) => {
    const text = `FROM ${STAFF} LEFT JOIN ${DEPTS} USING (dept) ${step} |> SELECT u.*`;
    expect(await linesOf(lake.db.sql(text))).toEqual(RIGHT_SIDE);
  });

  test('outlasts the end of db.sql', async () => {
    const frame = lake.db.sql(`SELECT id, dname FROM ${STAFF} LEFT JOIN ${DEPTS} USING (dept)`);
    expect(await linesOf(frame.select('u.*'))).toEqual(RIGHT_SIDE);
  });

  test.each([(j) => j.alias('q'), (j) => j.groupBy('dept', 'dname').count(), (j) => j.union(j)])(
    'is gone after %s',
    async (step) => {
      const { e, d } = frames();
      const frame = step(e.join(d, 'dept', 'left')).select(d.col('*'));
      await expect(frame.columns()).rejects.toThrow('No column "dept" here comes from');
    },
  );

  test('is no column of the join itself', async () => {
    const { e, d } = frames();
    const joined = e.join(d, 'dept', 'full');
    expect(await joined.select(joined.col('*')).columns()).toEqual(['dept', 'id', 'boss', 'sal', 'dname']);
    expect(await linesOf(joined.select(joined.col('dept')))).toEqual(['1', '1', '2', '2', '3', '9', 'null', 'null']);
  });

  test('gives way to a column that is shown', async () => {
    const { e, d } = frames();
    const again = e
      .join(d.alias('b'), 'dept')
      .select('boss')
      .join(d.alias('b'), col('boss').eq(col('b.dept')));
    expect(await linesOf(again.select('b.dept'))).toEqual(['1', '1', '2']);
  });
});

describe('a join of DataFrames with one origin', () => {
  const same = (frame, name) => frame.col(name).eq(frame.col(name));

  test.each([
    [(e) => e.join(e, same(e, 'id')), 6],
    [(e) => e.join(e, same(e, 'id').and(same(e, 'dept'))), 5],
    [(e) => e.join(broadcast(e), same(e, 'id')), 6],
    [(e) => e.join(broadcast(e), same(e, 'id').or(same(e, 'dept'))), 10],
    [(e) => e.join(broadcast(e), e.col('dept').eqNullSafe(e.col('dept'))), 10],
    [(e) => e.join(broadcast(e), e.col('id').notEqual(e.col('id'))), 30],
    [(e) => e.join(e.where('sal > 200'), same(e, 'id')), 2],
    [(e) => e.where('sal > 200').join(e, same(e, 'id')), 2],
    [(e) => e.join(e.where('sal > 200'), same(e, 'id'), 'anti'), 4],
    [(e) => e.join(e.groupBy('dept').count(), same(e, 'dept')), 5],
    [(e) => e.join(e.withColumn('id', col('id').plus(1)), same(e, 'id')), 5],
    [(e) => e.where('sal > 100').join(e.where('sal < 300'), same(e, 'id')), 2],
    [(e) => e.alias('a').join(e.alias('b'), same(e, 'id')), 6],
    [(e, d) => e.join(d, 'dept').join(e, same(e, 'id')), 4],
    [(e) => e.join(e.select(col('id').as('k')), e.col('boss').eq(col('k'))), 5],
    [(e) => e.join(e.where('sal > 200'), 'id').select(e.col('id')), 2],
    [(e, d) => e.join(d, same(e, 'dept')), 20],
  ])('%s has %i rows', async (build, count) => {
    const { e, d } = frames();
    expect(await build(e, d).count()).toBe(count);
  });

  test('leaves its condition as it was for other uses', async () => {
    const { e } = frames();
    const condition = same(e, 'dept');
    expect([await e.join(e, condition).count(), await e.where(condition).count()]).toEqual([9, 5]);
  });

  test.each([
    (e) => e.join(broadcast(e), e.col('boss').eq(e.col('id'))),
    (e) => e.select('id').join(e, e.col('boss').eq(e.col('id'))),
    (e) => e.join(broadcast(e), e.col('id').lt(e.col('id'))),
    (e) => e.join(broadcast(e), same(e, 'id').and(e.col('sal').gt(100))),
    (e) => e.crossJoin(broadcast(e)).where(e.col('boss').eq(e.col('id'))),
    (e) => e.join(e.where('sal > 200'), 'id').select(e.col('sal')),
    (e) => e.join(e.where('sal > 200'), same(e, 'id'), 'left').select(e.col('sal')),
  ])('%s is ambiguous', async (build) => {
    await expect(build(frames().e).count()).rejects.toMatchObject({ code: 'AMBIGUOUS_REFERENCE' });
  });

  test('tells the sides apart if the condition names both, which Spark cannot', async () => {
    const { e } = frames();
    const rich = e.where('sal > 100');
    const condition = e.col('boss').eq(rich.col('id'));
    for (const joined of [e.join(rich, condition), rich.join(e, condition)])
      expect(await linesOf(joined.select(e.col('id'), rich.col('sal')))).toEqual(['2 300', '3 300', '4 200', '5 200']);
  });
});
