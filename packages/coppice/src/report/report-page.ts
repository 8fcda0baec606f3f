import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { assetUrl, redactUrls } from '@coppice/core';
import type { QueryProfile, ScanCounters } from '@coppice/planner';
import type { Explanation } from '../session/explain.ts';
import { mappedCounters } from './directory-map.ts';
import { html, Markup } from './markup.ts';
import { planSection } from './plan-section.ts';
import { numberText, sizeText } from './quantities.ts';
import { scanSection } from './scan-section.ts';

export interface ExplainedQuery {
  readonly sql: string;
  readonly explanation: Explanation;
  readonly milliseconds: number;
}

/** One page that needs no other file. Its policy lets nothing load, and no script run but its own. */
export async function reportPage(queries: readonly ExplainedQuery[]): Promise<string> {
  const [script, style] = await Promise.all(
    ['report.js', 'report.css'].map((name) => readFile(assetUrl(name), 'utf8')),
  );
  const hash = createHash('sha256').update(script).digest('base64');
  const title = (i: number): string => (queries.length > 1 ? `Query ${i + 1} of ${queries.length}` : 'Query report');
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>coppice query report</title>
<style>${new Markup(style)}</style>
</head>
<body>
<main>${queries.map((query, i) => article(query, title(i), `query-${i + 1}`))}</main>
<script>${new Markup(script)}</script>
</body>
</html>
`.source;
}

function article({ sql, explanation, milliseconds }: ExplainedQuery, title: string, anchor: string): Markup {
  const { plan, scans } = explanation.json();
  const { profile } = explanation;
  const anchorOf = (id: number): string => `${anchor}-scan-${id}`;
  const absence = profile ? 'This scan never had to start.' : 'Add --analyze to run the query and see what is read.';
  return html`<article>
    <h1><span class="brand">coppice</span> ${title}</h1>
    <pre tabindex="0" aria-label="SQL">${redactUrls(sql)}</pre>
    ${profile && totals(profile, milliseconds)}
    ${explanation.warnings().map((warning) => html`<p class="notice">${warning}</p>`)}
    ${planSection(plan, (id) => (scans.some((scan) => scan.id === id) ? anchorOf(id) : undefined))}
    ${scans.map((scan) => scanSection(scan, anchorOf(scan.id), profile?.scans.get(scan.id), absence))}
  </article>`;
}

function totals({ scans }: QueryProfile, milliseconds: number): Markup {
  const all = [...scans.values()].map(mappedCounters);
  const total = (name: keyof ScanCounters): number => all.reduce((sum, counters) => sum + counters[name], 0);
  const figures = {
    Time: `${numberText(milliseconds)} ms`,
    'Bytes read': sizeText(total('bytesRead')),
    'Files opened': numberText(total('filesRead')),
    'Directories pruned': numberText(total('directoriesPruned')),
    'Row groups skipped': numberText(total('rowGroupsSkipped')),
  };
  const items = Object.entries(figures).map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`);
  return html`<dl class="totals">${items}</dl>`;
}
