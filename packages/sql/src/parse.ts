import { atOnce, CoppiceError, type DataType, type Field, mapInSteps, type Span, type Steps } from '@coppice/core';
import type { IToken } from 'chevrotain';
import type { Rule } from './grammar/base.ts';
import { StatementGrammar } from './grammar/statements.ts';
import { spanOf, tokenize } from './lexer/tokenize.ts';
import type { Expression } from './syntax/expression.ts';
import type { Statement } from './syntax/statement.ts';

/** In UTF-16 code units. Tokens and trees take some hundred times the memory of their text. */
export const MAX_TEXT_LENGTH: number = 16 << 20;

let grammar: StatementGrammar | undefined;

/** Builds the grammar, which the first statement would otherwise do, in one step of some 60 ms. */
export function buildParser(): void {
  parseStatement('SELECT 1');
}

export function parseStatement(sql: string): Statement {
  return atOnce(parseStatementInSteps(sql));
}

export function parseStatementInSteps(sql: string): Steps<Statement> {
  return parseInSteps(sql, ({ statement }) => statement);
}

export function parseExpression(sql: string): Expression {
  return parse(sql, ({ expression }) => expression);
}

export function parseDataType(text: string): DataType {
  return parse(text, ({ dataType }) => dataType);
}

/** A column list such as `id BIGINT, tags ARRAY<STRING>`, or a struct type. */
export function parseSchema(ddl: string): Field[] {
  const type = /^\s*struct\s*</i.test(ddl) ? parseDataType(ddl) : undefined;
  return [...(type?.kind === 'struct' ? type.fields : parse(ddl, ({ fields }) => fields))];
}

/** For a field as the parser gave it, at any depth. */
export function isDeclaredNotNull(field: Field): boolean {
  return grammar?.notNullFields.has(field) === true;
}

/** A type, or a column list as the struct of those columns: what `from_json` and its kin accept. */
export function parseTypeOrSchema(ddl: string): DataType {
  const [first, second] = atOnce(tokenize(ddl));
  const isType = !second || /^(?:[<(]|<>)$/.test(second.image) || /^interval$/i.test(first.image);
  return isType ? parseDataType(ddl) : { kind: 'struct', fields: parseSchema(ddl) };
}

/** An item of a select list: an expression that may have an alias. */
export function parseNamedExpression(sql: string): Expression {
  return parse(sql, ({ namedExpression }) => namedExpression);
}

/** Where the tokens lie. Between them are only blanks and comments. */
export function tokenSpans(text: string): Span[] {
  return atOnce(tokenSpansInSteps(text));
}

export function* tokenSpansInSteps(text: string): Steps<Span[]> {
  return yield* mapInSteps(yield* tokenize(text), spanOf);
}

/** Where each statement of a script lies, without its semicolon. Empty statements are left out. */
export function splitScript(text: string): Span[] {
  const statements: Span[] = [];
  let isOpen = false;
  for (const token of atOnce(tokenize(text))) {
    if (token.image !== ';') {
      const { start, end } = spanOf(token);
      statements.push({ start: isOpen ? (statements.pop()?.start ?? start) : start, end });
    }
    isOpen = token.image !== ';';
  }
  return statements;
}

function parse<T>(text: string, ruleOf: (grammar: StatementGrammar) => Rule<T>): T {
  return atOnce(parseInSteps(text, ruleOf));
}

function* parseInSteps<T>(text: string, ruleOf: (grammar: StatementGrammar) => Rule<T>): Steps<T> {
  grammar ??= new StatementGrammar(false);
  const tokens = yield* statementTokens(text);
  try {
    return yield* grammar.parse(text, tokens, ruleOf(grammar));
  } catch (error) {
    throw error instanceof CoppiceError ? error.withContext({ sql: text }) : error;
  }
}

function* statementTokens(text: string): Steps<IToken[]> {
  if (text.length > MAX_TEXT_LENGTH) {
    throw new CoppiceError({
      code: 'FAILED_TO_PARSE_TOO_COMPLEX',
      message: `The statement has ${text.length} characters, and the limit is ${MAX_TEXT_LENGTH}.`,
      hint: 'Pass large values as parameters, or register them as a table.',
    });
  }
  const tokens = yield* tokenize(text);
  while (tokens.at(-1)?.image === ';') tokens.pop();
  if (tokens.length > 0) return tokens;
  const message = 'There is nothing to parse: the text is empty, or only comments.';
  throw new CoppiceError({ code: 'PARSE_EMPTY_STATEMENT', message, hint: 'Write a statement such as SELECT 1.' });
}
