import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const project = resolve(import.meta.dirname, '../..');

const TIMEOUT_MILLISECONDS = 600_000;

/** A user's folder, outside the checkout. */
export class Consumer {
  constructor(directory) {
    this.directory = directory;
    mkdirSync(directory);
    this.write('package.json', '{ "private": true }');
  }

  write(name, text) {
    writeFileSync(join(this.directory, name), text);
  }

  install(...specifiers) {
    this.run('npm', 'install', '--no-audit', '--no-fund', ...specifiers);
  }

  bin(name) {
    return join(this.directory, 'node_modules/.bin', name);
  }

  attempt(command, ...args) {
    return attempt(this.directory, command, args);
  }

  run(command, ...args) {
    return run(this.directory, command, ...args);
  }
}

function attempt(cwd, command, args) {
  const env = { ...process.env, NO_COLOR: '1' };
  const ended = spawnSync(command, args, { cwd, env, input: '', encoding: 'utf8', timeout: TIMEOUT_MILLISECONDS });
  if (ended.error) throw ended.error;
  return { status: ended.status, stdout: ended.stdout, output: ended.stdout + ended.stderr };
}

/** Gives the standard output of a command that must succeed. */
export function run(cwd, command, ...args) {
  const { status, stdout, output } = attempt(cwd, command, args);
  if (status !== 0) throw new Error(`${[command, ...args].join(' ')} ended with ${status}:\n${output}`);
  return stdout;
}
