import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { queryOnce } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { dataFilesOf } from '../support/writing.ts';
import { runScript, tableAt, write } from './support.ts';

const newPath = temporaryDirectories();
const selecting = (filter: string) => `SELECT * FROM sales WHERE ${filter}`;
/** Enough of them to decide the layout. */
const often = (filter: string) => Array(12).fill(filter);

function saved(queries: string[]) {
  const path = `${newPath()}.sql`;
  writeFileSync(path, queries.join(';\n'));
  return path;
}

async function bytesRead(path: string, filter: string) {
  const { scans } = await queryOnce(selecting(filter), { tables: { sales: path }, threads: 1 });
  return scans[0].metrics.bytesRead + scans[0].metrics.discovery.bytesRead;
}

/** Runs the advised rewrite, and gives each filter's estimates over the bytes that are really read. */
async function rewrite(rows: string, options, filters: string[], flags, others: string[] = []) {
  const path = await write(rows, join(newPath(), 'sales'), options);
  const queries = saved([...filters.map(selecting), ...others]);
  const { workload, findings } = await tableAt(path, { ...flags, queries });
  await runScript(findings.find(({ statement }) => statement?.includes('CREATE')).statement, { warehouse: newPath() });
  const copy = `${path}_rewritten`;
  const ratios = {};
  for (const filter of new Set(filters)) {
    const { bytesNow, bytesAfter } = workload.queries[filters.indexOf(filter)];
    ratios[`${filter}, now`] = bytesNow / (await bytesRead(path, filter));
    ratios[`${filter}, after`] = bytesAfter / (await bytesRead(copy, filter));
  }
  return { ...workload, files: dataFilesOf(copy).length, ratios };
}

const offByOver = (factor: number, ratios: Record<string, number>) =>
  Object.entries(ratios).filter(([, ratio]) => !(ratio <= factor && ratio >= 1 / factor));

describe('what is too rare for the sample', () => {
  // One row in 20 is sampled, and a row group is a single page.
  const ROWS = `SELECT id, hash(id) AS other, hash(id, 1) AS noise, pmod(hash(id, 2), 4) AS p,
    if(id % 20000 = 11, 1, NULL) AS flag, if(id % 20000 = 12, id, NULL) AS sparse,
    if(id % 20000 = 13, NULL, id % 7) AS gappy, if(id % 20000 = 14, 'rare', 'common') AS kind,
    CAST(NULL AS INT) AS nothing FROM range(400000)`;
  const GROUPS = { rowGroupRows: 10000 };
  const FLAGS = { set: [['coppice.write.rowGroupRows', '10000']] };
  /** Columns that a join prunes by stay. */
  const PINNING = ['SELECT id FROM sales JOIN VALUES (1), (2) AS v(k) ON p = k'];
  const RARE = ['flag = 1', 'sparse > 100', 'gappy IS NULL', "kind = 'rare'"];

  test('is counted from the footers, under an order by another column', async () => {
    const filters = [
      ...often('other > 2e9'),
      ...RARE,
      'flag IS NOT NULL',
      'flag = 1 OR gappy IS NULL',
      'flag = 1 AND noise > 0',
    ];
    const { sortBy, ratios } = await rewrite(ROWS, GROUPS, filters, FLAGS);
    expect([sortBy, offByOver(1.6, ratios)]).toEqual([['other'], []]);
  });

  test.each(RARE)('lies at an end of each partition, once sorted for %s', async (filter) => {
    const options = { ...GROUPS, partitionBy: ['p'] };
    const flags = { ...FLAGS, minFileSize: '300KB' };
    const { partitionBy, sortBy, ratios } = await rewrite(ROWS, options, [filter], flags, PINNING);
    expect([partitionBy, sortBy, offByOver(1.1, ratios)]).toEqual([['p'], [filter.split(' ')[0]], []]);
  });

  test('is not supposed where the footers rule it out', async () => {
    const filters = [...often('other > 2e9'), 'nothing = 1', 'noise IS NULL'];
    const { ratios } = await rewrite(ROWS, GROUPS, filters, FLAGS);
    expect(offByOver(1.2, ratios)).toEqual([]);
  });
});

describe('footers', () => {
  const ROWS = 'SELECT id, hash(id) AS other, hash(id, 1) AS noise, pmod(hash(id, 2), 8) AS p FROM range(160000)';
  /** The second reads nothing but footers. */
  const FILTERS = [...often('other > 2e9'), 'id IS NULL'];

  test.each([
    ['a row group over the target', { minFileSize: '10KB', maxFileSize: '300KB' }, 16],
    [
      'several row groups',
      { minFileSize: '200KB', maxFileSize: '1MB', set: [['coppice.write.rowGroupRows', '4000']] },
      8,
    ],
  ])('of one long file are not charged to each file of %s', async (_, flags, count) => {
    const { files, ratios } = await rewrite(ROWS, { rowGroupRows: 2000 }, FILTERS, flags);
    expect([files, offByOver(1.2, ratios)]).toEqual([count, []]);
  });

  test('of many short files add up in one', async () => {
    const flags = { set: [['coppice.write.rowGroupRows', '2000']] };
    const { files, ratios } = await rewrite(ROWS, { rowGroupRows: 4000, targetFileSize: 1 }, FILTERS, flags);
    expect([files, offByOver(1.3, ratios)]).toEqual([1, []]);
  });

  test('of a small partition are not those of a large one', async () => {
    const rows = `SELECT * EXCEPT (p), if(id < 2000, 0, 1) AS p FROM (${ROWS})`;
    const filters = ['id IS NULL', 'p = 0 AND id IS NULL', 'p = 1 AND id IS NULL'];
    const path = await write(rows, join(newPath(), 'sales'), { rowGroupRows: 1000, partitionBy: ['p'] });
    const { workload } = await tableAt(path, { queries: saved(filters.map(selecting)) });
    const [, small, large] = workload.queries.map(({ bytesNow }) => bytesNow);
    // Discovery reads both footers, so a run gives only their sum. The short one takes the least read, of 8 KB.
    const ratios = { small: small / 8192, large: large / ((await bytesRead(path, filters[0])) - 8192) };
    expect(offByOver(1.1, ratios)).toEqual([]);
  });
});
