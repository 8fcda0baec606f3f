import type { Span } from '@coppice/core';
import { createToken, createTokenInstance, type IToken, Lexer, type TokenType } from 'chevrotain';
import { Punctuation, spelledTokens, vocabulary, Word } from './tokens.ts';

/** `\s` covers a byte order mark and non-breaking spaces. Zero-width spaces come with text copied from web pages. */
const BLANK = /[\s\u200b]+|--[^\r\n]*/y;
const COMMENT_EDGE = /\/\*|\*\//g;

function matchBlank(text: string, offset: number): [string] | RegExpExecArray | null {
  if (text.startsWith('/*', offset) && text[offset + 2] !== '+') return matchComment(text, offset);
  BLANK.lastIndex = offset;
  return BLANK.exec(text);
}

/** Comments nest, which no pattern can express. */
function matchComment(text: string, offset: number): [string] | null {
  let depth = 0;
  COMMENT_EDGE.lastIndex = offset;
  for (let edge = COMMENT_EDGE.exec(text); edge; edge = COMMENT_EDGE.exec(text)) {
    depth += edge[0] === '/*' ? 1 : -1;
    if (depth === 0) return [text.slice(offset, COMMENT_EDGE.lastIndex)];
  }
  return null;
}

export function createLexer(validate: boolean): Lexer {
  const blank = createToken({ name: 'Blank', pattern: matchBlank, group: Lexer.SKIPPED, line_breaks: false });
  const tokens = [blank, ...vocabulary()];
  return new Lexer(tokens, { positionTracking: 'onlyOffset', skipValidations: !validate, safeMode: true });
}

let lexer: Lexer | undefined;

const NESTED_TYPE = /^(?:array|map|struct)$/i;

/** Never fails: what is not SQL becomes a token that no rule accepts. */
export function tokenize(text: string): IToken[] {
  lexer ??= createLexer(false);
  const spelled = spelledTokens();
  const tokens: IToken[] = [];
  const add = (image: string, start: number, fallback: TokenType): void => {
    const type = spelled.get(image.toUpperCase()) ?? fallback;
    tokens.push(createTokenInstance(type, image, start, NaN, NaN, NaN, NaN, NaN));
  };
  let openTypes = 0;
  for (const token of lexer.tokenize(text).tokens) {
    const { image, startOffset, tokenType } = token;
    if (tokenType !== Word && tokenType !== Punctuation) tokens.push(token);
    else if (openTypes > 0 && /^>+$/.test(image)) {
      // The end of `array<array<int>>` is not a shift.
      for (let i = 0; i < image.length; i++) add('>', startOffset + i, tokenType);
      openTypes = Math.max(0, openTypes - image.length);
    } else {
      if (image === '<' && NESTED_TYPE.test(tokens.at(-1)?.image ?? '')) openTypes++;
      add(image, startOffset, tokenType);
    }
  }
  return tokens;
}

export function spanOf(token: IToken): Span {
  return { start: token.startOffset, end: token.startOffset + token.image.length };
}

/** Where the tokens lie. Between them are only blanks and comments. */
export function tokenSpans(text: string): Span[] {
  return tokenize(text).map(spanOf);
}

/** Where each `(` is closed, as indexes of tokens. One that is never closed has no entry. */
export function matchParentheses(tokens: readonly IToken[]): Map<number, number> {
  const closers = new Map<number, number>();
  const open: number[] = [];
  tokens.forEach(({ image }, index) => {
    if (image === '(') open.push(index);
    const opener = image === ')' ? open.pop() : undefined;
    if (opener !== undefined) closers.set(opener, index);
  });
  return closers;
}
