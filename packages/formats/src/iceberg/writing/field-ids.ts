import { type DataType, type Field, nameKey } from '@coppice/core';
import type { FormatColumn } from '@coppice/scanner';
import { type IcebergType, icebergTypeOf, type Struct, structOf } from '../metadata/schema.ts';

// Which fields keep their ids, and with them their data, when a write changes the columns.

/** Only adds. A field that `columns` lack stays too, since a rival may have added it after the write began. */
export function mergedStruct(old: Struct, columns: readonly Field[], nextId: () => number): Struct {
  const given = new Map(columns.map(({ name, type }) => [nameKey(name), type]));
  const kept = old.fields.map((field) => {
    const type = given.get(nameKey(field.name));
    return type ? { ...field, type: mergedType(field.type, type, nextId) } : field;
  });
  const known = new Set(old.fields.map(({ name }) => nameKey(name)));
  const added = columns.filter(({ name }) => !known.has(nameKey(name)));
  return { ...old, fields: [...kept, ...structOf(added, nextId).fields] };
}

function mergedType(old: IcebergType, type: DataType, nextId: () => number): IcebergType {
  if (typeof old === 'string') return old;
  if (old.type === 'struct' && type.kind === 'struct') return mergedStruct(old, type.fields, nextId);
  if (old.type === 'list' && type.kind === 'array')
    return { ...old, element: mergedType(old.element, type.element, nextId) };
  if (old.type === 'map' && type.kind === 'map') return { ...old, value: mergedType(old.value, type.value, nextId) };
  return old;
}

/** Exactly these columns, for a table that is new or defined anew. */
export function declaredStruct(
  old: Struct | undefined,
  columns: readonly FormatColumn[],
  nextId: () => number,
): Struct {
  const numbered = old ? replacedStruct(old, columns, nextId) : structOf(columns, nextId);
  const fields = numbered.fields.map((field, i) => ({
    ...field,
    required: columns[i].notNull ?? false,
    doc: columns[i].comment,
  }));
  return { type: 'struct', fields };
}

/** A field that keeps its name and type keeps its id. Any other gets a new one, and so none of the old data. */
function replacedStruct(old: Struct, columns: readonly FormatColumn[], nextId: () => number): Struct {
  const known = new Map(old.fields.map((field) => [nameKey(field.name), field]));
  const fields = columns.map((column) => {
    const field = known.get(nameKey(column.name));
    const type = field && replacedType(field.type, column.type, nextId);
    return field && type ? { ...field, name: column.name, type } : structOf([column], nextId).fields[0];
  });
  return { type: 'struct', fields };
}

function replacedType(old: IcebergType, type: DataType, nextId: () => number): IcebergType | undefined {
  if (typeof old === 'string') return keepsValues(old, type) ? old : undefined;
  if (old.type === 'struct') return type.kind === 'struct' ? replacedStruct(old, type.fields, nextId) : undefined;
  if (old.type === 'list') {
    const element = type.kind === 'array' && replacedType(old.element, type.element, nextId);
    return element ? { ...old, element } : undefined;
  }
  if (type.kind !== 'map') return undefined;
  const [key, value] = [replacedType(old.key, type.key, nextId), replacedType(old.value, type.value, nextId)];
  return key && value ? { ...old, key, value } : undefined;
}

function keepsValues(old: string, type: DataType): boolean {
  const wanted = icebergTypeOf(type, '', () => 0);
  return typeof wanted === 'string' && wanted.replace(' ', '') === old.replace(' ', '');
}
