import {
  BIGINT,
  type Field,
  forEachInSteps,
  inTurns,
  LargeMap,
  repeatInSteps,
  STRING,
  type Value,
  valueKey,
  valueReader,
} from '@coppice/core';
import { type Deletes, type FieldMapping, type LakeEnvironment, readColumns } from '@coppice/scanner';
import { damaged } from '../errors.ts';
import type { Entry } from '../manifests/read-manifests.ts';
import { EQUALITY_DELETES } from '../manifests/records.ts';
import type { Mapper } from '../metadata/field-mapping.ts';
import type { Locations } from '../metadata/locations.ts';
import { type Leaf, type SchemaField, sqlTypeOf } from '../metadata/schema.ts';
import type { Partitioning } from '../partitioning/partitioning.ts';
import { type DeleteIndex, FILE_PATH_ID, POSITION_ID } from './delete-index.ts';
import { PositionSet } from './position-set.ts';
import { readablePath } from './table-files.ts';

/** Columns to read from a file. */
interface Projection {
  readonly fields: readonly Field[];
  readonly mapping: readonly FieldMapping[];
}

/** The keys that some delete files list, each with the latest sequence number at which it was deleted. */
interface DeletedKeys {
  readonly leaves: readonly Leaf[];
  readonly latest: LargeMap<number>;
}

export interface TableView {
  readonly partitioning: Partitioning;
  readonly locations: Locations;
  readonly mapper: Mapper;
}

const POSITIONS: Projection = {
  fields: [
    { name: 'file_path', type: STRING },
    { name: 'pos', type: BIGINT },
  ],
  mapping: [
    { name: 'file_path', id: FILE_PATH_ID, physicalNames: ['file_path'] },
    { name: 'pos', id: POSITION_ID, physicalNames: ['pos'] },
  ],
};

/** Turns both kinds of delete file into positions, for one scan. Each is read once, when a file first needs it. */
export class DeletedRows {
  readonly #table: TableView;
  readonly #index: DeleteIndex;
  readonly #loads = new Map<Entry, Promise<void>>();
  /** By delete file, and then by data file. */
  readonly #positions = new Map<Entry, Map<string, number[]>>();
  /** By scope and columns, so that a row is looked up once however many delete files there are. */
  readonly #keys = new Map<string, DeletedKeys>();

  constructor(table: TableView, index: DeleteIndex) {
    this.#table = table;
    this.#index = index;
  }

  async of(data: Entry, environment: LakeEnvironment): Promise<Deletes> {
    const path = readablePath(data.file, this.#table.locations);
    const deletes = this.#index.deletesOf(data, path);
    for (const entry of deletes) {
      const load = this.#loads.get(entry) ?? this.#load(entry, environment);
      this.#loads.set(entry, load);
      await load;
    }
    const found = new PositionSet(data.file.record_count);
    for (const entry of deletes) {
      const listed = this.#positions.get(entry)?.get(path) ?? [];
      await inTurns(
        forEachInSteps(listed, (position) => found.add(position)),
        environment.signal,
      );
    }
    const byKey = deletes.filter(({ file }) => file.content === EQUALITY_DELETES);
    for (const { leaves, latest } of new Set(byKey.map((entry) => this.#keysOf(entry)))) {
      await eachRow(path, this.#projection(leaves, data), environment, (values, position) => {
        if ((latest.get(keyOf(values)) ?? 0) > data.sequence) found.add(position);
      });
    }
    return { positions: await inTurns(found.ascending(), environment.signal) };
  }

  async #load(entry: Entry, environment: LakeEnvironment): Promise<void> {
    const { locations } = this.#table;
    const path = readablePath(entry.file, locations);
    if (entry.file.content === EQUALITY_DELETES) {
      const { leaves, latest } = this.#keysOf(entry);
      return eachRow(path, this.#projection(leaves, entry), environment, (values) => {
        const key = keyOf(values);
        latest.set(key, Math.max(entry.sequence, latest.get(key) ?? 0));
      });
    }
    const byFile = new Map<string, number[]>();
    this.#positions.set(entry, byFile);
    let last: { readonly file: string; readonly positions: number[] } | undefined;
    await eachRow(path, POSITIONS, environment, ([file, position]) => {
      if (typeof file !== 'string' || typeof position !== 'bigint' || position < 0n)
        throw damaged(path, 'a delete lacks its file or its position');
      if (file !== last?.file) {
        const target = locations.find(file);
        last = { file, positions: byFile.get(target) ?? [] };
        byFile.set(target, last.positions);
      }
      last.positions.push(Number(position));
    });
  }

  #keysOf(entry: Entry): DeletedKeys {
    const { equality_ids: ids, file_path: path } = entry.file;
    if (!ids?.length) throw damaged(path, 'its manifest names no columns for it to match');
    const name = `${ids}|${this.#index.scopeOf(entry)}`;
    const leafOf = (id: number): Leaf => {
      const leaf = this.#table.partitioning.leaves.get(id);
      if (leaf === undefined) throw damaged(path, `it matches on field ${id}, which no schema of the table has`);
      return leaf;
    };
    const keys = this.#keys.get(name) ?? { leaves: ids.map(leafOf), latest: new LargeMap() };
    this.#keys.set(name, keys);
    return keys;
  }

  /** One column for each leaf, whether or not the table still has it. A struct keeps only the way to its leaf. */
  #projection(leaves: readonly Leaf[], { specId, partition }: Entry): Projection {
    const { partitioning, mapper, locations } = this.#table;
    const columns = leaves.map(({ id, lineage }) => {
      const column = lineage.reduceRight(
        (inner, outer): SchemaField => ({ ...outer, type: { type: 'struct', fields: [inner] } }),
      );
      const level = partitioning.identityLevels(specId).get(id);
      const name = String(id);
      const mapping = { ...mapper(column), name, ...(level !== undefined && { fallback: partition[level] }) };
      return { field: { name, type: sqlTypeOf(column.type, locations.root) }, mapping };
    });
    return { fields: columns.map(({ field }) => field), mapping: columns.map(({ mapping }) => mapping) };
  }
}

/** NULL matches NULL, and the field of a NULL struct is NULL. */
function keyOf(values: readonly Value[]): string {
  const innermost = (value: Value): Value => (Array.isArray(value) ? innermost(value[0]) : value);
  return valueKey(values.length === 1 ? innermost(values[0]) : values.map(innermost));
}

async function eachRow(
  path: string,
  { fields, mapping }: Projection,
  environment: LakeEnvironment,
  visit: (values: readonly Value[], position: number) => void,
): Promise<void> {
  let position = 0;
  for await (const { length, columns } of readColumns(path, fields, environment, { mapping })) {
    const readers = columns.map(valueReader);
    const valuesAt = (row: number): Value[] => readers.map((read) => read(row));
    await inTurns(
      repeatInSteps(length, (row) => visit(valuesAt(row), position++)),
      environment.signal,
    );
  }
}
