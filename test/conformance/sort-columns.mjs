const LAST_ORDER = /\bORDER\s+BY\s+([\w\s,]+?)(?:\s+(?:LIMIT|OFFSET)\s+\d+)*\s*;?\s*$/i;
const SORT_KEY = /^\s*(\w+)(?:\s+(?:ASC|DESC))?(?:\s+NULLS\s+(?:FIRST|LAST))?\s*$/i;

/**
 * The positions of the columns whose order a query fixes: rows that tie in them may fall either way.
 * Where a key is not simply a column of the result, ties cannot be told, and every column counts.
 */
export function sortColumns(sql, names) {
  const all = [...names.keys()];
  const positionsOf = (key = '') =>
    all.filter((i) => (/^\d+$/.test(key) ? i + 1 === Number(key) : names[i].toLowerCase() === key.toLowerCase()));
  const keys = LAST_ORDER.exec(sql)?.[1].split(',');
  const positions = keys?.map((key) => positionsOf(SORT_KEY.exec(key)?.[1]));
  return positions?.every((found) => found.length === 1) ? positions.flat() : all;
}
