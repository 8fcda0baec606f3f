/** An item of a sample, which stands for `weight` items. */
export interface Weighted<T> {
  readonly item: T;
  readonly weight: number;
}

const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/**
 * Where a sample's `k`th pick falls, from `k` up to `k + 1`. An even stride would meet the same region on every
 * day, and chance would give another report on every run.
 */
export function pickPoint(k: number): number {
  return k + (((k + 1) * GOLDEN_RATIO) % 1);
}

/** About `count` of the items, in order and spread over all of them, each as likely as it is large. */
export function sampleOf<T>(items: readonly T[], count: number, sizeOf: (item: T) => number = () => 1): Weighted<T>[] {
  if (items.length <= count) return items.map((item) => ({ item, weight: 1 }));
  const step = sum(items, sizeOf) / count;
  const sample: Weighted<T>[] = [];
  let [position, picks] = [0, 0];
  for (const item of items) {
    const chance = sizeOf(item) / step;
    if (chance >= 1) {
      sample.push({ item, weight: 1 });
      continue;
    }
    position += chance;
    const before = picks;
    while (pickPoint(picks) < position) picks++;
    if (picks > before) sample.push({ item, weight: (picks - before) / chance });
  }
  return sample;
}

export function sum<T>(items: readonly T[], numberOf: (item: T) => number): number {
  return items.reduce((total, item) => total + numberOf(item), 0);
}

export function groupedBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): T[][] {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.get(key)?.push(item) === undefined) groups.set(key, [item]);
  }
  return [...groups.values()];
}
