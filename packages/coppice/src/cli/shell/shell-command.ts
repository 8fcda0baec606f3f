import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ScriptFlags } from '../commands.ts';
import { closeOnInterrupt, openSession } from '../open-session.ts';
import { History } from './history.ts';
import { InteractiveShell } from './interactive.ts';
import { runPiped } from './piped.ts';
import { Runner } from './runner.ts';

export interface ShellFlags extends ScriptFlags {
  /** False after `--no-history`. */
  readonly history?: string | false;
}

export async function shellCommand(flags: ShellFlags): Promise<void> {
  const session = await openSession(flags);
  const interactive = Boolean(process.stdin.isTTY);
  const runner = new Runner(session, flags, interactive);
  try {
    if (!interactive) return await runPiped(runner, closeOnInterrupt(session));
    process.stderr.write('End a statement with a semicolon. Type .help for help, and Ctrl-D to leave.\n');
    const { history = join(homedir(), '.coppice_history') } = flags;
    await new InteractiveShell(session, runner, new History(history || undefined)).run();
  } finally {
    // Whatever feeds it may still hold its end open.
    process.stdin.destroy();
  }
}
