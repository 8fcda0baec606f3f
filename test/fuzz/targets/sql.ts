import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { atOnce, CoppiceError, DEFAULT_SETTINGS } from '../../../packages/core/src/index.ts';
import { analyze, ColumnIds, planQuery } from '../../../packages/planner/src/index.ts';
import { explain } from '../../../packages/planner/test/explain-now.ts';
import { discover, FooterCache } from '../../../packages/scanner/src/index.ts';
import { parseStatement } from '../../../packages/sql/src/index.ts';
import { storageFor } from '../../../packages/storage/src/index.ts';
import type { Random } from '../random.ts';

const COMMANDS = [
  "CREATE TABLE IF NOT EXISTS d.t (a INT NOT NULL COMMENT 'x', b MAP<STRING, ARRAY<DECIMAL(9, 2)>>) USING parquet PARTITIONED BY (p DATE) CLUSTERED BY (a) INTO 4 BUCKETS LOCATION 'x' TBLPROPERTIES ('k' = 'v')",
  'INSERT OVERWRITE TABLE t PARTITION (p = 1, q) (a, b) SELECT 1, 2',
  'CREATE OR REPLACE TEMP VIEW v (a) AS SELECT 1',
  'ALTER TABLE t DROP IF EXISTS PARTITION (p = 1)',
  'OPTIMIZE t WHERE p = 1 ZORDER BY (a, b)',
  'ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS a, b',
  "SHOW TABLES IN d LIKE 'a*'",
  'DESCRIBE EXTENDED t',
  "SET TIME ZONE 'Europe/Rome'",
  'SET a.b = c',
];
const NUMBERS = '0 -1 1 2 38 39 64 0.0 1e308 1e-999 127Y 2147483647 -2147483648 9223372036854775807 1e99BD'.split(' ');
const VALUES = [
  ...NUMBERS,
  '9'.repeat(38),
  'NULL',
  "''",
  "'%'",
  "'\\\\'",
  "'\u{1F600}'",
  "X''",
  'array()',
  'map()',
  '*',
];
const CHARACTERS = [...'\'"`\\()[]<>,.;:?*/-+|%_$ \n\0é0e{', '\ud800', '/*', '--', '/*+', '->', '|>'];
const TOKEN = /'(?:[^'\\]|\\.)*'|`[^`]*`|\d+(?:\.\d+)?\w*|\w+|<=>|[<>!=]=|<>|::|->|\|[|>]|\/\*\+|\*\/|\S/g;

const records = (folder: string) =>
  readdirSync(folder).flatMap((name) =>
    readFileSync(join(folder, name), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  );

/** Tokens of one class can mostly stand in for each other, which gets a mutation past the parser. */
const classOf = (token: string, next: string) =>
  /^[\d']/.test(token)
    ? 'value'
    : /^[a-z]/.test(token)
      ? next === '('
        ? 'call'
        : 'name'
      : /^\w/.test(token)
        ? 'word'
        : 'sign';

async function tableAt(lake: string) {
  const location = resolve('test/conformance/lakes', lake);
  const environment = { storage: storageFor('/'), footers: new FooterCache(), settings: DEFAULT_SETTINGS };
  const table = await discover({ path: location }, environment).catch(() => undefined);
  return table && { ...table, key: lake, name: lake, format: 'parquet' };
}

/** The statements of the conformance corpus and the functions' recorded answers, parsed, analyzed and planned. */
export async function sql() {
  const queries = ['cases', 'extra/cases'].flatMap((folder) => records(`test/conformance/${folder}`));
  const calls = records('test/functions/answers').map(({ sql }) => ({ sql: `SELECT ${sql}` }));
  const pools = [queries, calls, COMMANDS.map((sql) => ({ sql }))].map((pool) =>
    pool.filter(({ sql }) => sql).map(({ sql, tables = {} }) => ({ tables, tokens: sql.match(TOKEN) })),
  );
  const lakes = new Map();
  for (const { tables } of pools[0]) {
    for (const lake of Object.values(tables)) if (!lakes.has(lake)) lakes.set(lake, await tableAt(String(lake)));
  }
  const peers = { value: [], call: [], name: [], word: [], sign: [] };
  for (const { tokens } of pools.flat()) {
    for (const [i, token] of tokens.entries()) peers[classOf(token, tokens[i + 1])].push(token);
  }

  return (random: Random) => {
    const sample = () => random.pick(pools[random.oneIn(20) ? 2 : random.below(2)]);
    const { tables, tokens } = sample();
    const at = (change) => (old: string[]) => (old.length === 0 ? old : change(old, random.below(old.length)));
    const stretch = (from: string[], start = random.below(from.length)) =>
      from.slice(start, start + 1 + random.below(6));
    const garbled = (token: string, i = random.below(token.length)) =>
      token.slice(0, i) + random.pick(CHARACTERS) + token.slice(i + random.below(2));
    const anyValue = (change) => (old: string[]) => {
      const i = random.pick(old.flatMap((token, i) => (/^[\d']/.test(token) ? [i] : [])));
      return i === undefined ? old : old.with(i, change(old[i]));
    };
    const text = random
      .mutate(tokens, [
        at((old, i) => old.with(i, random.pick(peers[classOf(old[i], old[i + 1])]))),
        at((old, i) => old.with(i, random.pick(old))),
        at((old, i) => old.with(i, garbled(old[i]))),
        at((old, i) => old.toSpliced(i, 1 + random.below(3))),
        at((old, i) => old.toSpliced(i, random.below(3), ...stretch(sample().tokens))),
        at((old, i) => old.with(i, `${stretch(old, i).join(' ')} `.repeat(random.oneIn(100) ? 700 : 2) + old[i])),
        at((old, i) => old.slice(0, i)),
        anyValue(() => random.pick(VALUES)),
        anyValue(() => random.pick(peers.value)),
        anyValue(garbled),
      ])
      .join(' ');

    const table = ({ parts = [], span }) => {
      const found = lakes.get(tables[parts[0]]);
      if (found) return found;
      throw new CoppiceError({ code: 'TABLE_OR_VIEW_NOT_FOUND', message: 'There is no such table.', span });
    };
    const run = () => {
      const statement = parseStatement(text);
      if (statement.kind !== 'query') return;
      const context = { settings: DEFAULT_SETTINGS, ids: new ColumnIds(), parameters: () => undefined, now: 0n, table };
      const plan = atOnce(planQuery(analyze(statement.query, context), context));
      if (random.oneIn(8)) explain(plan, random.pick(['simple', 'formatted', 'extended']));
    };
    return { input: () => text, run };
  };
}
