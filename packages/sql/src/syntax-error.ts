import { atOnce, CoppiceError, closestName, redactUrls, type Span, type Steps } from '@coppice/core';
import { type IParserErrorMessageProvider, type IToken, tokenLabel } from 'chevrotain';
import { matchParentheses, respelled, spanOf } from './lexer/tokenize.ts';
import { Unclosed, Word } from './lexer/tokens.ts';

/** Makes the message of each of chevrotain's errors say only what was expected, if anything was. */
export const EXPECTATIONS: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: ({ expected }) => tokenLabel(expected),
  buildNoViableAltMessage: ({ customUserDescription }) => customUserDescription ?? '',
  buildEarlyExitMessage: ({ customUserDescription }) => customUserDescription ?? '',
  buildNotAllInputParsedMessage: () => '',
};

/** The keywords that a stray word is most likely meant to be, likeliest first. */
// biome-ignore format: a list of words reads best as a paragraph
const COMMON_KEYWORDS: readonly string[] = [
  'SELECT', 'FROM', 'WHERE', 'GROUP', 'ORDER', 'HAVING', 'LIMIT', 'OFFSET', 'DISTINCT', 'JOIN', 'UNION', 'WITH', 'AND',
  'BETWEEN', 'LIKE', 'NOT', 'NULL', 'CASE', 'WHEN', 'THEN', 'ELSE', 'END', 'DESC', 'ASC', 'EXPLAIN', 'INTERVAL',
  'PARTITION', 'OVER', 'VALUES', 'EXCEPT', 'INTERSECT', 'LEFT', 'RIGHT', 'INNER', 'FORMATTED', 'EXTENDED', 'ANALYZE',
];

/** Words of other dialects, and what Spark's has instead. */
const FOREIGN_WORDS: ReadonlyMap<string, string> = new Map([
  ['TOP', 'Write LIMIT n at the end of the query instead of TOP n.'],
  ['FETCH', 'Write LIMIT n instead of FETCH FIRST n ROWS.'],
  ['QUALIFY', 'There is no QUALIFY. Compute the window in a subquery, and filter that with WHERE.'],
]);

const CLAUSES: readonly string[] = ['FROM', 'WHERE', 'GROUP', 'HAVING', 'ORDER', 'LIMIT', 'OFFSET'];
const BEFORE_CONDITIONS: readonly string[] = ['WHERE', 'HAVING', 'ON'];
const LONGEST_QUOTED = 40;

/** The token at which a parse failed, or the number of tokens if it ran out of them. */
export interface Stop {
  readonly index: number;
  readonly expected: string;
}

type Reparse = (tokens: IToken[]) => Steps<{ readonly stop?: Stop }>;

interface Advice {
  readonly hint: string;
  readonly span?: Span;
}

export function* syntaxError(tokens: readonly IToken[], stop: Stop, reparse: Reparse): Steps<CoppiceError> {
  const last = tokens.at(-1);
  if (last?.tokenType === Unclosed) return unclosedError(last);
  const { index, expected } = stop;
  const found = tokens.at(index);
  const end = last ? spanOf(last).end : 0;
  const what = found ? `"${abbreviate(found.image)}"` : 'the end of the text';
  const advice = yield* adviceFor(tokens, stop, reparse);
  return new CoppiceError({
    code: 'PARSE_SYNTAX_ERROR',
    message: expected ? `Expected ${expected}, but found ${what}.` : `Did not expect ${what} here.`,
    span: advice.span ?? (found ? spanOf(found) : { start: end, end }),
    hint: advice.hint,
  });
}

function abbreviate(written: string): string {
  // First, since a password that is cut off before its `@` no longer looks like one.
  const text = redactUrls(written);
  return text.length > LONGEST_QUOTED ? `${text.slice(0, LONGEST_QUOTED)}...` : text;
}

function unclosedError({ image, startOffset: start }: IToken): CoppiceError {
  if (image.startsWith('/*')) {
    const hint = 'End it with */. Comments nest, so each /* inside needs its own.';
    const message = 'This comment never ends.';
    return new CoppiceError({ code: 'UNCLOSED_BRACKETED_COMMENT', message, span: { start, end: start + 2 }, hint });
  }
  const [quote] = image;
  return new CoppiceError({
    code: 'PARSE_SYNTAX_ERROR',
    message: 'This quote is never closed.',
    span: { start, end: start + 1 },
    hint: `Add the closing ${quote}. Inside the quotes, write ${quote}${quote} for one.`,
  });
}

/** What most likely went wrong, and where if that is not where the parser stopped. */
function* adviceFor(tokens: readonly IToken[], { index, expected }: Stop, reparse: Reparse): Steps<Advice> {
  const found = tokens[index]?.image ?? '';
  const previous = tokens[index - 1]?.image;
  if (/^[\u2018-\u201f\u00b4]$/.test(found)) {
    return { hint: "This is a typographic quote. Use ' around a string, or ` around a name." };
  }
  if (previous === ';' || found === ';') return { hint: 'Run one statement at a time, with nothing after its ";".' };
  const misplaced = startsParameter(tokens, index) ? parameterHint(previous?.toUpperCase(), expected) : undefined;
  if (misplaced) return { hint: misplaced };
  if (previous === ',' && expected)
    return { hint: 'Remove the comma, or add an item after it.', span: spanOf(tokens[index - 1]) };

  return (
    (yield* mistakenWord(tokens, index, reparse)) ??
    missingCondition(tokens, index) ?? { hint: structureHint(tokens, index, expected) }
  );
}

/** A misspelled or foreign keyword may pass for a name, and only a later token gives it away. */
function* mistakenWord(tokens: readonly IToken[], index: number, reparse: Reparse): Steps<Advice | undefined> {
  for (const at of [index, index - 1, index - 2]) {
    const token: IToken | undefined = tokens[at];
    if (token?.tokenType !== Word) continue;
    const word = token.image.toUpperCase();
    const foreign = at >= index - 1 ? FOREIGN_WORDS.get(word) : undefined;
    if (foreign) return { hint: foreign, span: spanOf(token) };
    // `orders` is near ORDER, but is no slip where ORDER would do no better.
    const keyword = keywordNear(word);
    if (keyword && (yield* getsPast(index, reparse(tokens.with(at, respelled(token, keyword))))))
      return { hint: `Did you mean ${keyword}?`, span: spanOf(token) };
  }
  return undefined;
}

function* getsPast(index: number, parse: ReturnType<Reparse>): Steps<boolean> {
  try {
    return ((yield* parse).stop?.index ?? Infinity) > index;
  } catch (error) {
    if (error instanceof CoppiceError) return false;
    throw error;
  }
}

/** The next clause's keyword may pass for the condition's column, as in `WHERE LIMIT 5`. */
function missingCondition(tokens: readonly IToken[], index: number): Advice | undefined {
  for (const at of [index, index - 1]) {
    const [before, next] = [tokens[at - 1]?.image.toUpperCase(), tokens.at(at)];
    const endsClause = !next || next.image === ')' || CLAUSES.includes(next.image.toUpperCase());
    if (endsClause && BEFORE_CONDITIONS.includes(before))
      return { hint: `The condition after ${before} is missing.`, span: next && spanOf(next) };
  }
  return undefined;
}

function startsParameter(tokens: readonly IToken[], index: number): boolean {
  const [found, next] = [tokens.at(index), tokens.at(index + 1)];
  return found?.image === '?' || (found?.image === ':' && next?.startOffset === found.startOffset + 1);
}

/** For a parameter where none can stand. Absent where one could, had something not been left out before it. */
function parameterHint(previous: string | undefined, expected: string): string | undefined {
  if (previous === 'INTERVAL') return 'INTERVAL takes no parameter. Multiply by one instead: ? * INTERVAL 1 DAY.';
  if (previous === 'IN') return 'Put the list in parentheses. The sql tag passes one with sql.list(values).';
  if (/^(?:DATE|TIMESTAMP(?:_[LN]TZ)?)$/.test(previous ?? ''))
    return `${previous} takes no parameter. Write CAST(? AS ${previous}).`;
  if (/^an? (?:name|table)/.test(expected))
    return 'A parameter is a value, never a name. The sql tag passes a name with sql.id(name).';
  return /^an? /.test(expected) ? 'A parameter stands only where an expression can. Write this part out.' : undefined;
}

function keywordNear(word: string): string | undefined {
  const keyword = word.length > 2 ? closestName(word, COMMON_KEYWORDS) : undefined;
  // `name` is as near to CASE as many a slip is to its keyword, but slips rarely touch the first letter.
  return keyword !== word && keyword?.[0] === word[0] ? keyword : undefined;
}

function structureHint(tokens: readonly IToken[], index: number, expected: string): string {
  const found = tokens[index]?.image.toUpperCase();
  const pairs = atOnce(matchParentheses(tokens)).size;
  const count = (symbol: string): number => tokens.filter((token) => token.image === symbol).length;
  if (count('(') > pairs) return 'A "(" is never closed. Add the missing ")".';
  if (count(')') > pairs) return 'A ")" closes nothing. Remove it, or add the missing "(".';
  if (found === undefined) return 'The statement is unfinished.';
  if (!expected && CLAUSES.includes(found))
    return `Clauses come once each, in the order SELECT, ${CLAUSES.join(', ')}.`;
  if (found === '[') return 'Write array(1, 2) for an array, and `a name` for a name with spaces.';
  if (/^[./-]$/.test(found)) return 'Put a name or path that has punctuation in backquotes: parquet.`./lake/orders`.';
  if (found === '&' || found === '=') return 'The logical operators are AND, OR and NOT, and equality is =.';
  return 'Look for a missing comma, operator or keyword just before it.';
}
