import { childPath, type Storage } from '@coppice/storage';
import type { Witness } from '../request.ts';
import { Target, type TargetFile } from './target.ts';

/** Where the walk fails there is none, which makes a write check more. Its own walk then reports the fault. */
export async function witnessIn(location: string, storage: Storage, signal: AbortSignal): Promise<Witness> {
  return witnessOf(location, await new Target(storage, location, signal).firstFile().catch(() => undefined));
}

export function witnessOf(location: string, file: TargetFile | undefined): Witness {
  return { path: file && childPath(location, file.path) };
}
