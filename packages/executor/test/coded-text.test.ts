import { STRING, vectorOf, vectorValues } from '@coppice/core';
import { expect, test } from 'vitest';
import { codedIfRepetitive } from '../src/joins/coded-text.ts';

test.each([
  ['repetitive', 'dictionary', (row) => (row % 7 === 0 ? null : ['', 'é', 'label'][row % 3])],
  ['all NULL', 'bytes', () => null],
  ['distinct only at its end', 'bytes', (row) => String(Math.max(row, 9000))],
])('text that is %s keeps its values, as a %s vector', (_, kind, valueAt) => {
  const values = Array.from({ length: 10_000 }, (_, row) => valueAt(row));
  const column = codedIfRepetitive(vectorOf(STRING, values));
  expect([column.kind, vectorValues(column)]).toEqual([kind, values]);
});
