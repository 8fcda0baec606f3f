import { shellTests } from '../support/terminal.ts';

// Node cannot open a pseudo-terminal, and Python can.
const IN_A_TERMINAL = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';

shellTests(['python3', '-c', IN_A_TERMINAL, process.execPath]);
