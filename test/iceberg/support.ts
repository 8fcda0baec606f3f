import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { atOnce } from '../../packages/core/src/index.ts';
import { formatJson, readJson } from '../../packages/formats/src/iceberg/metadata/json.ts';
import { failureOf, projectPath } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

export const fixture = (name) => projectPath(`test/iceberg/fixtures/${name}`);

/** Connections and folders that last for one test, or one file. */
export function useEngine() {
  const fresh = temporaryDirectories();
  const connections = [];
  afterEach(() => Promise.all(connections.splice(0).map((db) => db.close())));
  return {
    fresh,
    copyOf(name) {
      const path = fresh();
      cpSync(fixture(name), path, { recursive: true });
      return path;
    },
    async open(options = {}) {
      const db = await connect({ threads: 1, warehouse: fresh(), ...options });
      connections.push(db);
      const scanOf = async (sql) => (await db.query(sql)).scans.find(({ table }) => /(^|\.)t$/.test(table));
      return {
        db,
        rows: async (sql) => (await db.query(sql)).rows().map(Object.values),
        column: async (sql) => (await db.query(sql)).rows().map((row) => Object.values(row)[0]),
        /** Of the table `t`. */
        filesRead: async (sql) => (await scanOf(sql)).metrics.filesRead,
        failure: (sql) => failureOf(db.query(sql)),
      };
    },
  };
}

export const metadataFiles = (table) =>
  readdirSync(join(table, 'metadata'))
    .filter((name) => name.endsWith('.metadata.json'))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
    .map((name) => join(table, 'metadata', name));

export const metadataOf = (table) => atOnce(readJson(readFileSync(metadataFiles(table).at(-1)), table));

/** Changes the newest metadata file in place, as another engine's commit would have left it. */
export function editMetadata(table, edit) {
  const metadata = metadataOf(table);
  edit(metadata);
  writeFileSync(metadataFiles(table).at(-1), formatJson(metadata));
}
