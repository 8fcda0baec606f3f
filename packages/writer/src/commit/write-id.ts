import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { types } from 'node:util';

// A write's id is `<start time>-<process id>-<machine>-<random>`, so that its staging folder tells who owns it.

const WRITE_ID = /^(\d+)-(\d+)-([\da-f]+)-[\da-f]+$/;
/** A write whose process cannot be seen to be gone is presumed dead at this age. */
const LONGEST_WRITE_MILLISECONDS = 7 * 24 * 3600 * 1000;

/** This process's writes that ended without removing their staging folder. */
const abandoned = new Set<string>();

export function newWriteId(): string {
  return `${Date.now()}-${process.pid}-${machine()}-${crypto.randomUUID().slice(-12)}`;
}

export function markAbandoned(write: string): void {
  abandoned.add(write);
}

/** Whether a write will never stage or commit anything more. */
export function isDead(write: string): boolean {
  const match = WRITE_ID.exec(write);
  if (match === null) return false;
  const [, started, pid, owner] = match;
  if (abandoned.has(write) || Date.now() - Number(started) > LONGEST_WRITE_MILLISECONDS) return true;
  return owner === machine() && !isRunning(Number(pid));
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 only asks.
    return process.kill(pid, 0);
  } catch (error) {
    return !(types.isNativeError(error) && 'code' in error && error.code === 'ESRCH');
  }
}

/** Equal where process ids mean the same. Containers may share a host name and still number their processes apart. */
function machine(): string {
  const { createHash } = process.getBuiltinModule('node:crypto');
  return createHash('sha256').update(`${hostname()} ${pidNamespace()}`).digest('hex').slice(0, 12);
}

function pidNamespace(): string {
  try {
    return readlinkSync('/proc/self/ns/pid');
  } catch {
    return '';
  }
}
