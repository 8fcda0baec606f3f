import type { DataType, Field } from '@coppice/core';
import { type FieldMapping, mappingNamed } from '@coppice/scanner';
import { BINARY, I32, LIST, type Struct } from './thrift.ts';

// Field ids, from parquet.thrift.
const FILE = { schema: 2, rowGroups: 4 };
const ELEMENT = { name: 4, fieldId: 9 };
const GROUP = { columns: 1 };
const CHUNK = { metadata: 3 };
const COLUMN = { path: 3 };

/** Gives the columns in a footer the physical names and ids by which a table format finds them. */
export function applyMapping(footer: Struct, fields: readonly Field[], mapping: readonly FieldMapping[]): void {
  const elements = footer.structs(FILE.schema);
  const leafPaths: string[][] = [];
  // The root comes first, and then each element before its children.
  let next = 1;
  const label = (name: string, id: number | undefined, outer: readonly string[]): string[] => {
    const element = elements[next++].set(ELEMENT.name, BINARY, Buffer.from(name));
    if (id !== undefined) element.set(ELEMENT.fieldId, I32, id);
    return [...outer, name];
  };
  const visitFields = (within: readonly Field[], mappings: FieldMapping['children'], path: readonly string[]): void => {
    for (const { name, type } of within) {
      const mapped = mappingNamed(mappings, name);
      visit(mapped?.physicalNames[0] ?? name, type, mapped, path);
    }
  };
  const visit = (name: string, type: DataType, mapped: FieldMapping | undefined, outer: readonly string[]): void => {
    const path = label(name, mapped?.id, outer);
    const children = mapped?.children;
    if (type.kind === 'struct') visitFields(type.fields, children, path);
    else if (type.kind === 'array') visit('element', type.element, children?.[0], label('list', undefined, path));
    else if (type.kind === 'map') {
      const entry = label('key_value', undefined, path);
      visit('key', type.key, children?.[0], entry);
      visit('value', type.value, children?.[1], entry);
    } else leafPaths.push(path);
  };
  visitFields(fields, mapping, []);

  const paths = leafPaths.map((path) => ({ type: BINARY, items: path.map((name) => Buffer.from(name)) }));
  for (const group of footer.structs(FILE.rowGroups)) {
    for (const [leaf, chunk] of group.structs(GROUP.columns).entries()) {
      chunk.struct(CHUNK.metadata)?.set(COLUMN.path, LIST, paths[leaf]);
    }
  }
}
