import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { CoppiceError, toCoppiceError } from '@coppice/core';
import { splitScript } from '@coppice/sql';
import { expandHome } from './home.ts';
import { utf8Text } from './utf8.ts';

export interface Script {
  readonly text: string;
  /** Given where it is one of several, which messages must tell apart. */
  readonly file?: string;
}

/** The SQL from the argument, the files or standard input. */
export async function readScripts(sql: string | undefined, files: readonly string[] = []): Promise<Script[]> {
  if (sql !== undefined && files.length > 0) throw usage('The SQL was given both as an argument and by --file.');
  if (files.length === 0) return [{ text: sql === undefined || sql === '-' ? await textIn('-') : sql }];
  if (files.length === 1) return [{ text: await textIn(files[0]) }];
  const scripts: Script[] = [];
  for (const file of files) scripts.push({ text: await textIn(file), file });
  // One of several may hold only comments.
  const withStatements = scripts.filter(({ text }) => splitScript(text).length > 0);
  return withStatements.length > 0 ? withStatements : scripts;
}

async function textIn(file: string): Promise<string> {
  if (file !== '-')
    return utf8Text(await readFile(expandHome(file)).catch((cause: Error) => unreadable(file, cause)), file);
  if (process.stdin.isTTY) throw usage('No SQL was given.');
  return utf8Text(await buffer(process.stdin), 'on standard input');
}

/** Calls `run` with each statement in turn. An error points into the script, not into its statement. */
export async function forEachStatement(
  { text, file }: Script,
  run: (sql: string, isLast: boolean, start: number) => Promise<void>,
): Promise<void> {
  const spans = splitScript(text);
  if (spans.length === 0) throw usage('The SQL holds no statement.');
  for (const [i, { start, end }] of spans.entries()) {
    try {
      await run(text.slice(start, end), i === spans.length - 1, start);
    } catch (error) {
      const { details } = toCoppiceError(error);
      if (details.span === undefined && file === undefined) throw error;
      const span = details.span && { start: start + details.span.start, end: start + details.span.end };
      const message = file === undefined ? details.message : `In ${file}: ${details.message}`;
      throw new CoppiceError({ ...details, message, span, sql: text });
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
