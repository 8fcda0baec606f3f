/** Copies forward in whole words. The source must not lie less than a word before the target. */
export function copyWords(target: usize, source: usize, length: usize): void {
  for (let at: usize = 0; at < length; at += 16) v128.store(target + at, v128.load(source + at));
}

/** Repeats earlier output. A distance shorter than the length repeats a pattern. */
export function copyMatch(target: usize, distance: usize, length: usize): void {
  const source = target - distance;
  const end = target + length;
  // Each copy doubles the pattern, until a whole word of it can be read.
  while (target - source < 16 && target < end) {
    v128.store(target, v128.load(source));
    target += target - source;
  }
  if (target < end) copyWords(target, source, end - target);
}

export function copyBytes(target: usize, source: usize, length: usize): void {
  memory.copy(target, source, length);
}
