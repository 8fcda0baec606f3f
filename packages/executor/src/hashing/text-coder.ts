import {
  asBytes,
  type DataType,
  DICTIONARY_TO_BATCH,
  type DictionaryVector,
  type FlatVector,
  newInt32s,
  take,
  type Validity,
  type Vector,
} from '@coppice/core';
import { BytesTable, type BytesTableData } from './bytes-table.ts';
import type { CoderData, KeyCoder } from './key-coder.ts';
import { ABSENT } from './slots.ts';
import { translate } from './translate.ts';

/** Added to an id in `KnownEntries`, which leaves 0 for an entry that is not resolved yet. */
const BIAS = 2;
const UNRESOLVED = -BIAS;

/** The ids of each dictionary's entries, so that an entry is hashed once and not once for each row. */
type KnownEntries = WeakMap<FlatVector, Int32Array>;

/** Codes a STRING or BINARY as its id among the column's distinct values. */
export class TextCoder implements KeyCoder {
  readonly width = 1;
  readonly #type: DataType;
  readonly #table: BytesTable;
  readonly #inserted: KnownEntries = new WeakMap();
  /** Also remembers which entries were absent, which holds only until the next insertion. */
  #lookedUp: KnownEntries | undefined;

  constructor(type: DataType, data?: BytesTableData) {
    this.#type = type;
    this.#table = new BytesTable(data);
  }

  get data(): CoderData {
    return { bytes: this.#table.used };
  }

  get byteSize(): number {
    return this.#table.byteSize;
  }

  encode(vector: Vector, inserts: boolean): Int32Array[] {
    this.#lookedUp = inserts ? undefined : (this.#lookedUp ?? new WeakMap());
    if (vector.kind !== 'dictionary') return [this.#table.resolve(asBytes(vector), inserts)];
    const known = this.#lookedUp ?? this.#inserted;
    const entries = known.get(vector.dictionary) ?? this.#newEntries(vector, inserts);
    known.set(vector.dictionary, entries);
    const ids = newInt32s(vector.length);
    if (translate(entries, vector.codes, BIAS, ids) === UNRESOLVED) {
      this.#resolveEntries(vector, entries, inserts);
      translate(entries, vector.codes, BIAS, ids);
    }
    return [ids];
  }

  decode([ids]: readonly Int32Array[], valid: Validity): Vector {
    const { bytes } = this.#table.data;
    return { kind: 'bytes', type: this.#type, length: ids.length, valid, bytes, ...this.#table.rangesOf(ids) };
  }

  /** A short dictionary is resolved whole, which saves a search of the rows for the entries in use. */
  #newEntries({ dictionary, length }: DictionaryVector, inserts: boolean): Int32Array {
    const entries = new Int32Array(dictionary.length);
    if (entries.length > DICTIONARY_TO_BATCH * length) return entries;
    const ids = this.#table.resolve(asBytes(dictionary), inserts);
    for (let entry = 0; entry < ids.length; entry++) entries[entry] = ids[entry] + BIAS;
    return entries;
  }

  #resolveEntries({ codes, dictionary }: DictionaryVector, entries: Int32Array, inserts: boolean): void {
    const wanted = newInt32s(codes.length);
    let count = 0;
    for (let row = 0; row < codes.length; row++) {
      if (entries[codes[row]] !== 0) continue;
      entries[codes[row]] = ABSENT + BIAS;
      wanted[count++] = codes[row];
    }
    const ids = this.#table.resolve(asBytes(take(dictionary, wanted.subarray(0, count))), inserts);
    for (let i = 0; i < count; i++) entries[wanted[i]] = ids[i] + BIAS;
  }
}
