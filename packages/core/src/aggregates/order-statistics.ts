/** A stretch this short is sorted outright. */
const SHORT = 512;

/**
 * Gives the value at any position of the ascending order, with NaN last, and rearranges `values` only as far as that
 * needs. A whole sort would take several times as long, and being native could not be stopped by a cancel.
 */
export function orderStatistics(values: Float64Array): (position: number) => number {
  const numbers = values.length > SHORT ? withNaNsLast(values) : values.length;
  /** Ascending places, before each of which no value is greater than any after it. */
  const cuts = [0, numbers];
  const sortedFrom = new Set<number>();
  return (position) => {
    if (position >= numbers) return Number.NaN;
    let next = cuts.findIndex((cut) => cut > position);
    // Past this many cuts the pivots are unlucky, and sorting keeps the time from becoming quadratic.
    for (let cutsLeft = 2 * Math.log2(numbers); !sortedFrom.has(cuts[next - 1]); cutsLeft--) {
      const stretch = values.subarray(cuts[next - 1], cuts[next]);
      if (stretch.length <= SHORT || cutsLeft < 0) {
        stretch.sort();
        sortedFrom.add(cuts[next - 1]);
      } else {
        cuts.splice(next, 0, cuts[next - 1] + partition(stretch));
        if (cuts[next] <= position) next++;
      }
    }
    return values[position];
  };
}

/** Returns how many are not NaN. */
function withNaNsLast(values: Float64Array): number {
  let count = 0;
  for (let i = 0; i < values.length; i++) if (!Number.isNaN(values[i])) values[count++] = values[i];
  values.fill(Number.NaN, count);
  return count;
}

/** Hoare's, which also splits equal values evenly. Returns the length of the lower part. Neither part is empty. */
function partition(values: Float64Array): number {
  const { length } = values;
  const pivot = Float64Array.of(values[length >> 2], values[length >> 1], values[length - (length >> 2)]).sort()[1];
  for (let low = 0, high = length - 1; ; low++, high--) {
    while (values[low] < pivot) low++;
    while (values[high] > pivot) high--;
    if (low >= high) return low;
    const lower = values[high];
    values[high] = values[low];
    values[low] = lower;
  }
}
