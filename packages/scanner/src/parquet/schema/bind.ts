import {
  atOnce,
  CoppiceError,
  canUpCast,
  type DataType,
  entryType,
  type Field,
  forEachInSteps,
  isNested,
  layoutOf,
  MAX_DECIMAL_PRECISION,
  nameKey,
  type Settings,
  type Steps,
  sqlTypeName,
  unsupported,
  type Value,
} from '@coppice/core';
import { unreadable } from '../errors.ts';
import type { Footer } from '../metadata/footer.ts';
import { type Calendar, calendarOf } from './calendar.ts';
import { type FileLeaf, type FileNode, type FileStruct, fileSchema, typeOfNode } from './file-schema.ts';
import { type FieldMapping, mappingNamed } from './mapping.ts';

// In each of these, `type` is the table's.

export interface BoundLeaf extends FileLeaf {
  readonly type: DataType;
  readonly calendar: Calendar;
}

interface Nested {
  readonly type: DataType;
  readonly presentAt: number;
  /** A leaf below it, whose levels give its shape. It is read even if no wanted field is in the file. */
  readonly witness: BoundLeaf;
}

export interface BoundStruct extends Nested {
  readonly kind: 'struct';
  readonly fields: readonly BoundColumn[];
}

export interface BoundList extends Nested {
  readonly kind: 'list';
  readonly element: BoundColumn;
}

/** How to read a table's column from one file, as plain data. */
export type BoundColumn = BoundLeaf | BoundStruct | BoundList | AbsentColumn;

interface AbsentColumn {
  readonly kind: 'absent';
  readonly type: DataType;
  /** Of every row, if that is not NULL. */
  readonly value?: Value;
}

/** Finds a column by name or `mapping`, at every depth. Throws on an ambiguous name, or a type that does not widen without loss. */
export type ColumnBinder = (field: Field, mapping?: FieldMapping) => BoundColumn;

export function* columnBinder(footer: Footer, settings: Pick<Settings, 'binaryAsString'>): Steps<ColumnBinder> {
  const root = yield* fileSchema(footer, settings);
  yield* indexOf(root);
  return (field, mapping) => bindField(footer, root, field, field.name, mapping);
}

interface FieldIndex {
  readonly byName: ReadonlyMap<string, readonly FileNode[]>;
  readonly byId: ReadonlyMap<number, readonly FileNode[]>;
}

const indexes = new WeakMap<FileStruct, FieldIndex>();

function* indexOf(struct: FileStruct): Steps<FieldIndex> {
  const known = indexes.get(struct);
  if (known) return known;
  const [byName, byId] = [new Map<string, FileNode[]>(), new Map<number, FileNode[]>()];
  yield* forEachInSteps(struct.fields, ({ name, id, node }) => {
    addTo(byName, nameKey(name), node);
    if (id !== undefined) addTo(byId, id, node);
  });
  const index = { byName, byId };
  indexes.set(struct, index);
  return index;
}

function addTo<Key>(nodes: Map<Key, FileNode[]>, key: Key, node: FileNode): void {
  const others = nodes.get(key);
  if (others) others.push(node);
  else nodes.set(key, [node]);
}

function bindField(
  footer: Footer,
  struct: FileStruct,
  { name, type }: Field,
  path: string,
  mapping?: FieldMapping,
): BoundColumn {
  const index = atOnce(indexOf(struct));
  const [node, other] = mapping ? nodesMapped(index, mapping) : nodesNamed(index, name);
  if (other) {
    throw new CoppiceError({
      code: 'AMBIGUOUS_REFERENCE',
      message: `${footer.path} has several columns named "${path}", which differ at most in letter case.`,
      path: footer.path,
      hint: 'Leave the column out of the query, or rewrite the file with distinct names.',
    });
  }
  return bindNode(footer, node, type, path, mapping);
}

function nodesMapped(index: FieldIndex, { id, physicalNames }: FieldMapping): readonly FileNode[] {
  if (id !== undefined && index.byId.size > 0) return index.byId.get(id) ?? [];
  return physicalNames.flatMap((name) => nodesNamed(index, name)).slice(0, 1);
}

function nodesNamed({ byName }: FieldIndex, name: string): readonly FileNode[] {
  return byName.get(nameKey(name)) ?? [];
}

function bindNode(
  footer: Footer,
  node: FileNode | undefined,
  type: DataType,
  path: string,
  mapping?: FieldMapping,
): BoundColumn {
  const mappings = mapping?.children;
  const first = node && firstLeaf(node);
  if (!node) return { kind: 'absent', type, value: mapping?.fallback ?? undefined };
  if (!first || (node.kind === 'leaf' && node.meaning === 'null')) return { kind: 'absent', type };
  if (node.kind === 'leaf' && widens(node.fileType, type))
    return bindLeaf(footer, mapping?.isUuid && node.width === 16 ? { ...node, meaning: 'uuid' } : node, type);
  const witnessOf = (parts: readonly BoundColumn[]): BoundLeaf =>
    parts.flatMap(leavesOf)[0] ?? bindLeaf(footer, first, first.fileType);

  if (node.kind === 'struct' && type.kind === 'struct') {
    const fields = type.fields.map((field) =>
      bindField(footer, node, field, `${path}.${field.name}`, mappingNamed(mappings, field.name)),
    );
    return { kind: 'struct', type, presentAt: node.presentAt, fields, witness: witnessOf(fields) };
  }
  if (node.kind === 'array' && type.kind === 'array') {
    const element = bindNode(footer, node.element, type.element, path, mappings?.[0]);
    return { kind: 'list', type, presentAt: node.presentAt, element, witness: witnessOf([element]) };
  }
  if (node.kind === 'map' && type.kind === 'map' && node.element.kind === 'struct') {
    // Keys and values go by position, since writers name them as they like.
    const entry = node.element;
    const fields = [type.key, type.value].map((part, i) =>
      bindNode(footer, entry.fields[i]?.node, part, path, mappings?.[i]),
    );
    const witness = witnessOf(fields);
    const element: BoundStruct = { kind: 'struct', type: entryType(type), presentAt: entry.presentAt, fields, witness };
    return { kind: 'list', type, presentAt: node.presentAt, element, witness };
  }
  const problem = `its column "${path}" is ${sqlTypeName(typeOfNode(node))}, which does not fit the table's ${sqlTypeName(type)}`;
  throw unreadable(
    'PARQUET_COLUMN_DATA_TYPE_MISMATCH',
    footer.path,
    problem,
    'Declare the table with a type that holds both, or rewrite the file.',
  );
}

function widens(from: DataType, to: DataType): boolean {
  if (layoutOf(from) === 'bytes' || layoutOf(to) === 'bytes') return layoutOf(from) === layoutOf(to);
  // Both kinds of timestamp are stored alike, and a date becomes an instant only through a time zone.
  if (from.kind === 'timestamp' || to.kind === 'timestamp')
    return [from, to].every(({ kind }) => kind.startsWith('timestamp'));
  // pandas writes an integer column as DOUBLE in the files where it has a NULL. Each value is checked as it is read.
  if (from.kind === 'bigint' && to.kind === 'double') return true;
  return !isNested(to) && canUpCast(from, to);
}

function bindLeaf(footer: Footer, leaf: FileLeaf, type: DataType): BoundLeaf {
  if (leaf.fileType.kind === 'decimal' && leaf.fileType.precision > MAX_DECIMAL_PRECISION) {
    throw unsupported(
      `decimals of over ${MAX_DECIMAL_PRECISION} digits, as in column "${leaf.name}" of ${footer.path}`,
      undefined,
      'Leave the column out of the query.',
    );
  }
  return { ...leaf, type, calendar: calendarOf(footer, leaf) };
}

function firstLeaf(node: FileNode): FileLeaf | undefined {
  if (node.kind === 'leaf') return node;
  if (node.kind !== 'struct') return firstLeaf(node.element);
  for (const field of node.fields) {
    const leaf = firstLeaf(field.node);
    if (leaf) return leaf;
  }
  return undefined;
}

/** The leaves that reading it needs. None for a column that the file lacks. */
export function leavesOf(column: BoundColumn): BoundLeaf[] {
  if (column.kind === 'absent') return [];
  if (column.kind === 'leaf') return [column];
  const leaves = (column.kind === 'struct' ? column.fields : [column.element]).flatMap(leavesOf);
  return leaves.length > 0 ? leaves : [column.witness];
}

/** The primitive at a path of struct fields; 'absent' if the file lacks it; undefined for a default, struct, list or map. */
export function leafAt(column: BoundColumn, path: readonly string[]): BoundLeaf | 'absent' | undefined {
  if (column.kind === 'absent') return column.value === undefined ? 'absent' : undefined;
  if (column.kind === 'leaf') return column;
  if (column.kind === 'list' || column.type.kind !== 'struct' || path.length === 0) return undefined;
  const position = column.type.fields.findIndex((field) => nameKey(field.name) === nameKey(path[0]));
  return position < 0 ? undefined : leafAt(column.fields[position], path.slice(1));
}
