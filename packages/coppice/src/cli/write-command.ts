import { BIGINT, CoppiceError } from '@coppice/core';
import { type LayoutOptions, pathWriteOf } from '../api/write-options.ts';
import { rowsOutcome } from '../session/outcome.ts';
import { runScript, type ScriptFlags } from './commands.ts';

interface WriteFlags extends ScriptFlags, Omit<LayoutOptions, 'format'> {
  readonly to: string;
  readonly using?: LayoutOptions['format'];
}

const COUNTS = ['rows', 'files', 'bytes', 'partitions', 'filesRemoved'] as const;

/** Writes the rows of the script's last statement, and prints what it did. */
export async function writeCommand(sql: string | undefined, flags: WriteFlags): Promise<void> {
  const write = pathWriteOf(flags.to, { ...flags, format: flags.using });
  let hasWritten = false;
  await runScript(sql, flags, async (session, statement, options, isLast) => {
    if (!isLast) return session.run(statement, options);
    const summary = await session.write(statement, write, options);
    hasWritten = true;
    const fields = COUNTS.map((name) => ({ name, type: BIGINT }));
    // A cluster that commits by itself does not tell them.
    const counts = COUNTS.map((name) => (Number.isNaN(summary[name]) ? null : BigInt(summary[name])));
    return { ...rowsOutcome(fields, [counts]), written: summary, warnings: () => summary.warnings };
  });
  // A statement that changes only the session takes effect without being answered.
  if (hasWritten) return;
  const message = 'The last statement is not a query, so nothing was written.';
  throw new CoppiceError({ code: 'INVALID_ARGUMENT', message, hint: 'End the script with a SELECT.' });
}
