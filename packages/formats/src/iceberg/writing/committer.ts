import { type ColumnRef, cast, type Expr, literal, nameKey, partitionValueOf, resolveStructField } from '@coppice/core';
import type { LakeEnvironment } from '@coppice/scanner';
import type { Committer } from '@coppice/writer';
import type { FormatWrite } from '../../table-format.ts';
import type { LoadedTable, TableHome } from '../catalogs/home.ts';
import { lacking } from '../errors.ts';
import { writtenMapping } from '../metadata/field-mapping.ts';
import { Locations } from '../metadata/locations.ts';
import { fixedLength, namesOf, partsOf, type SchemaField, sqlTypeOf } from '../metadata/schema.ts';
import { schemaWithId } from '../metadata/table-metadata.ts';
import { segmentsOf } from '../partitioning/names.ts';
import { Partitioning, type WritableField } from '../partitioning/partitioning.ts';
import { Commit } from './commit.ts';
import { definedTable } from './definition.ts';

const DATA_FOLDER = 'data';

export function committerOf(
  write: FormatWrite,
  home: TableHome,
  base: LoadedTable | undefined,
  environment: LakeEnvironment,
): Committer {
  const { location } = write;
  if (base) home.checkWritable?.(base);
  const defined = home.staged ?? definedTable(write, base?.metadata);
  const schema = schemaWithId(defined);
  for (const field of schema.fields) checkEncodable(field, location);
  const partitioning = new Partitioning(defined);
  const fields = partitioning.fieldsOf(defined['default-spec-id']).map(({ source, type, ...field }): WritableField => {
    if (!source || !type) throw lacking(`the partition transform ${field.spec.transform}`, location);
    return { ...field, source, type };
  });
  const locations = base?.locations ?? new Locations(defined.location);
  const plan = { write, home, base, defined, fields, partitioning, locations, settings: environment.settings };
  return {
    mapping: schema.fields.map((field) => writtenMapping(field)),
    exists: base !== undefined,
    partitionKeys: (columns) =>
      fields.map((field) => [`${field.spec.transform}(${namesOf(field.source).join('.')})`, keyOf(field, columns)]),
    directoryOf: (partition) => [DATA_FOLDER, ...segmentsOf(fields, partition)].join('/'),
    commit: async (change, storage) => (await Commit.of(plan, change, storage, environment)).run(),
  };
}

/** These read as the nearest SQL type, whose files other engines would not take for theirs. */
function checkEncodable({ name, type }: SchemaField, location: string): void {
  if (typeof type === 'string' && (type === 'uuid' || type === 'time' || fixedLength(type) !== undefined))
    throw lacking(`writing the Iceberg type ${type} of "${name}"`, location);
  for (const part of partsOf(type)) checkEncodable({ ...part, name: `${name}.${part.name}` }, location);
}

function keyOf({ source, spec, type, transform }: WritableField, columns: readonly ColumnRef[]): Expr {
  const [name, ...path] = namesOf(source);
  const column = columns.find((each) => nameKey(each.name) === nameKey(name));
  if (!transform || !column) return literal(null, sqlTypeOf(type, name));
  const value = path.reduce<Expr>((struct, field) => resolveStructField(struct, field), column);
  return partitionValueOf(spec.transform, cast(value, sqlTypeOf(source.type, name)));
}
