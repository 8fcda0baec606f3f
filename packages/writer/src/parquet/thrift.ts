import { internalError } from '@coppice/core';

// Thrift's compact protocol, as a tree that can be edited and written back. The scanner's reader cannot serve here,
// since it forgets the wire types. The input is always our own encoder's, so it is trusted.

const STOP = 0;
const FALSE = 2;
const BYTE = 3;
export const I16 = 4;
export const I32 = 5;
export const I64 = 6;
export const BINARY = 8;
export const LIST = 9;
export const STRUCT = 12;

/** A value that is still encoded. Most are only passed on, so a struct decodes its fields when they are asked for. */
class Span {
  readonly bytes: Uint8Array;
  readonly start: number;
  readonly end: number;

  constructor(bytes: Uint8Array, start: number, end: number) {
    this.bytes = bytes;
    this.start = start;
    this.end = end;
  }
}

/** A struct may also be given as the bytes that it encodes to. */
type Item = number | Uint8Array | Struct | List | Span;

export interface List {
  readonly type: number;
  readonly items: readonly Item[];
}

export class Struct {
  /** By field id. A boolean's value is in its type. */
  readonly fields: ({ readonly type: number; value: Item } | undefined)[] = [];

  set(id: number, type: number, value: Item): this {
    this.fields[id] = { type, value };
    return this;
  }

  delete(...ids: number[]): this {
    for (const id of ids) this.fields[id] = undefined;
    return this;
  }

  int(id: number): number | undefined {
    const value = this.#decoded(id);
    return typeof value === 'number' ? value : undefined;
  }

  struct(id: number): Struct | undefined {
    const value = this.#decoded(id);
    return value instanceof Struct ? value : undefined;
  }

  structs(id: number): Struct[] {
    const value = this.#decoded(id);
    return typeof value === 'object' && 'items' in value ? value.items.filter((item) => item instanceof Struct) : [];
  }

  #decoded(id: number): Item | undefined {
    const field = this.fields[id];
    if (field?.value instanceof Span) field.value = new Decoder(field.value.bytes, field.value.start).item(field.type);
    return field?.value;
  }
}

/** By field id, the structs and lists of structs that are sure to be asked for, and so are not first passed over. */
export interface Wanted {
  readonly [id: number]: Wanted | undefined;
}

export function decodeStruct(bytes: Uint8Array, start: number, wanted?: Wanted): Struct {
  return new Decoder(bytes, start).struct(wanted);
}

class Decoder {
  readonly #bytes: Uint8Array;
  #at: number;

  constructor(bytes: Uint8Array, at: number) {
    this.#bytes = bytes;
    this.#at = at;
  }

  struct(wanted?: Wanted): Struct {
    const struct = new Struct();
    for (let id = 0, header = this.#byte(); header !== STOP; header = this.#byte()) {
      const type = header & 15;
      id = header < 16 ? this.#signed() : id + (header >> 4);
      const within = wanted?.[id];
      struct.set(id, type, within ? this.item(type, within) : type > FALSE ? this.#span(type) : 0);
    }
    return struct;
  }

  item(type: number, wanted?: Wanted): Item {
    if (type > BYTE && type <= I64) return this.#signed();
    if (type === STRUCT) return this.struct(wanted);
    if (type !== LIST) return this.#span(type);
    const header = this.#byte();
    const items: Item[] = [];
    for (let left = this.#listSize(header); left > 0; left--) items.push(this.item(header & 15, wanted));
    return { type: header & 15, items };
  }

  #span(type: number): Span {
    const start = this.#at;
    this.#skip(type);
    return new Span(this.#bytes, start, this.#at);
  }

  #skip(type: number): void {
    if (type <= BYTE) {
      this.#at++;
    } else if (type <= I64) {
      while (this.#byte() >= 0x80);
    } else if (type === BINARY) {
      const length = this.#varint();
      this.#at += length;
    } else if (type === LIST) {
      const header = this.#byte();
      for (let left = this.#listSize(header); left > 0; left--) this.#skip(header & 15);
    } else if (type === STRUCT) {
      for (let header = this.#byte(); header !== STOP; header = this.#byte()) {
        if (header < 16) this.#skip(I16);
        if ((header & 15) > FALSE) this.#skip(header & 15);
      }
    } else {
      throw internalError(`A footer that we wrote holds the Thrift type ${type}.`);
    }
  }

  #listSize(header: number): number {
    return header >> 4 === 15 ? this.#varint() : header >> 4;
  }

  #signed(): number {
    const value = this.#varint();
    return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
  }

  #varint(): number {
    let value = 0;
    for (let unit = 1; ; unit *= 128) {
      const byte = this.#byte();
      value += (byte & 0x7f) * unit;
      if (byte < 0x80) return value;
    }
  }

  #byte(): number {
    return this.#bytes[this.#at++];
  }
}

export function encodeStruct(struct: Struct): Uint8Array {
  encoder ??= new Encoder();
  encoder.length = 0;
  encoder.item(STRUCT, struct);
  const encoded = Buffer.allocUnsafe(encoder.length);
  encoder.bytes.copy(encoded, 0, 0, encoder.length);
  return encoded;
}

let encoder: Encoder | undefined;

class Encoder {
  bytes: Buffer = Buffer.allocUnsafe(4096);
  length = 0;

  item(type: number, value: Item): void {
    if (typeof value === 'number') {
      this.#signed(value);
    } else if (value instanceof Span) {
      this.#copy(value.bytes, value.start, value.end);
    } else if (value instanceof Uint8Array) {
      if (type === BINARY) this.#varint(value.length);
      this.#copy(value, 0, value.length);
    } else if (value instanceof Struct) {
      this.#struct(value);
    } else {
      this.#byte((Math.min(value.items.length, 15) << 4) | value.type);
      if (value.items.length >= 15) this.#varint(value.items.length);
      for (const item of value.items) this.item(value.type, item);
    }
  }

  #struct({ fields }: Struct): void {
    for (let id = 1, last = 0; id < fields.length; id++) {
      const field = fields[id];
      if (field === undefined) continue;
      const isNear = id - last <= 15;
      this.#byte((isNear ? (id - last) << 4 : 0) | field.type);
      if (!isNear) this.#signed(id);
      if (field.type > FALSE) this.item(field.type, field.value);
      last = id;
    }
    this.#byte(STOP);
  }

  #copy(from: Uint8Array, start: number, end: number): void {
    this.#reserve(end - start);
    for (let at = start; at < end; at++) this.bytes[this.length++] = from[at];
  }

  #signed(value: number): void {
    this.#varint(value < 0 ? -2 * value - 1 : 2 * value);
  }

  #varint(value: number): void {
    let rest = value;
    for (; rest >= 128; rest = Math.floor(rest / 128)) this.#byte(128 + (rest % 128));
    this.#byte(rest);
  }

  #byte(value: number): void {
    this.#reserve(1);
    this.bytes[this.length++] = value;
  }

  #reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const larger = Buffer.allocUnsafe(2 * this.length + count);
    larger.set(this.bytes);
    this.bytes = larger;
  }
}
