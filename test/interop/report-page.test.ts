import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { launchChromium } from '../../scripts/chromium.mjs';
import { projectPath } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { dataFilesOf } from '../support/writing.ts';

const BIN = projectPath('dist/bin.js');
const newPath = temporaryDirectories();
const lake = newPath();
const MARKUP = '</script><img src=x onerror="document.title=1"><!--&amp;';
let browser;

beforeAll(async () => {
  browser = await launchChromium();
  await using db = await connect();
  const rows = 'SELECT id, id DIV 40 AS day, id DIV 10 % 4 AS region FROM range(400)';
  await db.write(rows, join(lake, 'sales'), { partitionBy: ['day', 'region'] });
  await db.write(rows, join(lake, 'logged'), { partitionBy: ['day', 'region'], format: 'delta' });
  const odd = [MARKUP, 'plain'].map((value) => ({ '<i>': 1, '<b>': value }));
  await db.write(odd, join(lake, 'odd'), { partitionBy: ['<b>'] });
});
afterAll(() => browser.close());

async function open(sql: string, { flags = ['--analyze'], ...options } = {}) {
  const file = `${newPath()}.html`;
  execFileSync(process.execPath, [BIN, 'explain', sql, '--lake', lake, '--html', file, ...flags]);
  const page = await browser.newPage({ viewport: { width: 1160, height: 800 }, ...options });
  const [requests, faults] = [[], []];
  page.on('request', (request) => requests.push(request.url()));
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => faults.push(message.text()));
  await page.goto(pathToFileURL(file).href);
  const texts = (selector: string) => page.locator(selector).allTextContents();
  return { page, file, requests, faults, texts };
}

const FEW = 'SELECT sum(id) FROM sales WHERE day IN (3, 7) AND region > 0 AND id > 145';

test('the page shows the plan, the funnel and the map, and loads nothing', async () => {
  const { requests, faults, texts } = await open(FEW);
  expect(await texts('.plan summary b')).toContain('FileScan parquet');
  expect(await texts('.funnel td:last-child')).toEqual([
    '9 listed, 10 pruned',
    '6 opened',
    '5 read, 1 skipped',
    '5 read, 0 skipped',
    '44 kept, 6 filtered out',
  ]);
  expect(await texts('.key')).toEqual(['2 read', '8 pruned', '5 read', '1 skipped by statistics', '2 pruned']);
  expect((await texts('.map > .muted'))[0]).toContain('the 10 unlisted directories is unknown');
  expect(requests).toHaveLength(1);
  expect(faults).toEqual([]);
});

test('a Delta table has a map and a bar of its partitions', async () => {
  const { faults, texts } = await open(FEW.replace('sales', 'logged'));
  expect((await texts('.funnel td:last-child'))[0]).toBe('8 listed, 11 pruned');
  expect(await texts('.key')).toEqual(['2 read', '8 pruned', '5 read', '3 pruned']);
  expect(faults).toEqual([]);
});

test('the keyboard alone reaches and narrows the map', async () => {
  const { page, texts } = await open(FEW);
  const onBoard = () => page.evaluate(() => document.activeElement.className === 'board');
  for (let tabs = 0; tabs < 20 && !(await onBoard()); tabs++) await page.keyboard.press('Tab');
  await page.keyboard.press('n');
  expect((await texts('.status'))[0]).toMatch(/^day=7 read: 3 files opened, .*, 30 rows kept$/);
  await page.keyboard.press('Enter');
  expect((await texts('.level .muted'))[1]).toBe('4 directories in day=7');
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('Enter');
  expect(await texts('.status')).toEqual([
    'day=8 pruned: contents unknown',
    'It was never listed, so what it holds is unknown.',
  ]);
  await page.keyboard.press('Escape');
  expect((await texts('.level .muted'))[1]).toBe('8 directories seen');
});

test('squares have the colours of their legend, in light and in dark', async () => {
  const { page } = await open(FEW);
  const colours = () =>
    page.evaluate(() => {
      const [red, green, blue] = document.querySelector('canvas').getContext('2d').getImageData(5, 5, 1, 1).data;
      return [
        `rgb(${red}, ${green}, ${blue})`,
        getComputedStyle(document.querySelector('.key .pruned')).backgroundColor,
      ];
    });
  const [light, key] = await colours();
  expect(light).toBe(key);
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect.poll(async () => (await colours())[0]).not.toBe(light);
  expect(new Set(await colours()).size).toBe(1);
});

test('names and values stay text', async () => {
  const sql = `SELECT \`<i>\` FROM odd WHERE \`<b>\` = '${MARKUP}'`;
  const { page, faults, texts } = await open(sql);
  expect(await texts('pre')).toEqual([sql]);
  expect(await texts('h4')).toEqual(['<b>']);
  expect(await texts('.status code')).toEqual([`<b>=${MARKUP}`]);
  expect(await page.locator('img').count()).toBe(0);
  expect(faults).toEqual([]);
});

test('a phone needs no sideways scrolling', async () => {
  const { page } = await open(FEW, { viewport: { width: 380, height: 700 } });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(380);
});

test('a script gives one page, and without --analyze there is no map', async () => {
  const { texts } = await open(`SET spark.sql.session.timeZone = UTC; ${FEW}; SELECT 1`, { flags: [] });
  expect(await texts('h1')).toEqual(['coppice Query 1 of 2', 'coppice Query 2 of 2']);
  expect(await texts('.map, .funnel')).toEqual([]);
});

test.each(['sql', 'html'])('a page that cannot be written, or would replace a .%s script, is refused', (extension) => {
  const script = `${newPath()}.${extension}`;
  writeFileSync(script, 'SELECT 1');
  const stderr = (file) =>
    spawnSync(process.execPath, [BIN, 'explain', '-f', script, '--html', file]).stderr.toString();
  expect(stderr(join(newPath(), 'page.html'))).toMatch(/^IO_ERROR/);
  expect(stderr(script)).toMatch(/^INVALID_ARGUMENT/);
  expect(readFileSync(script, 'utf8')).toBe('SELECT 1');
});

describe('at 100,000 partitions', () => {
  beforeAll(() => {
    const source = join(lake, 'sales', dataFilesOf(join(lake, 'sales'))[0]);
    const dayAt = (day) => join(lake, 'events', `day=${day}`);
    for (let region = 0; region < 100; region++) {
      mkdirSync(join(dayAt(0), `region=${region}`), { recursive: true });
      copyFileSync(source, join(dayAt(0), `region=${region}`, 'part.parquet'));
    }
    // A scan follows links, and making 100,000 real directories takes longer than reading them.
    for (let day = 1; day < 1000; day++) symlinkSync(dayAt(0), dayAt(day), 'junction');
  });

  test('with one read, only what was listed is drawn', async () => {
    const { texts } = await open('SELECT sum(id) FROM events WHERE day = 500 AND region = 42');
    expect(await texts('.key')).toEqual(['1 read', '999 pruned', '1 read', '99 pruned']);
  });

  test('with all read, the page stays small, and any one can be found', async () => {
    const { page, file, faults, texts } = await open('SELECT sum(id) FROM events');
    expect(await texts('.level .muted')).toEqual([
      '1,000 directories seen',
      '100,000 directories seen, 50 to a square',
    ]);
    expect(statSync(file).size).toBeLessThan(2 << 20);
    expect(await page.locator('*').count()).toBeLessThan(300);
    await page
      .locator('canvas')
      .last()
      .click({ position: { x: 14, y: 4 } });
    expect((await texts('.level .muted'))[1]).toBe('50 directories in day=0/region=50 to day=0/region=99');
    await page.getByRole('searchbox').fill('day=777/region=77');
    expect((await texts('.status'))[1]).toMatch(/^day=777\/region=77 read: 1 file opened/);
    expect(faults).toEqual([]);
  });
});
