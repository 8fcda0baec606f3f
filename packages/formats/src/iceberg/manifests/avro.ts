import { randomBytes } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { kernelBytes, kernels, mapInSteps, repeatInSteps, type Steps, withScratch } from '@coppice/core';
import avro from 'avsc';
import { decompress as decompressZstd } from 'fzstd';
import { damaged, decodingFailure, lacking } from '../errors.ts';

// The library's own streams take a file that was cut short for a complete one, and drop field ids from a header.
// So it encodes every value, and the few lines of the container around them are here.

export type AvroSchema = string | readonly AvroSchema[] | AvroNode;

export interface AvroNode {
  readonly type: AvroSchema;
  readonly name?: string;
  readonly logicalType?: string;
  readonly fields?: readonly AvroField[];
  readonly items?: AvroSchema;
  readonly [attribute: string]: unknown;
}

export interface AvroField {
  readonly name: string;
  readonly type: AvroSchema;
  readonly 'field-id'?: number;
  readonly default?: null;
}

/** What a field is called in decoded records, and whether the longs in it need all 64 bits. */
export type FieldReading = (
  field: AvroField,
  position: number,
  parent: string,
) => { readonly name: string; readonly exact: boolean };

interface Header {
  readonly magic: Buffer;
  readonly meta: Readonly<Record<string, Buffer>>;
  readonly sync: Buffer;
}

interface Block {
  readonly count: number;
  readonly data: Buffer;
  readonly sync: Buffer;
}

const MAGIC = Buffer.from('Obj\x01', 'latin1');
const RECORDS_PER_BLOCK = 1000;
const SYNC = { name: 'sync', type: { type: 'fixed', name: 'Sync', size: 16 } };
const HEADER = recordType([
  { name: 'magic', type: { type: 'fixed', name: 'Magic', size: MAGIC.length } },
  { name: 'meta', type: { type: 'map', values: 'bytes' } },
  SYNC,
]);
const BLOCK = recordType([{ name: 'count', type: 'long' }, { name: 'data', type: 'bytes' }, SYNC]);

const EXACT_LONG = avro.types.LongType.__with({
  fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
  toBuffer(value: bigint) {
    const bytes = Buffer.alloc(8);
    bytes.writeBigInt64LE(value);
    return bytes;
  },
  fromJSON: BigInt,
  toJSON: String,
  isValid: (value: unknown) => typeof value === 'bigint',
  compare: (a: bigint, b: bigint) => Math.sign(Number(a - b)),
});

const CODECS: ReadonlyMap<string, (data: Buffer) => Buffer> = new Map<string, (data: Buffer) => Buffer>([
  ['null', (data) => data],
  ['deflate', (data) => inflateRawSync(data)],
  ['zstandard', (data) => Buffer.from(decompressZstd(data))],
  ['snappy', decompressSnappy],
]);

/** Compiling a type costs more than reading a small manifest, and a table's manifests share a few. */
const compiled = new Map<string, avro.Type>();
const MOST_COMPILED = 32;

export interface AvroFile {
  readonly properties: ReadonlyMap<string, string>;
  readonly records: unknown[];
}

export function* decodeAvro(path: string, file: Uint8Array, reading: FieldReading): Steps<AvroFile> {
  const bytes = Buffer.from(file.buffer, file.byteOffset, file.length);
  if (!MAGIC.equals(bytes.subarray(0, MAGIC.length))) throw damaged(path, 'it is not an Avro file');
  try {
    return yield* decodeBlocks(path, new Cursor(bytes), reading);
  } catch (error) {
    throw decodingFailure(path, error);
  }
}

function* decodeBlocks(path: string, input: Cursor, reading: FieldReading): Steps<AvroFile> {
  const header = input.next<Header>(HEADER);
  const properties = new Map(Object.entries(header.meta).map(([key, value]) => [key, value.toString()]));
  const codec = properties.get('avro.codec') ?? 'null';
  const decompress = CODECS.get(codec);
  if (decompress === undefined) throw lacking(`the Avro codec ${codec}`, path);
  const type = typeOf(properties.get('avro.schema') ?? '', reading);
  const records: unknown[] = [];
  while (!input.isAtEnd) {
    const { count, data, sync } = input.next<Block>(BLOCK);
    if (!sync.equals(header.sync)) throw new Error('a block has the wrong marker');
    const block = new Cursor(decompress(data));
    yield* repeatInSteps(count, () => records.push(block.next(type)));
    yield;
  }
  return { properties, records };
}

export function* encodeAvro(
  schema: AvroSchema,
  { properties, records }: AvroFile,
  reading: FieldReading,
): Steps<Buffer> {
  const text = JSON.stringify(schema);
  const type = typeOf(text, reading);
  const pairs = [...properties, ['avro.schema', text], ['avro.codec', 'deflate']];
  const meta = Object.fromEntries(pairs.map(([key, value]) => [key, Buffer.from(value)]));
  const sync = randomBytes(SYNC.type.size);
  const parts = [HEADER.toBuffer({ magic: MAGIC, meta, sync })];
  for (let start = 0; start < records.length; start += RECORDS_PER_BLOCK) {
    const encoded = yield* mapInSteps(records.slice(start, start + RECORDS_PER_BLOCK), (record) =>
      type.toBuffer(record),
    );
    parts.push(BLOCK.toBuffer({ count: encoded.length, data: deflateRawSync(Buffer.concat(encoded)), sync }));
  }
  return Buffer.concat(parts);
}

class Cursor {
  readonly #bytes: Buffer;
  #offset = 0;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  get isAtEnd(): boolean {
    return this.#offset >= this.#bytes.length;
  }

  next<T>(type: avro.Type): T {
    const { value, offset } = type.decode(this.#bytes, this.#offset);
    if (offset < 0) throw new Error('it is cut short');
    this.#offset = offset;
    return value;
  }
}

function recordType(fields: readonly AvroField[]): avro.Type {
  return avro.Type.forSchema({ type: 'record', fields } as avro.Schema);
}

function typeOf(text: string, reading: FieldReading): avro.Type {
  const known = compiled.get(text);
  if (known) return known;
  const adapted = adapt(JSON.parse(text), { name: '', exact: false }, reading);
  const type = avro.Type.forSchema(adapted as avro.Schema, { wrapUnions: false, omitRecordMethods: true });
  if (compiled.size === MOST_COMPILED) compiled.clear();
  compiled.set(text, type);
  return type;
}

/** The same encoding under our names. Defaults are left out: they play no part in it, and some writers' are invalid. */
function adapt(schema: AvroSchema, within: ReturnType<FieldReading>, reading: FieldReading): unknown {
  if (typeof schema === 'string') return schema === 'long' && within.exact ? EXACT_LONG : schema;
  if (!('type' in schema)) return schema.map((branch) => adapt(branch, within, reading));
  if (schema.items) return { type: 'array', items: adapt(schema.items, within, reading) };
  if (!schema.fields) return schema.type === 'long' ? adapt('long', within, reading) : schema;
  const fields = schema.fields.map((field, position) => {
    const read = reading(field, position, within.name);
    return { name: read.name, type: adapt(field.type, read, reading) };
  });
  return { type: 'record', name: schema.name, fields };
}

/** A block starts with its full length as a varint, and a checksum follows it. */
function decompressSnappy(data: Buffer): Buffer {
  const digits = data.subarray(0, data.findIndex((byte) => byte < 0x80) + 1);
  const size = digits.reduceRight((sum, byte) => sum * 0x80 + (byte & 0x7f), 0);
  return withScratch(() => {
    const [input, output] = [kernelBytes(data.length - 4), kernelBytes(size)];
    input.set(data.subarray(0, -4));
    if (kernels().decompressSnappy(input.byteOffset, input.length, output.byteOffset, size) !== 1)
      throw new Error('a block does not decompress');
    return Buffer.from(output);
  });
}
