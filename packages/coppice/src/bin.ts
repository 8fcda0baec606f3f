#!/usr/bin/env node
import { requireCached } from './cli/compile-cache.ts';

/** The bundle of cli/main.ts, which the build names by its content. */
declare const COMMAND_BUNDLE: string;

function reportStall(): void {
  process.stderr.write('INTERNAL_ERROR: The command stopped before it had finished.\n');
  process.exitCode = 1;
}

process.once('beforeExit', reportStall);
const command = requireCached(import.meta.dirname, COMMAND_BUNDLE);
await (command.exports as typeof import('./cli/main.ts')).main(process.argv);
process.off('beforeExit', reportStall);
// Only a run that went all the way has compiled what the next will need.
if (!process.exitCode) command.save(process.argv.slice(2));
