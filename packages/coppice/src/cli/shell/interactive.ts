import { once } from 'node:events';
import { createInterface, type Interface } from 'node:readline';
import { setImmediate } from 'node:timers/promises';
import { toCoppiceError } from '@coppice/core';
import type { Session } from '../../session/session.ts';
import { ERASE_LINE, printError } from '../terminal.ts';
import { type Completions, completeSql } from './completion.ts';
import { completeDotCommand, isDotCommand, runDotCommand } from './dot-commands.ts';
import { HISTORY_SIZE, type History } from './history.ts';
import { PasteWatch } from './paste.ts';
import type { Runner } from './runner.ts';
import { StatementBuffer } from './statement-buffer.ts';

const PROMPT = 'coppice> ';
const CONTINUATION = '    ...> ';

/** The shell on a terminal. Keys are read while a statement runs, so Ctrl-C reaches it and pasted lines wait their turn. */
export class InteractiveShell {
  readonly #session: Session;
  readonly #runner: Runner;
  readonly #history: History;
  readonly #buffer = new StatementBuffer();
  readonly #paste = new PasteWatch();
  readonly #editor: Interface;
  /** Entered and not yet begun. */
  readonly #waiting: (() => Promise<void>)[] = [];
  #working: Promise<void> | undefined;
  #isOpen = true;

  constructor(session: Session, runner: Runner, history: History) {
    this.#session = session;
    this.#runner = runner;
    this.#history = history;
    // Prompts go with the messages, so that results can be sent to a file.
    this.#editor = createInterface({
      input: process.stdin,
      output: process.stderr,
      history: [...history.entries],
      historySize: HISTORY_SIZE,
      completer: (line: string, done: (error: Error | null, found?: Completions) => void) => {
        // The editor takes a tab for the key whenever it ends a piece of input, even in the middle of a paste.
        if (this.#paste.isBetweenMarks) done(null, [['\t'], '']);
        else this.#complete(line).then((found) => done(null, found), done);
      },
    });
  }

  /** Ends once the user has left, and what they entered before that has run. */
  async run(): Promise<void> {
    let recalled: string[] = [];
    // The editor would recall lines, and hands over its list for whole statements to be put there.
    this.#editor.on('history', (list) => {
      recalled = list;
    });
    this.#editor.on('line', (line) => {
      this.#enter(line);
      recalled.splice(0, Infinity, ...this.#history.entries);
    });
    this.#editor.on('SIGINT', () => this.#interrupt());
    this.#editor.on('SIGCONT', () => {
      this.#paste.start();
      this.#prompt();
    });
    // Once the editor has closed, Ctrl-C is a signal again.
    process.on('SIGINT', () => this.#interrupt());
    this.#paste.start();
    this.#prompt();
    await once(this.#editor, 'close');
    this.#paste.stop();
    this.#isOpen = false;
    if (!this.#runner.hasQuit) process.stderr.write('\n');
    await this.#working;
  }

  #enter(line: string): void {
    if (this.#buffer.text === '' && isDotCommand(line)) {
      this.#history.add(line);
      this.#waiting.push(() => runDotCommand(line, this.#runner));
    } else {
      for (const sql of this.#buffer.add(line)) {
        this.#history.add(`${sql};`);
        this.#waiting.push(() => this.#runner.run(sql));
      }
    }
    if (this.#working) return;
    if (this.#waiting.length > 0) this.#working = this.#work();
    else this.#prompt();
  }

  async #work(): Promise<void> {
    this.#editor.setPrompt('');
    // The rest of a paste is echoed first. Its unfinished last line would run into the result, and returns with the prompt.
    await setImmediate();
    if (this.#editor.line !== '') process.stderr.write(ERASE_LINE);
    for (let next = this.#waiting.shift(); next && !this.#runner.hasQuit; next = this.#waiting.shift()) {
      await next().catch((error) => this.#report(error));
    }
    this.#working = undefined;
    if (this.#runner.hasQuit) this.#editor.close();
    else this.#prompt();
  }

  /** What was entered after a statement may depend on it, so it is dropped with it, to the very end of a paste. */
  async #report(error: unknown): Promise<void> {
    await this.#paste.ended();
    const hasLine = this.#isOpen && this.#editor.line !== '';
    // Without its beginning, the rest of what is being typed would be another statement.
    const keepsLine = hasLine && this.#paste.isTyping;
    if (keepsLine) process.stderr.write(ERASE_LINE);
    // Only Enter empties the line on every kind of terminal.
    else if (hasLine) this.#editor.write('\r', { name: 'return' });
    const dropped = keepsLine ? this.#waiting.splice(0).length : this.#dropEntered();
    if (toCoppiceError(error).code === 'OPERATION_CANCELED') process.stderr.write('Cancelled.\n');
    else printError(error);
    if (dropped > 0) process.stderr.write(`Not run: the ${dropped} entered after it.\n`);
  }

  /** Forgets the statements that wait and the one that is unfinished, and says how many they were. */
  #dropEntered(): number {
    const unfinished = this.#buffer.take();
    for (const sql of unfinished) this.#history.add(sql);
    return this.#waiting.splice(0).length + unfinished.length;
  }

  #interrupt(): void {
    const wasIdle = !this.#working && this.#buffer.text === '' && this.#editor.line === '';
    this.#dropEntered();
    this.#runner.cancel();
    if (!this.#isOpen) return;
    this.#editor.write(null, { ctrl: true, name: 'e' });
    this.#editor.write(null, { ctrl: true, name: 'u' });
    if (this.#working) return;
    process.stderr.write(wasIdle ? '^C (Ctrl-D leaves)\n' : '^C\n');
    this.#prompt();
  }

  #prompt(): void {
    if (!this.#isOpen) return;
    this.#editor.setPrompt(this.#buffer.text === '' ? PROMPT : CONTINUATION);
    this.#editor.prompt(true);
  }

  async #complete(line: string): Promise<Completions> {
    const begun = this.#buffer.text;
    if (begun !== '' || !line.trimStart().startsWith('.')) {
      return completeSql(this.#session, begun + line, this.#editor.line.slice(line.length));
    }
    const table = /^\s*\.schema\s(.*)/i.exec(line)?.[1];
    return table === undefined ? completeDotCommand(line) : completeSql(this.#session, `DESCRIBE ${table}`, '');
  }
}
