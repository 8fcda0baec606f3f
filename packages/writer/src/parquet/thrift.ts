import { internalError } from '@coppice/core';

// Thrift's compact protocol, copied from bytes to bytes with a few fields changed on the way. Building trees instead
// would be most of the work of writing many small files. The input is always our own encoder's, so it is trusted.

const STOP = 0;
const FALSE = 2;
const BYTE = 3;
export const I32 = 5;
export const I64 = 6;
export const BINARY = 8;
export const LIST = 9;
export const STRUCT = 12;

/** A place in encoded values. */
export class Source {
  readonly bytes: Uint8Array;
  at: number;
  /** That of the field or the items that come next. */
  type: number = STRUCT;

  constructor(bytes: Uint8Array, at = 0) {
    this.bytes = bytes;
    this.at = at;
  }

  /** The id of the field after `previous`, or 0 at the end of its struct. */
  field(previous: number): number {
    const header = this.bytes[this.at++];
    this.type = header & 15;
    return header === STOP ? 0 : header < 16 ? this.int() : previous + (header >> 4);
  }

  listSize(): number {
    const header = this.bytes[this.at++];
    this.type = header & 15;
    return header >> 4 === 15 ? this.#varint() : header >> 4;
  }

  int(): number {
    const value = this.#varint();
    return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
  }

  /** A boolean field has its value in its type, and so nothing to pass over. */
  skipField(): void {
    if (this.type > FALSE) this.#skip(this.type);
  }

  #skip(type: number): void {
    if (type <= BYTE) {
      this.at++;
    } else if (type <= I64) {
      while (this.bytes[this.at++] >= 0x80);
    } else if (type === BINARY) {
      const length = this.#varint();
      this.at += length;
    } else if (type === LIST) {
      for (let left = this.listSize(), itemType = this.type; left > 0; left--) this.#skip(itemType);
    } else if (type === STRUCT) {
      while (this.field(0) !== 0) this.skipField();
    } else {
      throw internalError(`A footer that we wrote holds the Thrift type ${type}.`);
    }
  }

  #varint(): number {
    let value = 0;
    for (let unit = 1; ; unit *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 0x7f) * unit;
      if (byte < 0x80) return value;
    }
  }
}

/** An integer field that a struct gets, in place of any that it has with that id. */
export interface IntField {
  readonly id: number;
  readonly type: number;
  readonly value: number;
}

/** It may take a field from the source itself, and then says so. */
type Edit = (id: number) => boolean;

/** Where encoded values go. */
export class Sink {
  length = 0;
  #bytes = new Uint8Array(4096);
  /** For each open struct, the id of its last field. */
  readonly #lastIds: number[] = [];

  /** Gives a copy of what was written, and starts anew. */
  take(): Buffer {
    const taken = Buffer.allocUnsafe(this.length);
    taken.set(this.#bytes.subarray(0, this.length));
    this.length = 0;
    return taken;
  }

  /** Begins a struct that is an item of a list, or whose field has been begun. */
  begin(): void {
    this.#lastIds.push(0);
  }

  end(): void {
    this.#lastIds.pop();
    this.#varint(STOP);
  }

  field(id: number, type: number): void {
    const step = id - this.#lastIds[this.#lastIds.length - 1];
    this.#lastIds[this.#lastIds.length - 1] = id;
    const isNear = step > 0 && step <= 15;
    this.#byte(isNear ? (step << 4) | type : type);
    if (!isNear) this.#varint(2 * id);
  }

  int(id: number, type: number, value: number): void {
    this.field(id, type);
    this.#varint(value < 0 ? -2 * value - 1 : 2 * value);
  }

  list(id: number, itemType: number, size: number): void {
    this.field(id, LIST);
    this.#byte((Math.min(size, 15) << 4) | itemType);
    if (size >= 15) this.#varint(size);
  }

  text(text: string): void {
    const bytes = Buffer.from(text);
    this.#varint(bytes.length);
    this.copy(bytes, 0, bytes.length);
  }

  copy(from: Uint8Array, start: number, end: number): void {
    if (this.length + end - start > this.#bytes.length) this.#grow(end - start);
    const bytes = this.#bytes;
    let to = this.length;
    for (let at = start; at < end; at++) bytes[to++] = from[at];
    this.length = to;
  }

  /** Copies the struct that the source is at. */
  struct(source: Source, edit: Edit, added?: IntField): void {
    let pending = added;
    this.begin();
    for (let id = source.field(0); id !== 0; id = source.field(id)) {
      if (pending && id >= pending.id) {
        this.int(pending.id, pending.type, pending.value);
        pending = undefined;
      }
      if (id === added?.id) source.skipField();
      else if (!edit(id)) this.#copyField(id, source);
    }
    if (pending) this.int(pending.id, pending.type, pending.value);
    this.end();
  }

  /** Copies the field that the source is at, a list of structs, with `item` to copy each. */
  structs(id: number, source: Source, item: (index: number) => void): void {
    const size = source.listSize();
    this.list(id, STRUCT, size);
    for (let index = 0; index < size; index++) item(index);
  }

  #copyField(id: number, source: Source): void {
    const start = source.at;
    this.field(id, source.type);
    source.skipField();
    this.copy(source.bytes, start, source.at);
  }

  #varint(value: number): void {
    let rest = value;
    for (; rest >= 128; rest = Math.floor(rest / 128)) this.#byte(128 + (rest % 128));
    this.#byte(rest);
  }

  #byte(value: number): void {
    if (this.length === this.#bytes.length) this.#grow(1);
    this.#bytes[this.length++] = value;
  }

  #grow(count: number): void {
    const larger = new Uint8Array(2 * this.length + count);
    larger.set(this.#bytes);
    this.#bytes = larger;
  }
}

let shared: Sink | undefined;

/** What `write` writes. It must not call this again. */
export function encoded(write: (sink: Sink) => void): Buffer {
  shared ??= new Sink();
  shared.length = 0;
  write(shared);
  return shared.take();
}
