import { expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';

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
  ['try_element_at(words, id - 1)', 'INVALID_INDEX_OF_ZERO'],
])('%s fails for one row of a batch', async (expression, code) => {
  const db = await connect({ tables: { t: rows } });
  await expect(db.query(`SELECT ${expression} FROM t`)).rejects.toMatchObject({ code });
});
