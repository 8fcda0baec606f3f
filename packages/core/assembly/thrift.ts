// Passing over values in Thrift's compact protocol, which is most of the work of reading a Parquet footer.

const FALSE: u32 = 2;
const BYTE: u32 = 3;
const I64: u32 = 6;
const DOUBLE: u32 = 7;
const BINARY: u32 = 8;
const LIST: u32 = 9;
const SET: u32 = 10;
const MAP: u32 = 11;
const STRUCT: u32 = 12;
const UUID: u32 = 13;
const MAX_DEPTH = 32;

/** Any fault moves `at` past `end`, which stops every loop. */
let at: usize = 0;
let end: usize = 0;

function byte(): u32 {
  return at++ < end ? load<u8>(at - 1) : 0;
}

function varint(): u32 {
  let value: u32 = 0;
  for (let shift: u32 = 0, next: u32 = 0x80; next >= 0x80; shift += 7) {
    next = byte();
    value |= (next & 0x7f) << shift;
  }
  return value;
}

function skip(type: u32, depth: i32): void {
  if (type <= BYTE) at++;
  else if (type <= I64) varint();
  else if (type === BINARY) {
    const length: usize = varint();
    at = at > end || length > end - at ? end + 1 : at + length;
  } else if (type === DOUBLE || type === UUID) at += type === DOUBLE ? 8 : 16;
  else if (depth === MAX_DEPTH) at = end + 1;
  else if (type === STRUCT) skipStruct(depth + 1);
  else if (type === LIST || type === SET || type === MAP) skipCollection(type === MAP, depth + 1);
  else at = end + 1;
  at = min(at, end + 1);
}

function skipStruct(depth: i32): void {
  for (let header = byte(); header !== 0; header = byte()) {
    if (header < 16) varint();
    if ((header & 15) > FALSE) skip(header & 15, depth);
  }
}

function skipCollection(isMap: bool, depth: i32): void {
  let size = isMap ? varint() : 0;
  const header = isMap && size === 0 ? 0 : byte();
  if (!isMap) size = header >> 4 === 15 ? varint() : header >> 4;
  for (; size > 0 && at <= end; size--) {
    if (isMap) skip(header >> 4, depth);
    skip(header & 15, depth);
  }
}

/** The offset after the value of `type` that starts at offset `position`, or -1 if it is malformed. */
export function skipThrift(input: usize, length: usize, position: usize, type: u32): i32 {
  at = input + position;
  end = input + length;
  skip(type, 0);
  return at > end ? -1 : i32(at - input);
}

/** The same for `count` structs in a row, and writes the offset of each. */
export function skipThriftStructs(input: usize, length: usize, position: usize, count: u32, starts: usize): i32 {
  at = input + position;
  end = input + length;
  for (let item: u32 = 0; item < count && at <= end; item++) {
    store<u32>(starts + 4 * item, at - input);
    skip(STRUCT, 0);
  }
  return at > end ? -1 : i32(at - input);
}
