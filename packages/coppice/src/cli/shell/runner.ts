import { type Batch, sliceBatch } from '@coppice/core';
import type { Outcome, ScanReport } from '../../session/outcome.ts';
import type { Session } from '../../session/session.ts';
import { type Answerer, queryAnswerer, runStatement, type ScriptFlags } from '../commands.ts';
import type { Format } from '../formats/index.ts';
import { forEachStatement, readScripts } from '../script.ts';
import type { ShellControls } from './dot-commands.ts';

/** More than anyone reads on a screen, and few enough that a forgotten LIMIT costs nothing. */
const TERMINAL_ROWS = 1000;

/** Runs the shell's statements, and prints their results as the dot commands have asked. */
export class Runner implements ShellControls {
  format: Format;
  timing: boolean;
  maxRows: number;
  hasQuit = false;
  readonly #session: Session;
  readonly #flags: ScriptFlags;
  readonly #interactive: boolean;
  #running = new AbortController();

  constructor(session: Session, flags: ScriptFlags, interactive: boolean) {
    this.#session = session;
    this.#flags = flags;
    this.#interactive = interactive;
    this.format = flags.format ?? 'table';
    this.timing = interactive;
    this.maxRows = interactive ? TERMINAL_ROWS : Infinity;
  }

  async run(sql: string, signal: AbortSignal = this.#running.signal): Promise<void> {
    const started = performance.now();
    const { format } = this;
    const limit = new RowLimit(format === 'table' ? this.maxRows : Infinity);
    let outcome: Outcome | undefined;
    const answer: Answerer = async (session, statement, options) => {
      outcome = await queryAnswerer(format)(session, statement, options);
      return { ...outcome, batches: limit.of(outcome.batches) };
    };
    await runStatement(
      this.#session,
      sql,
      { ...this.#flags, format, signal, echoesSettings: this.#interactive },
      answer,
    );
    if (limit.wasReached) process.stderr.write('There are more rows. .maxrows 0 shows them all.\n');
    if (this.timing) process.stderr.write(`${timingLine(performance.now() - started, outcome?.scans() ?? [])}\n`);
  }

  async runFile(path: string): Promise<void> {
    const { signal } = this.#running;
    const [script] = await readScripts(undefined, [path]);
    await forEachStatement(script, (sql) => this.run(sql, signal));
  }

  /** Stops what is running now. */
  cancel(): void {
    this.#running.abort();
    this.#running = new AbortController();
  }

  quit(): void {
    this.hasQuit = true;
  }
}

class RowLimit {
  wasReached = false;
  #room: number;

  constructor(rows: number) {
    this.#room = rows;
  }

  /** Leaving the loop stops the query. */
  async *of(batches: Outcome['batches']): AsyncGenerator<Batch> {
    for await (const batch of batches) {
      this.wasReached = batch.length > this.#room;
      yield this.wasReached ? sliceBatch(batch, 0, this.#room) : batch;
      if (this.wasReached) return;
      this.#room -= batch.length;
    }
  }
}

function timingLine(milliseconds: number, scans: readonly ScanReport[]): string {
  const total = (counter: 'filesRead' | 'bytesRead' | 'directoriesPruned'): string =>
    scans.reduce((sum, { metrics }) => sum + metrics[counter], 0).toLocaleString('en-US');
  const time = `Time: ${(milliseconds / 1000).toFixed(3)} s`;
  if (total('filesRead') === '0' && total('directoriesPruned') === '0') return time;
  return `${time}, files opened: ${total('filesRead')}, bytes read: ${total('bytesRead')}, directories pruned: ${total('directoriesPruned')}`;
}
