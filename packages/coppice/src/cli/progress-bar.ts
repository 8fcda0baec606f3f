import type { Progress } from '@coppice/executor';
import { ERASE_LINE } from './terminal.ts';

/** A query quicker than this shows no bar. */
const DELAY_MILLISECONDS = 500;
const FRAME_MILLISECONDS = 100;
const BAR_WIDTH = 30;

/** One line on a terminal, redrawn while a statement runs. */
export class ProgressBar {
  readonly #terminal: NodeJS.WritableStream;
  readonly #started = performance.now();
  readonly #timer = setInterval(() => this.#draw(), FRAME_MILLISECONDS).unref();
  #progress: Progress = { done: 0 };
  #visible = false;

  constructor(terminal: NodeJS.WritableStream) {
    this.#terminal = terminal;
  }

  update(progress: Progress): void {
    this.#progress = progress;
  }

  /** Removes the bar for good. */
  stop(): void {
    clearInterval(this.#timer);
    if (this.#visible) this.#terminal.write(ERASE_LINE);
    this.#visible = false;
  }

  #draw(): void {
    const elapsed = performance.now() - this.#started;
    if (elapsed < DELAY_MILLISECONDS) return;
    this.#visible = true;
    this.#terminal.write(ERASE_LINE + progressLine(this.#progress, elapsed));
  }
}

export function progressLine({ done, total }: Progress, milliseconds: number): string {
  const seconds = `${(milliseconds / 1000).toFixed(1)} s`;
  if (!total) return `Running: ${Math.round(done / 2 ** 20)} MB so far, ${seconds}`;
  const filled = Math.round((BAR_WIDTH * done) / total);
  return `${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)} ${Math.floor((100 * done) / total)}%  ${seconds}`;
}
