import { expect, test } from 'vitest';
import { smallLake } from './support.ts';

const lake = smallLake();

test.each([
  ['a INT NOT NULL', [null], 'a'],
  ['a INT, b INT NOT NULL', { a: 1 }, 'b'],
  ['STRUCT<a: INT NOT NULL>', [undefined], 'a'],
  ['a STRUCT<b: INT NOT NULL>', [{ b: null }], 'a.b'],
  ['a ARRAY<STRUCT<b: INT NOT NULL>>', [[{ b: 1 }, { b: null }]], 'a.b'],
  ['a MAP<STRING, STRUCT<b: INT NOT NULL>>', [{ k: { b: null } }], 'a.b'],
])('createDataFrame refuses a NULL under %s', (schema, row, path) => {
  const message = expect.stringContaining(`data[0].${path} holds NULL`);
  expect(() => lake.db.createDataFrame([row], schema)).toThrow(
    expect.objectContaining({ code: 'NOT_NULL_ASSERT_VIOLATION', message }),
  );
});

test('NOT NULL binds neither the fields beside it nor the struct around it', async () => {
  const rows = [{ a: 0, b: null, c: null }];
  const schema = 'a INT NOT NULL, b INT, c STRUCT<a: INT NOT NULL>';
  expect(await lake.db.createDataFrame(rows, schema).collect()).toEqual(rows);
});
