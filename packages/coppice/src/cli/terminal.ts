import { toCoppiceError } from '@coppice/core';

export const ERASE_LINE = '\r\x1b[K';

const NAMED: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Spells out control characters, except those in `keep`, so that data cannot move the cursor or restyle a terminal. */
export function printable(text: string, keep = ''): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (char) =>
    keep.includes(char) ? char : (NAMED[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
}

export function printError(error: unknown): void {
  process.stderr.write(`${printable(toCoppiceError(error).message, '\n\t')}\n`);
}

/** Once standard output has failed, the command only clears up, and says no more. */
export const output: { isBroken: boolean } = { isBroken: false };
