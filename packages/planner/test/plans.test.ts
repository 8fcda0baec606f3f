import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { formatExpr } from '@coppice/core';
import { describe, expect, test } from 'vitest';
import { logicalTree } from '../src/explain/logical-text.ts';
import { Phrases } from '../src/explain/phrases.ts';
import { describeScans } from '../src/index.ts';
import { BATCHES } from '../src/optimizer/batches.ts';
import { explain } from './explain-now.ts';
import { optimizedOnly, planned, tableOf } from './planning-harness.ts';

// A file in plans/ is a list of blocks with a blank line between them: tables, and cases of this form.
//
//   # An optional comment.
//   VIEW [fires=Rule,...] [never=Rule,...] [zone=Time/Zone] [without=Rule]
//   SQL on one line
//   ----
//   the expected text
//
// `npx vitest run plans -u` rewrites the expected text. Review the difference before committing it.

const DIRECTORY = fileURLToPath(new URL('./plans/', import.meta.url));
const FILES = readdirSync(DIRECTORY).map((name) => [name, readFileSync(DIRECTORY + name, 'utf8')]);

const labelled = (lists) =>
  Object.entries(lists).flatMap(([label, items]) => (items.length > 0 ? [`${label}: ${items.join(', ')}`] : []));

const VIEWS = {
  plan: ({ optimized, context }) => logicalTree(optimized, new Phrases(context)),
  physical: (query) => explain(query, 'formatted').text.split('\n\n')[0].split('\n').slice(1),
  limits: (query) => explain(query, 'formatted').text.match(/^GroupLimit: .*/gm) ?? [],
  dynamic: (query) => describeScans(query).flatMap((scan) => scan.dynamicFilters),
  reads: (query) => describeScans(query).map(({ readSchema }) => readSchema),
  filters: (query) =>
    describeScans(query).flatMap((scan) => [
      ...labelled({
        partition: scan.partitionFilters,
        data: scan.dataFilters,
        pushed: scan.pushedFilters,
        derived: scan.derivedFilters,
      }),
      ...scan.reasons
        .filter(({ kind }) => kind === 'residual')
        .flatMap(({ filter, reason, rewrite }) => [
          `residual: ${filter}`,
          `  ${reason}`,
          ...(rewrite ? [`  rewrite: ${rewrite}`] : []),
        ]),
    ]),
  spec: ({ scans, context }) =>
    scans.flatMap(({ operator: { spec } }) => {
      const { output, partitionFilters, rowFilters, skipFilters, topK, summary } = spec;
      const lists = Object.entries({
        output,
        partitionFilters,
        rowFilters,
        skipFilters,
        topK: topK ? [topK.expr] : [],
      });
      const names = (ids) => output.filter(({ id }) => ids.includes(id)).map(({ name }) => name);
      return [
        ...labelled(
          Object.fromEntries(lists.map(([label, exprs]) => [label, exprs.map((expr) => formatExpr(expr, context))])),
        ),
        ...(summary ? [`summary: min of [${names(summary.minOf)}], max of [${names(summary.maxOf)}]`] : []),
      ];
    }),
};

function regenerated(block, tables) {
  const table = block.match(/^(memory )?table (\w+) \((.*?)\)(?: partitioned by \((.*)\))?(?: of (\d+) bytes)?$/s);
  if (table) {
    const [, memory, name, schema, partitions, bytes = 0] = table;
    tables.push({
      ...tableOf(name, schema, partitions?.split(', '), memory ? 'memory' : 'parquet'),
      estimatedBytes: Number(bytes),
    });
    return block;
  }
  const [head] = block.split('\n----');
  const [directive, sql] = head.split('\n').filter((line) => !line.startsWith('#'));
  const [view, ...words] = directive.split(' ');
  const { fires, never, without, zone = 'UTC' } = Object.fromEntries(words.map((word) => word.split('=')));
  const query = (view === 'plan' ? optimizedOnly : planned)(sql, tables, {
    timeZone: zone,
    excludedRules: without?.split(',') ?? [],
  });
  const fired = query.trace.map(({ rule }) => rule);
  for (const rule of fires?.split(',') ?? []) expect.soft(fired, sql).toContain(rule);
  for (const rule of never?.split(',') ?? []) expect.soft(fired, sql).not.toContain(rule);
  const lines = VIEWS[view](query).map((line) => line.replace(/#\d+L?/g, ''));
  return [head, '----', ...(lines.length > 0 ? lines : ['nothing'])].join('\n');
}

describe('plans', () => {
  test.each(FILES)('%s', async (name, text) => {
    const tables = [];
    const blocks = text.trim().split('\n\n');
    await expect(`${blocks.map((block) => regenerated(block, tables)).join('\n\n')}\n`).toMatchFileSnapshot(
      DIRECTORY + name,
    );
  });

  test('name every rule, and only rules that exist', () => {
    const named = FILES.flatMap(([, text]) =>
      [...text.matchAll(/(?:fires|never)=(\S+)/g)].flatMap((match) => match[1].split(',')),
    );
    expect(new Set(named)).toEqual(new Set(BATCHES.flatMap(({ rules }) => rules.map(({ name }) => name))));
  });
});
