import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { resolveLocation, storageFor } from '../src/index.ts';
import { diskError } from '../src/local/errors.ts';

const base = realpathSync(mkdtempSync(join(tmpdir(), 'coppice-storage-')));
const storage = storageFor(base);
afterAll(() => rmSync(base, { recursive: true }));

function write(name, text = 'abcdef') {
  const path = join(base, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

const listed = async (name) => (await storage.list(join(base, name))).map((e) => `${e.name} ${e.kind}`).sort();

test('reads a range, and fails on a file that shrank', async () => {
  const path = write('range');
  const file = await storage.open(path);
  const into = new Uint8Array(3);
  await file.read(2, into);
  expect([file.size, Buffer.from(into).toString()]).toEqual([6, 'cde']);
  truncateSync(path, 4);
  await expect(file.read(2, into)).rejects.toMatchObject({ code: 'FAILED_READ_FILE', path });
  file.close();
  const again = await storage.open(path);
  again.close();
  expect(again.version).not.toBe(file.version);
});

test('a missing path suggests its nearest sibling', async () => {
  write('lake/orders/a');
  const path = join(base, 'lake/ordres/a');
  expect(await storage.stat(path)).toBeUndefined();
  const hint = `Did you mean ${base}/lake/orders/a?`;
  await expect(storage.open(path)).rejects.toMatchObject({ code: 'PATH_NOT_FOUND', path, hint });
});

test('a directory is not opened as a file', async () => {
  await expect(storage.open(base)).rejects.toThrow('not a regular file');
});

test.each([
  ['EACCES', 'PERMISSION_DENIED'],
  ['EMFILE', 'TOO_MANY_OPEN_FILES'],
  ['EIO', 'IO_ERROR'],
])('%s becomes %s', (system, code) => {
  const error = Object.assign(new Error(system), { code: system });
  expect(diskError(error, 'open', '/data/f')).toMatchObject({ code, path: '/data/f', cause: error });
});

test('follows links, but not round a loop', async () => {
  write('links/a/file');
  write('links/b/file');
  symlinkSync('../b', join(base, 'links/a/to-b'));
  symlinkSync('../a', join(base, 'links/b/to-a'));
  symlinkSync('.', join(base, 'links/a/self'));
  symlinkSync('nowhere', join(base, 'links/a/broken'));
  expect(await listed('links/a')).toEqual(['broken file', 'file file', 'to-b directory']);
  expect(await listed('links/a/to-b')).toEqual(['file file']);
  await expect(storage.open(join(base, 'links/a/broken'))).rejects.toThrow('broken symbolic link');
});

test('a real directory is literal in a pattern', async () => {
  const paths = ['g[1]/x (1)/a1', 'g[1]/x (1)/a2', 'g[1]/x (1)/a3', 'g1/x (1)/a1'].map((name) => write(name));
  expect((await storage.glob(`${base}/g[1]/? (1)/a{1,2}`)).sort()).toEqual(paths.slice(0, 2));
});

test('a list of values may have only one, unless a directory has that very name', async () => {
  const paths = ['one/k=1.5/a', 'one/k=2/a', 'one/k={3}/a'].map((name) => write(name));
  expect(await storage.glob(`${base}/one/k={1.5}/?`)).toEqual([paths[0]]);
  expect(await storage.glob(`${base}/one/k={3}/?`)).toEqual([paths[2]]);
});

test.each([...`!"'\`+()|$^@`])('%s in a pattern stands for itself', async (char) => {
  const folder = `marks-${char.charCodeAt(0)}`;
  const paths = [`${char}a`, `a${char}b`, 'ab', 'z'].map((name) => write(`${folder}/${name}/f`));
  const matches = async (pattern) => (await storage.glob(`${base}/${folder}/${pattern}/f`)).sort();
  expect(await matches(`{${char}a,a${char}b,z}`)).toEqual(paths.toSpliced(2, 1).sort());
  expect(await matches(`${char}?`)).toEqual([paths[0]]);
  for (const pattern of [`?${char}b`, `[a]${char}b`, `?\\${char}b`]) expect(await matches(pattern)).toEqual([paths[1]]);
});

test('? in a pattern stands for one character, whatever its code', async () => {
  const [one, two] = [
    ['a', 'é', '🌳'],
    ['ab', 'a🌳', '🌳🌲'],
  ].map((names) => names.map((name) => write(`wide/${name}/${name}`)));
  expect(await storage.glob(`${base}/wide/?/?`)).toEqual(one);
  expect(await storage.glob(`${base}/wide/??/*`)).toEqual(two);
  expect(await storage.glob(`${base}/wide/{?,a?}/?*`)).toEqual([...one, two[0], two[1]].sort());
});

test.runIf(process.platform === 'linux')('a name that is not UTF-8 is named as the cause', async () => {
  write('latin/a');
  mkdirSync(Buffer.from(`${base}/latin/k=é`, 'latin1'));
  const { name } = (await storage.list(`${base}/latin`)).find(({ kind }) => kind === 'directory');
  await expect(storage.list(`${base}/latin/${name}`)).rejects.toMatchObject({ hint: expect.stringContaining('UTF-8') });
});

test('a backslash in a pattern makes the next character plain', async () => {
  const paths = ['a?', 'a*', 'a\\', 'a[', 'a]', 'ad', 'a1'].map((name) => write(`escapes/${name}`));
  for (const path of paths) expect(await storage.glob(`${base}/escapes/?\\${path.at(-1)}`)).toEqual([path]);
});

test.each(['{./a,b}', '{a,../b}', '{a,b/c/../../d}', '{a/..,b}'])('%s is refused rather than resolved', (pattern) => {
  expect(() => resolveLocation(`./lake/${pattern}`)).toThrow('between braces');
});

test('resolves file URLs and relative paths, and refuses other schemes by name', () => {
  expect(resolveLocation(`${pathToFileURL(join(base, 'a b'))}/k=?/`)).toBe(`${base}/a b/k=?`);
  expect(resolveLocation('./x/../y/')).toBe(join(process.cwd(), 'y'));
  expect(() => resolveLocation('')).toThrow('INVALID_PATH');
  expect(() => storageFor('hdfs://cluster/orders')).toThrow('does not support hdfs: URLs');
});
