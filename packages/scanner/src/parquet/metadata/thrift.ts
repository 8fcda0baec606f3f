import { addressOf, kernelInt32s, kernels, newArray, withScratch } from '@coppice/core';
import { check, Malformed } from '../errors.ts';

type ThriftValue = boolean | number | Uint8Array | ThriftStruct | readonly ThriftValue[];

/** A struct's fields by id. Each getter gives undefined for a field that is absent or of another type. */
export class ThriftStruct {
  readonly #fields: readonly (ThriftValue | undefined)[];

  constructor(fields: readonly (ThriftValue | undefined)[]) {
    this.#fields = fields;
  }

  int(id: number): number | undefined {
    const value = this.#fields[id];
    return typeof value === 'number' ? value : undefined;
  }

  /** A size, an offset or a count that the format requires. */
  size(id: number): number {
    const value = this.int(id);
    check(value !== undefined && value >= 0, 'a size is missing or negative');
    return value;
  }

  flag(id: number): boolean | undefined {
    const value = this.#fields[id];
    return typeof value === 'boolean' ? value : undefined;
  }

  bytes(id: number): Uint8Array | undefined {
    const value = this.#fields[id];
    return value instanceof Uint8Array ? value : undefined;
  }

  text(id: number): string | undefined {
    const bytes = this.bytes(id);
    return bytes && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
  }

  struct(id: number): ThriftStruct | undefined {
    const value = this.#fields[id];
    return value instanceof ThriftStruct ? value : undefined;
  }

  list<Item extends ThriftValue>(id: number, isItem: (item: ThriftValue) => item is Item): readonly Item[] | undefined {
    const value = this.#fields[id];
    return Array.isArray(value) && value.every(isItem) ? value : undefined;
  }

  /** The id of the field that a union has set. */
  get member(): number {
    return this.#fields.findIndex((field) => field !== undefined);
  }
}

export const isInt = (item: ThriftValue): item is number => typeof item === 'number';
export const isFlag = (item: ThriftValue): item is boolean => typeof item === 'boolean';
export const isBytes = (item: ThriftValue): item is Uint8Array => item instanceof Uint8Array;
export const isStruct = (item: ThriftValue): item is ThriftStruct => item instanceof ThriftStruct;

const STOP = 0;
const TRUE = 1;
const FALSE = 2;
const BYTE = 3;
const I64 = 6;
const BINARY = 8;
export const LIST = 9;
const STRUCT = 12;

const UNSKIPPABLE = 'it ends early, or has a field of an unknown type';
const MAX_DEPTH = 32;
/** Parquet's own ids are far lower. Higher ones are private extensions. */
const MAX_FIELD_ID = 64;

/** Reads Thrift's compact protocol, and can pass over a value without building it. */
export class ThriftReader {
  readonly #bytes: Uint8Array;
  #address: number | undefined;
  position: number;

  constructor(bytes: Uint8Array, position = 0) {
    this.#bytes = bytes;
    this.position = position;
  }

  /** `intercept` may consume a field itself, and then returns true. */
  struct(intercept?: (id: number, type: number) => boolean, depth = 0): ThriftStruct {
    const fields = newArray<ThriftValue>();
    for (let id = 0, header = this.#byte(); header !== STOP; header = this.#byte()) {
      const type = header & 15;
      id = header < 16 ? this.#signed() : id + (header >> 4);
      if (type > FALSE && intercept?.(id, type)) continue;
      const value = type > FALSE ? this.#value(type, depth) : type === TRUE;
      if (id >= 0 && id < MAX_FIELD_ID) fields[id] = value;
    }
    return new ThriftStruct(fields);
  }

  /** Calls `item` for each element, which it must consume. */
  list<Item>(item: (type: number) => Item): Item[] {
    const header = this.#byte();
    const items = newArray<Item>();
    for (let left = this.#listSize(header); left > 0; left--) items.push(item(header & 15));
    return items;
  }

  /** Reads a list of structs one at a time. */
  *structs(): Generator<ThriftStruct> {
    for (let left = this.#listSize(this.#byte()); left > 0; left--) yield this.struct();
  }

  /** It needs an open scratch scope, in which the bytes are brought to the kernels once. */
  skip(type: number): void {
    this.#address ??= addressOf(this.#bytes);
    this.position = kernels().skipThrift(this.#address, this.#bytes.length, this.position, type);
    check(this.position >= 0, UNSKIPPABLE);
  }

  /** Passes over a list of structs likewise, and gives where each begins. */
  skipStructs(): Int32Array {
    const count = this.#listSize(this.#byte());
    check(count <= this.#bytes.length - this.position, 'it ends early');
    const starts = kernelInt32s(count);
    this.#address ??= addressOf(this.#bytes);
    this.position = kernels().skipThriftStructs(
      this.#address,
      this.#bytes.length,
      this.position,
      count,
      starts.byteOffset,
    );
    check(this.position >= 0, UNSKIPPABLE);
    return starts.slice();
  }

  #value(type: number, depth: number): ThriftValue {
    if (type <= FALSE) return this.#byte() === TRUE;
    if (type === BYTE) return (this.#byte() << 24) >> 24;
    if (type <= I64) return this.#signed();
    check(depth < MAX_DEPTH, 'structures are nested too deeply');
    if (type === STRUCT) return this.struct(undefined, depth + 1);
    if (type === LIST) return this.list((itemType) => this.#value(itemType, depth + 1));
    if (type !== BINARY) {
      // Parquet reads no field of the other types, so this is a rare extension or damage.
      const reader = new ThriftReader(this.#bytes, this.position);
      withScratch(() => reader.skip(type));
      this.position = reader.position;
      return [];
    }
    const length = this.#varint();
    this.#advance(length);
    // A copy, since a view would drag the whole footer along to a worker.
    return this.#bytes.slice(this.position - length, this.position);
  }

  #listSize(header: number): number {
    return header >> 4 === 15 ? this.#varint() : header >> 4;
  }

  #byte(): number {
    if (this.position >= this.#bytes.length) throw new Malformed('it ends early');
    return this.#bytes[this.position++];
  }

  #advance(length: number): void {
    check(length <= this.#bytes.length - this.position, 'it ends early');
    this.position += length;
  }

  /** Multiplies rather than shifts, because offsets pass 32 bits. */
  #varint(): number {
    const bytes = this.#bytes;
    let value = 0;
    for (let at = this.position, unit = 1; at < bytes.length; unit *= 128) {
      const byte = bytes[at++];
      value += (byte & 0x7f) * unit;
      if (byte >= 0x80) continue;
      this.position = at;
      return value;
    }
    throw new Malformed('it ends early');
  }

  #signed(): number {
    const value = this.#varint();
    return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
  }
}
