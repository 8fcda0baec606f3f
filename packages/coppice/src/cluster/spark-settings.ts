import { type Configuration, fixedOffsetMicros, type Settings } from '@coppice/core';
import type { Options } from '@coppice/spark';

/** Whatever a cluster's defaults are, these make it read our SQL as we mean it, and print its plans whole. */
const FIXED: Options = {
  'spark.sql.ansi.enabled': 'true',
  'spark.sql.caseSensitive': 'false',
  'spark.sql.timestampType': 'TIMESTAMP_LTZ',
  'spark.sql.crossJoin.enabled': 'true',
  'spark.sql.files.ignoreCorruptFiles': 'false',
  'spark.sql.files.ignoreMissingFiles': 'false',
  'spark.sql.mapKeyDedupPolicy': 'EXCEPTION',
  'spark.sql.orderByOrdinal': 'false',
  'spark.sql.variable.substitute': 'false',
  // Otherwise Spark 4.1 pastes parameters into the text.
  'spark.sql.legacy.parameterSubstitution.constantsOnly': 'true',
  // Each nested SELECT may take a round.
  'spark.sql.analyzer.maxIterations': '10000',
  'spark.sql.parquet.outputTimestampType': 'TIMESTAMP_MICROS',
  'spark.sql.parquet.datetimeRebaseModeInWrite': 'CORRECTED',
  'spark.sql.maxMetadataStringLength': '1000000',
  'spark.sql.debug.maxToStringFields': '1000000',
};

/** These are about this process. A write takes its options with it. */
const KEPT_HERE: readonly (keyof Settings)[] = ['warehouse', 'batchRows', 'codec', 'partitionOverwriteMode'];

/** What was not given keeps the cluster's value, unless it could change an answer. */
export function sparkSettings(configuration: Configuration): Options {
  const { settings } = configuration;
  const given = configuration.given
    .filter(({ name, key }) => name.startsWith('spark.sql.') && !KEPT_HERE.some((kept) => kept === key))
    // A size is sent in bytes, since Spark reads fewer spellings of one.
    .map((setting) => [setting.name, setting.key ? String(settings[setting.key]) : configuration.textOf(setting)]);
  return { ...Object.fromEntries(given.sort()), ...FIXED, 'spark.sql.session.timeZone': javaZone(settings.timeZone) };
}

/** Java reads fewer spellings of a zone than we do, and minds their letter case. */
function javaZone(zone: string): string {
  // The pattern letter `z` prints it as itself.
  if (zone.toUpperCase() === 'GMT') return 'GMT';
  const micros = fixedOffsetMicros(zone);
  if (micros === undefined) return new Intl.DateTimeFormat('en-US', { timeZone: zone }).resolvedOptions().timeZone;
  const clock = new Date(Math.abs(micros) / 1000).toISOString().slice(11, 19);
  return micros === 0 ? 'UTC' : `${micros < 0 ? '-' : '+'}${clock}`;
}
