import { createInterface } from 'node:readline';
import { CoppiceError, toCoppiceError } from '@coppice/core';
import { isDotCommand, runDotCommand } from './dot-commands.ts';
import type { Runner } from './runner.ts';
import { StatementBuffer } from './statement-buffer.ts';

/** Answers each statement as soon as it has arrived. The first error ends the shell, as it ends a script. */
export async function runPiped(runner: Runner): Promise<void> {
  const buffer = new StatementBuffer();
  let lineNumber = 0;
  try {
    for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
      lineNumber++;
      if (buffer.text === '' && isDotCommand(line)) await runDotCommand(line, runner);
      else for (const sql of buffer.add(line)) await runner.run(sql);
      if (runner.hasQuit) return;
    }
    for (const sql of buffer.take()) await runner.run(sql);
  } catch (error) {
    const { details } = toCoppiceError(error);
    throw new CoppiceError({ ...details, message: `${details.message} The input was read up to line ${lineNumber}.` });
  }
}
