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
  /** For each watch that is being set up, the folders that have changed meanwhile. `undefined` stands for all. */
  readonly #missed = new Set<Set<string | undefined>>();

  /** Watches the folders that `plan` turns out to read, from before it began. */
  async around<Planned extends { readonly locations?: readonly string[] }>(
    plan: () => Promise<Planned>,
    access: Access | undefined,
  ): Promise<[Planned, FolderWatch]> {
    const missed = new Set<string | undefined>();
    this.#missed.add(missed);
    try {
      const planned = await plan();
      const { locations = [] } = planned;
      const watch = { locations, changed: false };
      for (const folder of missed) watch.changed ||= await touchesAny(folder, locations, access);
      for (const each of this.#watches) if (each.deref()?.changed !== false) this.#watches.delete(each);
      this.#watches.add(new WeakRef(watch));
      return [planned, watch];
    } finally {
      this.#missed.delete(missed);
    }
  }

  get locations(): string[] {
    return [...this.#watches].flatMap((each) => each.deref()?.locations ?? []);
  }

  /** A folder has changed, and with it perhaps any location but the `unaffected`. */
  notify(folder: string | undefined, unaffected: ReadonlySet<string>): void {
    for (const missed of this.#missed) missed.add(folder);
    for (const each of this.#watches) {
      const watch = each.deref();
      if (watch?.locations.some((location) => !unaffected.has(location))) watch.changed = true;
    }
  }
}

/** The locations of tables that can have no files in the folder, whatever links lead to either. */
export async function apartFrom(
  folder: string | undefined,
  locations: readonly string[],
  access: Access | undefined,
): Promise<Set<string>> {
  const apart = new Set<string>();
  if (folder === undefined) return apart;
  const real = await realLocation(folder, access);
  for (const location of new Set(locations)) {
    if (hasGlobSyntax(location) || overlaps(location, folder)) continue;
    if (!overlaps(await realLocation(location, access), real)) apart.add(location);
  }
  return apart;
}

export async function touchesAny(
  folder: string | undefined,
  locations: readonly string[],
  access: Access | undefined,
): Promise<boolean> {
  const apart = await apartFrom(folder, locations, access);
  return locations.some((location) => !apart.has(location));
}
