import { CoppiceError, nameKey, type Settings, type Span, toCoppiceError, unsupported } from '@coppice/core';
import type { TableReference } from '@coppice/planner';
import { overlaps, realLocation, resolveLocation } from '@coppice/storage';
import { relationNotFound } from '../catalog/errors.ts';
import { type CatalogState, DEFAULT_DATABASE, type NameScope, type ViewDefinition } from '../catalog/format.ts';
import { fullName, qualify } from '../catalog/names.ts';
import { findRelation, type RevisionCache, Warehouse } from '../catalog/warehouse.ts';
import { formatNamed } from './open-format.ts';
import { OpenTables } from './open-tables.ts';
import {
  pathRelation,
  type Relation,
  storedRelation,
  storedTable,
  type TableDefinition,
  type TableRelation,
} from './relation.ts';
import { RemoteCatalogs, remoteRelation } from './remote-catalogs.ts';

/** The statement that asks. One that must finish what it has begun gives no signal. */
export interface Asker {
  readonly settings: Settings;
  readonly signal?: AbortSignal;
}

/** What a connection's names meant at one moment. A statement keeps those of its start, whatever runs beside it. */
export interface Names {
  readonly database: string;
  readonly temporary: ReadonlyMap<string, Relation>;
}

type NameAsker = Asker & { readonly names: Names };

/** What names mean in a connection: its own tables and views first, then those stored in the warehouse. */
export class Catalog {
  readonly tables: OpenTables = new OpenTables();
  readonly remote: RemoteCatalogs = new RemoteCatalogs();
  /** Set by USE. */
  database: string = DEFAULT_DATABASE;
  readonly #temporary = new Map<string, Relation>();
  /** The names that the program gave, and not a statement. */
  readonly #registered = new Set<string>();
  readonly #revisions: RevisionCache = {};
  #definitions = 0;
  /** Shared by the statements that begin before the next change. */
  #copy: Names['temporary'] | undefined;

  get names(): Names {
    this.#copy ??= new Map(this.#temporary);
    return { database: this.database, temporary: this.#copy };
  }

  get temporary(): Relation[] {
    return [...this.#temporary.values()];
  }

  register(name: string, definition: TableDefinition): void {
    const clash = this.temporaryNamed(name);
    if (clash) {
      throw new CoppiceError({
        code: 'TABLE_OR_VIEW_ALREADY_EXISTS',
        message: `"${clash.name}" and "${name}" name the same table.`,
        hint: 'Table names ignore letter case. Rename one.',
      });
    }
    this.define(name, definition);
    this.#registered.add(nameKey(name));
  }

  /** One user of a read-only connection must not take a table from the others, or put another in its place. */
  checkReplaceable(name: string, { access }: Settings, span: Span): void {
    if (!access?.readOnly || !this.#registered.has(nameKey(name))) return;
    throw new CoppiceError({
      code: 'READ_ONLY',
      message: `The table "${name}" cannot be dropped or replaced: the connection is read-only.`,
      span,
      hint: 'Temporary views under other names are allowed.',
    });
  }

  /** Gives a name to a table or a view for this connection, in place of whatever had it. */
  define(name: string, definition: TableDefinition | ViewDefinition): void {
    this.dropTemporary(name);
    const named = { key: `temporary:${this.#definitions++}`, name, temporary: true };
    this.#temporary.set(
      nameKey(name),
      'sql' in definition ? { ...named, kind: 'view', definition } : { ...named, kind: 'table', definition },
    );
  }

  temporaryNamed(name: string): Relation | undefined {
    return this.#temporary.get(nameKey(name));
  }

  dropTemporary(name: string): void {
    const dropped = this.temporaryNamed(name);
    if (dropped) this.tables.forget(dropped.key);
    this.#temporary.delete(nameKey(name));
    this.#copy = undefined;
  }

  warehouse({ settings, signal }: Asker): Warehouse {
    return new Warehouse(settings.warehouse, settings.access, signal, this.#revisions);
  }

  async find(reference: TableReference, asker: NameAsker, scope?: NameScope): Promise<Relation | undefined> {
    if (reference.kind === 'path') {
      const { format, path, span } = reference;
      if (nameKey(format) !== 'parquet' && !formatNamed(format)) throw unsupported(`the format "${format}"`, span);
      return pathRelation(scope?.paths?.find(([written]) => written === path)?.[1] ?? path, formatNamed(format));
    }
    const key = nameKey(reference.parts.join('.'));
    const { database, temporary } = asker.names;
    const isTemporary = reference.database === undefined && (scope?.temporary?.includes(key) ?? temporary.has(key));
    if (isTemporary) return temporary.get(key);
    const remote = reference.parts.length > 2 ? await this.remote.named(reference.parts) : undefined;
    if (remote) {
      const table = await remote.catalog.find(remote.parts, asker.signal);
      return table && remoteRelation(remote, table);
    }
    const warehouse = this.warehouse(asker);
    const name = qualify(reference.parts, reference.database ?? scope?.database ?? database, reference.span);
    const stored = findRelation(await warehouse.read(), name);
    return stored && storedRelation(stored, warehouse);
  }

  async lookUp(reference: TableReference, asker: NameAsker, scope?: NameScope): Promise<Relation> {
    const found = await this.find(reference, asker, scope);
    if (found) return found;
    const { relations } = await this.warehouse(asker).read();
    const pinned = reference.kind === 'name' ? reference.database : undefined;
    const database = pinned ?? asker.names.database;
    const stored = relations.map((each) => (each.database === database ? each.name : fullName(each)));
    const written = reference.kind === 'name' ? reference.parts.join('.') : reference.path;
    const error = relationNotFound(written, [...this.temporary.map(({ name }) => name), ...stored], reference.span);
    if (pinned === undefined || !this.temporaryNamed(written)) throw error;
    const hint = 'A DataFrame cannot read a view that was made after it. Await the view first.';
    throw new CoppiceError({ ...error.details, hint });
  }

  /** The table whose files are in this folder, preferring one whose columns are declared. */
  async tableAt(location: string, asker: Asker): Promise<TableRelation> {
    const warehouse = this.warehouse(asker);
    const { access } = asker.settings;
    const real = await realLocation(location, access);
    const stored = (await warehouse.tablesByFolder()).get(real);
    if (stored) return storedTable(stored, warehouse);
    for (const relation of this.#temporary.values()) {
      if (relation.kind !== 'table' || relation.definition.kind !== 'lake') continue;
      const { path, schema, basePath } = relation.definition.source;
      if (!schema || basePath !== undefined) continue;
      if ((await realLocation(resolveLocation(path), access)) === real) return relation;
    }
    return pathRelation(location);
  }

  /** Drops what was learned about the files in a folder, once a write has changed them. Gives any warnings. */
  async changed(location: string, settings: Settings): Promise<string[]> {
    await this.tables.outdate(location, settings);
    const warehouse = this.warehouse({ settings });
    const withoutStatistics = (state: CatalogState): CatalogState => {
      const relations = state.relations.map((each) =>
        each.kind === 'table' && each.statistics && overlaps(warehouse.locationOf(each), location)
          ? { ...each, statistics: undefined }
          : each,
      );
      return relations.every((each, i) => each === state.relations[i]) ? state : { ...state, relations };
    };
    // The write has committed, and a caller who saw an error would repeat it.
    return warehouse.update(withoutStatistics).then(
      () => [],
      (error: unknown) => [
        `The write succeeded, but outdated statistics could not be dropped. ${toCoppiceError(error).details.message}`,
      ],
    );
  }
}
