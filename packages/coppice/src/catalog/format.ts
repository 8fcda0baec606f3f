import { CoppiceError, type DataType, typeName } from '@coppice/core';
import type { FormatName } from '@coppice/scanner';
import type { ColumnDefinition } from '@coppice/sql';
import { isRecord } from '../values/infer.ts';
import { isFolderName, quoteName } from './names.ts';

// The catalog as it is stored. docs/catalog.md describes it, and every later release must read it.

export const CATALOG_FORMAT = 2;

/** All that a warehouse holds at one moment. Names of databases, tables and views are in lower case. */
export interface CatalogState {
  readonly format: number;
  readonly databases: readonly StoredDatabase[];
  readonly relations: readonly StoredRelation[];
}

export interface StoredDatabase {
  readonly name: string;
  readonly comment?: string;
}

export type StoredRelation = StoredTable | StoredView;
export type Properties = Readonly<Record<string, string>>;

interface Stored {
  readonly database: string;
  readonly name: string;
  readonly comment?: string;
  readonly properties: Properties;
}

export interface StoredColumn extends Pick<ColumnDefinition, 'length' | 'comment'> {
  readonly name: string;
  /** As SQL spells it. */
  readonly type: string;
  readonly notNull?: boolean;
}

export interface Statistics {
  readonly bytes: number;
  readonly rows?: number;
  /** Estimates, by column name. */
  readonly distinct: Readonly<Record<string, number>>;
}

export interface StoredTable extends Stored {
  readonly kind: 'table';
  /** A managed table's folder, below the warehouse so that the two can move together. Otherwise absolute. */
  readonly location: string;
  readonly managed: boolean;
  /** Absent for plain Parquet. A format's own records outrank the columns and partitioning that are kept here. */
  readonly provider?: FormatName;
  /** In plain Parquet, partition columns come last. */
  readonly columns: readonly StoredColumn[];
  readonly partitionBy: readonly string[];
  readonly buckets?: {
    readonly columns: readonly string[];
    readonly count: number;
    readonly sortBy: readonly string[];
  };
  readonly options: Properties;
  readonly statistics?: Statistics;
}

/** What the names in a query mean. A view keeps the scope in which it was created. */
export interface NameScope {
  /** Of names with one part. */
  readonly database: string;
  /** The names that meant a connection's own tables and views. Absent, any name may. */
  readonly temporary?: readonly string[];
  /** Each path as written, and what it resolved to. */
  readonly paths?: readonly (readonly [string, string])[];
}

export interface ViewDefinition {
  readonly sql: string;
  readonly scope: NameScope;
  /** `source` is the name of the query's column, so that columns which a table gains later stay out. */
  readonly columns: readonly { readonly name: string; readonly source: string; readonly comment?: string }[];
}

export interface StoredView extends Stored, ViewDefinition {
  readonly kind: 'view';
}

export const DEFAULT_DATABASE = 'default';

export const EMPTY_CATALOG: CatalogState = {
  format: CATALOG_FORMAT,
  databases: [{ name: DEFAULT_DATABASE, comment: 'default database' }],
  relations: [],
};

/** Format 2 adds `provider`. A catalog without one stays in format 1, which earlier releases read too. */
export function encodeCatalog(state: CatalogState): Uint8Array {
  const format = state.relations.some((relation) => 'provider' in relation && relation.provider) ? CATALOG_FORMAT : 1;
  return Buffer.from(`${JSON.stringify({ ...state, format }, null, 1)}\n`);
}

export function decodeCatalog(bytes: Uint8Array, path: string): CatalogState {
  const state = jsonOf(bytes);
  if (isRecord(state) && typeof state.format === 'number' && state.format > CATALOG_FORMAT) {
    throw new CoppiceError({
      code: 'UNSUPPORTED_CATALOG_VERSION',
      message: `The catalog ${path} has format ${state.format}, and this coppice reads up to ${CATALOG_FORMAT}.`,
      path,
      hint: 'Upgrade coppice.',
    });
  }
  if (isCatalog(state)) return state;
  throw new CoppiceError({
    code: 'CORRUPT_CATALOG',
    message: `${path} is not a catalog that coppice wrote.`,
    path,
    hint: "Restore it from a backup. The tables' files are not affected, and can be queried by path.",
  });
}

/** Unlike `typeName`, this parses back whatever a field is called. */
export function typeSql(type: DataType): string {
  switch (type.kind) {
    case 'array':
      return `array<${typeSql(type.element)}>`;
    case 'map':
      return `map<${typeSql(type.key)},${typeSql(type.value)}>`;
    case 'struct':
      return `struct<${type.fields.map((field) => `${quoteName(field.name)}:${typeSql(field.type)}`).join(',')}>`;
    default:
      return typeName(type);
  }
}

function jsonOf(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return undefined;
  }
}

function isListOf(value: unknown, test: (item: Record<string, unknown>) => boolean): boolean {
  return Array.isArray(value) && value.every((item) => isRecord(item) && typeof item.name === 'string' && test(item));
}

function isNames(value: unknown): boolean {
  return Array.isArray(value) && value.every((name) => typeof name === 'string');
}

/** Scans skip files by it, so one that is damaged would hide rows. */
function isBucketing(value: unknown): boolean {
  if (!isRecord(value)) return false;
  return Number.isInteger(value.count) && Number(value.count) > 0 && isNames(value.columns) && isNames(value.sortBy);
}

function isStatistics(value: unknown): boolean {
  return isRecord(value) && typeof value.bytes === 'number' && isRecord(value.distinct);
}

function isScope(value: unknown): boolean {
  if (!isRecord(value)) return false;
  const { database, temporary = [], paths = [] } = value;
  return typeof database === 'string' && isNames(temporary) && Array.isArray(paths) && paths.every(isNames);
}

function isCatalog(state: unknown): state is CatalogState {
  return (
    isRecord(state) &&
    (state.format === 1 || state.format === CATALOG_FORMAT) &&
    isListOf(state.databases, ({ name }) => /^\w+$/.test(String(name))) &&
    isListOf(state.relations, isRelation)
  );
}

function isRelation(relation: Record<string, unknown>): boolean {
  const { kind, database, columns, properties, location } = relation;
  if (typeof database !== 'string' || !isRecord(properties)) return false;
  if (kind === 'view') {
    const hasColumns = isListOf(columns, ({ source }) => typeof source === 'string');
    return hasColumns && typeof relation.sql === 'string' && isScope(relation.scope);
  }
  return (
    kind === 'table' &&
    isListOf(columns, ({ type }) => typeof type === 'string') &&
    [undefined, 'delta', 'iceberg'].some((provider) => provider === relation.provider) &&
    isNames(relation.partitionBy) &&
    (relation.buckets === undefined || isBucketing(relation.buckets)) &&
    (relation.statistics === undefined || isStatistics(relation.statistics)) &&
    isRecord(relation.options) &&
    typeof location === 'string' &&
    // DROP deletes a managed table's folder, so that must lie inside the warehouse.
    (relation.managed === false || isFolderName(location))
  );
}
