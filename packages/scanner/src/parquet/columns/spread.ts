import {
  addressOf,
  allRows,
  bytesVector,
  dictionaryVector,
  float64Vector,
  gatherBytes,
  int32Vector,
  kernelFloat64s,
  kernelInt32s,
  kernels,
  rowsFlagged,
  type Selection,
  scratchAddress,
  take,
  type Vector,
  withNulls,
} from '@coppice/core';

/** A page stores no value for a NULL. This puts `values` in the rows that `valid` flags, and gives all or some rows. */
export function spread(values: Vector, valid: Uint8Array, selection?: Selection): Vector {
  const whole = selection ? undefined : scattered(values, valid);
  if (whole) return whole;
  const rows = selection ?? allRows(valid.length);
  const ranks = kernelInt32s(rows.length);
  const blocks = scratchAddress(8 * Math.ceil(valid.length / 16));
  kernels().rankRows(valid.byteOffset, valid.length, addressOf(rows), rows.length, blocks, ranks.byteOffset);
  return withNulls(take(values, ranks), gatherBytes(valid, rows));
}

/** For the common kinds of vector. The work is little more than that of the values, however many the NULLs are. */
function scattered(vector: Vector, valid: Uint8Array): Vector | undefined {
  const rows = rowsFlagged(valid);
  const place = <T extends Int32Array | Float64Array>(values: T, allocate: (length: number) => T): T => {
    const placed = allocate(valid.length);
    const size = values.BYTES_PER_ELEMENT;
    kernels().scatterValues(addressOf(values), size, addressOf(rows), rows.length, valid.length, placed.byteOffset);
    return placed;
  };
  if (vector.kind === 'constant' || vector.valid !== null) return undefined;
  switch (vector.kind) {
    case 'dictionary':
      return dictionaryVector(vector.dictionary, valid, place(vector.codes, kernelInt32s));
    case 'int32':
      return int32Vector(vector.type, valid, place(vector.values, kernelInt32s));
    case 'float64':
      return float64Vector(vector.type, valid, place(vector.values, kernelFloat64s));
    case 'bytes': {
      const { type, bytes, starts, ends } = vector;
      return bytesVector(type, valid, bytes, place(starts, kernelInt32s), place(ends, kernelInt32s));
    }
    default:
      return undefined;
  }
}
