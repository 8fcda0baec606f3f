import { withScratch } from '@coppice/core';
import type { ReadableFile } from '@coppice/storage';
import { check, checkLimit, inFile, unreadable } from '../errors.ts';
import { MAX_FOOTER_BYTES } from '../limits.ts';
import { type Footer, parseFooter } from './footer.ts';

export type OnRead = (bytes: number) => void;

const CODE = 'CANNOT_READ_FILE_FOOTER';
/** Most footers fit, so that one read is enough. */
export const TAIL_BYTES = 8192;
/** The footer's length, and the magic number. */
const TRAILER_BYTES = 8;

export async function readFooter(file: ReadableFile, onRead: OnRead): Promise<Footer> {
  return footerOf(file.path, await readFooterBytes(file, onRead));
}

export function footerOf(path: string, bytes: Uint8Array): Footer {
  try {
    return withScratch(() => parseFooter(path, bytes));
  } catch (error) {
    throw inFile(error, path, 'its footer', CODE);
  }
}

export async function readFooterBytes(file: ReadableFile, onRead: OnRead): Promise<Uint8Array> {
  const read = async (position: number, length: number): Promise<Buffer> => {
    const bytes = Buffer.allocUnsafeSlow(length);
    await file.read(position, bytes);
    onRead(length);
    return bytes;
  };
  const { path, size } = file;
  const tail = await read(Math.max(0, size - TAIL_BYTES), Math.min(size, TAIL_BYTES));
  const magic = tail.toString('latin1', tail.length - 4);
  if (magic === 'PARE')
    throw unreadable(CODE, path, 'it is encrypted', 'coppice does not read encrypted Parquet. Decrypt it first.');
  if (magic !== 'PAR1' || size < TRAILER_BYTES + 4) {
    throw unreadable(
      CODE,
      path,
      diagnose(await read(0, Math.min(size, 64))),
      'Move it out of the table, or select files with a glob such as **/*.parquet.',
    );
  }
  try {
    const length = tail.readUInt32LE(tail.length - TRAILER_BYTES);
    check(length <= size - TRAILER_BYTES - 4, 'it claims to be longer than the file');
    checkLimit(length, MAX_FOOTER_BYTES, 'bytes');
    const start = tail.length - TRAILER_BYTES - length;
    const bytes =
      start >= 0 ? tail.subarray(start) : Buffer.concat([await read(size - TRAILER_BYTES - length, -start), tail]);
    return new Uint8Array(bytes.buffer, bytes.byteOffset, length);
  } catch (error) {
    throw inFile(error, path, 'its footer', CODE);
  }
}

const OTHER_FORMATS: readonly (readonly [string, string])[] = [
  ['version https://git-lfs', 'a Git LFS pointer'],
  ['ORC', 'ORC'],
  ['Obj\x01', 'Avro'],
  ['ARROW1', 'Arrow'],
  ['\x1f\x8b', 'gzip'],
  ['PK\x03\x04', 'a ZIP archive'],
  ['{', 'JSON'],
  ['[', 'JSON'],
];

function diagnose(head: Buffer): string {
  const text = head.toString('latin1');
  if (text === '') return 'it is empty';
  if (text.startsWith('PAR1'))
    return 'it begins as Parquet but has no footer, so it is truncated or still being written';
  const format =
    OTHER_FORMATS.find(([magic]) => text.startsWith(magic))?.[1] ??
    (head.includes(0) ? undefined : 'text, such as CSV');
  return `it is not a Parquet file${format ? `, and looks like ${format}` : ''}`;
}
