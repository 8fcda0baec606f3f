// Statements on tables whose own records are long: Delta logs, Iceberg metadata and the commit journal.
import { join } from 'node:path';
import { connect } from 'coppice';
import { deltaTable, icebergTable, journalledTable } from '../test/support/large-tables.mjs';

const FILES = 200_000;
const ROW = 'SELECT 0L AS id, 0 AS p';

/** A case whose `run` gets a connection, the path of a table and a signal. */
function over(make, shape, run) {
  const prepare = async ({ folder }) => {
    const [db, table] = [await connect(), join(folder, 'table')];
    await make(db, table, shape).finally(() => db.close());
    return table;
  };
  return Object.assign((db, { prepared, signal }) => run(db, prepared, signal), { prepare });
}

async function checkpointedTable(db, table, shape) {
  await deltaTable(db, table, { ...shape, checkpointInterval: 1 });
  await db.write(ROW, table, { mode: 'append' });
}

const statement = (sqlOf) => (db, table, signal) => db.query(sqlOf(`parquet.\`${table}\``), { signal });
const write = (options) => (db, table, signal) => db.write(ROW, table, { ...options, signal });
const pruned = statement((table) => `SELECT sum(id) FROM ${table} WHERE p = 0 AND id <= 0`);
const byStatistics = statement((table) => `SELECT sum(id) FROM ${table} WHERE id <= 0`);
const least = statement((table) => `SELECT id FROM ${table} ORDER BY id LIMIT 1`);
const history = statement((table) => `DESCRIBE HISTORY ${table}`);
const append = write({ mode: 'append' });
const overwrite = write({ mode: 'overwrite' });

const casesOf = (format, make) => ({
  [`${format} files, pruned`]: over(make, { files: FILES }, pruned),
  [`${format} files, by statistics`]: over(make, { files: FILES }, byStatistics),
  [`${format} files, least`]: over(make, { files: FILES }, least),
  [`${format} files, overwrite`]: over(make, { files: FILES }, overwrite),
  [`${format} partitions, pruned`]: over(make, { files: FILES, partitions: FILES }, pruned),
});

/** As `LARGE_FOLDERS`, except that `prepare` is asynchronous. */
export const LARGE_TABLES = {
  ...casesOf('delta', deltaTable),
  'delta million files, pruned': over(deltaTable, { files: 1_000_000, commits: 100 }, pruned),
  'delta checkpoint, pruned': over(checkpointedTable, { files: FILES }, pruned),
  'delta checkpoint, written': over(deltaTable, { files: FILES, checkpointInterval: 1 }, append),
  'delta commits, pruned': over(deltaTable, { files: 50_000, commits: 50_000 }, pruned),
  'delta commits, history': over(deltaTable, { files: 50_000, commits: 50_000 }, history),
  'delta deleted rows': over(deltaTable, { deleted: 20_000_000 }, pruned),
  ...casesOf('iceberg', icebergTable),
  'iceberg manifests, pruned': over(icebergTable, { files: FILES, manifests: 10_000 }, pruned),
  'iceberg manifests, append': over(icebergTable, { files: FILES, manifests: 10_000 }, append),
  'iceberg snapshots, pruned': over(icebergTable, { snapshots: 10_000 }, pruned),
  'iceberg snapshots, history': over(icebergTable, { snapshots: 10_000 }, history),
  'iceberg snapshots, append': over(icebergTable, { snapshots: 10_000 }, append),
  'iceberg deleted positions': over(icebergTable, { deleted: 5_000_000, by: 'position' }, pruned),
  'iceberg deleted keys': over(icebergTable, { deleted: 2_500_000, by: 'equality' }, pruned),
  'iceberg delete files': over(icebergTable, { files: 20_000, deleteFiles: 100_000 }, pruned),
  'journal, pruned': over(journalledTable, { removed: 500_000 }, pruned),
  'journal, append': over(journalledTable, { removed: 500_000 }, append),
};
