import { hasGlobSyntax, overlaps } from '@coppice/storage';

/** Tells whether the connection has changed some folders since it was made. */
export interface FolderWatch {
  readonly locations: readonly string[];
  changed: boolean;
}

/** Held weakly, since a cached DataFrame that is garbage never says so. */
export class FolderWatches {
  readonly #watches = new Set<WeakRef<FolderWatch>>();

  add(locations: readonly string[]): FolderWatch {
    for (const each of this.#watches) if (each.deref()?.changed !== false) this.#watches.delete(each);
    const watch = { locations, changed: false };
    this.#watches.add(new WeakRef(watch));
    return watch;
  }

  /** With no folder named, any may have changed. */
  notify(folder?: string): void {
    for (const each of this.#watches) {
      const watch = each.deref();
      if (watch?.locations.some((location) => isAffected(location, folder))) watch.changed = true;
    }
  }
}

/** Whether a table at this location may have files in the folder. */
export function isAffected(location: string, folder: string | undefined): boolean {
  return folder === undefined || hasGlobSyntax(location) || overlaps(location, folder);
}
