import { addAbortSignal } from 'node:stream';
import { CoppiceError, cancelled, toCoppiceError } from '@coppice/core';
import { isDotCommand, runDotCommand } from './dot-commands.ts';
import type { Runner } from './runner.ts';
import { StatementBuffer } from './statement-buffer.ts';

/** Answers each statement as soon as it has arrived. The first error ends the shell, as it ends a script. */
export async function runPiped(runner: Runner, interrupt: AbortSignal): Promise<void> {
  interrupt.addEventListener('abort', () => runner.cancel());
  const buffer = new StatementBuffer();
  let lineNumber = 0;
  try {
    for await (const line of linesOf(addAbortSignal(interrupt, process.stdin).setEncoding('utf8'))) {
      lineNumber++;
      if (buffer.text === '' && isDotCommand(line)) await runDotCommand(line, runner);
      else for (const sql of buffer.add(line)) await runner.run(sql);
      if (runner.hasQuit) return;
    }
    for (const sql of buffer.take()) await runner.run(sql);
  } catch (error) {
    const { details } = interrupt.aborted ? cancelled(interrupt.reason) : toCoppiceError(error);
    throw new CoppiceError({ ...details, message: `${details.message} The input was read up to line ${lineNumber}.` });
  }
}

/** Only a line feed ends a line. A carriage return stays in it, since it may be part of a string. */
async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let begun = '';
  for await (const chunk of chunks) {
    const lines = chunk.split('\n');
    lines[0] = begun + lines[0];
    begun = lines.pop() ?? '';
    yield* lines;
  }
  if (begun !== '') yield begun;
}
