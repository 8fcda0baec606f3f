import { join } from 'node:path';
import { storageFor } from '@coppice/storage';
import { expect, test, vi } from 'vitest';
import { FooterCache } from '../src/parquet/index.ts';
import { lakeMaker } from './lake-fixture.ts';

const lake = lakeMaker();

test('a footer is read once, and is kept parsed only from its second use', async () => {
  const path = join(lake('a.parquet'), 'a.parquet');
  const [cache, file, onRead] = [new FooterCache(), await storageFor(path).open(path), vi.fn()];
  const [first, second, third] = [
    await cache.get(file, onRead),
    await cache.get(file, onRead),
    await cache.get(file, onRead),
  ];
  file.close();
  expect(onRead).toHaveBeenCalledTimes(1);
  expect(second).not.toBe(first);
  expect(third).toBe(second);
  expect(second.rowGroups[0].chunk(1)).toEqual(first.rowGroups[0].chunk(1));
});

test('a footer that is not to be kept is read again, unless another reader has kept it', async () => {
  const path = join(lake('a.parquet'), 'a.parquet');
  const [cache, file, onRead] = [new FooterCache(), await storageFor(path).open(path), vi.fn()];
  for (const keeps of [false, false, true, false]) await cache.get(file, onRead, keeps);
  file.close();
  expect(onRead).toHaveBeenCalledTimes(3);
});
