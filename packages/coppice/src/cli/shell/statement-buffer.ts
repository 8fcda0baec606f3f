import { splitScript, tokenSpans } from '@coppice/sql';

/** Gathers lines until they end a statement. The lexer decides, so a `;` in a string or a comment ends nothing. */
export class StatementBuffer {
  #settled = '';
  /** From the last token on, which a later line may extend. Only this is lexed again, so a long paste takes linear time. */
  #tail = '';

  /** The statement that has been begun. */
  get text(): string {
    return this.#settled + this.#tail;
  }

  /** Gives the statements that this line completes. */
  add(line: string): string[] {
    const text = `${this.#tail}${line}\n`;
    const tokens = tokenSpans(text);
    const closer = tokens.findLastIndex(({ start }) => text[start] === ';');
    const finished = closer < 0 ? [] : statementsIn(this.#settled + text.slice(0, tokens[closer].end));
    if (closer >= 0) this.#settled = '';
    const open = tokens.slice(closer + 1);
    const [first, last] = [open.at(0)?.start ?? text.length, open.at(-1)?.start ?? text.length];
    this.#settled += text.slice(this.#settled === '' ? first : 0, last);
    this.#tail = text.slice(last);
    return finished;
  }

  /** Empties the buffer, and gives the statement that lacked its `;`, if any. */
  take(): string[] {
    const rest = statementsIn(this.text);
    [this.#settled, this.#tail] = ['', ''];
    return rest;
  }
}

function statementsIn(text: string): string[] {
  return splitScript(text).map(({ start, end }) => text.slice(start, end));
}
