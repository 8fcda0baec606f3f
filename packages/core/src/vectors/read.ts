import { layoutOf } from '../types/data-type.ts';
import type { Value } from '../types/value.ts';
import type { BytesVector, Vector } from './vector.ts';

/** Reads single values. Choose it once per vector, outside the loop. Values never point into the vector's memory. */
export type ValueReader = (row: number) => Value;

export function valueReader(vector: Vector): ValueReader {
  const read = presentValueReader(vector);
  const valid = vector.kind === 'constant' ? null : vector.valid;
  return valid === null ? read : (row) => (valid[row] === 0 ? null : read(row));
}

export function valueAt(vector: Vector, row: number): Value {
  return valueReader(vector)(row);
}

export function vectorValues(vector: Vector): Value[] {
  const read = valueReader(vector);
  return Array.from({ length: vector.length }, (_, row) => read(row));
}

function presentValueReader(vector: Vector): ValueReader {
  switch (vector.kind) {
    case 'constant':
      return () => vector.value;
    case 'dictionary': {
      const entry = presentValueReader(vector.dictionary);
      return (row) => entry(vector.codes[row]);
    }
    case 'bool':
      return (row) => vector.values[row] !== 0;
    case 'int32':
      return (row) => vector.values[row];
    case 'float64':
      return layoutOf(vector.type) === 'exact' ? (row) => BigInt(vector.values[row]) : (row) => vector.values[row];
    case 'wide':
      return (row) => vector.values[row];
    case 'bytes':
      return bytesReader(vector);
    case 'list': {
      const { starts, ends } = vector;
      const element = valueReader(vector.elements);
      return (row) => {
        // `Array.from` takes several times as long.
        const list = new Array<Value>(ends[row] - starts[row]);
        for (let i = 0; i < list.length; i++) list[i] = element(starts[row] + i);
        return list;
      };
    }
    case 'struct': {
      const fields = vector.fields.map(valueReader);
      return (row) => fields.map((field) => field(row));
    }
  }
}

function bytesReader({ type, bytes, starts, ends }: BytesVector): ValueReader {
  if (type.kind === 'binary') return (row) => new Uint8Array(bytes.subarray(starts[row], ends[row]));
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return (row) => text.toString('utf8', starts[row], ends[row]);
}
