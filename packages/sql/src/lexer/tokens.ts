import { createToken, type TokenType } from 'chevrotain';

/**
 * A token that the lexer never matches by itself: a category, or a word or symbol found by look-up.
 * The grammar registers all of these at once, where `createToken` would do so for each.
 */
function abstractToken(name: string, label: string, categories: TokenType[]): TokenType {
  return { name, LABEL: label, CATEGORIES: categories };
}

/** A token with the sticky pattern that finds it. */
export type MatchedToken = TokenType & { readonly pattern: RegExp };

function matchedToken(name: string, label: string, pattern: RegExp, categories: TokenType[] = []): MatchedToken {
  return Object.assign(createToken({ name, label, categories }), { pattern });
}

/** Anything that can name a column. No keyword is reserved, so keywords are among them. */
export const Name: TokenType = abstractToken('Name', 'a name', []);

/** Beyond ASCII, all but the blocks of spaces and punctuation. `\p{L}` takes milliseconds to compile. */
const LETTER = String.raw`[\w\u00c0-\u1fff\u2070-\u2fff\u3001-\ufefe\uff00-\uffef]`;
const NUMBER = /\d+[lsyLSY]|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?(?:[bB][dD]|[fdFD])?/;

export const Word: MatchedToken = matchedToken('Word', 'a name', new RegExp(`${LETTER}+`, 'y'), [Name]);
export const QuotedName: MatchedToken = matchedToken('QuotedName', 'a name', /(?:`[^`]*`)+/y, [Name]);
/** The pattern is that of a raw string. One with escapes is read in steps. */
export const Text: MatchedToken = matchedToken('Text', 'a quoted string', /r'[^']*'|r"[^"]*"/iy);
export const Numeral: MatchedToken = matchedToken(
  'Numeral',
  'a number',
  new RegExp(`(?:${NUMBER.source})(?!${LETTER})`, 'y'),
);
/** A quote or comment that never ends takes the rest of the text. */
export const Unclosed: MatchedToken = matchedToken('Unclosed', 'an unclosed quote', /(?:['"`]|\/\*(?!\+)).*/sy);
/** An operator, or else any one character, so that lexing never fails and SET can take raw text. */
export const Punctuation: MatchedToken = matchedToken(
  'Punctuation',
  'a symbol',
  /<=>|>>>|\/\*\+|\*\/(?!\*)|<[=><]|>[=>]|![=<>]|=[=>]|\|[|>]|::|->|./suy,
);

// biome-ignore format: a list of words reads best as a paragraph
export const KEYWORDS = [
  'AGGREGATE', 'ALL', 'ANALYZE', 'AND', 'ANTI', 'ANY', 'AS', 'ASC', 'BETWEEN', 'BOTH', 'BY', 'CASE', 'CAST',
  'CLUSTER', 'COLLATE', 'COMMENT', 'CROSS', 'CUBE', 'CURRENT', 'DESC', 'DISTINCT', 'DISTRIBUTE', 'DIV', 'DROP',
  'ELSE', 'END', 'ESCAPE', 'EXCEPT', 'EXCLUDE', 'EXISTS', 'EXPLAIN', 'EXTEND', 'EXTRACT', 'FALSE', 'FILTER',
  'FIRST', 'FOLLOWING', 'FOR', 'FROM', 'FULL', 'GROUP', 'GROUPING', 'HAVING', 'IGNORE', 'ILIKE', 'IN', 'INCLUDE',
  'INNER', 'INTERSECT', 'INTERVAL', 'IS', 'JOIN', 'LAST', 'LATERAL', 'LEADING', 'LEFT', 'LIKE', 'LIMIT', 'LOCAL',
  'MINUS', 'NATURAL', 'NOT', 'NULL', 'NULLS', 'OFFSET', 'ON', 'OR', 'ORDER', 'OUTER', 'OVER', 'OVERLAY',
  'PARTITION', 'PERCENT', 'PIVOT', 'PLACING', 'POSITION', 'PRECEDING', 'RANGE', 'RECURSIVE', 'REGEXP',
  'REPEATABLE', 'RESET', 'RESPECT', 'RIGHT', 'RLIKE', 'ROLLUP', 'ROW', 'ROWS', 'SELECT', 'SEMI', 'SET', 'SETS',
  'SOME', 'SORT', 'TABLE', 'TABLESAMPLE', 'THEN', 'TIME', 'TO', 'TRAILING', 'TRIM', 'TRUE', 'TRY_CAST',
  'UNBOUNDED', 'UNION', 'UNKNOWN', 'UNPIVOT', 'USING', 'VALUES', 'VIEW', 'WHEN', 'WHERE', 'WINDOW', 'WITH',
  'WITHIN', 'ZONE',
  // Only statements other than queries use these.
  'ALTER', 'BUCKETS', 'CASCADE', 'CLUSTERED', 'COLUMNS', 'COMPUTE', 'CREATE', 'DATABASE', 'DATABASES', 'DESCRIBE',
  'DIRECTORY', 'EXTENDED', 'EXTERNAL', 'FORMATTED', 'IF', 'INSERT', 'INTO', 'LOCATION', 'MSCK', 'NAME', 'NAMESPACE',
  'NAMESPACES', 'NOSCAN', 'OPTIMIZE', 'OPTIONS', 'OVERWRITE', 'PARTITIONED', 'PARTITIONS', 'PURGE', 'QUERY',
  'RECOVER', 'REFRESH', 'REPAIR', 'REPLACE', 'RESTRICT', 'SCHEMA', 'SCHEMAS', 'SHOW', 'SORTED', 'STATISTICS',
  'FUNCTION', 'FUNCTIONS', 'STORED', 'TABLES', 'TBLPROPERTIES', 'TEMP', 'TEMPORARY', 'USE', 'VIEWS', 'ZORDER',
] as const;

const SYMBOLS = ['(', ')', '[', ']', ',', '.', ';', ':', '::', '?', '->', '=>', '|>', '/*+', '*/', '!', '~'] as const;
// biome-ignore format: one line of arithmetic, one of comparisons
const OPERATORS = [
  '*', '/', '%', '+', '-', '||', '<<', '>>', '>>>', '&', '^', '|',
  '=', '==', '<=>', '<>', '!=', '<', '<=', '!>', '>', '>=', '!<',
] as const;

/** The text of a keyword or symbol, by which the grammar names its token. */
export type Spelling = (typeof KEYWORDS)[number] | (typeof SYMBOLS)[number] | (typeof OPERATORS)[number];

export const Operator: TokenType = abstractToken('Operator', 'an operator', []);

function spelledToken(spelling: Spelling, isKeyword: boolean, isOperator: boolean): [string, TokenType] {
  const categories = [...(isKeyword ? [Name] : []), ...(isOperator ? [Operator] : [])];
  return [spelling, abstractToken(spelling, isKeyword ? spelling : `"${spelling}"`, categories)];
}

let spelled: ReadonlyMap<string, TokenType> | undefined;

/** The token of every keyword and symbol, by its spelling, which is also its name. */
export function spelledTokens(): ReadonlyMap<string, TokenType> {
  spelled ??= new Map([
    ...KEYWORDS.map((keyword) => spelledToken(keyword, true, keyword === 'DIV')),
    ...SYMBOLS.map((symbol) => spelledToken(symbol, false, false)),
    ...OPERATORS.map((operator) => spelledToken(operator, false, true)),
  ]);
  return spelled;
}

/** In the order in which the lexer tries them. The last matches anything. */
export const MATCHED_TOKENS: readonly MatchedToken[] = [Text, Numeral, Word, QuotedName, Unclosed, Punctuation];

export function vocabulary(): TokenType[] {
  return [...MATCHED_TOKENS, Name, Operator, ...spelledTokens().values()];
}
