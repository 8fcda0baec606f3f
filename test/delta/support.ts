import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { open } from '../catalog/support.ts';
import { temporaryDirectories } from '../support/temporary.ts';

export const logName = (version, suffix = 'json') => `_delta_log/${String(version).padStart(20, '0')}.${suffix}`;

export const field = (name, type, metadata = {}, nullable = true) => ({ name, type, nullable, metadata });

export const protocol = (...features) => ({
  protocol: { minReaderVersion: 3, minWriterVersion: 7, readerFeatures: features, writerFeatures: features },
});

export const metaData = (fields, partitionColumns = [], configuration = {}) => ({
  metaData: {
    id: 'table',
    format: { provider: 'parquet', options: {} },
    schemaString: JSON.stringify({ type: 'struct', fields }),
    partitionColumns,
    configuration,
  },
});

/** Gives a function that makes a connection and the folder of one table, whose log a test may write by hand. */
export function deltaTables() {
  const fresh = temporaryDirectories();
  return async (options = {}) => {
    const path = fresh();
    const connection = await open({ warehouse: fresh(), tables: { t: path }, ...options });
    const { db } = connection;
    mkdirSync(path);
    return {
      ...connection,
      path,
      write: (sql, more = {}) => db.write(sql, path, { format: 'delta', mode: 'append', ...more }),
      /** Puts the rows of a query in a file, and gives the action that adds it. */
      async add(name, sql, more = {}, layout = {}) {
        const scratch = fresh();
        const { bytes } = await db.write(sql, scratch, layout);
        mkdirSync(dirname(`${path}/${name}`), { recursive: true });
        renameSync(`${scratch}/${readdirSync(scratch).find((each) => each.endsWith('.parquet'))}`, `${path}/${name}`);
        return {
          add: { path: name, partitionValues: {}, size: bytes, modificationTime: 0, dataChange: true, ...more },
        };
      },
      commit(version, ...actions) {
        mkdirSync(`${path}/_delta_log`, { recursive: true });
        writeFileSync(`${path}/${logName(version)}`, actions.map((action) => JSON.stringify(action)).join('\n'));
      },
      actions: (version) =>
        readFileSync(`${path}/${logName(version)}`, 'utf8')
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line)),
      /** The rows of a query, and the files that its scans of `t` opened. */
      async scan(sql) {
        const result = await db.query(sql);
        const scans = result.scans.filter(({ table }) => table === 't');
        return {
          rows: result.toJSON().rows.map(Object.values),
          files: scans.reduce((sum, { metrics }) => sum + metrics.filesRead, 0),
        };
      },
    };
  };
}

const Z85 = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#';

/** A deletion vector inside the log, of at most 4,096 ascending positions below 65,536. */
export function inlineVector(positions) {
  const sizeInBytes = 32 + 2 * positions.length;
  const bytes = Buffer.alloc(4 * Math.ceil(sizeInBytes / 4));
  // Delta's magic number, one bitmap of high half 0, roaring's cookie, one container, its key and size, and its offset.
  const header = [1681511377, 1, 0, 0, 12346, 1, (positions.length - 1) << 16, 16];
  for (const [i, word] of header.entries()) bytes.writeUInt32LE(word, 4 * i);
  for (const [i, position] of positions.entries()) bytes.writeUInt16LE(position, 32 + 2 * i);
  let text = '';
  for (let at = 0; at < bytes.length; at += 4) {
    for (let power = 4; power >= 0; power--) text += Z85[Math.floor(bytes.readUInt32BE(at) / 85 ** power) % 85];
  }
  return { storageType: 'i', pathOrInlineDv: text, sizeInBytes, cardinality: positions.length };
}
