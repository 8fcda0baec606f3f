import { addAbortSignal } from 'node:stream';
import { CoppiceError, cancelled, toCoppiceError } from '@coppice/core';
import { utf8Text } from '../utf8.ts';
import { isDotCommand, runDotCommand } from './dot-commands.ts';
import type { Runner } from './runner.ts';
import { StatementBuffer } from './statement-buffer.ts';

/** Answers each statement as soon as it has arrived. The first error ends the shell, as it ends a script. */
export async function runPiped(runner: Runner, interrupt: AbortSignal): Promise<void> {
  interrupt.addEventListener('abort', () => runner.cancel());
  const buffer = new StatementBuffer();
  let lineNumber = 0;
  try {
    for await (const bytes of linesOf(addAbortSignal(interrupt, process.stdin))) {
      lineNumber++;
      const line = utf8Text(bytes, 'on standard input');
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
async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const begun: Buffer[] = [];
  for await (let chunk of chunks) {
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n')) {
      yield Buffer.concat([...begun.splice(0), chunk.subarray(0, end)]);
      chunk = chunk.subarray(end + 1);
    }
    if (chunk.length > 0) begun.push(chunk);
  }
  if (begun.length > 0) yield Buffer.concat(begun);
}
