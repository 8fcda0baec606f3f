import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { CoppiceError, toCoppiceError } from '@coppice/core';
import { splitScript } from '@coppice/sql';
import { expandHome } from './home.ts';

/** The SQL from the argument, the file or standard input. */
export async function readScript(sql: string | undefined, file: string | undefined): Promise<string> {
  if (sql !== undefined && file !== undefined) throw usage('The SQL was given both as an argument and by --file.');
  if (sql !== undefined && sql !== '-') return sql;
  if (file !== undefined && file !== '-')
    return checkedText(await readFile(expandHome(file), 'utf8').catch((cause: Error) => unreadable(file, cause)), file);
  if (process.stdin.isTTY) throw usage('No SQL was given.');
  return checkedText(await text(process.stdin), 'on standard input');
}

/** Read as UTF-8, UTF-16 has a NUL within its first character, which may follow two bytes of byte order. */
function checkedText(script: string, source: string): string {
  if (!script.slice(0, 4).includes('\0')) return script;
  const message = `The script ${source} is not UTF-8. It has NUL bytes, as UTF-16 does.`;
  throw new CoppiceError({ code: 'INVALID_ARGUMENT', message, hint: 'Save it as UTF-8.' });
}

/** Calls `run` with each statement in turn. An error points into the script, not into its statement. */
export async function forEachStatement(
  script: string,
  run: (sql: string, isLast: boolean, start: number) => Promise<void>,
): Promise<void> {
  const spans = splitScript(script);
  if (spans.length === 0) throw usage('The SQL holds no statement.');
  for (const [i, { start, end }] of spans.entries()) {
    try {
      await run(script.slice(start, end), i === spans.length - 1, start);
    } catch (error) {
      const { details } = toCoppiceError(error);
      if (details.span === undefined) throw error;
      const span = { start: start + details.span.start, end: start + details.span.end };
      throw new CoppiceError({ ...details, span, sql: script });
    }
  }
}

function usage(message: string): CoppiceError {
  const hint = 'Give it once: as an argument, by --file, or on standard input.';
  return new CoppiceError({ code: 'INVALID_ARGUMENT', message, hint });
}

function unreadable(path: string, cause: Error): never {
  const message = `The script ${path} cannot be read: ${cause.message}.`;
  throw new CoppiceError({ code: 'FAILED_READ_FILE', message, path, hint: 'Check its path.' });
}
