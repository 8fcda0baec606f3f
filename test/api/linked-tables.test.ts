import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();

test.each([
  ['t', 'link'],
  ['link', 't'],
])('a write to %s outdates the columns and the cached rows of %s, which is the same folder', async (written, read) => {
  const lake = newDirectory();
  mkdirSync(join(lake, 't'), { recursive: true });
  symlinkSync('t', join(lake, 'link'));
  await using db = await connect({ tables: { t: join(lake, read) } });
  await db.write('SELECT 1 AS a', join(lake, written), { mode: 'overwrite' });
  const cached = db.table('t').cache();
  expect(await cached.collect()).toEqual([{ a: 1 }]);
  await db.write('SELECT 2 AS b', join(lake, written), { mode: 'overwrite' });
  expect([await cached.collect(), await db.table('t').collect()]).toEqual([[{ b: 2 }], [{ b: 2 }]]);
});
