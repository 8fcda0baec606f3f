import { CoppiceError } from '../errors/coppice-error.ts';
import { closestName } from '../errors/suggest.ts';
import { isTimeZone } from '../time/index.ts';
import { nameKey } from '../types/data-type.ts';
import { DEFAULT_SETTINGS, type Settings, WRITE_CODECS, type WriteCodec } from './settings.ts';

/** How a setting's text is read: undefined for text that is not `expected`. */
interface Syntax<T> {
  readonly expected: string;
  parse(text: string): T | undefined;
}

export interface SettingDefinition {
  readonly name: string;
  readonly summary: string;
  /** What it sets, unless it has no effect. */
  readonly key?: keyof Settings;
  readonly defaultText: string;
  /** What a value changes, or undefined when it is not `expected`. */
  apply(text: string): Partial<Settings> | undefined;
  readonly expected: string;
}

const BYTE_UNITS = ['', 'k', 'm', 'g', 't', 'p'];

/** `100m`, `512MB` and `1GiB` are powers of 1024, as in Spark. */
export function parseByteSize(text: string): number | undefined {
  const match = /^(-?\d+(?:\.\d+)?)\s*(?:([kmgtp])i?)?b?$/i.exec(text.trim());
  return match ? Math.floor(Number(match[1]) * 1024 ** BYTE_UNITS.indexOf(match[2]?.toLowerCase() ?? '')) : undefined;
}

const MAX_BATCH_ROWS = 1 << 20;

const flag: Syntax<boolean> = {
  expected: 'true or false',
  parse: (text) => (/^(true|false)$/i.test(text) ? text.toLowerCase() === 'true' : undefined),
};
const byteSize: Syntax<number> = { expected: 'a size such as 4m', parse: parseByteSize };
const rowCount: Syntax<number> = {
  expected: `a whole number from 1 to ${MAX_BATCH_ROWS}`,
  parse: (text) => (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_BATCH_ROWS ? Number(text) : undefined),
};
const timeZone: Syntax<string> = {
  expected: 'a time zone such as UTC, Europe/Rome or +02:00',
  parse: (text) => (isTimeZone(text) ? text : undefined),
};
const names: Syntax<readonly string[]> = {
  expected: 'names separated by commas',
  parse: (text) => text.split(/[\s,]+/).filter((name) => name !== ''),
};

const positiveCount: Syntax<number> = {
  expected: 'a whole number from 1 up',
  parse: (text) => (/^[1-9]\d{0,14}$/.test(text) ? Number(text) : undefined),
};
const positiveSize: Syntax<number> = {
  expected: 'a size such as 128m',
  parse: (text) => ((parseByteSize(text) ?? 0) > 0 ? parseByteSize(text) : undefined),
};
const folder: Syntax<string> = { expected: 'the path of a folder', parse: (text) => text || undefined };
const folders: Syntax<string> = {
  expected: 'the path of a local folder, or several with commas between them',
  parse: (text) =>
    text.split(',').some((path) => /^$|^(?!file:)[a-z\d]{2,}:\/\//i.test(path.trim())) ? undefined : text,
};
const overwriteMode: Syntax<Settings['partitionOverwriteMode']> = {
  expected: 'static or dynamic',
  parse: (text) => (['static', 'dynamic'] as const).find((mode) => mode === text.toLowerCase()),
};
const codec: Syntax<WriteCodec> = { expected: `one of ${WRITE_CODECS.join(', ')}`, parse: parseCodec };

/** Takes Spark's names in any case. `lz4` gives LZ4_RAW, since Parquet has deprecated its other LZ4. */
export function parseCodec(text: string): WriteCodec | undefined {
  const name = text.toLowerCase();
  return name === 'none' ? 'uncompressed' : name === 'lz4' ? 'lz4_raw' : WRITE_CODECS.find((each) => each === name);
}

function setting<K extends keyof Settings>(
  name: string,
  key: K,
  { parse, expected }: Syntax<Settings[K]>,
  summary: string,
): SettingDefinition {
  const apply = (text: string): Partial<Settings> | undefined => {
    const value = parse(text);
    return value === undefined ? undefined : { [key]: value };
  };
  return { name, key, summary, expected, defaultText: String(DEFAULT_SETTINGS[key] ?? ''), apply };
}

/** A Spark setting of which we implement one value, so that naming that value is no error. */
function fixed(name: string, value: string): SettingDefinition {
  const apply = (text: string): Partial<Settings> | undefined => (nameKey(text) === nameKey(value) ? {} : undefined);
  const expected = `${value}, the only value that coppice supports`;
  return { name, summary: 'No other value is supported.', expected, defaultText: value, apply };
}

/** A Spark setting that cannot change an answer here. */
function inert(name: string, defaultText: string): SettingDefinition {
  return { name, summary: 'Accepted, and has no effect.', expected: 'any text', defaultText, apply: () => ({}) };
}

export const SETTINGS: readonly SettingDefinition[] = [
  setting(
    'spark.sql.session.timeZone',
    'timeZone',
    timeZone,
    'The zone in which timestamps are read and written as text.',
  ),
  setting(
    'spark.sql.parquet.mergeSchema',
    'mergeSchema',
    flag,
    'Unite the schemas of all files, not only the first and last.',
  ),
  setting('spark.sql.parquet.binaryAsString', 'binaryAsString', flag, 'Read unannotated byte arrays as STRING.'),
  setting('spark.sql.parquet.filterPushdown', 'filterPushdown', flag, 'Skip row groups and pages inside files.'),
  setting('spark.sql.parquet.columnarReaderBatchSize', 'batchRows', rowCount, 'The most rows in a batch.'),
  setting(
    'spark.sql.sources.partitionColumnTypeInference.enabled',
    'inferPartitionTypes',
    flag,
    'Infer the types of partition columns. Off, they are all STRING.',
  ),
  setting(
    'spark.sql.autoBroadcastJoinThreshold',
    'broadcastThreshold',
    byteSize,
    'The estimated size up to which a side of a join is broadcast. -1 for never.',
  ),
  setting(
    'spark.sql.adaptive.enabled',
    'adaptive',
    flag,
    'Switch to a broadcast when a side turns out small, and skip a side when the other is empty.',
  ),
  setting(
    'spark.sql.adaptive.autoBroadcastJoinThreshold',
    'adaptiveBroadcastThreshold',
    byteSize,
    'The measured size up to which that switch is made. Unset, it is the other threshold.',
  ),
  setting(
    'spark.sql.optimizer.dynamicPartitionPruning.enabled',
    'dynamicPruning',
    flag,
    "Prune a scan by the keys of a join's other side.",
  ),
  setting(
    'spark.sql.optimizer.dynamicPartitionPruning.useStats',
    'dynamicPruningUsesStats',
    flag,
    'Run a side first for its keys only if its estimated size makes that worthwhile.',
  ),
  setting(
    'spark.sql.optimizer.dynamicPartitionPruning.reuseBroadcastOnly',
    'pruneByBroadcastOnly',
    flag,
    "Prune only by the build side of a broadcast join, which is Spark's default.",
  ),
  setting('spark.sql.optimizer.excludedRules', 'excludedRules', names, 'Optimizer rules that must not run.'),
  setting('coppice.pruning.enabled', 'pruning', flag, 'Off, nothing is skipped at any level. Answers stay the same.'),
  setting(
    'coppice.discovery.full',
    'fullDiscovery',
    flag,
    'List every directory to type partition columns, not a sample.',
  ),
  setting(
    'coppice.parquet.assumeNoNaN',
    'assumeNoNaN',
    flag,
    'Trust floating-point bounds from writers that leave NaN out of them.',
  ),
  setting(
    'coppice.parallel.threshold',
    'parallelThreshold',
    byteSize,
    'The input size from which worker threads are used. With 1p, none is.',
  ),
  setting(
    'spark.sql.sources.partitionOverwriteMode',
    'partitionOverwriteMode',
    overwriteMode,
    'With dynamic, an overwrite replaces only the partitions that receive rows.',
  ),
  setting(
    'spark.local.dir',
    'localDirectory',
    folders,
    "The folder for spilled rows, or several with commas between them. Unset, it is the system's temporary one.",
  ),
  setting('spark.sql.warehouse.dir', 'warehouse', folder, 'The folder of the catalog and its managed tables.'),
  setting('spark.sql.parquet.compression.codec', 'codec', codec, 'The compression of the files written.'),
  setting('coppice.write.rowGroupRows', 'rowGroupRows', positiveCount, 'The most rows in a row group written.'),
  setting(
    'coppice.write.targetFileBytes',
    'targetFileBytes',
    positiveSize,
    'The size at which a write starts another file.',
  ),
  setting(
    'coppice.write.maxPartitions',
    'maxPartitions',
    positiveCount,
    'The most partitions that one write may fill.',
  ),
  fixed('spark.sql.ansi.enabled', 'true'),
  fixed('spark.sql.caseSensitive', 'false'),
  fixed('spark.sql.timestampType', 'TIMESTAMP_LTZ'),
  fixed('spark.sql.files.ignoreCorruptFiles', 'false'),
  fixed('spark.sql.files.ignoreMissingFiles', 'false'),
  fixed('spark.sql.crossJoin.enabled', 'true'),
  inert('spark.sql.optimizer.dynamicPartitionPruning.fallbackFilterRatio', '0.5'),
  inert('spark.sql.join.preferSortMergeJoin', 'true'),
  inert('spark.sql.broadcastTimeout', '300'),
  inert('spark.sql.cbo.enabled', 'false'),
  inert('spark.sql.cbo.joinReorder.enabled', 'false'),
  inert('spark.sql.shuffle.partitions', '200'),
  inert('spark.sql.files.maxPartitionBytes', '128m'),
  inert('spark.sql.files.openCostInBytes', '4m'),
  inert('spark.sql.adaptive.coalescePartitions.enabled', 'true'),
  inert('spark.sql.adaptive.advisoryPartitionSizeInBytes', '64m'),
  inert('spark.sql.adaptive.skewJoin.enabled', 'true'),
  inert('spark.sql.codegen.wholeStage', 'true'),
  inert('spark.sql.parquet.enableVectorizedReader', 'true'),
  inert('spark.sql.parquet.aggregatePushdown', 'false'),
  inert('spark.sql.hive.metastorePartitionPruning', 'true'),
  inert('spark.sql.execution.arrow.pyspark.enabled', 'false'),
  inert('spark.sql.maxMetadataStringLength', '100'),
  inert('spark.default.parallelism', ''),
  inert('spark.app.name', ''),
];

export function settingNamed(name: string): SettingDefinition {
  const found = SETTINGS.find((definition) => nameKey(definition.name) === nameKey(name));
  if (found) return found;
  const nearest = closestName(
    name,
    SETTINGS.map((definition) => definition.name),
  );
  throw new CoppiceError({
    code: 'SQL_CONF_NOT_FOUND',
    message: `coppice has no setting "${name}".`,
    hint: nearest ? `Did you mean "${nearest}"?` : 'SET with no argument lists the settings.',
  });
}
