import { expect, test } from 'vitest';
import { toArrowTable } from '../src/arrow/index.ts';
import { arrayType, atOnce, DOUBLE, INT, LIGHT_BYTES, STRING, vectorOf } from '../src/index.ts';

const ROWS = 40_000;
const ids = [...Array(ROWS).keys()];

/** Forty columns of doubles make it too heavy for one Arrow batch. */
function heavyTable(...more) {
  const columns = [...more, ...Array(40).fill(vectorOf(DOUBLE, ids))];
  const fields = columns.map(({ type }, i) => ({ name: `c${i}`, type }));
  return toArrowTable(fields, [{ length: ROWS, columns, isOwned: true }]);
}

test('a heavy batch keeps its values when it is cut', () => {
  const orNull = (value) => ids.map((id) => (id % 7 === 0 ? null : value(id)));
  const [numbers, texts, lists] = [orNull(Number), orNull(String), orNull((id) => [id, id + 1])];
  const table = atOnce(heavyTable(vectorOf(INT, numbers), vectorOf(STRING, texts), vectorOf(arrayType(INT), lists)));
  expect(table.batches.length).toBeGreaterThan(1);
  expect([...table.getChild('c0')]).toEqual(numbers);
  expect([...table.getChild('c1')]).toEqual(texts);
  expect([...table.getChild('c2')].map((list) => list && [...list])).toEqual(lists);
  expect([...table.getChild('c42')]).toEqual(ids);
});

test('no step copies more than a part of a cut', () => {
  const steps = heavyTable();
  const growths = [];
  for (let done = false; !done; ) {
    const before = process.memoryUsage().arrayBuffers;
    done = steps.next().done;
    growths.push(process.memoryUsage().arrayBuffers - before);
  }
  expect(Math.max(...growths)).toBeGreaterThan(0);
  expect(Math.max(...growths)).toBeLessThan(LIGHT_BYTES / 8);
});
