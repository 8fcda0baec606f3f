import type { Hasher } from './hasher.ts';

function rotated(value: number, by: number): number {
  return (value << by) | (value >>> (32 - by));
}

function scrambled(word: number): number {
  return Math.imul(rotated(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593);
}

function mix(hash: number, word: number): number {
  return (Math.imul(rotated(hash ^ scrambled(word), 13), 5) + 0xe6546b64) | 0;
}

function finish(mixed: number, length: number): number {
  let hash = mixed ^ length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

/** 32-bit MurmurHash3 as Spark has it, which departs from the standard in taking each last byte as a signed word. */
export const MURMUR3: Hasher<number> = {
  int: (value, seed) => finish(mix(seed, value), 4),
  long: (value, seed) => finish(mix(mix(seed, Number(BigInt.asIntN(32, value))), Number(value >> 32n)), 8),
  bytes(value, seed) {
    let hash = seed;
    let at = 0;
    for (; at + 4 <= value.length; at += 4) hash = mix(hash, value.readInt32LE(at));
    for (; at < value.length; at++) hash = mix(hash, value.readInt8(at));
    return finish(hash, value.length);
  },
};

/** The standard one with a seed of 0, by which Iceberg assigns buckets. */
export function standardMurmur3(value: Buffer): number {
  let hash = 0;
  let at = 0;
  for (; at + 4 <= value.length; at += 4) hash = mix(hash, value.readInt32LE(at));
  if (at < value.length) hash ^= scrambled(value.readUIntLE(at, value.length - at));
  return finish(hash, value.length);
}
