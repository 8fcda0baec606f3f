import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { Shelf } from '../src/memory/shelf.ts';
import { Vault } from '../src/memory/vault.ts';
import { shared } from '../src/threads/placement.ts';

afterEach(() => vi.restoreAllMocks());

const block = (mark, length = 20_000) => shared({ values: new Int32Array(length).fill(mark) });

test('what is sealed is the same memory, in a new object each time that it is read or sent', () => {
  const [vault, rows] = [new Vault(), block(7)];
  const { values } = rows.contents;
  vault.seal(rows);
  expect(rows.contents).not.toBe(rows.contents);
  structuredClone(rows).contents.values[0] = 8;
  expect([values[0], rows.contents.values[0], rows.contents.values[1]]).toEqual([8, 8, 7]);
  vault.close();
});

const GONE = expect.objectContaining({ code: 'OPERATION_CANCELED' });

test('a block goes with its last holder or with the vault, unless it is too small to be sealed', () => {
  const [vault, released, held, small] = [new Vault(), block(1), block(2), block(3, 10)];
  for (const each of [released, held, small]) vault.seal(each);
  vault.hold(held);
  for (const each of [released, held, small]) vault.release(each);
  expect(() => released.contents).toThrow(GONE);
  expect(held.contents.values[0]).toBe(2);
  vault.close();
  expect(() => held.contents).toThrow(GONE);
  expect(small.contents.values[0]).toBe(3);
});

test('in any order of use each block keeps its own contents, and every shelf is closed in the end', () => {
  const uses = fc.tuple(fc.constantFrom('seal', 'seal', 'read', 'release'), fc.nat());
  fc.assert(
    fc.property(fc.array(uses, { minLength: 150, maxLength: 300 }), (steps) => {
      const [put, close] = [vi.spyOn(Shelf.prototype, 'put'), vi.spyOn(Shelf.prototype, 'close')];
      const [vault, live] = [new Vault(), []];
      for (const [mark, [use, choice]] of steps.entries()) {
        const at = choice % live.length;
        if (use === 'seal' || live.length === 0) vault.seal(live[live.push({ ...block(mark), mark }) - 1]);
        else if (use === 'read') expect(live[at].contents.values[0]).toBe(live[at].mark);
        else vault.release(live.splice(at, 1)[0]);
      }
      expect(live.map(({ contents }) => contents.values[0])).toEqual(live.map(({ mark }) => mark));
      vault.close();
      expect(new Set(close.mock.contexts).size).toBe(new Set(put.mock.contexts).size);
      vi.restoreAllMocks();
    }),
    { seed: 4, numRuns: 10 },
  );
});
