/** So many entries are spread in a few milliseconds. */
const MOST_IN_ONE_SHARD = 16_384;
const SHARD_BITS = 8;

/**
 * A map for millions of keys. A `Map` grows by moving all its entries in one step, which takes 100 ms at a million.
 * So once there are many keys they are spread over many maps, at the cost of a second hash.
 */
export class LargeMap<V> {
  #shards = [new Map<string, V>()];

  get(key: string): V | undefined {
    return this.#shardOf(key).get(key);
  }

  set(key: string, value: V): void {
    const shard = this.#shardOf(key).set(key, value);
    if (this.#shards.length > 1 || shard.size < MOST_IN_ONE_SHARD) return;
    this.#shards = Array.from({ length: 1 << SHARD_BITS }, () => new Map());
    for (const entry of shard) this.set(...entry);
  }

  /** Sets a key that is not there yet, and says whether it did. */
  add(key: string, value: V): boolean {
    if (this.#shardOf(key).has(key)) return false;
    this.set(key, value);
    return true;
  }

  #shardOf(key: string): Map<string, V> {
    return this.#shards[this.#shards.length === 1 ? 0 : hashOf(key) >>> (32 - SHARD_BITS)];
  }
}

/** Its top bits depend on every character. */
function hashOf(key: string): number {
  let hash = 0;
  for (let i = 0; i < key.length; i++) hash = Math.imul(hash ^ key.charCodeAt(i), 0x9e3779b1);
  return hash;
}
