import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { useEngine } from '../../iceberg/support.ts';
import { projectPath } from '../../support/engine.ts';
import { range } from '../../support/writing.ts';
import { startProxy } from '../s3/proxy.mjs';

const { open, fresh } = useEngine();
const PYTHON = process.env.COPPICE_ICEBERG_PYTHON ?? projectPath('.cache/iceberg/bin/python');
const warehouse = fresh();
let peer;
let replies;

async function python(code) {
  peer.stdin.write(`${JSON.stringify(code)}\n`);
  const { result, error } = JSON.parse((await replies.next()).value);
  if (error) throw new Error(error);
  return result;
}

beforeAll(async () => {
  mkdirSync(warehouse);
  peer = spawn(PYTHON, [projectPath('test/interop/iceberg/peer.py'), warehouse], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  replies = createInterface({ input: peer.stdout })[Symbol.asyncIterator]();
  await python("catalog.create_namespace('db')");
});
afterAll(async () => {
  peer.stdin.end();
  await once(peer, 'exit');
});

const ours = (path) => `StaticTable.from_metadata('${path}')`;
// PyIceberg reads a NULL map of structs as an empty one, so the map here holds numbers.
const rowsFrom = (start, end) => `SELECT id, int(id - 20) AS n, id % 2 = 0 AS flag, float(id / 4) AS f,
  if(id = 3, double('NaN'), id / 3) AS x, CAST(id * 1.25 - 9 AS DECIMAL(9, 2)) AS small, CAST(id - 5 AS DECIMAL(30, 4)) AS large,
  date_add(DATE'1969-11-20', int(id) * 9) AS d, timestampadd(MINUTE, int(id) * 20, TIMESTAMP'1969-12-31 22:00:00.000001') AS ts,
  TIMESTAMP_NTZ'2024-03-10 02:30:00' AS wall, nullif(concat(char(97 + id % 3), 'é/', repeat('z', int(id))), 'aé/') AS s,
  binary(string(id)) AS bytes, id % 3 AS \`region id\`, array(id, NULL) AS list, map('k', id) AS pairs,
  if(id % 5 = 0, NULL, named_struct('k', id % 2, 'tags', array('t'))) AS nested FROM range(${start}, ${end})`;

/** PyIceberg's rows come back through a plain Parquet file, so that both sides have the same JavaScript forms. */
async function expectSame({ rows }, name, table, count, [filter, theirFilter] = ['true', 'true']) {
  const file = `${fresh()}.parquet`;
  await python(`pq.write_table(${table}.scan(${JSON.stringify(theirFilter)}).to_arrow(), '${file}')`);
  const found = await rows(`SELECT * FROM ${name} WHERE ${filter} ORDER BY id`);
  expect(found).toHaveLength(count);
  expect(found).toEqual(await rows(`SELECT * FROM parquet.\`${file}\` ORDER BY id`));
}

async function arrowOf({ db }, sql) {
  const folder = fresh();
  await db.write(sql, folder);
  return `pq.read_table('${folder}')`;
}

describe.each([1, 2])('format version %i', (version) => {
  test('PyIceberg reads ours through appends, overwrites and schema changes', async () => {
    const path = fresh();
    const engine = await open();
    const { db, rows } = engine;
    await db.query(`CREATE TABLE t USING iceberg PARTITIONED BY (months(d), \`region id\`) LOCATION '${path}'
      TBLPROPERTIES ('format-version' = ${version}) AS ${rowsFrom(0, 12)}`);
    await db.query(`INSERT INTO t ${rowsFrom(12, 24)}`);
    expect(await rows('SELECT * FROM t ORDER BY id')).toEqual(await rows(rowsFrom(0, 24)));
    await expectSame(engine, 't', ours(path), 24);
    await db.query('INSERT OVERWRITE t PARTITION (`region id` = 1) (id) VALUES (100)');
    await expectSame(engine, 't', ours(path), 17);
    await db.write(rowsFrom(0, 1), path, { mode: 'overwrite', partitionOverwriteMode: 'dynamic' });
    await db.write("SELECT 200L AS id, 'new' AS added, named_struct('more', 1) AS nested", path, {
      mode: 'append',
      mergeSchema: true,
    });
    await expectSame(engine, 't', ours(path), 18);
    await db.query('OPTIMIZE t');
    await expectSame(engine, 't', ours(path), 18);
    await db.query('INSERT OVERWRITE t (id) VALUES (300)');
    await expectSame(engine, 't', ours(path), 1);
  });

  test("we read PyIceberg's through appends, overwrites and schema changes", async () => {
    const engine = await open();
    const name = `iceberg.\`${warehouse}/db/theirs${version}\``;
    await python(`first = ${await arrowOf(engine, rowsFrom(0, 12))}
t = catalog.create_table('db.theirs${version}', first.schema, properties={'format-version': '${version}'})
t.append(first)
t.update_spec().add_identity('flag').commit()
t.append(${await arrowOf(engine, rowsFrom(12, 24))})`);
    await expectSame(engine, name, 't', 24);
    await python(`t.overwrite(${await arrowOf(engine, rowsFrom(30, 32))}, 'id > 19 or id < 2')`);
    await expectSame(engine, name, 't', 20);
    await python(`from pyiceberg.types import LongType, StringType
t.update_schema().rename_column('s', 'text').rename_column('nested.k', 'j').delete_column('x').update_column('n', LongType()).commit()
t.update_schema().add_column('x', StringType()).commit()
t.append(pa.table({'id': [50], 'x': ['back'], 'flag': [True]}))`);
    await expectSame(engine, name, 't', 21);
    // PyIceberg fails on the bounds of a promoted column, so it picks the same rows by another.
    await expectSame(engine, name, 't', 3, ['n < -15', 'id < 5']);
  });
});

test.each([
  ['years(d), bucket(4, id)', 'id = 7', 'id = 7'],
  ['months(ts), truncate(10, n)', 'n = -11', 'n = -11'],
  ['days(d), small', "d = '1969-12-26'", "d = '1969-12-26'"],
  ['hours(ts), bucket(3, large)', "ts < '1969-12-31 22:10:00'", "ts < '1969-12-31T22:10:00+00:00'"],
  ['bucket(5, s), truncate(2, s), truncate(1, bytes)', "s = 'bé/z'", "s = 'bé/z'"],
  ['bucket(3, d), bucket(3, ts), truncate(50, small), wall', 'small = -7.75', 'small = -7.75'],
])('PyIceberg computes the same partitions for %s, and prunes by ours', async (terms, ...filters) => {
  const path = fresh();
  const engine = await open();
  await engine.db.query(
    `CREATE TABLE t USING iceberg PARTITIONED BY (${terms}) LOCATION '${path}' AS ${rowsFrom(0, 12)}`,
  );
  const [agreeing, planned] = await python(`t = ${ours(path)}
from pyiceberg.expressions.literals import literal
def partition(row):
    sources = [t.schema().find_field(field.source_id) for field in t.spec().fields]
    values = [None if row[source.name] is None else literal(row[source.name]).value for source in sources]
    return [field.transform.transform(source.field_type)(value) for field, source, value in zip(t.spec().fields, sources, values)]
files = [task.file for task in t.scan().plan_files()]
stored = [(row, [file.partition[i] for i in range(len(t.spec().fields))]) for file in files for row in pq.ParquetFile(file.file_path).read().to_pylist()]
result = [sum(partition(row) == values for row, values in stored), len(t.scan(${JSON.stringify(filters[1])}).plan_files())]`);
  expect([agreeing, planned, await engine.filesRead(`SELECT * FROM t WHERE ${filters[0]}`)]).toEqual([12, 1, 1]);
  await expectSame(engine, 't', 't', 1, filters);
});

test('a filter or a join prunes the months of a table that PyIceberg imported', async () => {
  const engine = await open({
    tables: {
      t: `${warehouse}/db/events`,
      days: [
        { day: '2024-02-10', holiday: true },
        { day: '2024-03-10', holiday: false },
      ],
    },
  });
  await python(`import datetime
from pyiceberg.transforms import MonthTransform
months = [pa.table({'id': [2 * m, 2 * m + 1], 'event_date': [datetime.date(2024, m, 10), datetime.date(2024, m, 20)]}) for m in range(1, 7)]
t = catalog.create_table('db.events', months[0].schema, properties={'write.metadata.metrics.column.id': 'none'})
t.update_spec().add_field('event_date', MonthTransform()).commit()
for m, rows in enumerate(months):
    pq.write_table(rows, f'{WAREHOUSE}/month-{m}.parquet')
t.add_files([f'file://{WAREHOUSE}/month-{m}.parquet' for m in range(6)])`);
  await expectSame(engine, 't', 't', 12);
  const joined = 'SELECT id FROM t JOIN days ON event_date = date(day) WHERE holiday';
  expect([
    await engine.filesRead("SELECT * FROM t WHERE event_date >= '2024-05-01'"),
    await engine.filesRead(joined),
  ]).toEqual([2, 1]);
  expect(await engine.column(joined)).toEqual([4n]);
});

test('a table of ours goes on under a catalog that registers it', async () => {
  const path = fresh();
  const engine = await open({ tables: { t: path } });
  await engine.db.write('SELECT id FROM range(3)', path, { format: 'iceberg' });
  await python(`t = catalog.register_table('db.adopted', '${path}/metadata/v1.metadata.json')
t.append(pa.table({'id': [3]}))`);
  await expectSame(engine, 't', 't', 4);
});

test("coppice and PyIceberg's REST client share a catalog", async () => {
  const url =
    await python(`rest = RestCatalog('rest', uri=url, credential='me:dummy-secret', **{'oauth2-server-uri': url + '/v1/oauth/tokens'})
rest.create_namespace('shop')
rest.create_table('shop.theirs', pa.schema([('id', pa.int64())])).append(pa.table({'id': [1, 2]}))
result = url`);
  const catalogs = { lake: { url, oauth: { clientId: 'me', clientSecret: 'dummy-secret' } } };
  const engine = await open({ catalogs });
  const { db, column, rows, failure } = engine;
  await Promise.all(
    range(4, async (i) => (await open({ catalogs })).db.query(`INSERT INTO lake.shop.theirs VALUES (${10 + i})`)),
  );
  await expectSame(engine, 'lake.shop.theirs', "rest.load_table('shop.theirs')", 6);
  const history = await column('DESCRIBE HISTORY lake.shop.theirs');
  expect([history.length, await column(`SELECT id FROM lake.shop.theirs VERSION AS OF ${history.at(-1)}`)]).toEqual([
    5,
    [1n, 2n],
  ]);

  await db.query('CREATE NAMESPACE lake.lab');
  await db.query(`CREATE TABLE lake.lab.t USING iceberg PARTITIONED BY (\`region id\`) AS ${rowsFrom(0, 6)}`);
  const table = "rest.load_table('lab.t')";
  await python(`${table}.append(${table}.scan('id = 1').to_arrow())`);
  await db.query('INSERT OVERWRITE lake.lab.t PARTITION (`region id` = 0) (id) VALUES (9)');
  await expectSame(engine, 'lake.lab.t', table, 6);
  await db.query(
    'CREATE OR REPLACE TABLE lake.lab.t PARTITIONED BY (bucket(2, id)) AS SELECT id, 1 AS one FROM range(4)',
  );
  await expectSame(engine, 'lake.lab.t', table, 4);

  await db.query('CREATE TABLE lake.shop.empty (id BIGINT NOT NULL)');
  await db.query('INSERT INTO lake.shop.empty VALUES (1)');
  await expectSame(engine, 'lake.shop.empty', "rest.load_table('shop.empty')", 1);
  expect((await failure('CREATE TABLE lake.shop.empty (id INT)')).code).toBe('TABLE_OR_VIEW_ALREADY_EXISTS');
  await db.query('DROP TABLE lake.shop.empty');
  expect(await rows('SHOW TABLES IN lake.shop')).toEqual([['shop', 'theirs', false]]);
  expect(await column('SHOW NAMESPACES IN lake')).toEqual(['db', 'lab', 'shop']);
});

describe('a commit to a REST catalog', () => {
  let proxy;
  const isCommit = ({ body }) => body.includes('"requirements"');
  const connected = () => open({ catalogs: { lake: { url: proxy.endpoint, token: 'dummy-token' } } });
  beforeAll(async () => {
    proxy = await startProxy(await python('result = url'));
  });
  afterAll(() => proxy.stop());

  test('is made once if a proxy repeats it, and passes on the conflict', async () => {
    const { db, column } = await connected();
    await db.query('CREATE TABLE lake.db.repeated AS SELECT 1 AS v');
    proxy.handle = (call, forward) => (isCommit(call) ? forward().then(() => forward()) : forward());
    await db.query('INSERT INTO lake.db.repeated VALUES (2)');
    expect(await column('SELECT v FROM lake.db.repeated ORDER BY v')).toEqual([1, 2]);
    expect(await python("result = len(catalog.load_table('db.repeated').scan().to_arrow())")).toBe(2);
    await db.query('CREATE TABLE lake.db.repeated_empty (v INT)');
    expect(await column('SELECT count(*) FROM lake.db.repeated_empty')).toEqual([0n]);
  });

  test("keeps a rival's change to a property that it does not set", async () => {
    const { db } = await connected();
    proxy.reset();
    await db.query("CREATE TABLE lake.db.owned (v INT) TBLPROPERTIES ('team' = 'old')");
    const table = "catalog.load_table('db.owned')";
    proxy.handle = async (call, forward) => {
      if (isCommit(call)) await python(`${table}.transaction().set_properties(team='new').commit_transaction()`);
      return forward();
    };
    await db.query("CREATE OR REPLACE TABLE lake.db.owned (v INT) TBLPROPERTIES ('tier' = 'gold')");
    expect(await python(`result = ${table}.properties`)).toMatchObject({ team: 'new', tier: 'gold' });
  });
});

test('eight processes appending at once lose no commit', async () => {
  const path = fresh();
  const script = projectPath('test/interop/iceberg/append.mjs');
  await Promise.all(range(8, (writer) => promisify(execFile)(process.execPath, [script, path, `w${writer}`, '4'])));
  const { rows } = await open({ tables: { t: path } });
  expect(await rows('SELECT count(*), count(DISTINCT writer, n) FROM t')).toEqual([[32n, 32n]]);
  expect(await python(`t = ${ours(path)}\nresult = [len(t.scan().to_arrow()), len(t.snapshots())]`)).toEqual([32, 32]);
});
