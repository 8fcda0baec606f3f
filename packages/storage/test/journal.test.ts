import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { atOnce } from '@coppice/core';
import { expect, test } from 'vitest';
import { temporaryDirectories } from '../../../test/support/temporary.ts';
import { treeOf } from '../../../test/support/writing.ts';
import { formatEntry, JournalWriter, parseEntry, writableStorageFor } from '../src/index.ts';
import { diskError } from '../src/local/errors.ts';

const fresh = temporaryDirectories();
const ENTRY_NAME = '00000000000000000007.commit';
/** Never edited: every later release must finish a commit that this format left behind. */
const VERSION_1 = readFileSync(new URL(`fixtures/journal-v1/${ENTRY_NAME}`, import.meta.url));
const STAGING = '_coppice/1767225600000-4242-0123456789ab-ba9876543210';

/** A table whose writer died after moving one of its two files. */
function halfApplied() {
  const table = fresh();
  const files = {
    '_coppice/00000000000000000006.commit': '',
    [`_coppice/${ENTRY_NAME}`]: VERSION_1,
    [`${STAGING}/1.staged`]: 'second',
    [`${STAGING}/marker`]: '',
    'd=a/old-0.parquet': 'old',
    'd=b/old-1.parquet': 'old',
    'd=b/new-0.parquet': 'first',
  };
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(table, path)), { recursive: true });
    writeFileSync(join(table, path), contents);
  }
  return new JournalWriter(writableStorageFor(table), table);
}

test('version 1 is what is written today', async () => {
  expect(atOnce(formatEntry(await parseEntry(VERSION_1, ENTRY_NAME)))).toEqual(VERSION_1);
});

test('a half-applied commit of version 1 is finished, however many writers do it at once', async () => {
  const journal = halfApplied();
  expect((await journal.head()).pending.remove).toHaveLength(2);
  expect(await Promise.all([journal.settle(), journal.settle(), journal.settle()])).toEqual([7, 7, 7]);
  expect(await journal.head()).toEqual({ number: 7 });
  const data = treeOf(journal.table).filter((path) => !path.startsWith('_coppice'));
  expect(data).toEqual(['_SUCCESS', 'd=b/new-0.parquet', 'd=c%2Fd/new-1.parquet']);
  expect(readFileSync(join(journal.table, data[2]), 'utf8')).toBe('second');
});

test.each([
  ['UNSUPPORTED_JOURNAL_VERSION', { version: 2 }],
  ['CORRUPT_JOURNAL', { remove: ['../other/part-0.parquet'] }],
  ['CORRUPT_JOURNAL', { remove: ['/part-0.parquet'] }],
  ['CORRUPT_JOURNAL', { add: [{ staged: '../x', path: 'x' }] }],
  ['CORRUPT_JOURNAL', { write: '..' }],
  ['CORRUPT_JOURNAL', { add: [null] }],
])('%s for an entry with %j, which changes nothing', async (code, change) => {
  const journal = halfApplied();
  writeFileSync(journal.entryPath(7), JSON.stringify({ ...JSON.parse(String(VERSION_1)), ...change }));
  const before = treeOf(journal.table);
  await expect(journal.settle()).rejects.toMatchObject({ code });
  expect(treeOf(journal.table)).toEqual(before);
});

test('an entry that is cut short is refused', async () => {
  await expect(parseEntry(VERSION_1.subarray(0, 40), ENTRY_NAME)).rejects.toThrow('CORRUPT_JOURNAL');
});

test('a full disk is named', () => {
  const error = diskError(Object.assign(new Error('ENOSPC'), { code: 'ENOSPC' }), 'write', '/t/0.staged');
  expect(error).toMatchObject({ code: 'DISK_FULL', message: expect.stringContaining('the disk is full') });
});

test('a store that cannot be written to is refused by name', () => {
  expect(() => writableStorageFor('gs://bucket/t')).toThrow('writing to gs:');
});
