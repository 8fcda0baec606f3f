#!/usr/bin/env node
import { main } from './cli/main.ts';

function reportStall(): void {
  process.stderr.write('INTERNAL_ERROR: The command stopped before it had finished.\n');
  process.exitCode = 1;
}

// With a top-level await, the bundler would move all that lazy modules share into more files for each start to load.
process.once('beforeExit', reportStall);
main(process.argv).then(() => process.off('beforeExit', reportStall));
