import { toCoppiceError } from '@coppice/core';
import { createProgram } from './program.ts';
import { printError } from './terminal.ts';

const EXIT_FAILED = 1;
const EXIT_INTERRUPTED = 130;

export async function main(argv: readonly string[]): Promise<void> {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // The reader has all that it wants, as with `| head`.
    if (error.code === 'EPIPE') process.exit();
    process.stderr.write(`Cannot write the result: ${error.message}\n`);
    process.exit(EXIT_FAILED);
  });
  try {
    await createProgram().parseAsync(argv.map(asOperand));
  } catch (error) {
    printError(error);
    process.exitCode = toCoppiceError(error).code === 'OPERATION_CANCELED' ? EXIT_INTERRUPTED : EXIT_FAILED;
  }
}

/** SQL that begins with a comment would be taken for an option. */
function asOperand(argument: string): string {
  return /^--[^=\s]*\s/.test(argument) ? ` ${argument}` : argument;
}
