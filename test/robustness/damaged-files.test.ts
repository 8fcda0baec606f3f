import { appendFileSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chunksOf, editFooter, int32 } from '../pruning/support/metadata.ts';
import { decodeStruct, encodeStruct } from '../pruning/support/thrift.ts';
import { failureOf, projectPath, queryOnce } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const ZSTD = 'string-plain-zstd-v1';
const newDirectory = temporaryDirectories();
const sample = (name: string) => readFileSync(projectPath(`test/fuzz/samples/${name}.parquet`));
const read = (t: string, condition = 'true') => queryOnce(`SELECT x FROM t WHERE ${condition}`, { tables: { t } });
const complaint = async (t: string, condition?: string) => (await failureOf(read(t, condition))).message;

function saved(bytes: Uint8Array) {
  const folder = newDirectory();
  mkdirSync(folder);
  writeFileSync(join(folder, 'x.parquet'), bytes);
  return join(folder, 'x.parquet');
}

/** Replaces the pages of a sample without a dictionary by an edited copy of the first. */
function withPage(name: string, edit) {
  const path = saved(sample(name));
  editFooter(path, (footer, { file, append }) => {
    const [{ metadata }] = chunksOf(footer);
    const header = decodeStruct(file.subarray(4), {});
    const stored = file.subarray(4 + encodeStruct(header).length).subarray(0, header[3]);
    const body = edit(header, stored) ?? stored;
    const page = [...encodeStruct({ ...header, 3: body.length }), ...body];
    Object.assign(metadata, { dataOffset: append(page), 7: BigInt(page.length) });
  });
  return path;
}

const setting = (fields) => (header) => void Object.assign(header, fields);

test.each(['string-dictionary-none-checksum-v1', 'string-dictionary-snappy-checksum-v2'])(
  'a flipped bit in either kind of page of %s fails its checksum',
  async (name) => {
    const sound = sample(name);
    expect((await read(saved(sound))).rows()).toHaveLength(48);
    const footer = decodeStruct(sound.subarray(-8 - sound.readUInt32LE(sound.length - 8)), {});
    const chunk = footer[4][0][1][0][3];
    for (const pageEnd of [Number(chunk[9]), 4 + Number(chunk[7])]) {
      const flipped = sound.with(pageEnd - 1, sound[pageEnd - 1] ^ 1);
      expect(await complaint(saved(flipped))).toContain('a page does not match its checksum');
    }
  },
);

test.each([
  [{ 2: 2 ** 30 + 1 }, '1073741825 bytes in one page, and the limit is 1073741824'],
  [{ 1: 0, 5: { 1: 2 ** 27 + 1, 2: 0 } }, '134217729 values in one page, and the limit is 134217728'],
  [{ 2: 2 ** 30 }, 'a page is larger than its column'],
  [{ 1: 0, 5: { 1: 2 ** 27, 2: 0 } }, 'a page has more values than its column'],
])('a page header with %j is refused before anything is allocated', async (fields, problem) => {
  expect(await complaint(withPage(ZSTD, setting(fields)))).toContain(problem);
});

test('a footer past the limit is refused unread', async () => {
  const path = saved(Buffer.from('PAR1'));
  truncateSync(path, 257 << 20);
  appendFileSync(path, Buffer.concat([int32(2 ** 28 + 1), Buffer.from('PAR1')]));
  expect(await complaint(path)).toContain('its footer has 268435457 bytes, and the limit is 268435456');
});

test('a schema past the limit is refused', async () => {
  const path = saved(sample(ZSTD));
  editFooter(path, ({ schema }) => schema.splice(1, 0, ...Array(200).fill({ 3: 0, name: 'x', 5: 1 })));
  expect(await complaint(path)).toContain('101 levels of nesting or more, and the limit is 100');
});

test('the size that a Zstandard frame claims is not what is allocated', async () => {
  const claimOf3GiB = [0x28, 0xb5, 0x2f, 0xfd, 0x80, 0x50, 0, 0, 0, 0xc0];
  const blocksOfOnes = [...Array(8).fill([0x02, 0, 0x10, 1]).flat(), 1, 0, 0];
  expect(await complaint(withPage(ZSTD, () => [...claimOf3GiB, ...blocksOfOnes]))).toContain('does not decompress');
  expect((await read(saved(sample(ZSTD)))).rows()).toHaveLength(48);
});

test('a Zstandard page may have several frames', async () => {
  const emptyFrame = [0x28, 0xb5, 0x2f, 0xfd, 0x20, 0, 1, 0, 0];
  const isV1 = (header) => expect(header[1]).toBe(0);
  const path = withPage(ZSTD, (header, stored) => {
    isV1(header);
    return [...emptyFrame, ...stored];
  });
  expect((await read(path)).rows()).toEqual((await read(saved(sample(ZSTD)))).rows());
});

test('a bloom filter is not probed at an absurd width', async () => {
  const path = saved(sample('decimal-dictionary-none-v2'));
  editFooter(path, ({ schema }) => Object.assign(schema[1], { 2: 2 ** 30 }));
  expect(await complaint(path, 'x = 512')).toContain('is damaged');
});
