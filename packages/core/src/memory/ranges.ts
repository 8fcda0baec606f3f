// Comparing and copying text outside the heap, where no kernel reaches. A double is the widest word that JavaScript
// reads without allocating. It keeps all of its bits unless it is NaN, and equal doubles differ in bits only at zero.

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function sameBytes(a: DataView, aStart: number, b: DataView, bStart: number, size: number): boolean {
  // The last word overlaps the one before, since loops over the odd bytes would each end at a mispredicted branch.
  const last = size - 8;
  let at = 0;
  if (last >= 0 && surelySame(a, aStart + last, b, bStart + last)) {
    while (at < last && surelySame(a, aStart + at, b, bStart + at)) at += 8;
    if (at >= last) return true;
  }
  for (; at + 4 <= size; at += 4) if (a.getInt32(aStart + at, true) !== b.getInt32(bStart + at, true)) return false;
  for (; at < size; at++) if (a.getUint8(aStart + at) !== b.getUint8(bStart + at)) return false;
  return true;
}

function surelySame(a: DataView, i: number, b: DataView, j: number): boolean {
  const word = a.getFloat64(i, true);
  return word === b.getFloat64(j, true) && word !== 0;
}

export function copyRange(source: DataView, start: number, target: DataView, to: number, size: number): void {
  let at = 0;
  for (; at + 8 <= size; at += 8) {
    const word = source.getFloat64(start + at, true);
    if (Number.isNaN(word)) break;
    target.setFloat64(to + at, word, true);
  }
  for (; at + 4 <= size; at += 4) target.setInt32(to + at, source.getInt32(start + at, true), true);
  for (; at < size; at++) target.setUint8(to + at, source.getUint8(start + at));
}
