import { gzipSync } from 'node:zlib';
import { inTurns, repeatInSteps, type Steps } from '@coppice/core';
import type { Deletes, LakeEnvironment } from '@coppice/scanner';
import { childPath, type Storage } from '@coppice/storage';
import type { RoaringBitmap32 } from 'roaring-wasm';
import { corruptLog, lackedFeature } from './errors.ts';
import { locate, type VectorDescriptor } from './log/actions.ts';

const Z85 = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#';
const ENCODED_UUID_LENGTH = 20;
const PORTABLE_MAGIC = 1681511377;
/** The magic number, and the number of 32-bit bitmaps. */
const HEADER_BYTES = 12;

/** A 64-bit roaring bitmap is a list of 32-bit ones, each after the high half that its values share. */
interface Part {
  readonly high: number;
  readonly lows: RoaringBitmap32;
}

/** The rows that a deletion vector removes from its file. */
export async function readDeletionVector(
  vector: VectorDescriptor,
  location: string,
  { storage, signal }: LakeEnvironment,
): Promise<Deletes> {
  const isInline = vector.storageType === 'i';
  const path = isInline ? location : pathOf(vector, location);
  const bytes = isInline
    ? decodeZ85(vector.pathOrInlineDv).subarray(0, vector.sizeInBytes)
    : await readStored(vector, path, storage);
  const parts: Part[] = [];
  try {
    const isSound = await readParts(bytes, parts).catch(() => false);
    if (isSound && cardinalityOf(parts) === vector.cardinality)
      return { positions: await inTurns(positionsOf(parts), signal) };
  } finally {
    for (const { lows } of parts) lows.dispose();
  }
  throw corruptLog(path, `a deletion vector does not hold the ${vector.cardinality} rows that the log says`);
}

function pathOf({ storageType, pathOrInlineDv: text }: VectorDescriptor, location: string): string {
  if (storageType === 'p') return locate(text, location);
  if (storageType !== 'u') throw lackedFeature(location, 'read', `deletion vectors of the storage type ${storageType}`);
  const digits = decodeZ85(text.slice(-ENCODED_UUID_LENGTH)).toString('hex');
  const name = `deletion_vector_${digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')}.bin`;
  const prefix = text.slice(0, -ENCODED_UUID_LENGTH);
  return childPath(location, prefix === '' ? name : `${prefix}/${name}`);
}

/** In a file, a vector lies between its length and its checksum. */
async function readStored({ offset, sizeInBytes }: VectorDescriptor, path: string, storage: Storage): Promise<Buffer> {
  const file = await storage.open(path);
  try {
    const start = offset ?? 1;
    if (!(sizeInBytes >= 0 && start + sizeInBytes + 8 <= file.size)) throw corruptLog(path, 'it is cut short');
    const framed = Buffer.alloc(sizeInBytes + 8);
    await file.read(start, framed);
    const bytes = framed.subarray(4, -4);
    if (framed.readUInt32BE(0) === sizeInBytes && framed.readUInt32BE(sizeInBytes + 4) === crc32(bytes)) return bytes;
    throw corruptLog(path, 'a deletion vector fails its checksum');
  } finally {
    file.close();
  }
}

/** Every Node 20 has the checksum in gzip's trailer, though only later ones offer it by itself. */
function crc32(bytes: Uint8Array): number {
  const zipped = gzipSync(bytes, { level: 0 });
  return zipped.readUInt32LE(zipped.length - 8);
}

/** They lie in wasm memory, so the caller gets to free those that were read before a fault. */
async function readParts(bytes: Buffer, parts: Part[]): Promise<boolean> {
  if (bytes.readUInt32LE(0) !== PORTABLE_MAGIC) return false;
  const { default: roaring } = await import('roaring-wasm');
  await roaring.roaringLibraryInitialize();
  let at = HEADER_BYTES;
  for (let left = bytes.readBigUInt64LE(4); left > 0n; left--) {
    const high = bytes.readUInt32LE(at) * 2 ** 32;
    const lows = roaring.RoaringBitmap32.deserialize(bytes.subarray(at + 4), true);
    parts.push({ high, lows });
    at += 4 + lows.getSerializationSizeInBytes(true);
  }
  return true;
}

function cardinalityOf(parts: readonly Part[]): number {
  return parts.reduce((sum, { lows }) => sum + lows.size, 0);
}

function* positionsOf(parts: readonly Part[]): Steps<Float64Array> {
  const positions = new Float64Array(cardinalityOf(parts));
  let filled = 0;
  for (const { high, lows } of parts) {
    const ascending = lows[Symbol.iterator]();
    yield* repeatInSteps(lows.size, () => {
      positions[filled++] = high + ascending.next().value;
    });
    ascending.dispose();
  }
  return positions;
}

/** Five characters give four bytes. */
function decodeZ85(text: string): Buffer {
  const bytes = Buffer.alloc(4 * Math.floor(text.length / 5));
  for (let word = 0; 4 * word < bytes.length; word++) {
    const digits = [...text.slice(5 * word, 5 * word + 5)].map((character) => Z85.indexOf(character));
    bytes.writeUInt32BE(digits.reduce((value, digit) => value * 85 + digit) >>> 0, 4 * word);
  }
  return bytes;
}
