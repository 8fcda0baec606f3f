import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { NEW, OLD } from '../support/basics.ts';
import { failureOf, projectPath } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { dataFilesOf, leftoversOf, range, readRows, writeRows } from '../support/writing.ts';

const fresh = temporaryDirectories();

/** Runs a script that has `db` and the table's path `t`, after `limits` for the shell. */
async function inProcess(t, script, limits = 'true') {
  const library = JSON.stringify(pathToFileURL(projectPath('dist/index.js')));
  const source = `const db = await (await import(${library})).connect(); const t = process.argv[1]; ${script}`;
  const command = [process.execPath, '--input-type=module', '-e', source, t];
  const child = spawn('sh', ['-c', `${limits} && exec "$@"`, 'sh', ...command], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [output, [code, signal]] = await Promise.all([child.stdout.toArray(), once(child, 'close')]);
  return { code, signal, output: output.join('').trim() };
}

describe.skipIf(process.platform === 'win32')('real processes', { timeout: 60_000 }, () => {
  test.each([
    ['while it stages', 'openSync', '1.staged', OLD],
    ['just before its commit', 'linkSync', 'entry', OLD],
    ['between two moves', 'renameSync', '1.staged', NEW],
    ['between two deletions', 'unlinkSync', 'd=b', NEW],
  ])('one killed %s leaves one whole table, which the next write tidies', async (_, call, path, expected) => {
    const t = fresh();
    await writeRows(t, OLD);
    const { signal } = await inProcess(
      t,
      `const { default: fs } = await import('node:fs');
       const real = fs.${call};
       fs.${call} = (path, ...rest) => String(path).includes('${path}') ? process.kill(process.pid, 'SIGKILL') : real(path, ...rest);
       (await import('node:module')).syncBuiltinESMExports();
       await db.write("SELECT * FROM VALUES (3, 'b'), (4, 'c') AS new(v, d)", t, { mode: 'overwrite', partitionBy: ['d'] });`,
    );
    expect(signal).toBe('SIGKILL');
    expect(leftoversOf(t)).not.toEqual([]);
    expect(await readRows(t)).toEqual(expected);

    await writeRows(t, [[9, 'z']], { mode: 'append' });
    expect([await readRows(t), leftoversOf(t), dataFilesOf(t).length]).toEqual([[...expected, [9, 'z']], [], 3]);
  });

  test('several that append and overwrite at once lose no row', async () => {
    const t = fresh();
    const rounds = 12;
    const writer = (id) => `
      const fs = await import('node:fs');
      const write = (v, d, options) => db.write(\`SELECT \${v} AS v, '\${d}' AS d\`, t, { partitionBy: ['d'], ...options });
      await write(-1, 'own${id}', { mode: 'append' });
      while (![0, 1, 2].every((id) => fs.existsSync(t + '/d=own' + id))) await new Promise((done) => setTimeout(done, 5));
      for (let i = 0; i < ${rounds}; i++) {
        await write(${id * rounds} + i, 'shared', { mode: 'append' });
        await write(i, 'own${id}', { mode: 'overwrite', partitionOverwriteMode: 'dynamic' });
      }`;
    const ends = await Promise.all(range(3, (id) => inProcess(t, writer(id))));
    expect(ends.map(({ code }) => code)).toEqual([0, 0, 0]);
    const expected = [...range(3, (id) => [rounds - 1, `own${id}`]), ...range(3 * rounds, (v) => [v, 'shared'])];
    expect(await readRows(t, 'SELECT * FROM t ORDER BY d, v')).toEqual(expected);
    expect(leftoversOf(t)).toEqual([]);
  });

  test('one fills more partitions than it may open files', async () => {
    const t = fresh();
    const script = `await db.write('SELECT id, id % 300 AS p FROM range(3000)', t, { partitionBy: ['p'] });`;
    expect((await inProcess(t, script, 'ulimit -n 128')).code).toBe(0);
    expect(await readRows(t, 'SELECT count(*), count(DISTINCT p) FROM t')).toEqual([[3000n, 300n]]);
  });

  test('one that runs out of room leaves the old table', async () => {
    const t = fresh();
    await writeRows(t, OLD);
    const script = `process.on('SIGXFSZ', () => {});
      const sql = "SELECT hash(id) AS v, 'a' AS d FROM range(50000)";
      await db.write(sql, t, { mode: 'overwrite', partitionBy: ['d'] }).catch((error) => console.log(error.message));`;
    expect((await inProcess(t, script, 'ulimit -f 64')).output).toContain('the file is too large');
    expect([await readRows(t), leftoversOf(t)]).toEqual([OLD, []]);
  });
});

describe('an overwrite from a query', () => {
  const OVERWRITE = { mode: 'overwrite', partitionBy: ['d'] };

  test('that fails halfway keeps the old table', async () => {
    const t = fresh();
    await writeRows(t, OLD);
    const db = await connect({ config: { 'coppice.write.rowGroupRows': 4000 } });
    const sql = "SELECT int(id / (id - 20000)) + hash(id) % 1000 AS v, 'a' AS d FROM range(30000)";
    expect((await failureOf(db.write(sql, t, OVERWRITE))).code).toBe('DIVIDE_BY_ZERO');
    expect([await readRows(t), leftoversOf(t)]).toEqual([OLD, []]);
    await db.close();
  });

  test('may read the table that it replaces', async () => {
    const t = fresh();
    await writeRows(t, OLD);
    const db = await connect({ tables: { t } });
    await db.write('SELECT v + 10 AS v, d FROM t', t, OVERWRITE);
    expect(await readRows(t)).toEqual([
      [11, 'a'],
      [12, 'b'],
    ]);
    await db.close();
  });
});
