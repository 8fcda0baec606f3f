import { CoppiceError, toCoppiceError } from '@coppice/core';

/** Thrown where a file's bytes are wrong. `inFile` makes it an error that names the file. */
export class Malformed extends Error {}

export function check(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new Malformed(problem);
}

/** A size that is past one of our limits, which a sound file could be. */
class Excessive extends Malformed {}

export function checkLimit(size: number, limit: number, unit: string): void {
  if (size > limit) throw new Excessive(`${size} ${unit}, and the limit is ${limit}`);
}

const LIMIT_HINT = 'Unless it is damaged, rewrite it in smaller pages and files, or with less nesting.';
const DAMAGE_HINT = 'Restore the file, or move it out of the table.';

export function unreadable(code: string, path: string, problem: string, hint = DAMAGE_HINT): CoppiceError {
  return new CoppiceError({
    code: `FAILED_READ_FILE.${code}`,
    message: `Cannot read ${path}: ${problem}.`,
    path,
    hint,
  });
}

/** `part` is what was being read, such as "its footer". */
export function inFile(error: unknown, path: string, part: string, code = 'NO_HINT'): CoppiceError {
  if (error instanceof Excessive) return unreadable(code, path, `${part} has ${error.message}`, LIMIT_HINT);
  if (error instanceof Malformed) return unreadable(code, path, `${part} is damaged (${error.message})`);
  return toCoppiceError(error).withContext({ path });
}
