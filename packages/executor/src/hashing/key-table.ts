import {
  asList,
  asStruct,
  type DataType,
  entryType,
  isNested,
  layoutOf,
  newInt32s,
  type StructType,
  take,
  usedElements,
  type Validity,
  type Vector,
  vectorOf,
  withNulls,
} from '@coppice/core';
import { BytesTable } from './bytes-table.ts';
import { listsAsBytes, replaceNulls } from './hash.ts';
import { type CoderData, fixedWidthCoder, type KeyCoder, type KeyTableData } from './key-coder.ts';
import { TextCoder } from './text-coder.ts';
import { expandWord, type Word } from './word-ranges.ts';
import { type Insertion, type TableOptions, WordTable } from './word-table.ts';

/**
 * Maps rows of key vectors to ids that count up from 0. NULL is a key like any other, NaN equals itself and the two
 * zeros are one. Each column becomes a word that marks NULL and the words of its value, and a `WordTable` does the rest.
 */
export class KeyTable {
  readonly #types: readonly DataType[];
  readonly #coders: readonly KeyCoder[];
  readonly #table: WordTable;

  constructor(types: readonly DataType[], { data, arena, isSet }: TableOptions<KeyTableData> = {}) {
    this.#types = types;
    this.#coders = types.map((type, i) => coderFor(type, data?.columns[i]));
    this.#table = new WordTable({ data: data?.words, arena, isSet });
  }

  get count(): number {
    return this.#table.data.count;
  }

  get byteSize(): number {
    return this.#coders.reduce((sum, coder) => sum + coder.byteSize, this.#table.byteSize);
  }

  get data(): KeyTableData {
    return { words: this.#table.data, columns: this.#coders.map((coder) => coder.data) };
  }

  insert(keys: readonly Vector[], length: number): Insertion {
    return this.#table.insert(this.#encode(keys, true), length);
  }

  /** Each row's id or `ABSENT`, or one number if all rows have the same. */
  lookup(keys: readonly Vector[], length: number): Word {
    return this.#table.lookup(this.#encode(keys, false), length);
  }

  /** The keys in the order of their ids. They share the table's memory. */
  keys(): Vector[] {
    const { count } = this;
    if (count === 0) return this.#types.map((type) => vectorOf(type, []));
    const words = this.#table.wordsBetween(0, count);
    let next = 0;
    return this.#coders.map((coder) => {
      const [presence, ...value] = words.slice(next, next + 1 + coder.width);
      next += 1 + coder.width;
      const valid = presence === 1 ? null : new Uint8Array(expandWord(presence, count));
      return coder.decode(
        value.map((word) => expandWord(word, count)),
        valid,
      );
    });
  }

  #encode(keys: readonly Vector[], inserts: boolean): Word[] {
    return keys.flatMap((key, i) => encodeColumn(this.#coders[i], key, inserts));
  }
}

function encodeColumn(coder: KeyCoder, key: Vector, inserts: boolean): Word[] {
  if (key.kind === 'constant') {
    const words = encodeColumn(coder, vectorOf(key.type, [key.value]), inserts);
    return words.map((word) => expandWord(word, 1)[0]);
  }
  const words = coder.encode(key, inserts);
  const { valid } = key;
  if (valid === null) return [1, ...words];
  const presence = newInt32s(valid.length);
  for (let row = 0; row < valid.length; row++) presence[row] = valid[row];
  return [presence, ...words.map((word) => replaceNulls(word, valid, 0))];
}

function coderFor(type: DataType, data: CoderData | undefined): KeyCoder {
  if (!isNested(type)) return layoutOf(type) === 'bytes' ? new TextCoder(type, data?.bytes) : fixedWidthCoder(type);
  if (type.kind === 'struct') return structCoder(type, data);
  return listCoder(type, type.kind === 'array' ? type.element : entryType(type), data);
}

function idsIn(table: KeyTable, keys: readonly Vector[], length: number, inserts: boolean): Int32Array {
  return expandWord(inserts ? table.insert(keys, length).ids : table.lookup(keys, length), length);
}

/** A struct is the id of its fields in a table of their own. */
function structCoder(type: StructType, data: CoderData | undefined): KeyCoder {
  const fieldTypes = type.fields.map((field) => field.type);
  const parts = new KeyTable(fieldTypes, { data: data?.parts });
  return {
    width: 1,
    get data(): CoderData {
      return { parts: parts.data };
    },
    get byteSize(): number {
      return parts.byteSize;
    },
    encode: (vector, inserts) => [idsIn(parts, asStruct(vector).fields, vector.length, inserts)],
    decode([ids]: readonly Int32Array[], valid: Validity): Vector {
      const fields = parts.keys().map((field) => withNulls(take(field, ids), valid));
      return { kind: 'struct', type, length: ids.length, valid, fields };
    },
  };
}

/** A list is the id of a string of bytes, which are the ids of its elements. */
function listCoder(type: DataType, elementType: DataType, data: CoderData | undefined): KeyCoder {
  const parts = new KeyTable([elementType], { data: data?.parts });
  const sequences = new BytesTable(data?.bytes);
  return {
    width: 1,
    get data(): CoderData {
      return { parts: parts.data, bytes: sequences.used };
    },
    get byteSize(): number {
      return parts.byteSize + sequences.byteSize;
    },
    encode(vector: Vector, inserts: boolean): Int32Array[] {
      const lists = asList(vector);
      const elements = usedElements(lists);
      return [sequences.resolve(listsAsBytes(lists, idsIn(parts, [elements], elements.length, inserts)), inserts)];
    },
    decode([ids]: readonly Int32Array[], valid: Validity): Vector {
      const { bytes, offsets, count } = sequences.data;
      const elements = take(parts.keys()[0], new Int32Array(bytes.buffer, bytes.byteOffset, offsets[count] / 4));
      const { starts, ends } = sequences.rangesOf(ids);
      const inWords = (offset: number): number => offset / 4;
      return {
        kind: 'list',
        type,
        length: ids.length,
        valid,
        elements,
        starts: starts.map(inWords),
        ends: ends.map(inWords),
      };
    },
  };
}
