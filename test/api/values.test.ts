import { makeData, Table, tableFromArrays, tableFromIPC, tableToIPC, Utf8, Vector } from 'apache-arrow';
import { describe, expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { failureOf, queryOnce } from '../support/engine.ts';

const row = async (sql: string, options = {}, params = undefined) =>
  (await queryOnce(sql, options, { params })).rows()[0];
const jsonRow = async (sql: string) => JSON.parse(JSON.stringify(await queryOnce(sql))).rows[0];

describe('values out', () => {
  test('rows() has one JavaScript form for each type', async () => {
    const sql = `SELECT 1 AS i, 9007199254740993 AS l, 19.99 AS d, 1.5 AS h, DATE '0001-01-01' AS day, X'00ff' AS b,
      TIMESTAMP '1969-12-31 23:59:59.999999' AS ts, array(1, NULL) AS a, map('k', 2L) AS m, named_struct('x', true) AS s`;
    expect(await row(sql)).toEqual({
      i: 1,
      l: 9007199254740993n,
      d: '19.99',
      h: '1.5',
      day: '0001-01-01',
      b: Uint8Array.of(0, 255),
      ts: new Date(-1),
      a: [1, null],
      m: new Map([['k', 2n]]),
      s: { x: true },
    });
  });

  test('JSON loses nothing', async () => {
    const sql = `SELECT count(*) AS n, 9007199254740993 AS l, double('nan') AS nan, -0.0D AS z, 0.1F AS f, X'00ff' AS b,
      TIMESTAMP '1969-12-31 23:59:59.999999' AS ts, TIMESTAMP_NTZ '2024-01-01 00:00:00' AS ntz, map(1, 'x') AS m`;
    expect(await jsonRow(sql)).toEqual({
      n: 1,
      l: '9007199254740993',
      nan: 'NaN',
      z: '-0.0',
      f: 0.1,
      b: '00ff',
      ts: '1969-12-31T23:59:59.999999Z',
      ntz: '2024-01-01T00:00:00',
      m: [[1, 'x']],
    });
  });

  test('no column hides another, whatever it is called', async () => {
    const result = await queryOnce("SELECT 1 AS a, 'x' AS a, 3 AS __proto__, 4 AS `2024`, 5 AS a_1");
    expect(result.columns.map(({ name }) => name)).toEqual(['a', 'a', '__proto__', '2024', 'a_1']);
    expect(new Map(Object.entries(result.rows()[0]))).toEqual(
      new Map([
        ['a', 1],
        ['a_2', 'x'],
        ['__proto__', 3],
        ['2024', 4],
        ['a_1', 5],
      ]),
    );
    expect(result.table.schema.fields.map(({ type }) => String(type)).slice(0, 2)).toEqual(['Int32', 'Utf8']);
  });

  test('a leading U+FEFF is part of its string', async () => {
    expect(await row('SELECT s FROM t', { tables: { t: [{ s: '\ufeffa' }, { s: 'b' }] } })).toEqual({ s: '\ufeffa' });
  });

  test('the Arrow table survives IPC, even with no rows', async () => {
    const { table } = await queryOnce("SELECT 1 AS a, array('x') AS b WHERE false");
    const copy = tableFromIPC(tableToIPC(table));
    expect([copy.numRows, copy.schema.names]).toEqual([0, ['a', 'b']]);
  });
});

describe('values in SQL', () => {
  test('timestamps a microsecond apart stay apart', async () => {
    const sql = `SELECT count(DISTINCT col1) AS n FROM VALUES (TIMESTAMP '2024-01-01 00:00:00.000001'), (TIMESTAMP '2024-01-01 00:00:00.000002')`;
    expect(await row(sql)).toEqual({ n: 2n });
  });

  test('strings sort by code point', async () => {
    expect(await row('SELECT max(s) AS s FROM t', { tables: { t: [{ s: '\uff5e' }, { s: '😀' }] } })).toEqual({
      s: '😀',
    });
  });

  test('text becomes a number only if it is written as one', async () => {
    expect(await row("SELECT try_cast('0x10' AS INT) AS a, try_cast('' AS DOUBLE) AS b, NULL < 1 AS c")).toEqual({
      a: null,
      b: null,
      c: null,
    });
  });

  test("times are read in the session's zone, not the host's", async () => {
    const sql = "SELECT TIMESTAMP '2024-01-01 00:00:00' AS ts";
    expect(await row(sql)).toEqual({ ts: new Date('2024-01-01T00:00:00Z') });
    expect(await row(sql, { config: { 'spark.sql.session.timeZone': 'America/New_York' } })).toEqual({
      ts: new Date('2024-01-01T05:00:00Z'),
    });
  });
});

describe('values in', () => {
  test('parameters are values, never SQL', async () => {
    const params = { s: "'; SELECT 1 --", n: 2 ** 40, big: 2n ** 70n, at: new Date(5), none: null, list: [1, 2.5] };
    const result = await row(
      'SELECT :s AS s, :n AS n, :big AS big, :at AS at, :none AS none, :list AS list',
      {},
      params,
    );
    expect(result).toEqual({ ...params, n: 2n ** 40n, big: String(2n ** 70n) });
    expect(await row('SELECT ? + ? AS sum', {}, [1, 2])).toEqual({ sum: 3 });
  });

  test('an array of objects is a table', async () => {
    const t = [
      { id: 1, tags: ['a'], constructor: 'x' },
      { id: 2.5, at: { city: 'Iași' } },
    ];
    const result = await queryOnce('SELECT * FROM t', { tables: { t } });
    expect(result.columns.map(({ type }) => type)).toEqual([
      'double',
      'array<string>',
      'string',
      'struct<city:string>',
    ]);
    expect(result.rows()[1]).toEqual({ id: 2.5, tags: null, constructor: null, at: { city: 'Iași' } });
  });

  test('equal numbers and equal instants join, whatever JavaScript held them in', async () => {
    const tables = { a: [{ n: 1, at: new Date(5) }], b: [{ n: 1n, at: new Date(5) }] };
    expect(await row('SELECT count(*) AS n FROM a JOIN b USING (n, at)', { tables })).toEqual({ n: 1n });
  });

  test('an Arrow table is a table', async () => {
    const t = tableFromArrays({ n: BigInt64Array.of(1n, 2n ** 62n), u: Uint8Array.of(200, 100), s: ['x', 'y'] });
    expect(await row("SELECT sum(n) AS n, sum(u) AS u FROM t WHERE s < 'z'", { tables: { t } })).toEqual({
      n: 2n ** 62n + 1n,
      u: 300n,
    });
  });

  test("a column's bytes show whether they are UTF-8", async () => {
    const data = makeData({ type: new Utf8(), valueOffsets: Int32Array.of(0, 1, 2), data: Uint8Array.of(0x80, 0x61) });
    const tables = { t: new Table({ s: new Vector([data]) }) };
    const { table } = await queryOnce('SELECT is_valid_utf8(s) AS valid, hex(binary(s)) AS bytes FROM t', { tables });
    expect(table.toArray().map(({ valid, bytes }) => `${valid} ${bytes}`)).toEqual(['false 80', 'true 61']);
  });

  test('sorting an Arrow result in place leaves its table alone', async () => {
    const db = await connect({ tables: { t: [{ v: 3.5 }, { v: 1.5 }] } });
    (await db.query('SELECT v FROM t')).table.getChild('v').toArray().sort();
    expect((await db.query('SELECT v FROM t')).rows()).toEqual([{ v: 3.5 }, { v: 1.5 }]);
  });

  test("sorting a result's Arrow table in place leaves its rows alone", async () => {
    const result = await queryOnce('SELECT -int(id) AS i, -id / 2 AS d FROM range(1, 3)');
    for (const name of ['i', 'd']) result.table.getChild(name).toArray().sort();
    expect(result.rows().map(Object.values)).toEqual([
      [-1, -0.5],
      [-2, -1],
    ]);
  });

  test('each row has bytes of its own', async () => {
    const frame = (await connect()).sql("SELECT X'01' AS b FROM range(2)").cache();
    (await frame.collect())[0].b.fill(7);
    expect(await frame.collect()).toEqual([{ b: Uint8Array.of(1) }, { b: Uint8Array.of(1) }]);
  });

  test('bytes are taken as they are at the call', async () => {
    const [db, bytes] = [await connect(), Buffer.of(1)];
    const result = db.query('SELECT hex(?) AS h', { params: [bytes] });
    bytes.fill(2);
    expect((await result).rows()).toEqual([{ h: '01' }]);
  });

  test('half a surrogate pair is the same text in a row and in a parameter', async () => {
    const tables = { t: [{ s: 'a\ud800' }] };
    expect(await row("SELECT s IN (?, 'x') AS found FROM t", { tables }, ['a\ud800'])).toEqual({ found: true });
  });

  test.each([
    [[null, 1], 'NULL_MAP_KEY'],
    [[1, 1n], 'DUPLICATED_MAP_KEY'],
  ])('a map with the keys %s is refused', async (keys, code) => {
    const m = new Map(keys.map((key) => [key, 'v']));
    expect((await failureOf(queryOnce('SELECT * FROM t', { tables: { t: [{ m }] } }))).code).toBe(code);
    expect((await failureOf(row('SELECT ?', {}, [m]))).code).toBe(code);
  });

  test('a schema takes no two properties, or keys, for one', async () => {
    const db = await connect();
    expect(() => db.createDataFrame([{ id: 1, ID: 2 }], 'id INT')).toThrow('a property "ID"');
    expect(() => db.createDataFrame([{ m: { 1: 'a', '01': 'b' } }], 'm MAP<INT, STRING>')).toThrow('occurs twice');
  });

  test('values that share no type are refused, naming the column', async () => {
    const error = await failureOf(queryOnce('SELECT * FROM t', { tables: { t: [{ x: 1 }, { x: 'a' }] } }));
    expect([error.code, error.message]).toEqual([
      'CANNOT_INFER_TYPE',
      expect.stringContaining('t.x mixes int and string'),
    ]);
  });
});
