import type { Key } from 'node:readline';
import { setImmediate, setTimeout } from 'node:timers/promises';

const [MARKS_ON, MARKS_OFF] = ['\x1b[?2004h', '\x1b[?2004l'];
const ESCAPE = 0x1b;

/** How long an unmarked paste may stall, as over a network, before it is taken to be over. */
const QUIET_MILLISECONDS = 500;
const POLL_MILLISECONDS = 10;

/**
 * Knows whether more of a paste may come, since a terminal delivers a long one in pieces.
 * Most terminals mark both ends of a paste when asked. In the others, it shows as several keys arriving at once.
 */
export class PasteWatch {
  #isBetweenMarks = false;
  #lastBurst = -Infinity;
  /** Whether the latest key came by itself. */
  isTyping = false;

  constructor() {
    process.stdin.on('data', (keys: Buffer) => {
      if (keys.length > 1 && keys[0] !== ESCAPE) this.#lastBurst = performance.now();
      this.isTyping = keys.length === 1 && !this.#isBetweenMarks;
    });
    // Ahead of the editor, which suspends the process at Ctrl-Z.
    process.stdin.prependListener('keypress', (_: unknown, { name, ctrl }: Key) => {
      if (name === 'paste-start') this.#isBetweenMarks = true;
      // Ctrl-C is the way out, should the closing mark be lost.
      else if (name === 'paste-end' || (ctrl && name === 'c')) this.#isBetweenMarks = false;
      else if (ctrl && name === 'z') this.stop();
    });
    process.once('exit', () => this.stop());
  }

  get isBetweenMarks(): boolean {
    return this.#isBetweenMarks;
  }

  start(): void {
    tellTerminal(MARKS_ON);
  }

  stop(): void {
    this.#isBetweenMarks = false;
    tellTerminal(MARKS_OFF);
  }

  async ended(): Promise<void> {
    do {
      await setTimeout(POLL_MILLISECONDS);
      // Timers run before input is read, so after a busy spell the silence may be only our own.
      await setImmediate();
    } while (this.#isBetweenMarks || performance.now() - this.#lastBurst < QUIET_MILLISECONDS);
  }
}

function tellTerminal(sequence: string): void {
  if (process.stderr.isTTY && process.env.TERM !== 'dumb') process.stderr.write(sequence);
}
