// Makes docs/report.png from a real query on made-up rows. It needs a build, and Chromium.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { connect } from '../dist/index.js';
import { launchChromium } from './chromium.mjs';

const ROWS = `
  SELECT DATE '2025-01-01' + CAST(id DIV 240 AS INT) AS day, CAST(1 + id % 12 AS INT) AS store,
         pmod(hash(id), 1000) AS total
  FROM range(240 * 120)`;
const SQL = `SELECT store, sum(total) FROM sales
WHERE day BETWEEN '2025-03-03' AND '2025-03-14' AND store <= 8 AND total > 960 GROUP BY store`;

const lake = mkdtempSync(join(tmpdir(), 'coppice-picture-'));
const file = join(lake, 'report.html');
const browser = await launchChromium();
try {
  const db = await connect();
  await db.write(ROWS, join(lake, 'sales'), { partitionBy: ['day', 'store'] });
  await db.close();
  execFileSync(process.execPath, ['dist/bin.js', 'explain', '--analyze', SQL, '--lake', lake, '--html', file]);
  const page = await browser.newPage({ viewport: { width: 1000, height: 800 } });
  await page.goto(pathToFileURL(file).href);
  await page.locator('.scan').screenshot({ path: 'docs/report.png' });
} finally {
  await browser.close();
  rmSync(lake, { recursive: true });
}
