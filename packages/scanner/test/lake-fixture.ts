import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { columnRef, DEFAULT_SETTINGS, typeName } from '@coppice/core';
import { storageFor } from '@coppice/storage';
import { afterAll } from 'vitest';
import { discover, listFiles } from '../src/index.ts';
import { FooterCache } from '../src/parquet/index.ts';

/** Holds `id INT, v STRING`. */
const SAMPLE = fileURLToPath(
  new URL('../../../test/conformance/lakes/layouts/negative/k=0/part-0.parquet', import.meta.url),
);

/** Gives a maker of lakes that last as long as the test file. A name ending in `/` is empty, and one in `!` damaged. */
export function lakeMaker() {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'coppice-lake-')));
  afterAll(() => rmSync(base, { recursive: true }));
  return (...names) => {
    const root = mkdtempSync(join(base, 't'));
    for (const name of names) {
      const path = join(root, name);
      mkdirSync(name.endsWith('/') ? path : dirname(path), { recursive: true });
      if (name.endsWith('!')) writeFileSync(path, 'This is not a Parquet file.');
      else if (!name.endsWith('/')) copyFileSync(SAMPLE, path);
    }
    return root;
  };
}

/** Discovers a table on the real disk, through a storage that records its calls. */
export async function openLake(source, settings = {}, { remote = false } = {}) {
  const described = typeof source === 'string' ? { path: source } : source;
  const disk = storageFor(described.path);
  const calls = [];
  const recorded = (method) => (path) => {
    calls.push({ method, path });
    return disk[method](path);
  };
  const storage = {
    remote,
    list: recorded('list'),
    stat: recorded('stat'),
    open: recorded('open'),
    readAll: recorded('readAll'),
    glob: recorded('glob'),
  };
  const environment = { storage, footers: new FooterCache(), settings: { ...DEFAULT_SETTINGS, ...settings } };
  const table = await discover(described, environment);
  const discoveryCalls = calls.splice(0);
  const profile = { counters: { directoriesListed: 0, directoriesPruned: 0 }, notes: new Set(), warnings: new Set() };
  const files = (request = {}) => listFiles(table, { filters: [], skipFilters: [], ...request }, environment, profile);
  const all = async (request) => {
    const found = [];
    for await (const file of files(request)) found.push(file);
    return found;
  };
  return {
    table,
    profile,
    discoveryCalls,
    files,
    schema: table.columns.map(({ name, type }) => `${name} ${typeName(type)}`).join(', '),
    column(name) {
      const id = table.columns.findIndex((column) => column.name === name);
      return columnRef(id, name, table.columns[id].type);
    },
    values: async (request) => (await all(request)).map((file) => file.partitionValues),
    paths: async (request) => (await all(request)).map((file) => file.path),
    listed: () => calls.filter(({ method }) => method === 'list').map(({ path }) => path),
  };
}
