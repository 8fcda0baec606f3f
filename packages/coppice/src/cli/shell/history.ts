import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { redactUrls } from '@coppice/core';
import { tokenSpans } from '@coppice/sql';
import { printable } from '../terminal.ts';

export const HISTORY_SIZE = 1000;

/** What was entered, in a text file of one entry a line. It is only appended to, so shells can share it. */
export class History {
  /** Newest first. */
  readonly entries: string[] = [];
  #path: string | undefined;

  /** With no path, it lasts as long as the shell. */
  constructor(path: string | undefined) {
    this.#path = path;
    this.#withFile((file) => {
      const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
      const entries = lines.map((line) => line.trim()).filter((line) => line !== '');
      this.entries.push(...entries.slice(-HISTORY_SIZE).reverse());
    });
  }

  /** An entry with a secret in a URL can be recalled, but is not saved. */
  add(text: string): void {
    const entry = text.includes('\n') ? onOneLine(text) : text.trim();
    if (entry === undefined || entry === this.entries[0]) return;
    this.entries.unshift(entry);
    this.entries.splice(HISTORY_SIZE);
    if (redactUrls(entry) !== entry) return;
    // Queries can hold private values.
    this.#withFile((file) => appendFileSync(file, `${entry}\n`, { mode: 0o600 }));
  }

  /** A shell is still of use where it cannot keep its history. */
  #withFile(use: (path: string) => void): void {
    try {
      if (this.#path !== undefined) use(this.#path);
    } catch (error) {
      process.stderr.write(`Warning: The history is not saved. ${printable(String(error))}\n`);
      this.#path = undefined;
    }
  }
}

/**
 * The same statement on the one line that the editor can recall. A comment at the end of a line would swallow the rest,
 * so it goes. Nothing can stand for a line break in a raw string or a quoted name.
 */
export function onOneLine(sql: string): string | undefined {
  const pieces = tokenSpans(sql).map(({ start, end }, i, spans) => {
    const [gap, token] = [sql.slice(spans[i - 1]?.end ?? start, start), sql.slice(start, end)];
    const escaped = /^['"]/.test(token) ? token.replace(/\\?\n|\\./g, (at) => (at.endsWith('\n') ? '\\n' : at)) : token;
    return (gap.includes('\n') ? ' ' : gap) + escaped;
  });
  return pieces.some((piece) => piece.includes('\n')) ? undefined : pieces.join('');
}
