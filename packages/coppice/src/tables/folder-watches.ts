import type { Access } from '@coppice/core';
import { hasGlobSyntax, overlaps, realLocation } from '@coppice/storage';

/** Tells whether the connection has changed some folders since it was made. */
export interface FolderWatch {
  readonly locations: readonly string[];
  changed: boolean;
}

/** Held weakly, since a cached DataFrame that is garbage never says so. */
export class FolderWatches {
  readonly #watches = new Set<WeakRef<FolderWatch>>();
  #notices = 0;

  /** A moment, for a watch whose folders will be known only once they are being read. */
  get now(): number {
    return this.#notices;
  }

  /** What has changed since that moment is no longer known, so any change counts. */
  add(locations: readonly string[], since: number): FolderWatch {
    for (const each of this.#watches) if (each.deref()?.changed !== false) this.#watches.delete(each);
    const watch = { locations, changed: locations.length > 0 && since !== this.now };
    this.#watches.add(new WeakRef(watch));
    return watch;
  }

  get locations(): string[] {
    return [...this.#watches].flatMap((each) => each.deref()?.locations ?? []);
  }

  /** Any location but these may have changed. */
  notify(unaffected: ReadonlySet<string>): void {
    this.#notices++;
    for (const each of this.#watches) {
      const watch = each.deref();
      if (watch?.locations.some((location) => !unaffected.has(location))) watch.changed = true;
    }
  }
}

/** The locations of tables that can have no files in the folder, whatever links lead to either. */
export async function apartFrom(
  folder: string,
  locations: readonly string[],
  access: Access | undefined,
): Promise<Set<string>> {
  const real = await realLocation(folder, access);
  const apart = new Set<string>();
  for (const location of new Set(locations)) {
    if (hasGlobSyntax(location) || overlaps(location, folder)) continue;
    if (!overlaps(await realLocation(location, access), real)) apart.add(location);
  }
  return apart;
}
