export type TypedArray = Uint8Array | Int32Array | Float64Array | BigInt64Array;

/** A copy of plain data. `replace` sees each object and array first, and gives `undefined` to have it looked into. */
export function replacingParts(data: unknown, replace: (part: object) => unknown): unknown {
  if (typeof data !== 'object' || data === null) return data;
  const visit = (part: unknown): unknown => replacingParts(part, replace);
  return (
    replace(data) ??
    (Array.isArray(data)
      ? data.map(visit)
      : Object.fromEntries(Object.entries(data).map(([key, part]) => [key, visit(part)])))
  );
}

export function isTypedArray(part: object): part is TypedArray {
  return ArrayBuffer.isView(part);
}
