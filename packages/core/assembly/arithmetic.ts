/**
 * Writes `a * aFactor + b * bFactor`, or with `multiplies` the product of those terms, and then adds `zero`.
 * A step is 8 for a column of doubles, and 0 for a constant that is stored twice. There are at least two rows.
 * False if a term or a result is NaN, or above `limit` in magnitude.
 */
export function combineDoubles(
  a: usize,
  aStep: u32,
  aFactor: f64,
  b: usize,
  bStep: u32,
  bFactor: f64,
  multiplies: bool,
  zero: f64,
  limit: f64,
  count: u32,
  output: usize,
): bool {
  const limits = f64x2.splat(limit);
  let fits = i64x2.splat(-1);
  for (let next: u32 = 0; next < count; next += 2) {
    // The last pair overlaps the one before, so that padding is never judged.
    const row = min(next, count - 2);
    const left = f64x2.mul(v128.load(a + aStep * row), f64x2.splat(aFactor));
    const right = f64x2.mul(v128.load(b + bStep * row), f64x2.splat(bFactor));
    const result = f64x2.add(multiplies ? f64x2.mul(left, right) : f64x2.add(left, right), f64x2.splat(zero));
    v128.store(output + 8 * row, result);
    // A NaN in either term is one in the result too, which `pmax` keeps as its first operand.
    const largest = f64x2.pmax(f64x2.abs(result), f64x2.pmax(f64x2.abs(left), f64x2.abs(right)));
    fits = v128.and(fits, f64x2.le(largest, limits));
  }
  return i64x2.all_true(fits);
}
