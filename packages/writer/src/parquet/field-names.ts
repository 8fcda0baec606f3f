import type { DataType, Field } from '@coppice/core';
import { type FieldMapping, mappingNamed } from '@coppice/scanner';
import { CHUNK, COLUMN, ELEMENT, FILE, GROUP } from './field-ids.ts';
import { BINARY, encoded, I32, type Sink, Source, STRUCT } from './thrift.ts';

interface Label {
  readonly name: string;
  readonly id: number | undefined;
}

interface Labels {
  /** For the schema's elements after its root. Each comes before its children. */
  readonly elements: readonly Label[];
  readonly leafPaths: readonly (readonly string[])[];
}

/** What gives the columns in a footer the physical names and ids by which a table format finds them. */
export function relabeler(
  fields: readonly Field[],
  mapping: readonly FieldMapping[],
): (footer: Uint8Array) => Uint8Array {
  const labels = labelsOf(fields, mapping);
  return (footer) => encoded((sink) => relabel(new Source(footer), sink, labels));
}

function labelsOf(fields: readonly Field[], mapping: readonly FieldMapping[]): Labels {
  const elements: Label[] = [];
  const leafPaths: string[][] = [];
  const label = (name: string, id: number | undefined, outer: readonly string[]): string[] => {
    elements.push({ name, id });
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
  return { elements, leafPaths };
}

function relabel(source: Source, sink: Sink, { elements, leafPaths }: Labels): void {
  /** Copies a struct, with `write` to replace one of its fields. */
  const replacing = (replaced: number, write: () => void, label?: Label): void => {
    const edit = (id: number): boolean => {
      if (id === replaced) write();
      return id === replaced;
    };
    sink.struct(
      source,
      edit,
      label?.id === undefined ? undefined : { id: ELEMENT.fieldId, type: I32, value: label.id },
    );
  };
  const element = (index: number): void => {
    const label = elements[index - 1];
    const rename = (): void => {
      source.skipField();
      sink.field(ELEMENT.name, BINARY);
      sink.text(label.name);
    };
    if (index === 0) sink.struct(source, () => false);
    else replacing(ELEMENT.name, rename, label);
  };
  const path = (leaf: number): void => {
    source.skipField();
    sink.list(COLUMN.path, BINARY, leafPaths[leaf].length);
    for (const name of leafPaths[leaf]) sink.text(name);
  };
  const chunk = (leaf: number): void =>
    replacing(CHUNK.metadata, () => {
      sink.field(CHUNK.metadata, STRUCT);
      replacing(COLUMN.path, () => path(leaf));
    });
  const group = (): void => replacing(GROUP.columns, () => sink.structs(GROUP.columns, source, chunk));
  sink.struct(source, (id) => {
    const item = id === FILE.schema ? element : id === FILE.rowGroups ? group : undefined;
    if (item) sink.structs(id, source, item);
    return item !== undefined;
  });
}
