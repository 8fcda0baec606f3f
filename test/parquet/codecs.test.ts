import { expect, test } from 'vitest';
import { kernels, threadHeap } from '../../packages/core/src/index.ts';
import { queryOnce } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { askDuckDB } from '../support/writing.ts';

const fresh = temporaryDirectories();

/** Between them they make every kind of Zstandard block, literal section and table, and Snappy's rising ids. */
const COLUMNS = `i AS id, i * 300 AS stride, hash(i) % 1000000 AS small, hash(i) AS noise, 7 AS same, (i % 3)::INT AS cycle,
  repeat('ab', (hash(i) % 40)::INT) || ' ref ' || (hash(i) % 1000) AS note,
  CASE WHEN i % 9000 = 0 THEN repeat(md5(i::VARCHAR), 5000) END AS rare`;

async function written(rows, options) {
  const file = `${fresh()}.parquet`;
  await askDuckDB(
    `COPY (SELECT ${COLUMNS} FROM range(${rows}) t(i)) TO '${file}' (DICTIONARY_SIZE_LIMIT 0, ${options})`,
  );
  return file;
}

test.each([
  [40_000, 'COMPRESSION snappy'],
  [40_000, 'COMPRESSION zstd, COMPRESSION_LEVEL -5'],
  [40_000, 'COMPRESSION zstd, COMPRESSION_LEVEL 3'],
  [20_000, 'COMPRESSION zstd, COMPRESSION_LEVEL 16'],
  [30, 'COMPRESSION zstd, COMPRESSION_LEVEL 19'],
])('%i rows that DuckDB wrote with %s read as they do uncompressed', async (rows, options) => {
  const [packed, plain] = [await written(rows, options), await written(rows, 'COMPRESSION uncompressed')];
  const differing = 'SELECT count(*) FROM (SELECT * FROM packed EXCEPT ALL SELECT * FROM plain)';
  const result = await queryOnce(`SELECT (${differing}) AS differing, count(*) AS n FROM packed`, {
    tables: { packed, plain },
  });
  expect(result.rows()).toEqual([{ differing: 0n, n: BigInt(rows) }]);
});

function unzstd(bytes, length) {
  const heap = threadHeap();
  const [input, output] = [heap.allocate(bytes.length), heap.allocate(length + 64)];
  heap.bytesAt(input, bytes.length).set(bytes);
  heap.bytesAt(output + length + 64, 64).fill(0xaa);
  const isSound = kernels().decompressZstd(input, bytes.length, output, length) === 1;
  const text = Buffer.from(heap.bytesAt(output, length)).toString();
  expect(heap.bytesAt(output + length + 64, 64).every((byte) => byte === 0xaa)).toBe(true);
  for (const block of [input, output]) heap.free(block);
  return isSound ? text : undefined;
}

test('Zstandard frames follow each other, may be skippable, and are held to their checksums', () => {
  const checked = Buffer.from('28b52ffd045829000068656c6c6fa36d9f88', 'hex');
  const skippable = Buffer.from('502a4d18020000000102', 'hex');
  expect(unzstd(Buffer.concat([checked, skippable, checked]), 10)).toBe('hellohello');
  expect(unzstd(checked, 4)).toBeUndefined();
  expect(unzstd(checked, 6)).toBeUndefined();
  expect(unzstd(Buffer.from(checked.toString('latin1').replace('h', 'j'), 'latin1'), 5)).toBeUndefined();
});
