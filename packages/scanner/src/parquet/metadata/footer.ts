import { ITEMS_PER_STEP, newArray, noSteps, type Steps } from '@coppice/core';
import { check, inFile, Malformed } from '../errors.ts';
import { type Chunk, chunkOf } from './chunk.ts';
import { isStruct, LIST, ThriftReader, type ThriftStruct } from './thrift.ts';

export type ColumnOrder = 'typeDefined' | 'ieee754Total' | 'int96Timestamp' | 'unknown';

export interface RowGroup {
  readonly rows: number;
  chunk(leafIndex: number): Chunk;
}

/** A file's metadata. Schemas and column chunks are decoded only when asked for, since a query needs few of them. */
export interface Footer {
  readonly path: string;
  /** Equal for files whose columns can be bound alike: one schema, writer and calendar. */
  readonly schemaKey: string;
  readonly createdBy: string | undefined;
  readonly keyValues: ReadonlyMap<string, string>;
  readonly rowGroups: readonly RowGroup[];
  /** Each is decoded as it is reached. */
  schemaElements(): IterableIterator<ThriftStruct>;
  /** By leaf index. */
  columnOrders(): Steps<readonly ColumnOrder[] | undefined>;
}

const COLUMN_ORDERS: readonly ColumnOrder[] = ['unknown', 'typeDefined', 'ieee754Total', 'int96Timestamp'];
const SCHEMA_FIELD = 2;
const ROW_GROUPS_FIELD = 4;
const ORDERS_FIELD = 7;

/** It needs an open scratch scope. */
export function parseFooter(path: string, bytes: Uint8Array): Footer {
  const reader = new ThriftReader(bytes);
  const encoded = newArray<Buffer | undefined>();
  let rowGroups: RowGroup[] | undefined;
  const rest = reader.struct((id, type) => {
    const start = reader.position;
    if (type !== LIST || (id !== SCHEMA_FIELD && id !== ORDERS_FIELD && id !== ROW_GROUPS_FIELD)) return false;
    if (id === ROW_GROUPS_FIELD) {
      rowGroups = reader.list(() => parseRowGroup(path, bytes, reader));
    } else {
      reader.skip(LIST);
      encoded[id] = Buffer.from(bytes.buffer, bytes.byteOffset + start, reader.position - start);
    }
    return true;
  });
  const schema = encoded[SCHEMA_FIELD];
  const orders = encoded[ORDERS_FIELD];
  check(schema && rowGroups, 'it has no schema or no list of row groups');

  const createdBy = rest.text(6);
  const keyValues = new Map<string, string>();
  for (const pair of rest.list(5, isStruct) ?? []) keyValues.set(pair.text(1) ?? '', pair.text(2) ?? '');
  let schemaKey = `${schema.toString('latin1')}|${createdBy}|${orders?.toString('latin1')}`;
  for (const [key, value] of keyValues) if (key.startsWith('org.apache.spark.')) schemaKey += `|${key}=${value}`;
  return {
    path,
    schemaKey,
    createdBy,
    keyValues,
    rowGroups,
    schemaElements: () => structsIn(schema),
    columnOrders: () => (orders ? columnOrdersIn(orders) : noSteps(undefined)),
  };
}

function structsIn({ buffer, byteOffset, length }: Buffer): IterableIterator<ThriftStruct> {
  return new ThriftReader(new Uint8Array(buffer, byteOffset, length)).structs();
}

/** Damaged ones are as good as none. */
function* columnOrdersIn(list: Buffer): Steps<ColumnOrder[] | undefined> {
  try {
    const orders: ColumnOrder[] = [];
    for (const { member } of structsIn(list))
      if (orders.push(COLUMN_ORDERS[member] ?? 'unknown') % ITEMS_PER_STEP === 0) yield;
    return orders;
  } catch (error) {
    if (error instanceof Malformed) return undefined;
    throw error;
  }
}

function parseRowGroup(path: string, bytes: Uint8Array, reader: ThriftReader): RowGroup {
  let positions: ArrayLike<number> = [];
  const group = reader.struct((id, type) => {
    if (id !== 1 || type !== LIST) return false;
    positions = reader.skipStructs();
    return true;
  });
  const chunks = newArray<Chunk | undefined>();
  const chunk = (leafIndex: number): Chunk => {
    try {
      check(leafIndex < positions.length, 'a row group lacks a column');
      chunks[leafIndex] ??= chunkOf(new ThriftReader(bytes, positions[leafIndex]).struct());
      return chunks[leafIndex];
    } catch (error) {
      throw inFile(error, path, 'its footer', 'CANNOT_READ_FILE_FOOTER');
    }
  };
  return { rows: group.size(3), chunk };
}
