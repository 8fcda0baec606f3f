const WORDS = 624;
const SHIFT = 397;

/** Version 4 UUIDs, as Spark draws them for its first partition: from the 32-bit Mersenne Twister. */
export function seededUuids(seed: bigint): () => string {
  const next = twister([seed >> 32n, seed].map((half) => Number(BigInt.asIntN(32, half))));
  const hex = (word: number): string => (word >>> 0).toString(16).padStart(8, '0');
  return () => {
    const digits =
      hex(next()) + hex((next() & ~0xf000) | 0x4000) + hex((next() & 0x3fffffff) | 0x80000000) + hex(next());
    return digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  };
}

function twister(key: readonly number[]): () => number {
  const state = initialState(key);
  let at = WORDS - 1;
  return () => {
    at = (at + 1) % WORDS;
    const joined = (state[at] & 0x80000000) | (state[(at + 1) % WORDS] & 0x7fffffff);
    state[at] = state[(at + SHIFT) % WORDS] ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    let word = state[at] ^ (state[at] >>> 11);
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return word ^ (word >>> 18);
  };
}

function initialState(key: readonly number[]): Int32Array {
  const state = new Int32Array(WORDS);
  const spread = (i: number, factor: number): number => Math.imul(state[i - 1] ^ (state[i - 1] >>> 30), factor);
  state[0] = 19_650_218;
  for (let i = 1; i < WORDS; i++) state[i] = spread(i, 1_812_433_253) + i;
  let at = 1;
  const stir = (factor: number, addend: number): void => {
    state[at] = (state[at] ^ spread(at, factor)) + addend;
    if (++at === WORDS) [state[0], at] = [state[WORDS - 1], 1];
  };
  for (let i = 0; i < WORDS; i++) stir(1_664_525, key[i % key.length] + (i % key.length));
  for (let i = 1; i < WORDS; i++) stir(1_566_083_941, -at);
  state[0] = 0x80000000;
  return state;
}
