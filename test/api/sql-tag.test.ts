import { describe, expect, test } from 'vitest';
import { classifyFilters, connect, sql } from '../../packages/coppice/src/index.ts';
import { failureOf, queryOnce } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();
const ODD = "it's `odd` -- ?";
const tables = { t: [1, 2, 3].map((id) => ({ id, name: id === 2 ? ODD : `n${id}`, [ODD]: id * 10 })) };
const ids = async (where) =>
  (await queryOnce(sql`SELECT id FROM t WHERE ${where} ORDER BY id`, { tables })).rows().map(({ id }) => id);

describe('the sql tag', () => {
  test('values and names stay what they are', async () => {
    const where = sql`name = ${ODD} AND ${sql.id('t', ODD)} = ${20}`;
    expect(where.text).toBe("name = ? AND `t`.`it's ``odd`` -- ?` = ?");
    expect(where.params).toEqual([ODD, 20]);
    expect(await ids(where)).toEqual([2]);
  });

  test('an array in place of a list is told how to pass one', async () => {
    expect((await failureOf(ids(sql`id IN (${[1, 3]})`))).hint).toContain('sql.list(values)');
    expect(await ids(sql`array_contains(${[1, 3]}, id)`)).toEqual([1, 3]);
  });

  test('lists may be empty or long', async () => {
    expect(await ids(sql`id IN (${sql.list(new Set([1, 3]))})`)).toEqual([1, 3]);
    expect(await ids(sql`id IN (${sql.list([])})`)).toEqual([]);
    expect(await ids(sql`name NOT IN (${sql.list([])})`)).toEqual([1, 2, 3]);
    expect(await ids(sql`id IN (${sql.list(Array.from({ length: 20_000 }, (_, i) => i + 3))})`)).toEqual([3]);
  });

  test('an empty list matches nothing wherever IN can stand', async () => {
    const none = sql.list([]);
    expect(await ids(sql`(id, name) IN (${none})`)).toEqual([]);
    expect(await ids(sql`(id, name) NOT IN (${none}) AND NULL NOT IN (${none})`)).toEqual([1, 2, 3]);
    expect(await ids(sql`exists(array(id), x -> x IN (${none}))`)).toEqual([]);
    const rowsOf = async (query) => (await queryOnce(query, { tables })).rows();
    expect(await rowsOf(sql`SELECT sum(id) IN (${none}) AS x FROM t`)).toEqual([{ x: false }]);
    expect(await rowsOf(sql`SELECT id IN (${none}) AS x FROM t GROUP BY x`)).toEqual([{ x: false }]);
    expect(await rowsOf(sql`SELECT count(b.id) n FROM t a LEFT JOIN t b ON a.id IN (${none})`)).toEqual([{ n: 0n }]);
    expect((await failureOf(ids(sql`missing IN (${none})`))).code).toMatch(/^UNRESOLVED_COLUMN/);
  });

  test('a comment ends with its fragment', async () => {
    const recent = sql`id > 1 -- recent`;
    expect(await ids(sql`${recent} AND id = 3`)).toEqual([3]);
    expect(await ids(sql`${sql`${recent}`} AND id = ${3}`)).toEqual([3]);
    expect(await ids(sql.join([recent, sql`id < 3`], sql` AND -- and also`))).toEqual([2]);
    expect(await ids(sql`/* a */${sql`name <> '--'`} AND id = 1`)).toEqual([1]);
  });

  test('a doubled backslash, a backquote and a dollar sign arrive as written', async () => {
    expect(await ids(sql`\`name\` RLIKE r'\\d' AND length('\${') = 2`)).toEqual([1, 3]);
  });

  test('so do the escapes that JavaScript and SQL read alike', async () => {
    expect(await ids(sql`id = 1\r\nAND concat('a r', '\t\u00e9') = concat('a r', chr(9), 'é')`)).toEqual([1]);
  });

  test('SET refuses a parameter, and takes any text as a name', async () => {
    await using db = await connect();
    const refused = [
      db.query(sql`SET spark.sql.session.timeZone=${'UTC'}`),
      db.query(sql`SET spark.app.name=job ${1}`),
      db.query('SET spark.app.name = :name', { params: { name: 'x' } }),
    ];
    for (const error of await Promise.all(refused.map(failureOf))) expect(error.message).toContain('no parameter');
    const { value } = (await db.query(sql`SET spark.sql.session.timeZone=${sql.id('Europe/Rome')}`)).rows()[0];
    expect(value).toBe('Europe/Rome');
  });

  test('fragments join and nest to any depth', async () => {
    expect(await ids(sql.join([sql`id > ${1}`, sql`id < ${3}`], sql` AND `))).toEqual([2]);
    let where = sql`id = ${1}`;
    for (let i = 0; i < 20_000; i++) where = sql`${where}`;
    expect(await ids(where)).toEqual([1]);
  });

  test.each([
    [() => sql`name = '${'n1'}'`, 'inside quotes'],
    [() => sql`name = '${sql.id("' OR true OR '")}'`, 'inside quotes'],
    [() => sql`true /* ${1} */`, 'or a comment'],
    [() => sql`id = ? OR id = ${1}`, 'marker of its own'],
    [() => sql`id = ${undefined}`, 'null for NULL'],
    [() => sql('id = 1'), 'a template'],
    [() => sql`name RLIKE '\1'`, 'backslash doubled'],
    [() => sql`name RLIKE r'\d'`, 'backslash doubled'],
    [() => sql`name RLIKE r'\bn\\d'`, 'backslash doubled'],
    [() => sql`name = r'C:\temp'`, 'backslash doubled'],
    [() => sql`name RLIKE r'1\$'`, 'backslash doubled'],
    [() => sql`name IN ('a\u0027, \u0027b')`, 'backslash doubled'],
    [() => sql`id = 1 -${sql`-1`}`, 'runs into its neighbour'],
    [() => sql`name = '${sql`a--b`}'`, 'inside quotes'],
    [() => sql`true -- ${sql`a -- b`} AND false`, 'or a comment'],
    [() => sql`${sql`true /*`} AND false */`, 'or a comment'],
    [() => sql.join([sql`true`], ' AND '), 'a fragment'],
    [() => sql.list('abc'), 'an array or a Set'],
  ])('%s is refused', async (make, words) => {
    const error = await failureOf((async () => ids(make()))());
    expect([error.code, error.message]).toEqual(['INVALID_ARGUMENT', expect.stringContaining(words)]);
  });

  test('it goes wherever text does', async () => {
    const db = await connect({ tables });
    const query = sql`SELECT id FROM t WHERE id > ${1}`;
    const path = newDirectory();
    expect((await db.write(query, path)).rows).toBe(2);
    const { scans } = await db.explain(sql`SELECT * FROM parquet.${sql.id(path)} WHERE id = ${3}`);
    expect(scans[0].pushedFilters).toContain('EqualTo(id,3)');
    let streamed = 0;
    for await (const batch of db.stream(query)) streamed += batch.numRows;
    expect(streamed).toBe(2);
    const table = { schema: 'a INT, year INT', partitionedBy: ['year'] };
    expect(classifyFilters(sql`year = ${2024}`, table)).toEqual(classifyFilters('year = 2024', table));
    await expect(db.query(query, { params: [] })).rejects.toThrow('its own values');
  });
});

describe('value options', () => {
  const valueFor = async (expression, values) =>
    (await queryOnce(`SELECT ${expression} v`, {}, { values })).rows()[0].v;
  const MOMENT = "TIMESTAMP '1970-01-01 00:00:01.000002'";

  test.each([
    ['9007199254740991L', { bigint: 'number' }, 9007199254740991],
    ['9007199254740993L', { bigint: 'string' }, '9007199254740993'],
    ['9007199254740993L', { bigint: 'rounded' }, 9007199254740992],
    ["array(named_struct('a', 1L), NULL)", { bigint: 'number' }, [{ a: 1 }, null]],
    ['CAST(0.1 AS DECIMAL(38, 30))', { decimal: 'number' }, 0.1],
    ['CAST(-1e-10 AS DECIMAL(38, 30))', { decimal: 'number' }, -1e-10],
    ['1000000000000000000000000BD', { decimal: 'number' }, 1e24],
    ['0.12345678901234567890', { decimal: 'rounded' }, 0.12345678901234568],
    ["DATE '1969-12-31'", { date: 'date' }, new Date('1969-12-31T00:00:00Z')],
    [MOMENT, { timestamp: 'string' }, '1970-01-01T00:00:01.000002Z'],
    [MOMENT, { timestamp: 'micros' }, 1000002n],
  ])('%s with %o', async (expression, values, expected) => {
    expect(await valueFor(expression, values)).toEqual(expected);
  });

  test.each([
    ['9007199254740993L', { bigint: 'number' }, 'VALUE_DOES_NOT_FIT'],
    ['0.12345678901234567890', { decimal: 'number' }, 'VALUE_DOES_NOT_FIT'],
    ["DATE '300000-01-01'", { date: 'date' }, 'VALUE_DOES_NOT_FIT'],
    ['1', { bigint: 'float' }, 'INVALID_ARGUMENT'],
    ['1', { bigints: 'number' }, 'INVALID_ARGUMENT'],
  ])('%s with %o fails', async (expression, values, code) => {
    expect((await failureOf(valueFor(expression, values))).code).toBe(code);
  });

  test('a timestamp beyond the years of a Date fails, and names the choice that holds it', async () => {
    const [last, beyond] = ['timestamp_micros(8640000000000000999)', 'timestamp_micros(8640000000000001000)'];
    expect(await valueFor(last, {})).toEqual(new Date(8.64e15));
    expect(await valueFor(beyond, { timestamp: 'string' })).toBe('+275760-09-13T00:00:00.001Z');
    for (const far of [beyond, `array(${beyond})`, "TIMESTAMP_NTZ '-280000-01-01 00:00:00'"]) {
      const { code, message } = await failureOf(valueFor(far, {}));
      expect([code, message]).toEqual(['VALUE_DOES_NOT_FIT', expect.stringContaining("timestamp: 'string'")]);
    }
  });

  test("a query's choices lie over the connection's", async () => {
    const options = { values: { bigint: 'number', decimal: 'number' } };
    const result = await queryOnce('SELECT 1L a, 1.5 b', options, { values: { bigint: 'string', decimal: undefined } });
    expect(result.rows()).toEqual([{ a: '1', b: 1.5 }]);
  });
});

describe('an object among the parameters', () => {
  const days = [1, 2, 3].flatMap((a) => [1, 2, 3].map((b) => ({ a, b, s: `s${a}` })));
  const found = async (where) => {
    const result = await queryOnce(sql`SELECT a * 10 + b AS n FROM days WHERE ${where} ORDER BY n`, {
      tables: { days },
    });
    return result.rows().map(({ n }) => n);
  };
  const [key, other] = [
    { b: 2, a: 1 },
    { a: 3, b: 1 },
  ];

  test.each([
    [sql`(a, b) IN (${sql.list([key])})`, [12]],
    [sql`(a, b) IN (${sql.list([other, key, null])})`, [12, 31]],
    [sql`(a + 0, b + 0) IN (${sql.list([other, key])})`, [12, 31]],
    [sql`(a, b + 0) = ${{ col2: 2, A: 1 }}`, [12]],
    [sql`(a, b) <=> ${key}`, [12]],
    [sql`${key} = (a, b)`, [12]],
    [sql`${key} IN ((a, b), NULL)`, [12]],
    [sql`(a, b) BETWEEN ${key} AND ${{ b: 1, a: 2 }}`, [12, 13, 21]],
    [sql`(s, b) = ${{ b: 2n, s: 's3' }}`, [32]],
    [sql`(s, (a, b) AS k) = ${{ k: key, s: 's1' }}`, [12]],
    [sql`array((a, b)) = ${[key]}`, [12]],
    [sql`array_contains(${[key, other]}, (a, b))`, [12, 31]],
    [sql`array_contains(array((a, b)), ${key})`, [12]],
    [sql`(a, b) = CAST(${key} AS STRUCT<a: INT, b: BIGINT>)`, [12]],
    [sql`(a, b) = CAST(${new Map([[1, key]])} AS MAP<INT, STRUCT<a: INT, b: INT>>)[1]`, [12]],
    [sql`(a, b) = CAST(${key} AS STRUCT<b: INT, a: INT>)`, [21]],
    [sql`(a, b) = ${{ x: 2, y: 1 }}`, [21]],
    [sql`(a, b) = named_struct('b', 2, 'a', 1)`, [21]],
  ])('is matched by name, case %#', async (where, expected) => expect(await found(where)).toEqual(expected));

  test.each([
    sql`(a, b) = ${[key]}[0]`,
    sql`struct(a, b) = (SELECT explode(${[key]}))`,
    sql`(a, b + 0) = ${key}`,
    sql`${key} IN ((a, b), (b, a))`,
    sql`EXISTS (SELECT ${key} INTERSECT SELECT ${{ a: 1, b: 2 }})`,
  ])('is refused where it cannot be, case %#', async (where) =>
    expect((await failureOf(found(where))).code).toBe('DATATYPE_MISMATCH.OBJECT_FIELD_ORDER'),
  );

  test.each([
    [sql`VALUES (${key})`, { a: 1, b: 2 }],
    [sql`SELECT explode(${[key]})`, { a: 1, b: 2 }],
    [sql`VALUES (${{ y: 2, x: 1 }})`, { a: 2, b: 1 }],
    [sql`VALUES (named_struct('b', 2, 'a', 1))`, { a: 2, b: 1 }],
  ])('is stored by name, case %#', async (rows, s) => {
    await using db = await connect({ warehouse: newDirectory() });
    await db.query('CREATE TABLE t (s STRUCT<a: INT, b: INT>)');
    await db.query(sql`INSERT INTO t ${rows}`);
    expect((await db.query('SELECT s FROM t')).rows()).toEqual([{ s }]);
  });

  test('is what an array in place of a row is told to be', async () => {
    expect((await failureOf(found(sql`(a, b) IN (${sql.list([[1, 2]])})`))).hint).toContain('{ a: ..., b: ... }');
  });
});
