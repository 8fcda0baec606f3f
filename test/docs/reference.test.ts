import { expect, test } from 'vitest';
import { SETTINGS } from '../../packages/core/src/index.ts';
import { describeFunctions } from '../../packages/planner/src/index.ts';
import { projectPath, queryOnce } from '../support/engine.ts';

// The reference pages come from the registries. `npm run docs` rewrites them.

const code = (text) => (text === '' ? '' : `\`${text}\``);
const table = (header, rows) =>
  [header, header.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

const HEADINGS = { scalar: 'Scalar', aggregate: 'Aggregate', window: 'Window', generator: 'Generator', table: 'Table' };

test('the function reference is current', async () => {
  const sections = Object.entries(HEADINGS).map(([kind, heading]) => {
    const entries = describeFunctions()
      .filter((entry) => entry.kind === kind)
      .sort((a, b) => (a.names[0] < b.names[0] ? -1 : 1));
    const rows = entries.map(({ usage, summary, names }) => [
      code(usage),
      summary,
      names.slice(1).map(code).join(', '),
    ]);
    return `## ${heading} functions\n\n${table(['Function', 'What it gives', 'Other names'], rows)}\n`;
  });
  const intro =
    "# Functions\n\nEach has Spark's name, types and errors. `SHOW FUNCTIONS [LIKE 'pattern']` and `DESCRIBE FUNCTION name` give the same\nfrom SQL. Any aggregate is also a window function.\n";
  await expect([intro, ...sections].join('\n')).toMatchFileSnapshot(projectPath('docs/functions.md'));
});

test('the settings reference is current', async () => {
  const intro =
    '# Settings\n\nChange one with `SET name = value`, `config` in `connect`, or `--set`. `SET` alone lists them, and `RESET` undoes\n`SET`. Any other name is refused. Sizes are bytes, or take a unit as in `100m` or `1GB`.\nThose that have no effect here do on [a cluster](cluster.md#what-runs-where), if their names begin with `spark.sql.`.\n';
  const rows = SETTINGS.map(({ name, defaultText, summary }) => [code(name), code(defaultText), summary]);
  await expect(`${intro}\n${table(['Name', 'Default', 'Meaning'], rows)}\n`).toMatchFileSnapshot(
    projectPath('docs/settings.md'),
  );
});

test('SQL lists and describes the same functions', async () => {
  const column = async (sql) => (await queryOnce(sql)).rows().flatMap(Object.values);
  expect(await column('SHOW FUNCTIONS')).toEqual(
    [...new Set(describeFunctions().flatMap(({ names }) => names))].sort(),
  );
  expect(await column("show functions like 'RANK|explode*'")).toEqual(['explode', 'explode_outer', 'rank']);
  expect(await column('DESCRIBE FUNCTION ifnull')).toEqual([
    'Function: ifnull',
    expect.stringMatching(/^Usage: nvl\(value, fallback\) - /),
  ]);
  await expect(column('DESCRIBE FUNCTION uper')).rejects.toThrow('Did you mean "upper"?');
});
