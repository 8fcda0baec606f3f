import type { Batch, Vector } from './vector.ts';

/** What an owned batch costs to keep, or to send to another thread. Any other counts all the text that it points into. */
export function byteSizeOf({ columns }: Batch): number {
  return sizeOfAll(columns);
}

function sizeOfAll(vectors: readonly Vector[]): number {
  let bytes = 0;
  for (const vector of vectors) {
    if (vector.kind !== 'constant') bytes += (vector.valid?.length ?? 0) + sizeOfValues(vector);
  }
  return bytes;
}

/** A bigint of two words, and the pointer to it. */
const BIGINT_BYTES = 40;

function sizeOfValues(vector: Exclude<Vector, { kind: 'constant' }>): number {
  switch (vector.kind) {
    case 'dictionary':
      return vector.codes.byteLength + sizeOfAll([vector.dictionary]);
    case 'bytes':
      return vector.starts.byteLength + vector.bytes.length;
    case 'list':
      return vector.starts.byteLength + sizeOfAll([vector.elements]);
    case 'struct':
      return sizeOfAll(vector.fields);
    default:
      return ArrayBuffer.isView(vector.values) ? vector.values.byteLength : BIGINT_BYTES * vector.length;
  }
}
