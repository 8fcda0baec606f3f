import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();
const WORDS = ['a', 'b', 'c', null];
const rows = Array.from({ length: 600 }, (_, id) => ({
  id,
  words: id % 11 === 0 ? null : Array.from({ length: id % 5 }, (_, i) => WORDS[(id >> i) % 4]),
  word: WORDS[id % 7] ?? null,
  place: id % 13 === 0 ? null : [-5, -2, -1, 1, 2, 5][id % 6],
}));

const contains = (words, word) =>
  words && word ? words.includes(word) || (words.includes(null) ? null : false) : null;
const CASES = {
  "array_contains(words, 'b')": ({ words }) => contains(words, 'b'),
  'array_contains(words, word)': ({ words, word }) => contains(words, word),
  "array_contains(array('a', 'c'), word)": ({ word }) => contains(['a', 'c'], word),
  'get(words, place)': ({ words, place }) => (place === null ? null : (words?.[place] ?? null)),
  'try_element_at(words, place)': ({ words, place }) => (place && words?.at(place > 0 ? place - 1 : place)) ?? null,
  'slice(words, place, id % 3)': ({ id, words, place }) =>
    words && place && (place < -words.length ? [] : words.slice(place > 0 ? place - 1 : place).slice(0, id % 3)),
  'if(size(words) > 1, words[1], NULL)': ({ words }) => words?.[1] ?? null,
  "map('a', id, 'b', place)[word]": ({ id, place, word }) => ({ a: id, b: place })[word] ?? null,
  "element_at(map(coalesce(word, 'z'), words), 'a')": ({ word, words }) => (word === 'a' ? words : null),
  "map_contains_key(map(coalesce(word, 'z'), 1), 'c')": ({ word }) => word === 'c',
};

test.each(Object.entries(CASES))('%s on a batch is what it is on each row', async (expression, expected) => {
  const db = await connect({ tables: { t: rows } });
  for (const step of [1, 9]) {
    const result = await db.query(`SELECT ${expression} AS v FROM t WHERE id % ${step} = 0 ORDER BY id`);
    expect(result.rows().map(({ v }) => v)).toEqual(rows.filter(({ id }) => id % step === 0).map(expected));
  }
});

test.each([
  ['words[3]', 'INVALID_ARRAY_INDEX'],
  ['element_at(words, -4)', 'INVALID_ARRAY_INDEX_IN_ELEMENT_AT'],
  ['slice(words, id - 1, 1)', 'INVALID_PARAMETER_VALUE.START'],
  ['slice(words, 1, id - 2)', 'INVALID_PARAMETER_VALUE.LENGTH'],
  ['try_element_at(words, id - 1)', 'INVALID_INDEX_OF_ZERO'],
])('%s fails for one row of a batch', async (expression, code) => {
  const db = await connect({ tables: { t: rows } });
  await expect(db.query(`SELECT ${expression} FROM t`)).rejects.toMatchObject({ code });
});

test("the text 'null' is not the NULL of an IN list", async () => {
  const sql = "SELECT s IN ('a', 'b', NULL) AS v FROM VALUES ('null'), ('a'), ('x'), (NULL) t(s)";
  expect((await (await connect()).query(sql)).rows().map(({ v }) => v)).toEqual([null, true, null, null]);
});

test('arrays of the two zeros are two literals', async () => {
  const sql = 'SELECT string(if(c, array(0D), array(-0D))) AS v FROM VALUES (true), (false) t(c)';
  expect((await (await connect()).query(sql)).rows()).toEqual([{ v: '[0.0]' }, { v: '[-0.0]' }]);
});

test('array_max and array_min compare the fields that the query does not select', async () => {
  const [db, path] = [await connect(), newDirectory()];
  await db.write(
    [
      {
        a: [
          { score: 9, name: 'a' },
          { score: 1, name: 'z' },
        ],
      },
    ],
    path,
  );
  const result = await db.query(
    `SELECT array_max(a).name AS most, array_min(a).name AS least FROM parquet.\`${path}\``,
  );
  expect(result.rows()).toEqual([{ most: 'a', least: 'z' }]);
});

test("the rows of a window's frame share its list", async () => {
  const sizes = 'SELECT size(collect_set(id) OVER (PARTITION BY id % 2)) AS n FROM range(100000)';
  expect((await (await connect()).query(`SELECT sum(n) AS n FROM (${sizes})`)).rows()).toEqual([{ n: 5_000_000_000n }]);
});

describe('a long constant', () => {
  const CALLS = [
    'array_contains(_, v)',
    'array_position(_, v)',
    'arrays_overlap(_, array(v))',
    'arrays_overlap(array(v, NULL), _)',
    'array_intersect(array(v, NULL, v), _)',
    'array_except(array(v, NULL, v), _)',
    'map_from_arrays(array_distinct(array_compact(_)), array_distinct(array_compact(_)))[v]',
    'map_contains_key(map_from_arrays(array_distinct(array_compact(_)), array_distinct(array_compact(_))), v)',
  ];
  const digits = (spell) => Array.from({ length: 10 }, (_, i) => spell(i + 1));

  test.each([
    ['texts', [...digits((i) => `'${i}'`), "'1'", 'NULL'], ["'null'", "''", "'1'", "'10'", 'NULL']],
    ['doubles', [...digits((i) => `${i}D`), '-0D', "double('NaN')"], ['0D', "double('NaN')", '0.5D', '3D']],
    ['big integers', digits((i) => `${2n ** 60n + BigInt(i)}`), [`${2n ** 60n}`, `${2n ** 60n + 2n}`, '0']],
    ['bytes', digits((i) => `unhex('${i}')`), ["X'01'", "X''", "X'0100'", "X'10'"]],
    [
      'structs',
      [...digits((i) => `(${i}, 'a')`), '(0, NULL)'],
      ["(1, 'a')", '(0, string(NULL))', "(0, 'null')", 'NULL'],
    ],
  ])('of %s answers as the same array does in a column', async (_, elements, sought) => {
    const db = await connect();
    const array = `array(${elements})`;
    const rows = [...sought, ...sought].map((value) => `(${array}, ${value})`);
    const answers = async (collection) => {
      const calls = CALLS.map((call, i) => `${call.replace(/\b_\b/g, collection)} AS c${i}`);
      return (await db.query(`SELECT ${calls} FROM VALUES ${rows} t(a, v)`)).rows();
    };
    expect(await answers(array)).toEqual(await answers('a'));
  });

  test.each(['array_contains(:l, v)', 'array_position(:l, v) > 0', 'arrays_overlap(array(v), :l)', ':m[v]'])(
    'is not walked for each row by %s',
    async (test) => {
      const db = await connect({ config: { 'coppice.parallel.threshold': '1p' } });
      const l = Array.from({ length: 500 }, (_, i) => Uint8Array.of(i >> 8, i));
      const walks = [vi.spyOn(Buffer, 'compare'), vi.spyOn(Buffer.prototype, 'toString')];
      onTestFinished(() => vi.restoreAllMocks());
      const sql = `SELECT count_if(${test}) AS n FROM (SELECT unhex(lpad(hex(id), 4, '0')) AS v FROM range(10000))`;
      const result = await db.query(sql, { params: { l, m: new Map(l.map((key) => [key, true])) } });
      expect(walks[0].mock.calls.length + walks[1].mock.calls.length).toBeLessThan(100_000);
      expect(result.rows()).toEqual([{ n: 500n }]);
    },
  );
});
