// Statements on one directory of very many names, either partitions or files.
import { execFileSync } from 'node:child_process';
import { copyFileSync, linkSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const NAMES = 500_000;
/** ext4 allows a file 65,000. */
const LINKS_PER_FILE = 50_000;
const COMMAND = fileURLToPath(new URL('../dist/bin.js', import.meta.url));

const files = (i) => `part-${i}-5c1e-4b0a-9d57-0e6f3a81c2d4-c000.snappy.parquet`;
const partitions = (i) => `p=${i}/part-0.parquet`;

/** A case whose `run` gets a connection and the path of a table, in which each of many links to one row has a name. */
function over(nameOf, run) {
  const prepare = ({ folder }) => {
    const [seed, table] = [join(folder, 'seed'), join(folder, 'table')];
    execFileSync(process.execPath, [COMMAND, 'write', 'SELECT 1 AS x', '--to', seed], { stdio: 'pipe' });
    const name = readdirSync(seed).find((each) => each.endsWith('.parquet'));
    let source = join(seed, name);
    for (let i = 0; i < NAMES; i++) {
      const path = join(table, nameOf(i));
      mkdirSync(dirname(path), { recursive: true });
      if (i % LINKS_PER_FILE > 0) linkSync(source, path);
      else {
        copyFileSync(source, path);
        source = path;
      }
    }
    return table;
  };
  return Object.assign((db, { prepared, open }) => run(db, prepared, open), { prepare });
}

const select = (rest) => (db, table) => db.query(`SELECT * FROM parquet.\`${table}${rest}`);
const write = (sql, options) => (db, table) => db.write(sql, table, options);
const ROW = 'SELECT 2 AS x, 7 AS p';

const confined = (run) => async (_, table, open) => {
  const db = await open({ allowedPaths: [table] });
  await run(db, table).finally(() => db.close());
};

async function drop(db, table) {
  await db.query('CREATE TABLE vast (x INT, p INT) USING parquet PARTITIONED BY (p)');
  const described = (await db.query('DESCRIBE EXTENDED vast')).rows();
  renameSync(table, join(described.find((row) => row.col_name === 'Location').data_type, 'moved'));
  await db.query('DROP TABLE vast');
}

/** As `AWKWARD`, except that `prepare` needs the `folder`. */
export const LARGE_FOLDERS = {
  'files, first row': over(files, select('` LIMIT 1')),
  'files, pattern': over(files, select('/part-?*.parquet` LIMIT 1')),
  'files, append': over(files, write('SELECT 2 AS x', { mode: 'append' })),
  'files, overwrite': over(files, write('SELECT 2 AS x', { mode: 'overwrite' })),
  'partitions, one': over(partitions, select('` WHERE p = 7')),
  'partitions, last': over(partitions, select('` ORDER BY p DESC LIMIT 1')),
  'partitions, confined pattern': over(partitions, confined(select('/p=*/part-?.parquet` LIMIT 1'))),
  'partitions, shown': over(partitions, (db, table) => db.query(`SHOW PARTITIONS parquet.\`${table}\``)),
  'partitions, append': over(partitions, write(ROW, { mode: 'append' })),
  'partitions, overwrite': over(partitions, write(ROW, { mode: 'overwrite', partitionBy: ['p'] })),
  'partitions, dropped': over(partitions, drop),
};
