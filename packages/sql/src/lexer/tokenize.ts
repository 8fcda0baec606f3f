import { internalError, repeatInSteps, type Span, type Steps } from '@coppice/core';
import type { IToken, TokenType } from 'chevrotain';
import { readQuoted } from './quoting.ts';
import { MATCHED_TOKENS, Punctuation, spelledTokens, Text, Word } from './tokens.ts';

/** `\s` covers a byte order mark and non-breaking spaces. Zero-width spaces come with text copied from web pages. */
const BLANK = /[\s\u200b]+|--[^\r\n]*/y;
const COMMENT_EDGE = /\/\*|\*\//g;

/** Where the blank or comment at `offset` ends, if there is one. */
function endOfBlank(text: string, offset: number): number | undefined {
  if (text.startsWith('/*', offset) && text[offset + 2] !== '+') return endOfComment(text, offset);
  BLANK.lastIndex = offset;
  return BLANK.test(text) ? BLANK.lastIndex : undefined;
}

/** Comments nest, which no pattern can express. */
function endOfComment(text: string, offset: number): number | undefined {
  let depth = 0;
  COMMENT_EDGE.lastIndex = offset;
  for (let edge = COMMENT_EDGE.exec(text); edge; edge = COMMENT_EDGE.exec(text)) {
    depth += edge[0] === '/*' ? 1 : -1;
    if (depth === 0) return COMMENT_EDGE.lastIndex;
  }
  return undefined;
}

function tokenAt(text: string, offset: number): IToken {
  for (const type of MATCHED_TOKENS) {
    type.pattern.lastIndex = offset;
    if (type.pattern.test(text)) return newToken(type, text.slice(offset, type.pattern.lastIndex), offset);
  }
  throw internalError('No token matches the text.');
}

/** Words and symbols take the type of their spelling. Types are numbered once the grammar is built. */
function newToken(matched: TokenType, image: string, startOffset: number, payload?: string): IToken {
  const isSpelled = matched === Word || matched === Punctuation;
  const tokenType = (isSpelled && spelledTokens().get(image.toUpperCase())) || matched;
  return { image, startOffset, tokenType, tokenTypeIdx: tokenType.tokenTypeIdx ?? 0, payload };
}

/** The token that `word` would be in the place of another. */
export function respelled({ startOffset }: IToken, word: string): IToken {
  return newToken(Word, word, startOffset);
}

const NESTED_TYPE = /^(?:array|map|struct)$/i;
const MATCHES_PER_STEP = 256;

/** Never fails: what is not SQL becomes a token that no rule accepts. Chevrotain's own lexer could not pause. */
export function* tokenize(text: string): Steps<IToken[]> {
  const tokens: IToken[] = [];
  let openTypes = 0;
  /** Gives the offset after what it read. */
  const readToken = (offset: number): number => {
    const token = tokenAt(text, offset);
    const { image } = token;
    if (openTypes > 0 && /^>+$/.test(image)) {
      // The end of `array<array<int>>` is not a shift.
      for (let i = 0; i < image.length; i++) tokens.push(newToken(Punctuation, '>', offset + i));
      openTypes = Math.max(0, openTypes - image.length);
    } else {
      if (image === '<' && NESTED_TYPE.test(tokens.at(-1)?.image ?? '')) openTypes++;
      tokens.push(token);
    }
    return offset + image.length;
  };
  for (let offset = 0, matches = 1; offset < text.length; matches++) {
    const first = text[offset];
    const quoted = first === "'" || first === '"' ? yield* readQuoted(text, offset, first) : undefined;
    if (quoted) tokens.push(newToken(Text, text.slice(offset, quoted.end), offset, quoted.value));
    offset = quoted?.end ?? endOfBlank(text, offset) ?? readToken(offset);
    if (matches % MATCHES_PER_STEP === 0) yield;
  }
  return tokens;
}

export function spanOf(token: IToken): Span {
  return { start: token.startOffset, end: token.startOffset + token.image.length };
}

/** How many tokens after each `(` it is closed. One that is never closed has no entry. */
export function* matchParentheses(tokens: readonly IToken[]): Steps<Map<IToken, number>> {
  const distances = new Map<IToken, number>();
  const open: number[] = [];
  yield* repeatInSteps(tokens.length, (index) => {
    const { image } = tokens[index];
    if (image === '(') open.push(index);
    const opener = image === ')' ? open.pop() : undefined;
    if (opener !== undefined) distances.set(tokens[opener], index - opener);
  });
  return distances;
}
