import { decodeStruct, encodeStruct } from '../../pruning/support/thrift.ts';
import type { Random } from '../random.ts';

const MAGIC = Buffer.from('PAR1');
const EDGES = [0, -1, 1, 2, 3, 7, 8, 31, 32, 33, 255, 65_536, 2 ** 27, 2 ** 30, 2 ** 31 - 1, -(2 ** 31)];
const WIDE_EDGES = [2n ** 32n, 2n ** 53n, 2n ** 63n - 1n, -(2n ** 63n)];
const RUNS = [
  [0xff, 0xff, 0xff, 0xff, 0x07],
  [0xfe, 0xff, 0xff, 0x7f],
  [0xff, 0xff, 0xff, 0xff],
  [0, 0, 0, 0x80],
  [0, 0, 0, 0],
];

// Field ids of parquet.thrift.
const [ROW_GROUPS, CHUNKS, METADATA, COMPRESSED_BYTES, DATA_OFFSET, DICTIONARY_OFFSET] = [4, 1, 3, 7, 9, 11];

/** A file without its magic number and the length of its footer, which a mutation has no use in changing. */
export interface Parts {
  readonly body: Buffer;
  readonly footer: Buffer;
}

export function partsOf(file: Buffer): Parts {
  const start = file.length - 8 - file.readUInt32LE(file.length - 8);
  return { body: file.subarray(0, start), footer: file.subarray(start, -8) };
}

function fileOf({ body, footer }: Parts): Buffer {
  const file = Buffer.concat([body, footer, MAGIC, MAGIC]);
  file.writeUInt32LE(footer.length, file.length - 8);
  return file;
}

export function mutated(parts: Parts, random: Random): Buffer {
  const { body, footer } = parts;
  switch (random.below(10)) {
    case 0:
      return overwritten(fileOf(parts), random).subarray(0, random.oneIn(4) ? random.below(body.length) : undefined);
    case 1:
      return fileOf({ body, footer: overwritten(footer, random) });
    case 2:
    case 3:
      return fileOf({ body, footer: withOtherFields(footer, random) });
    case 4:
      return fileOf(withOtherPageHeader(parts, random));
    default:
      return fileOf({ body: overwritten(body, random), footer });
  }
}

/** It keeps the length, so that offsets still lead to what was changed. */
function overwritten(original: Buffer, random: Random): Buffer {
  const put = (patch) => (bytes: Buffer) => {
    const at = random.below(bytes.length);
    Buffer.from(patch(bytes[at])).copy(bytes, at);
    return bytes;
  };
  return random.mutate(Buffer.from(original), [
    put((old) => [old ^ (1 << random.below(8))]),
    put((old) => [old + random.pick([-2, -1, 1, 2])]),
    put(() => [random.below(256)]),
    put(() => [random.pick(EDGES)]),
    put(() => random.pick(RUNS)),
    put(() => original.subarray(random.below(original.length)).subarray(0, 1 + random.below(16))),
  ]);
}

/** Well-formed Thrift that says something else, such as a size of gigabytes, which few overwritten bytes would. */
function withOtherFields(bytes: Buffer, random: Random): Buffer {
  const struct = decodeStruct(bytes, {});
  const slots = slotsOf(struct);
  const change = () => {
    const [owner, key] = random.pick(slots);
    owner[key] = !Array.isArray(owner) && random.oneIn(8) ? undefined : another(owner[key], random);
  };
  random.mutate(undefined, [change]);
  return Buffer.from(encodeStruct(struct));
}

function slotsOf(owner) {
  const isParent = (value) => Array.isArray(value) || value.constructor === Object;
  return Object.entries(owner).flatMap(([key, value]) => [[owner, key], ...(isParent(value) ? slotsOf(value) : [])]);
}

function another(value, random: Random) {
  const near = () => random.pick([...EDGES, random.below(24), Number(value) + 1, Number(value) - 1]);
  if (typeof value === 'number') return near();
  if (typeof value === 'bigint') return random.oneIn(4) ? random.pick(WIDE_EDGES) : BigInt(near());
  if (typeof value === 'boolean') return !value;
  if (value instanceof Uint8Array) return Uint8Array.from({ length: random.below(18) }, () => random.below(256));
  if (Array.isArray(value)) return random.oneIn(2) ? value.slice(1) : [...value, ...value];
  // A union, such as a logical type, becomes another of its members.
  return value?.constructor === Object ? { [1 + random.below(18)]: Object.values(value)[0] ?? {} } : value;
}

/** Changes the fields of a chunk's dictionary header or first data header, and keeps the chunk whole around it. */
function withOtherPageHeader({ body, footer }: Parts, random: Random): Parts {
  const struct = decodeStruct(footer, {});
  const chunk = struct[ROW_GROUPS][0][CHUNKS].at(-1)[METADATA];
  const start = Number((random.oneIn(3) && chunk[DICTIONARY_OFFSET]) || chunk[DATA_OFFSET]);
  const length = encodeStruct(decodeStruct(body.subarray(start), {})).length;
  const header = withOtherFields(body.subarray(start), random);
  const growth = BigInt(header.length - length);
  chunk[COMPRESSED_BYTES] += growth;
  if (chunk[DATA_OFFSET] > start) chunk[DATA_OFFSET] += growth;
  return {
    body: Buffer.concat([body.subarray(0, start), header, body.subarray(start + length)]),
    footer: Buffer.from(encodeStruct(struct)),
  };
}
