/** The patterns that a pattern's braces stand for, in order. */
export function* alternativesOf(pattern: string): Generator<string> {
  const open = pattern.indexOf('{');
  const cuts = [open];
  for (let at = open + 1, depth = 1; open >= 0 && at < pattern.length; at++) {
    if (pattern[at] === '{') depth++;
    if (pattern[at] === '}') depth--;
    if (depth === 0 || (depth === 1 && pattern[at] === ',')) cuts.push(at);
    if (depth > 0) continue;
    for (let i = 1; i < cuts.length; i++)
      yield* alternativesOf(pattern.slice(0, open) + pattern.slice(cuts[i - 1] + 1, cuts[i]) + pattern.slice(at + 1));
    return;
  }
  yield pattern;
}
