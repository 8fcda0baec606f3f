/**
 * One SQL value, whose meaning depends on its type.
 *
 * | Type | Value |
 * | --- | --- |
 * | TINYINT, SMALLINT, INT, FLOAT, DOUBLE | number |
 * | DATE; year-month interval | number of days since 1970; of months |
 * | BIGINT; DECIMAL | bigint; the unscaled bigint |
 * | TIMESTAMP, TIMESTAMP_NTZ, day-time interval | bigint of microseconds |
 * | BOOLEAN; STRING; BINARY | boolean; string; Uint8Array |
 * | ARRAY; STRUCT; MAP | array of elements; of fields in order; of `[key, value]` pairs |
 */
export type Value = null | boolean | number | bigint | string | Uint8Array | readonly Value[];

/** Spark's total order on two values of one type: NULL first, NaN last, both zeros equal, strings by code point. */
export function compareValues(a: Value, b: Value): number {
  if (a === null || b === null) return Number(a !== null) - Number(b !== null);
  if (typeof a === 'number' && typeof b === 'number') return compareNumbers(a, b);
  if (typeof a === 'string' && typeof b === 'string') return compareStrings(a, b);
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  if (Array.isArray(a) && Array.isArray(b)) return compareLists(a, b);
  return a < b ? -1 : a > b ? 1 : 0;
}

export function compareNumbers(a: number, b: number): number {
  if (a < b) return -1;
  if (a > b) return 1;
  return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

/** Code point order, which is UTF-8's. JavaScript's `<` puts surrogates before U+E000 to U+FFFF. */
export function compareStrings(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const [x, y] = [a.charCodeAt(i), b.charCodeAt(i)];
    if (x !== y) return Math.sign(codeUnitRank(x) - codeUnitRank(y));
  }
  return Math.sign(a.length - b.length);
}

/** JavaScript's own order, which is quicker where any order will do. */
export function compareCodeUnits(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

function codeUnitRank(unit: number): number {
  return unit >= 0xd800 && unit < 0xe000 ? unit + 0x10000 : unit;
}

function compareLists(a: readonly Value[], b: readonly Value[]): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const order = compareValues(a[i], b[i]);
    if (order !== 0) return order;
  }
  return Math.sign(a.length - b.length);
}

/** A text that two values of one type share exactly when `compareValues` finds them equal. */
export function valueKey(value: Value): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (value instanceof Uint8Array) return `x${Buffer.from(value).toString('hex')}`;
  return Array.isArray(value) ? `[${value.map(valueKey).join()}]` : String(value);
}

/** The same for a `Set` or a `Map`, which takes NaN to equal itself and the two zeros to be one, as SQL does. */
export function setKey(value: Value): unknown {
  return typeof value === 'object' && value !== null ? valueKey(value) : value;
}

/** As `valueKey`, but it tells the two zeros apart, at any depth. */
export function literalKey(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(literalKey).join()}]`;
  return Object.is(value, -0) ? '-0' : valueKey(value);
}

/** Bytes that are not UTF-8 become U+FFFD in a value, which then sorts and hashes unlike the row that it came from. */
export function mayBeMisread(value: Value): boolean {
  return typeof value === 'string' ? value.includes('\uFFFD') : Array.isArray(value) && value.some(mayBeMisread);
}
