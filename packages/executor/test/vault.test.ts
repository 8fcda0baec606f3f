import v8 from 'node:v8';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { collectLitter, noteFreed } from '../../core/src/memory/collecting.ts';
import * as garbage from '../../core/src/memory/garbage.ts';
import { BlockBuilder } from '../src/memory/shared-block.ts';
import { Shelf } from '../src/memory/shelf.ts';
import { Vault } from '../src/memory/vault.ts';

afterEach(() => vi.restoreAllMocks());

function blockOf(mark, length = 1000) {
  const builder = new BlockBuilder();
  builder.put(new Int32Array(length).fill(mark));
  return builder.build();
}
const valuesOf = ({ buffer }) => new Int32Array(buffer);
const failure = (code) => expect.objectContaining({ code });

test('what is sealed is the same memory, in a new object each time that it is read or sent', () => {
  const [vault, block] = [new Vault(), blockOf(7)];
  const values = valuesOf(block);
  vault.seal(block);
  expect(block.buffer).not.toBe(block.buffer);
  valuesOf(structuredClone(block))[0] = 8;
  expect([values[0], ...valuesOf(block).slice(0, 2)]).toEqual([8, 8, 7]);
  vault.close();
});

test('a block goes with its last holder or with the vault, unless it is too small or too late to be sealed', () => {
  const [vault, released, held, small, late] = [new Vault(), blockOf(1), blockOf(2), blockOf(3, 10), blockOf(4)];
  for (const each of [released, held, small]) vault.seal(each);
  vault.hold(held);
  for (const each of [released, held, small]) vault.release(each);
  expect(() => released.buffer).toThrow(failure('INTERNAL_ERROR'));
  expect(valuesOf(held)[0]).toBe(2);
  vault.close();
  vault.seal(late);
  expect(() => held.buffer).toThrow(failure('OPERATION_CANCELED'));
  expect(valuesOf(small)[0]).toBe(3);
  expect(late.buffer).toBe(late.buffer);
});

test('in any order of use each block keeps its own contents, and every shelf is closed in the end', () => {
  const uses = fc.tuple(fc.constantFrom('seal', 'seal', 'read', 'release'), fc.nat());
  fc.assert(
    fc.property(fc.array(uses, { minLength: 150, maxLength: 300 }), (steps) => {
      const [put, close] = [vi.spyOn(Shelf.prototype, 'put'), vi.spyOn(Shelf.prototype, 'close')];
      const [vault, live] = [new Vault(), []];
      for (const [mark, [use, choice]] of steps.entries()) {
        const at = choice % live.length;
        if (use === 'seal' || live.length === 0) vault.seal(live[live.push({ ...blockOf(mark), mark }) - 1]);
        else if (use === 'read') expect(valuesOf(live[at])[0]).toBe(live[at].mark);
        else vault.release(live.splice(at, 1)[0]);
      }
      expect(live.map((block) => valuesOf(block)[0])).toEqual(live.map(({ mark }) => mark));
      vault.close();
      expect(new Set(close.mock.contexts).size).toBe(new Set(put.mock.contexts).size);
      vi.restoreAllMocks();
    }),
    { seed: 4, numRuns: 10 },
  );
});

test('a full collection is prompted once for each 512 MiB that is freed', () => {
  const collect = vi.spyOn(garbage, 'collectSoon').mockImplementation(() => undefined);
  for (let i = 0; i < 16; i++) noteFreed(64 << 20);
  expect(collect).toHaveBeenCalledTimes(2);
});

test.each([
  [100, 1, 1],
  [400, 50, 0],
  [400, 150, 1],
])('in a heap of %i MB with %i MB of buffers, litter prompts %i full collections', (heap, buffers, collections) => {
  const collect = vi.spyOn(garbage, 'collectSoon').mockImplementation(() => undefined);
  vi.spyOn(v8, 'getHeapStatistics').mockReturnValue({ used_heap_size: heap * 1e6, external_memory: buffers * 1e6 });
  collectLitter();
  expect(collect).toHaveBeenCalledTimes(collections);
});
