import { homedir } from 'node:os';
import { join } from 'node:path';

/** No shell sees the path of `.read`, and most leave the tilde alone after a `=`, as in `--table name=~/path`. */
export function expandHome(path: string): string {
  return path.startsWith('~/') ? join(homedir(), path.slice(2)) : path;
}
