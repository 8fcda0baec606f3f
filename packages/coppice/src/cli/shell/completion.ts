import { atOnce, nameKey, SETTINGS } from '@coppice/core';
import { gatherResult } from '@coppice/executor';
import { KEYWORDS, tokenSpans } from '@coppice/sql';
import { quoteName } from '../../catalog/names.ts';
import type { Session } from '../../session/session.ts';
import { JS_FORM } from '../../values/convert.ts';
import { recordMaker } from '../../values/rows.ts';
import { printable } from '../terminal.ts';

/** Before FROM is typed, any table's columns may be meant. Each costs a discovery, so a larger catalog offers none. */
const MOST_TABLES_GUESSED = 20;
const BEFORE_TABLE = /(?:\b(?:join|table|into|overwrite|describe|optimize|partitions|view)|^desc)\s+$/i;
const CALLS_WITH_FROM = /^(?:extract|substring|substr|trim|overlay)$/i;
const NAME = /^(?:`|[\p{L}\p{N}_]+$)/u;

/** What can replace the end of the line, and that end. */
export type Completions = [candidates: string[], typed: string];

/** Completes the word at the cursor, in a statement of which `before` and `after` are the two sides. */
export async function completeSql(session: Session, before: string, after: string): Promise<Completions> {
  const setting = /^\s*(?:re)?set\s+([\w.]*)$/i.exec(before)?.[1];
  if (setting !== undefined)
    return matching(
      setting,
      SETTINGS.map(({ name }) => name),
    );

  const { context, qualifier, typed } = wordAtEnd(before);
  const earlier = wordsIn(context);
  if (BEFORE_TABLE.test(context) || (/\s$/.test(context) && beginsTables(earlier, earlier.length - 1))) {
    const databases = qualifier ? [] : await namesFrom(session, 'SHOW DATABASES', 'namespace');
    return matchingNames(typed, [...(await tablesIn(session, qualifier)), ...databases]);
  }

  const tables = await tablesIn(session);
  const sources = sourcesOf(before + after, tables);
  if (qualifier) return matchingNames(typed, await columnsOf(session, [sources.get(keyOf(qualifier)) ?? qualifier]));
  const guessed = tables.length <= MOST_TABLES_GUESSED ? tables.map(quoteName) : [];
  const columns = await columnsOf(session, sources.size > 0 ? [...new Set(sources.values())] : guessed);
  const [names] = matchingNames(typed, [...columns, ...tables]);
  if (typed === '' || typed.startsWith('`')) return [names, typed];
  const words = [...KEYWORDS, ...(await namesFrom(session, 'SHOW FUNCTIONS', 'function'))];
  const inTypedCase = words.map((word) => (typed === typed.toUpperCase() ? word.toUpperCase() : word.toLowerCase()));
  return [[...new Set([...names, ...matching(typed, inTypedCase)[0]])], typed];
}

/** The name being typed, the one that qualifies it, and the text before both. */
function wordAtEnd(text: string): { context: string; qualifier?: string; typed: string } {
  const last = tokenSpans(text).at(-1);
  const start = last?.end === text.length && NAME.test(text.slice(last.start)) ? last.start : text.length;
  const typed = text.slice(start);
  const owner = text[start - 1] === '.' ? tokenSpans(text.slice(0, start - 1)).at(-1) : undefined;
  return {
    context: text.slice(0, owner?.start ?? start),
    qualifier: owner && text.slice(owner.start, owner.end),
    typed,
  };
}

export function matching(typed: string, candidates: readonly string[]): Completions {
  const start = keyOf(typed);
  return [[...new Set(candidates.filter((each) => keyOf(each).startsWith(start)))].sort(), typed];
}

/** Names come from files, and one with a control character would act on the terminal. */
function matchingNames(typed: string, names: readonly string[]): Completions {
  const isBare = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name) && !typed.startsWith('`');
  const harmless = names.filter((name) => printable(name) === name);
  return matching(
    typed,
    harmless.map((name) => (isBare(name) ? name : quoteName(name))),
  );
}

function keyOf(written: string): string {
  return nameKey(written.replaceAll('`', ''));
}

function wordsIn(sql: string): string[] {
  return tokenSpans(sql).map(({ start, end }) => sql.slice(start, end));
}

/** Whether this word is JOIN, or a FROM other than those of `IS DISTINCT FROM` and `extract(year FROM day)`. */
function beginsTables(words: readonly string[], at: number): boolean {
  if (!/^from$/i.test(words[at] ?? '')) return /^join$/i.test(words[at] ?? '');
  if (/^(?:is|not) distinct$/i.test(`${words[at - 2]} ${words[at - 1]}`)) return false;
  let depth = 0;
  for (let i = at - 1; i > 0; i--) {
    if (words[i] === ')') depth++;
    else if (words[i] === '(' && depth-- === 0) return !CALLS_WITH_FROM.test(words[i - 1]);
  }
  return true;
}

/** The tables that an unfinished statement mentions, as SQL, by their names and aliases. */
function sourcesOf(sql: string, tables: readonly string[]): Map<string, string> {
  const known = new Set(tables.map(nameKey));
  const words = wordsIn(sql);
  const sources = new Map<string, string>();
  for (const [i, word] of words.entries()) {
    const isQualified = words[i - 1] === '.' && beginsTables(words, i - 3);
    if (!isQualified && (!known.has(keyOf(word)) || words[i + 1] === '.')) continue;
    const table = isQualified ? `${words[i - 2]}.${word}` : word;
    const alias = words[i + (/^as$/i.test(words[i + 1] ?? '') ? 2 : 1)] ?? word;
    sources.set(keyOf(word), table).set(keyOf(alias), table);
  }
  return sources;
}

function tablesIn(session: Session, database?: string): Promise<string[]> {
  return namesFrom(session, database ? `SHOW TABLES IN ${database}` : 'SHOW TABLES', 'tableName');
}

async function columnsOf(session: Session, tables: readonly string[]): Promise<string[]> {
  return (await Promise.all(tables.map((table) => namesFrom(session, `SHOW COLUMNS IN ${table}`, 'col_name')))).flat();
}

/** What cannot be listed has no completions. Its error is for the statement to report. */
async function namesFrom(session: Session, sql: string, column: string): Promise<string[]> {
  try {
    const outcome = await session.run(sql, {});
    const batches = await gatherResult(outcome.batches, undefined);
    return atOnce(recordMaker(outcome.fields, JS_FORM)(batches)).map((row) => String(row[column]));
  } catch {
    return [];
  }
}
