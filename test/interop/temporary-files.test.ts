import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { failureOf, projectPath } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const fresh = temporaryDirectories();
const SORT = 'SELECT id FROM range(20000) ORDER BY -id';

const optionsFor = (root) => ({ threads: 1, memoryLimit: '256kb', config: { 'spark.local.dir': root } });

/** A sort that has spilled and has given its first batch. */
async function halfRead(options = {}, queryOptions = {}) {
  const root = fresh();
  const db = await connect({ ...optionsFor(root), ...options });
  const stream = db.stream(SORT, queryOptions)[Symbol.asyncIterator]();
  await stream.next();
  expect(readdirSync(root)).toHaveLength(1);
  return { root, db, stream };
}

/** Runs `ending` in another process, once it has such a sort in `stream`. */
function inProcess(root, ending) {
  const script = `
    import { readdirSync } from 'node:fs';
    import { connect } from '${pathToFileURL(projectPath('dist/index.js'))}';
    const root = ${JSON.stringify(root)};
    const db = await connect(${JSON.stringify(optionsFor(root))});
    let stream = db.stream('${SORT}')[Symbol.asyncIterator]();
    await stream.next();
    console.log(readdirSync(root).length);
    ${ending}`;
  return spawnSync(process.execPath, ['--expose-gc', '--input-type=module', '-e', script], { encoding: 'utf8' }).stdout;
}

test('the folder is private, and goes when the last row is read', async () => {
  const { root, stream } = await halfRead();
  expect(statSync(join(root, readdirSync(root)[0])).mode & 0o777).toBe(0o700);
  while (!(await stream.next()).done);
  expect(readdirSync(root)).toEqual([]);
});

test.each([
  ['the loop is left', ({ stream }) => stream.return()],
  ['the connection is closed', ({ db }) => db.close()],
  ['the query is cancelled', (_, controller) => controller.abort()],
])('it goes when %s', async (_, end) => {
  const controller = new AbortController();
  const query = await halfRead({}, { signal: controller.signal });
  await end(query, controller);
  expect(readdirSync(query.root)).toEqual([]);
});

test('it goes after an error', async () => {
  const root = fresh();
  const db = await connect(optionsFor(root));
  expect((await failureOf(db.query(`SELECT 1 / (id - 9) FROM (${SORT} LIMIT 19999)`))).code).toBe('DIVIDE_BY_ZERO');
  expect(readdirSync(root)).toEqual([]);
});

test('it goes when a dropped stream is collected', () => {
  const ending = `
    stream = undefined;
    for (let i = 0; i < 50 && readdirSync(root).length > 0; i++) await new Promise((done) => setTimeout(done, 10)).then(() => gc());
    console.log(readdirSync(root).length);`;
  expect(inProcess(fresh(), ending)).toBe('1\n0\n');
});

test('it goes when the process exits', () => {
  const root = fresh();
  expect(inProcess(root, 'process.exit()')).toBe('1\n');
  expect(readdirSync(root)).toEqual([]);
});

test("a killed process's folder is removed by a later one, and nothing else is", async () => {
  const { root, db, stream } = await halfRead();
  mkdirSync(join(root, 'coppice-spill-elsewhere-999999-abcdef'));
  const kept = readdirSync(root);
  inProcess(root, "process.kill(process.pid, 'SIGKILL')");
  expect(readdirSync(root)).toHaveLength(3);
  await db.query(SORT);
  expect(readdirSync(root)).toEqual(kept);
  await stream.return();
});

test('a confined connection spills, but cannot choose where', async () => {
  const { db, stream } = await halfRead({ readOnly: true, allowedPaths: [fresh()] });
  expect((await failureOf(db.query(`SET spark.local.dir=${fresh()}`))).code).toBe('CANNOT_MODIFY_CONFIG');
  await stream.return();
});

test('a full disk is named, and leaves the connection usable', async () => {
  const root = fresh();
  const db = await connect(optionsFor(root));
  const handle = await open(fresh(), 'w');
  await handle.close();
  const write = vi.spyOn(Object.getPrototypeOf(handle), 'write');
  onTestFinished(() => write.mockRestore());
  write.mockResolvedValueOnce({ bytesWritten: 10 });
  write.mockRejectedValueOnce(Object.assign(new Error('no space left on device'), { code: 'ENOSPC' }));
  expect(await failureOf(db.query(SORT))).toMatchObject({
    code: 'DISK_FULL',
    path: root,
    hint: expect.stringContaining('spark.local.dir'),
  });
  expect(readdirSync(root)).toEqual([]);
  expect((await db.query(SORT)).rows()).toHaveLength(20_000);
});

test('a folder that cannot be made is named', async () => {
  const root = fresh();
  writeFileSync(root, '');
  const db = await connect(optionsFor(root));
  expect(await failureOf(db.query(SORT))).toMatchObject({
    path: root,
    hint: expect.stringContaining('spark.local.dir'),
  });
});

test('the folder may be a file URL, and no other', async () => {
  const root = fresh();
  const db = await connect(optionsFor(pathToFileURL(root).href));
  for await (const _ of db.stream(SORT)) expect(readdirSync(root)).toHaveLength(1);
  expect((await failureOf(connect(optionsFor('s3://bucket/spill')))).message).toContain('a local folder');
});

test('a query takes one of several folders', async () => {
  const roots = [fresh(), fresh()];
  const db = await connect(optionsFor(roots.join(', ')));
  await db.query(SORT);
  expect(roots.filter((root) => existsSync(root))).toHaveLength(1);
});

test('a folder that may be written but not listed will do', () => {
  const root = fresh();
  chmodSync(dirname(root), 0o711);
  const ending = `
    (await import('node:fs')).chmodSync(root, 0o333);
    if (process.getuid() === 0) process.seteuid(65534);
    console.log((await db.query('${SORT}')).rows().length);`;
  const output = inProcess(root, ending);
  chmodSync(root, 0o700);
  expect(output).toBe('1\n20000\n');
});
