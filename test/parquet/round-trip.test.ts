import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tableFromIPC, tableToIPC } from 'apache-arrow';
import fc from 'fast-check';
import * as wasm from 'parquet-wasm';
import { expect, test } from 'vitest';
import { toArrowTable } from '../../packages/core/src/arrow/index.ts';
import { atOnce, INT, layoutOf, threadHeap, vectorOf } from '../../packages/core/src/index.ts';
import { exactRows, queryOnce } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';
import { anyColumn } from '../support/values.ts';

const newDirectory = temporaryDirectories();

const layouts = fc.record({
  codec: fc.constantFrom('UNCOMPRESSED', 'SNAPPY', 'GZIP', 'BROTLI', 'LZ4', 'ZSTD', 'LZ4_RAW'),
  version: fc.constantFrom('V1', 'V2'),
  dictionaryBytes: fc.constantFrom(0, 40, 1 << 20),
  encoding: fc.nat(),
  pageRows: fc.integer({ min: 1, max: 200 }),
  groupRows: fc.integer({ min: 20, max: 400 }),
});

function encodingsFor(type) {
  if (type.kind === 'decimal' || type.kind === 'boolean') return [];
  const byLayout = {
    int32: ['PLAIN', 'DELTA_BINARY_PACKED', 'BYTE_STREAM_SPLIT'],
    exact: ['PLAIN', 'DELTA_BINARY_PACKED', 'BYTE_STREAM_SPLIT'],
    float: ['PLAIN', 'BYTE_STREAM_SPLIT'],
    bytes: ['PLAIN', 'DELTA_LENGTH_BYTE_ARRAY', 'DELTA_BYTE_ARRAY'],
  };
  return byLayout[layoutOf(type)] ?? [];
}

function write({ type, values }, layout) {
  const columns = [vectorOf(INT, [...values.keys()]), vectorOf(type, values)];
  const table = atOnce(
    toArrowTable(
      [
        { name: 'id', type: INT },
        { name: 'x', type },
      ],
      [{ length: values.length, columns }],
    ),
  );
  let properties = new wasm.WriterPropertiesBuilder()
    .setCompression(wasm.Compression[layout.codec])
    .setWriterVersion(wasm.WriterVersion[layout.version])
    .setDictionaryEnabled(layout.dictionaryBytes > 0)
    .setDictionaryPageSizeLimit(layout.dictionaryBytes)
    .setStatisticsEnabled(wasm.EnabledStatistics.Page)
    .setWriteBatchSize(layout.pageRows)
    .setDataPageSizeLimit(1)
    .setMaxRowGroupSize(layout.groupRows);
  const encodings = encodingsFor(type);
  if (encodings.length > 0)
    properties = properties.setColumnEncoding('x', wasm.Encoding[encodings[layout.encoding % encodings.length]]);
  return wasm.writeParquet(wasm.Table.fromIPCStream(tableToIPC(table, 'stream')), properties.build());
}

function save(bytes) {
  const directory = newDirectory();
  mkdirSync(directory);
  writeFileSync(join(directory, 'part.parquet'), bytes);
  return directory;
}

test('the decoder agrees with parquet-wasm, whatever is skipped or selected', async () => {
  const filters = fc.record({
    from: fc.nat(60),
    gap: fc.nat(100),
    step: fc.integer({ min: 1, max: 4 }),
    batchRows: fc.integer({ min: 1, max: 300 }),
  });
  await fc.assert(
    fc.asyncProperty(anyColumn(250), layouts, filters, async (column, layout, { from, gap, step, batchRows }) => {
      const bytes = write(column, layout);
      const expected = exactRows(tableFromIPC(wasm.readParquet(bytes).intoIPCStream()));
      expect(expected.map(([, x]) => x)).toEqual(column.values);
      const options = {
        tables: { t: save(bytes) },
        config: { 'spark.sql.parquet.columnarReaderBatchSize': batchRows },
      };
      expect(exactRows((await queryOnce('SELECT * FROM t', options)).table)).toEqual(expected);

      const sql = `SELECT * FROM t WHERE (id BETWEEN ${from} AND ${from + 9} OR id > ${from + gap}) AND id % ${step} = 0`;
      const kept = expected.filter(([id]) => ((id >= from && id <= from + 9) || id > from + gap) && id % step === 0);
      expect(exactRows((await queryOnce(sql, options)).table)).toEqual(kept);
    }),
    { seed: 5, numRuns: Number(process.env.COPPICE_RUNS ?? 80) },
  );
  expect(threadHeap().blocksInUse).toBe(0);
});

test('a damaged file gives an answer or an error that names it, and frees its memory', async () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
  let failures = 0;
  await fc.assert(
    fc.asyncProperty(
      anyColumn(60),
      layouts,
      fc.array(damage, { minLength: 5, maxLength: 5 }),
      async (column, layout, rounds) => {
        const clean = write(column, layout);
        for (const changes of rounds) {
          const bytes = clean.slice();
          for (const [at, value] of changes) bytes[(at * 7919) % bytes.length] = value;
          const t = save(bytes);
          await queryOnce('SELECT * FROM t', { tables: { t } }).catch((error) => {
            failures++;
            expect(error.code, error.cause?.stack).not.toBe('INTERNAL_ERROR');
            expect(error.path, error.message).toContain(t);
          });
        }
      },
    ),
    { seed: 6, numRuns: Number(process.env.COPPICE_RUNS ?? 100), endOnFailure: true },
  );
  expect(failures).toBeGreaterThan(50);
  expect(threadHeap().blocksInUse).toBe(0);
});

test('a column chunk larger than a fetch is read a window at a time', async () => {
  const values = Array.from({ length: 30_000 }, (_, i) => `${i} `.repeat(150));
  const layout = {
    codec: 'UNCOMPRESSED',
    version: 'V1',
    dictionaryBytes: 0,
    encoding: 0,
    pageRows: 1000,
    groupRows: 1e6,
  };
  const t = save(write({ type: { kind: 'string' }, values }, layout));
  const result = await queryOnce('SELECT x FROM t', { tables: { t }, threads: 1 });
  expect(result.rows().every(({ x }, i) => x === values[i])).toBe(true);
  expect(result.table.numRows).toBe(values.length);
  const first = await queryOnce('SELECT x FROM t LIMIT 1', { tables: { t } });
  expect(first.scans[0].metrics.bytesRead).toBeLessThan(result.scans[0].metrics.bytesRead / 2);
});
