/**
 * Parentheses are common in names and are not wildcards in Spark, and fast-glob overlooks a bare `?`
 * in a directory's name. Written as classes of characters, both mean what they should.
 */
export function inFastGlobSyntax(pattern: string): string {
  return pattern.replace(/\[[^\]]+\]|[()|?]/g, (token) =>
    token === '?' ? '[^/]' : token.length > 1 ? token : `[${token}]`,
  );
}
