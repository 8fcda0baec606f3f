import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anyColumn } from '../../../test/support/values.ts';
import { fromArrowTable, toArrowTable } from '../src/arrow/index.ts';
import {
  atOnce,
  concat,
  constantVector,
  Heap,
  newInt32s,
  own,
  slice,
  take,
  threadHeap,
  vectorOf,
  vectorValues,
  withScratch,
} from '../src/index.ts';

const RUNS = { seed: 11, numRuns: 150 };

test('taking, slicing and joining rows keep their values', () => {
  fc.assert(
    fc.property(anyColumn(20), fc.array(fc.nat()), ({ type, values }, picks) => {
      const vector = vectorOf(type, values);
      const rows = picks.map((pick) => pick % values.length);
      const parts = [
        take(vector, Int32Array.from(rows)),
        slice(vector, 1, values.length),
        constantVector(type, values[0], 2),
      ];
      const expected = [...rows.map((row) => values[row]), ...values.slice(1), values[0], values[0]];
      expect(vectorValues(concat(type, parts))).toEqual(expected);
    }),
    RUNS,
  );
});

test('an owned vector outlives its scratch memory, and can be sent to a thread', () => {
  fc.assert(
    fc.property(anyColumn(20), ({ type, values }) => {
      const batch = { length: values.length, columns: [withScratch(() => own(vectorOf(type, values)))] };
      withScratch(() => newInt32s(1 << 16).fill(-1));
      expect(vectorValues(structuredClone(batch).columns[0])).toEqual(values);
    }),
    RUNS,
  );
});

test('every type survives Arrow', () => {
  fc.assert(
    fc.property(anyColumn(20), ({ type, values }) => {
      const table = atOnce(
        toArrowTable([{ name: 'x', type }], [{ length: values.length, columns: [vectorOf(type, values)] }]),
      );
      const { columns, batches } = atOnce(fromArrowTable(table.slice(1), 7));
      expect(columns).toEqual([{ name: 'x', type }]);
      expect(batches.flatMap((batch) => vectorValues(batch.columns[0]))).toEqual(values.slice(1));
    }),
    RUNS,
  );
});

test('heap blocks never overlap, and freeing them all frees everything', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(200_000), fc.option(fc.nat()))), (steps) => {
      const heap = new Heap();
      const start = heap.allocate(0);
      const live = [];
      for (const [size, victim] of steps) {
        const address = heap.allocate(size);
        expect(live.some((block) => address < block.address + block.size && block.address < address + size)).toBe(
          false,
        );
        live.push({ address, size });
        if (victim !== null) heap.free(live.splice(victim % live.length, 1)[0].address);
      }
      for (const address of [start, ...live.map((block) => block.address)]) heap.free(address);
      expect(heap.allocate(1 << 24)).toBe(start);
    }),
    { ...RUNS, numRuns: 30 },
  );
});

test('growing wasm memory leaves earlier views intact', () => {
  const heap = new Heap();
  const view = heap.bytesAt(heap.allocate(4), 4).fill(7);
  heap.allocate(64 << 20);
  expect([...view]).toEqual([7, 7, 7, 7]);
});

test('a scratch scope gives its memory back when its work throws', () => {
  const before = threadHeap().blocksInUse;
  expect(() => withScratch(() => new Array(newInt32s(8).length - 9))).toThrow(RangeError);
  expect(threadHeap().blocksInUse).toBe(before);
});
