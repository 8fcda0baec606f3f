// Copies the tables that the suite `scan` reads, laid out as Spark and Polars write them: one row group to a file,
// pages of 20,000 rows, dictionaries that overflow to plain at 1 MB, a page index and Zstandard.
// node bench/make-paged-lake.mjs LAKE DIR
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import parquet from 'parquet-wasm';

const TABLES = ['orders', 'sales'];
const [lake, copy] = process.argv.slice(2);

const properties = () =>
  new parquet.WriterPropertiesBuilder()
    .setCompression(parquet.Compression.ZSTD)
    .setStatisticsEnabled(parquet.EnabledStatistics.Page)
    .setDictionaryEnabled(true)
    .setDictionaryPageSizeLimit(1 << 20)
    .setMaxRowGroupSize(1 << 20)
    .build();

for (const table of TABLES) {
  for (const name of readdirSync(join(lake, table), { recursive: true })) {
    if (!name.endsWith('.parquet')) continue;
    const target = join(copy, table, name);
    mkdirSync(dirname(target), { recursive: true });
    const rows = parquet.readParquet(readFileSync(join(lake, table, name)), { batchSize: 20_000 });
    writeFileSync(target, parquet.writeParquet(rows, properties()));
  }
}
