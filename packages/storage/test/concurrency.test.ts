import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { ahead, inParallel } from '../src/index.ts';

const NUMBERS = Array.from({ length: 100 }, (_, i) => i);

async function leads(lead) {
  let started = 0;
  const seen = [];
  for await (const taken of ahead(NUMBERS, lead, () => turn(started++))) {
    await turn();
    seen.push(started - taken);
  }
  return seen;
}

test('the lead grows from one, up to its width or its weight', async () => {
  // The item that the reader has in hand counts too.
  const byWidth = await leads({ width: 4 });
  expect([...byWidth.slice(0, 2), Math.max(...byWidth)]).toEqual([1, 2, 5]);
  expect(Math.max(...(await leads({ width: 50, weight: { of: () => 10, most: 30 } })))).toBe(4);
});

test('a result that is ready is given while the source hangs, and a later failure is never met', async () => {
  async function* source() {
    yield* [0, 1, 2, 3];
    await new Promise(() => undefined);
  }
  const taken = [];
  for await (const item of ahead(source(), { width: 8 }, async (each) => (each < 3 ? each : Promise.reject(each)))) {
    if (taken.push(item) === 3) break;
  }
  expect(taken).toEqual([0, 1, 2]);
});

test('parallel work fails only once nothing is under way', async () => {
  const finished = [];
  const work = async (item) => (item === 1 ? Promise.reject('failure') : finished.push(await turn(item)));
  await expect(inParallel(NUMBERS, 3, work)).rejects.toBe('failure');
  expect(finished).toEqual([0, 2]);
});
