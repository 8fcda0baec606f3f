import { mkdtempSync, rmSync } from 'node:fs';
import { lstat, mkdir, opendir, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';

const live = new Set<string>();

/** Another host's processes cannot be seen from here, so its folders must be told apart. */
function hostPrefix(): string {
  return `coppice-spill-${encodeURIComponent(hostname())}-`;
}

export async function prepareSpillRoot(root: string): Promise<void> {
  await mkdir(root, { recursive: true });
  // A shared temporary folder may let its users write but not list.
  await Promise.allSettled([removeOrphans(root)]);
}

/**
 * A new folder that only this user can enter, which lasts no longer than the process.
 * It is made at once, so that there is no moment at which it exists and nobody could remove it.
 */
export function createSpillFolder(root: string): string {
  const folder = mkdtempSync(join(root, `${hostPrefix()}${process.pid}-`));
  if (live.size === 0) process.on('exit', removeAll);
  live.add(folder);
  return folder;
}

export function removeSpillFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // Windows refuses while a worker still reads. It is tried again at exit.
    return;
  }
  live.delete(folder);
  if (live.size === 0) process.off('exit', removeAll);
}

function removeAll(): void {
  for (const folder of live) removeSpillFolder(folder);
}

const NAMES_PER_READ = 1024;

/** Removes what killed processes left. Those of other users cannot be removed, and stay. */
async function removeOrphans(root: string): Promise<void> {
  const prefix = hostPrefix();
  const names: string[] = [];
  for await (const { name } of await opendir(root, { bufferSize: NAMES_PER_READ })) {
    if (name.startsWith(prefix)) names.push(name);
  }
  await Promise.allSettled(
    names.map(async (name) => {
      const owner = /^(\d+)-\w{6}$/.exec(name.slice(prefix.length));
      const folder = join(root, name);
      if (owner && (await isOrphan(folder, Number(owner[1])))) await rm(folder, { recursive: true, force: true });
    }),
  );
}

/** File times can be this coarse. */
const CLOCK_SLACK_MILLISECONDS = 2000;

async function isOrphan(folder: string, pid: number): Promise<boolean> {
  // A restarted container gives its process the same number as before.
  if (pid === process.pid)
    return (await lstat(folder)).mtimeMs < Date.now() - 1000 * process.uptime() - CLOCK_SLACK_MILLISECONDS;
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return error instanceof Error && 'code' in error && error.code === 'ESRCH';
  }
}
