import { splitScript, tokenSpans } from '@coppice/sql';

/** Gathers lines until they end a statement. The lexer decides, so a `;` in a string or a comment ends nothing. */
export class StatementBuffer {
  #text = '';

  /** The statement that has been begun. */
  get text(): string {
    return this.#text;
  }

  /** Gives the statements that this line completes. */
  add(line: string): string[] {
    const isFirst = this.#text === '';
    const text = `${this.#text}${line}\n`;
    this.#text = text;
    // Lexing after every line would make a long paste quadratic.
    if (!isFirst && !line.includes(';') && !line.includes('*/')) return [];
    const tokens = tokenSpans(text);
    const closer = tokens.findLastIndex(({ start }) => text[start] === ';');
    const unfinished = tokens.at(closer + 1);
    this.#text = unfinished ? text.slice(unfinished.start) : '';
    return statementsIn(text.slice(0, unfinished?.start));
  }

  /** Empties the buffer, and gives the statement that lacked its `;`, if any. */
  take(): string[] {
    const rest = statementsIn(this.#text);
    this.#text = '';
    return rest;
  }
}

function statementsIn(text: string): string[] {
  return splitScript(text).map(({ start, end }) => text.slice(start, end));
}
