import { toCoppiceError } from '@coppice/core';
import { closeSessions } from './open-session.ts';
import { createProgram } from './program.ts';
import { output, printError } from './terminal.ts';

const EXIT_FAILED = 1;
const EXIT_INTERRUPTED = 130;

export async function main(argv: readonly string[]): Promise<void> {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (output.isBroken) return;
    output.isBroken = true;
    // The reader has all that it wants, as with `| head`.
    if (error.code !== 'EPIPE') {
      process.stderr.write(`Cannot write the result: ${error.message}\n`);
      process.exitCode = EXIT_FAILED;
    }
    const { exitCode } = process;
    void closeSessions().then(() => process.exit(exitCode));
  });
  try {
    await createProgram().parseAsync(argv.map(asOperand));
  } catch (error) {
    if (output.isBroken) return;
    printError(error);
    process.exitCode = toCoppiceError(error).code === 'OPERATION_CANCELED' ? EXIT_INTERRUPTED : EXIT_FAILED;
  } finally {
    await closeSessions();
  }
}

/** SQL that begins with a comment would be taken for an option, in which blanks can only follow `name=`. */
function asOperand(argument: string): string {
  return /^--(?![a-z][\w-]*=)\S*\s/.test(argument) ? ` ${argument}` : argument;
}
