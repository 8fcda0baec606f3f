import type { Steps } from '@coppice/core';
import type { IToken } from 'chevrotain';
import { QuotedName } from './tokens.ts';

/** `\%` and `\_` keep their backslash, for LIKE to see. */
const ESCAPES: Readonly<Record<string, string>> = {
  '0': '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  '%': '\\%',
  _: '\\_',
};

const BACKSLASHED = String.raw`\\(?:u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[01][0-7]{2}|.)`;
const ESCAPES_PER_STEP = 1024;

function patternsFor(quote: string): { readonly stretch: RegExp; readonly escapes: RegExp } {
  const plain = String.raw`[^${quote}\\]*`;
  return {
    // An escape takes the plain text after it along, so a stretch never ends among its digits.
    stretch: new RegExp(String.raw`${plain}(?:(?:\\.|${quote}{2})${plain}){0,${ESCAPES_PER_STEP}}`, 'sy'),
    escapes: new RegExp(`${BACKSLASHED}|${quote}{2}`, 'gs'),
  };
}

const PATTERNS = { "'": patternsFor("'"), '"': patternsFor('"') };

export interface QuotedText {
  readonly value: string;
  /** The offset after the closing quote. */
  readonly end: number;
}

/** Reads the string whose opening quote is at `start`, unless it is never closed. */
export function* readQuoted(text: string, start: number, quote: keyof typeof PATTERNS): Steps<QuotedText | undefined> {
  const { stretch, escapes } = PATTERNS[quote];
  let value = '';
  for (let from = start + 1; ; yield) {
    stretch.lastIndex = from;
    stretch.test(text);
    const to = stretch.lastIndex;
    value += text.slice(from, to).replace(escapes, unescaped);
    if (text[to] === quote && text[to + 1] !== quote) return { value, end: to + 1 };
    if (to === from) return undefined;
    from = to;
  }
}

function unescaped(match: string): string {
  if (match[0] !== '\\') return match[0];
  if (match.length === 2) return ESCAPES[match[1]] ?? match[1];
  const isOctal = match.length === 4;
  return String.fromCodePoint(isOctal ? Number.parseInt(match.slice(1), 8) : Number.parseInt(match.slice(2), 16));
}

/** The value of a string token. Only a raw one, as in `r'...'`, comes without it. */
export function unquoteText({ image, payload }: IToken): string {
  return payload ?? image.slice(2, -1);
}

export function unquoteName({ image, tokenType }: IToken): string {
  return tokenType === QuotedName ? image.slice(1, -1).replaceAll('``', '`') : image;
}

/** Puts what `spell` makes of each name between backquotes in its place. */
export function respellQuotedNames(text: string, spell: (name: string) => string): string {
  return text.replace(/`((?:[^`]|``)+)`/g, (_, name: string) => spell(name.replaceAll('``', '`')));
}
