/** Choices that depend on nothing but a seed. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed ^ (seed >>> 15), 0x2c1b3c6d);
  }

  /** From 0 up to but without `limit`. A Weyl sequence, mixed by MurmurHash3's finalizer. */
  below(limit: number): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return Math.floor((((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32) * limit);
  }

  oneIn(chances: number): boolean {
    return this.below(chances) === 0;
  }

  pick<T>(items: ArrayLike<T>): T {
    return items[this.below(items.length)];
  }

  /** Applies one of the changes, and by chance more: each is half as likely as the one before. */
  mutate<T>(value: T, changes: readonly ((value: T) => T)[]): T {
    const changed = this.pick(changes)(value);
    return this.oneIn(2) ? changed : this.mutate(changed, changes);
  }
}
