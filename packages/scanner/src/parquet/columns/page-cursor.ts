import { dictionaryVector, type FlatVector, kernels, type Vector } from '@coppice/core';
import { check } from '../errors.ts';
import { usesDictionary } from '../metadata/format.ts';
import type { Blocks } from '../pages/blocks.ts';
import type { Decompress } from '../pages/codecs.ts';
import { storedReader } from '../pages/encodings.ts';
import { HybridDecoder } from '../pages/hybrid.ts';
import { sectionsOf } from '../pages/levels.ts';
import { pageBody, type StoredPage } from '../pages/page.ts';
import type { BoundLeaf } from '../schema/bind.ts';
import type { Stored } from './stored-vector.ts';

/** Consecutive entries of a leaf column. An entry is a value, a NULL or an empty list. */
export interface Entries {
  readonly count: number;
  /** Absent when every entry is a value. */
  readonly definitions: Uint8Array | undefined;
  /** Absent when every entry is a row. */
  readonly repetitions: Uint8Array | undefined;
  /** Those of the entries that are values, unless none is. */
  readonly values: Vector | undefined;
}

/** What the pages of one chunk share. */
export interface ChunkDecoding {
  readonly leaf: BoundLeaf;
  readonly decompress: Decompress | undefined;
  convert(stored: Stored): Vector;
  dictionary(): FlatVector | undefined;
}

/** A place in one decompressed data page, whose memory belongs to `blocks`. */
export class PageCursor {
  readonly #chunk: ChunkDecoding;
  readonly #size: number;
  readonly #definitions: HybridDecoder | undefined;
  /** Decoded whole, since rows are found by looking ahead in them. */
  readonly #repetitions: Uint8Array | undefined;
  readonly #openValues: () => (count: number) => Vector;
  #readValues: ((count: number) => Vector) | undefined;
  #position = 0;

  constructor(page: StoredPage, chunk: ChunkDecoding, blocks: Blocks) {
    const { leaf, decompress } = chunk;
    const { values: size, encoding } = page.header;
    const body = pageBody(page, decompress, blocks);
    const { repetitions, definitions, values } = sectionsOf(page, body, leaf, blocks);
    this.#chunk = chunk;
    this.#size = size;
    this.#definitions = definitions;
    this.#repetitions = repetitions?.readBytes(size, blocks.allocate(size));
    // A page of NULLs alone may have no bytes for its values, so they are not looked at until one is needed.
    this.#openValues = () => {
      if (usesDictionary(encoding)) return codeReader(values, chunk.dictionary(), blocks);
      const total = (): number =>
        this.#valuesAmong(
          size,
          sectionsOf(page, body, leaf, blocks).definitions?.readBytes(size, blocks.allocate(size)),
        );
      const read = storedReader(encoding, values, leaf, total, blocks);
      return (count) => chunk.convert(read(count));
    };
  }

  get entriesLeft(): number {
    return this.#size - this.#position;
  }

  get isSpent(): boolean {
    return this.#position === this.#size;
  }

  /** The entries up to where row `rows + 1` begins or the page ends, and how many rows began among them. */
  measure(rows: number): { count: number; begun: number } {
    const repetitions = this.#repetitions;
    if (!repetitions) {
      const count = Math.min(rows, this.#size - this.#position);
      return { count, begun: count };
    }
    let end = this.#position;
    let begun = 0;
    // An entry begins at most one row, so no stride goes too far.
    while (begun < rows && end < this.#size) {
      const stride = Math.min(rows - begun, this.#size - end);
      begun += kernels().countLevels(repetitions.byteOffset + end, stride, 0);
      end += stride;
    }
    while (end < this.#size && repetitions[end] !== 0) end++;
    return { count: end - this.#position, begun };
  }

  read(count: number): Entries {
    const repetitions = this.#repetitions?.subarray(this.#position, this.#position + count);
    this.#position += count;
    const definitions = this.#definitions?.skipRunOfMost(count) ? undefined : this.#definitions?.readBytes(count);
    const present = this.#valuesAmong(count, definitions);
    if (present === 0) return { count, definitions, repetitions, values: undefined };
    this.#readValues ??= this.#openValues();
    return {
      count,
      definitions: present === count ? undefined : definitions,
      repetitions,
      values: this.#readValues(present),
    };
  }

  #valuesAmong(count: number, definitions: Uint8Array | undefined): number {
    return definitions
      ? kernels().countLevels(definitions.byteOffset, count, this.#chunk.leaf.maxDefinitionLevel)
      : count;
  }
}

function codeReader(bytes: Uint8Array, dictionary: FlatVector | undefined, blocks: Blocks): (count: number) => Vector {
  check(dictionary && bytes.length > 0, 'a page refers to a dictionary that is missing');
  const codes = new HybridDecoder(bytes.subarray(1), bytes[0], dictionary.length - 1, blocks);
  return (length) => dictionaryVector(dictionary, null, codes.readWords(length));
}
