import { CoppiceError, type DataType, nameKey, suggestName, typeName } from '@coppice/core';
import type { FormatColumn } from '@coppice/scanner';
import type { FormatWrite } from '../../table-format.ts';
import { lackedFeature } from '../errors.ts';
import { isEnabled, type Metadata, propertiesOf } from '../log/actions.ts';
import { CONSTRAINT_PREFIX } from '../row-checks.ts';
import {
  COLUMN_ID,
  fieldsIn,
  MAPPING_MODE,
  PHYSICAL_NAME,
  type SchemaField,
  type SchemaType,
  SIMPLE_TYPES,
  TEXT_LIMIT,
  typesIn,
} from '../schema.ts';
import type { DeltaSnapshot } from '../snapshot.ts';

const MAX_COLUMN_ID = 'delta.columnMapping.maxColumnId';
const [FLAG, COUNT, ANY_TEXT] = [/^(?:true|false)$/i, /^(?:-1|\d+)$/, /./];

/** The table properties that a new table may have, and their values. */
const PROPERTIES: Readonly<Record<string, RegExp>> = {
  'delta.appendOnly': FLAG,
  'delta.autoOptimize.autoCompact': FLAG,
  'delta.autoOptimize.optimizeWrite': FLAG,
  'delta.checkpointInterval': /^[1-9]\d*$/,
  [MAPPING_MODE]: /^(?:none|name|id)$/,
  'delta.dataSkippingNumIndexedCols': COUNT,
  'delta.dataSkippingStatsColumns': ANY_TEXT,
  'delta.deletedFileRetentionDuration': ANY_TEXT,
  'delta.enableChangeDataFeed': FLAG,
  'delta.enableDeletionVectors': FLAG,
  'delta.logRetentionDuration': ANY_TEXT,
};

const FEATURE_SWITCHES = {
  appendOnly: 'delta.appendOnly',
  changeDataFeed: 'delta.enableChangeDataFeed',
  deletionVectors: 'delta.enableDeletionVectors',
};

/** The table's metadata after a write. It is the very object of `base` if nothing changes. */
export function metadataAfter(write: FormatWrite, base: DeltaSnapshot | undefined): Metadata {
  const former = base?.state.metadata;
  if (former && write.schema === 'keep') return former;
  const configuration = configurationAfter(write, base?.properties ?? {});
  const isMapped = (configuration[MAPPING_MODE] ?? 'none') !== 'none';
  const speller = new SchemaSpeller(isMapped ? Number(base?.properties[MAX_COLUMN_ID] ?? 0) : undefined);
  const fields = speller.fields(write.columns, write.schema === 'merge' ? (base?.schema.fields ?? []) : []);
  const metadata: Metadata = {
    id: crypto.randomUUID(),
    createdTime: Date.now(),
    ...former,
    ...(write.properties && { description: write.comment }),
    format: { provider: 'parquet', options: {} },
    schemaString: JSON.stringify({ type: 'struct', fields }),
    partitionColumns: write.partitionBy.map((name) => partitionColumnNamed(name, fields)),
    configuration: isMapped ? { ...configuration, [MAX_COLUMN_ID]: String(speller.lastId) } : configuration,
  };
  return former && sameDefinition(former, metadata) && (former.description ?? '') === (metadata.description ?? '')
    ? former
    : metadata;
}

function partitionColumnNamed(name: string, fields: readonly SchemaField[]): string {
  const names = fields.map((field) => field.name);
  const found = names.find((each) => nameKey(each) === nameKey(name));
  if (found !== undefined) return found;
  throw new CoppiceError({
    code: 'COLUMN_NOT_DEFINED_IN_TABLE',
    message: `The table is to be partitioned by "${name}", which is not among its columns.`,
    hint: suggestName(name, names, 'Give a partitioning that uses only'),
  });
}

/** Whether files that were written for one are right for the other. */
export function sameDefinition(a: Metadata, b: Metadata): boolean {
  const definitionOf = (metadata: Metadata): string =>
    JSON.stringify([
      JSON.parse(metadata.schemaString),
      metadata.partitionColumns,
      Object.entries(propertiesOf(metadata)).sort(),
    ]);
  return a === b || definitionOf(a) === definitionOf(b);
}

/** The features that a table must declare to have this definition. */
export function neededFeatures(metadata: Metadata, fields: readonly SchemaField[]): string[] {
  return [
    ...Object.entries(FEATURE_SWITCHES).flatMap(([feature, property]) =>
      isEnabled(metadata, property) ? feature : [],
    ),
    ...((metadata.configuration?.[MAPPING_MODE] ?? 'none') === 'none' ? [] : ['columnMapping']),
    ...(typesIn({ type: 'struct', fields }).includes('timestamp_ntz') ? ['timestampNtz'] : []),
  ];
}

function configurationAfter(
  { properties, schema, location }: FormatWrite,
  former: Readonly<Record<string, string>>,
): Record<string, string> {
  if (properties === undefined) {
    const constraint = Object.keys(former).find((key) => key.startsWith(CONSTRAINT_PREFIX));
    if (constraint && schema === 'replace')
      throw lackedFeature(location, 'write to', `overwriteSchema under ${constraint}`);
    return former;
  }
  // Ids and times in the older commits still count on these.
  const lasting = Object.entries(former).filter(([key]) => /^delta\.columnMapping\.|InCommitTimestamp/i.test(key));
  return Object.fromEntries([
    ...lasting,
    ...Object.entries(properties).map(([key, value]) => checkedProperty(key, value)),
  ]);
}

function checkedProperty(key: string, value: string): [string, string] {
  if (!nameKey(key).startsWith('delta.')) return [key, value];
  const known = Object.keys(PROPERTIES).find((name) => nameKey(name) === nameKey(key));
  if (known && PROPERTIES[known].test(value)) return [known, value];
  throw new CoppiceError({
    code: known ? 'INVALID_ARGUMENT' : 'DELTA_UNKNOWN_CONFIGURATION',
    message: known ? `${known} cannot be "${value}".` : `coppice does not support the table property ${key}.`,
    hint: known ? "Delta Lake's documentation lists its values." : `It takes ${Object.keys(PROPERTIES).join(', ')}.`,
  });
}

/** Spells columns for the log. Those that it already has keep their metadata. */
class SchemaSpeller {
  /** Absent without column mapping. */
  lastId: number | undefined;

  constructor(lastId: number | undefined) {
    this.lastId = lastId;
  }

  fields(columns: readonly FormatColumn[], known: readonly SchemaField[]): SchemaField[] {
    const byName = new Map(known.map((field) => [nameKey(field.name), field]));
    return columns.map(({ name, type, notNull, length, comment }) => {
      const former = byName.get(nameKey(name));
      if (former) return { ...former, type: this.#type(type, name, former.type) };
      const metadata = {
        ...(comment !== undefined && { comment }),
        ...(length && { [TEXT_LIMIT]: `${length.padded ? 'char' : 'varchar'}(${length.limit})` }),
        ...(this.lastId !== undefined && { [COLUMN_ID]: ++this.lastId, [PHYSICAL_NAME]: `col-${crypto.randomUUID()}` }),
      };
      return { name, type: this.#type(type, name), nullable: !notNull, metadata };
    });
  }

  #type(type: DataType, column: string, former?: SchemaType): SchemaType {
    if (typeof former === 'string') return former;
    if (type.kind === 'struct')
      return { type: 'struct', fields: this.fields(type.fields, former ? fieldsIn(former) : []) };
    if (type.kind === 'array') {
      const { elementType, containsNull = true } = former?.type === 'array' ? former : {};
      return { type: 'array', elementType: this.#type(type.element, column, elementType), containsNull };
    }
    if (type.kind === 'map') {
      const { keyType, valueType, valueContainsNull = true } = former?.type === 'map' ? former : {};
      return {
        type: 'map',
        keyType: keyType ?? this.#type(type.key, column),
        valueType: this.#type(type.value, column, valueType),
        valueContainsNull,
      };
    }
    if (type.kind === 'decimal') return `decimal(${type.precision},${type.scale})`;
    const [name] = [...SIMPLE_TYPES].find(([, kind]) => kind === type.kind) ?? [];
    if (name !== undefined && name !== 'void') return name;
    throw new CoppiceError({
      code: 'DELTA_UNSUPPORTED_DATA_TYPES',
      message: `Delta Lake cannot store "${column}", which is ${typeName(type)}.`,
      hint: 'CAST it to another type.',
    });
  }
}
