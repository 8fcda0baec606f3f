import {
  CoppiceError,
  type DataType,
  type Field,
  findInSteps,
  isNested,
  isNumeric,
  type Settings,
  STRING,
  type Steps,
  suggestName,
  typeName,
  VOID,
} from '@coppice/core';
import type { DiscoveryCounters } from '@coppice/planner';
import { hasGlobSyntax, newRequestCounts, type Storage } from '@coppice/storage';
import { uniteFooters } from './file-schema.ts';
import type { Folder } from './folders.ts';
import { sameName, subfolderHint } from './layout.ts';
import { inferredValue, isPaddedCode, widenedType } from './partition-values.ts';
import { type JoinedParts, joinParts } from './parts.ts';
import { findRoot, locate } from './root.ts';
import { siftParts } from './sift.ts';
import { Snapshot } from './snapshot.ts';
import { evenlySpread, type Sample, Survey } from './survey.ts';
import type { LakeEnvironment, LakeLocation, LakeSource, LakeTable, Layout, PartitionField } from './types.ts';

const DIRECTORIES_PER_LEVEL = 16;
const FILES_MEASURED = 4;
const NAMES_PER_STEP = 256;
const MOST_REMEMBERED_NAMES = 4096;
/** How many times discovery starts, if commits keep overlapping it. */
const ATTEMPTS = 8;

/**
 * Learns a table's columns and size from a sample of its directories and two of its footers.
 * It knows nothing of the query, so a filter never changes a table's schema.
 * A declared schema saves the footers, and with `partitionedBy` nothing is touched at all.
 */
export async function discover(source: LakeSource, environment: LakeEnvironment): Promise<LakeTable> {
  const requests = newRequestCounts();
  const counted = environment.storage.scoped?.({ signal: environment.signal, counts: requests });
  for (let attempt = 1; ; attempt++) {
    const storage = new Snapshot(counted ?? environment.storage, environment.signal);
    const [outcome] = await Promise.allSettled([describeTable(source, { ...environment, storage })]);
    const change = await storage.change();
    if (change !== undefined && attempt < ATTEMPTS) continue;
    if (change !== undefined) throw change;
    if (outcome.status === 'rejected') throw outcome.reason;
    const table = outcome.value;
    return counted ? { ...table, discovery: { ...table.discovery, requests } } : table;
  }
}

async function describeTable(source: LakeSource, environment: LakeEnvironment): Promise<LakeTable> {
  const { schema, partitionedBy } = source;
  const where = locate(source);
  const discovery: DiscoveryCounters = { directoriesListed: 0, filesRead: 0, bytesRead: 0 };
  const known = { ...where, discovery, schemaDeclared: schema !== undefined };
  if (schema !== undefined && partitionedBy !== undefined) {
    return { ...known, ...declaredShape(schema, partitionedBy, where.location), warnings: [] };
  }

  const { survey, parts, passages, warnings } = await beginSurvey(
    where,
    source.partitionKeys ?? [],
    environment,
    discovery,
  );
  const { fullDiscovery, mergeSchema } = environment.settings;
  await survey.read(survey.root, fullDiscovery || (mergeSchema && schema === undefined));
  const found = await survey.firstLayout();
  const layout: Layout = {
    ...found,
    partitionColumns: partitionedBy ?? found?.partitionColumns ?? [],
    passages: passages ?? found?.passages,
  };
  const sample = await survey.sample(layout, fullDiscovery ? Infinity : DIRECTORIES_PER_LEVEL);
  const fields = schema ?? (await uniteFooters(survey, layout, environment, discovery));
  if (fields === undefined) throw survey.firstFailure ?? (await noData(where, survey));

  const partitionFields: PartitionField[] = [];
  for (const [level, name] of layout.partitionColumns.entries()) {
    partitionFields.push(
      schema?.some((field) => sameName(field.name, name))
        ? declaredPartition(name, schema, where.location)
        : { name, type: await inferType(sample.partitions[level], survey, environment), declared: false },
    );
    const warning = await survey.inTurns(paddingWarning(partitionFields[level], sample.partitions[level]));
    if (warning !== undefined) warnings.push(warning);
  }
  return {
    ...known,
    ...(parts && { parts }),
    ...shapeOf(fields, partitionFields, schema !== undefined, where.location),
    partitionRoot: layout.partitionRoot,
    passages: layout.passages,
    estimatedBytes: await estimateBytes(sample, environment.storage),
    warnings,
  };
}

async function beginSurvey(
  where: LakeLocation,
  partitionKeys: readonly string[],
  environment: LakeEnvironment,
  discovery: DiscoveryCounters,
): Promise<Partial<JoinedParts> & { survey: Survey; warnings: string[] }> {
  const sifted = where.parts && (await siftParts(where, environment));
  const [parts, warnings] = [sifted?.parts, [...(sifted?.warnings ?? [])]];
  await checkParts(parts ?? [], environment, discovery);
  if (sifted && where.basePath === undefined)
    return { ...(await joinParts(sifted, partitionKeys, environment, discovery)), warnings };
  return {
    survey: new Survey(await findRoot({ ...where, parts }, environment), environment, discovery),
    parts,
    warnings,
  };
}

/** A pattern that matches nothing is a slip even where other parts have files. One that matches an empty folder is not. */
async function checkParts(
  parts: readonly LakeLocation[],
  environment: LakeEnvironment,
  discovery: DiscoveryCounters,
): Promise<void> {
  const { storage } = environment;
  for (const { location } of parts) {
    if (!hasGlobSyntax(location)) continue;
    // From a basePath, each pattern would list that again.
    const survey = new Survey(await findRoot({ location }, environment), environment, discovery);
    // The walk stops at its first file, whereas an expansion lists all that could match.
    if ((await survey.anyFileUnder(survey.root)) !== undefined || (await storage.stat(location))) continue;
    if ((await storage.glob(location)).length === 0) throw noMatch(location);
  }
}

type Shape = Pick<LakeTable, 'columns' | 'partitionColumns' | 'partitionFields'>;

/** All that a declaration says by itself. The size is unknown, so it is taken to be too large to broadcast. */
export function declaredShape(
  schema: readonly Field[],
  partitionedBy: readonly string[],
  path: string,
): Shape & Pick<LakeTable, 'estimatedBytes'> {
  const partitionFields = partitionedBy.map((name) => declaredPartition(name, schema, path));
  return { ...shapeOf(schema, partitionFields, true, path), estimatedBytes: Number.MAX_SAFE_INTEGER };
}

/** As in Spark, partition columns come last, except that one which the files store too keeps its place there. */
function shapeOf(
  fields: readonly Field[],
  partitionFields: readonly PartitionField[],
  declared: boolean,
  path: string,
): Shape {
  const partitionColumns = partitionFields.map(({ name }) => name);
  const repeated = partitionColumns.find((name, i) => partitionColumns.findIndex((other) => sameName(name, other)) < i);
  if (repeated !== undefined) {
    const message = `The table at ${path} is partitioned by "${repeated}" twice.`;
    const hint = 'Give each level of directories a name of its own.';
    throw new CoppiceError({ code: 'COLUMN_ALREADY_EXISTS', message, path, hint });
  }
  const partitions = partitionFields.map(({ name, type }): Field => ({ name, type }));
  const placed = fields.flatMap((field) => {
    const partition = partitions.find(({ name }) => sameName(name, field.name));
    return partition === undefined ? field : declared ? [] : partition;
  });
  return { columns: [...new Set([...placed, ...partitions])], partitionColumns, partitionFields };
}

function declaredPartition(name: string, schema: readonly Field[], path: string): PartitionField {
  const field = schema.find((each) => sameName(each.name, name));
  if (field === undefined) {
    const names = schema.map((each) => each.name);
    throw new CoppiceError({
      code: 'PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA',
      message: `The partition column "${name}" is not in the schema declared for ${path}.`,
      path,
      hint: suggestName(name, names, 'Add it to the schema, which has'),
    });
  }
  if (!isNested(field.type)) return { ...field, declared: true };
  throw new CoppiceError({
    code: 'INVALID_PARTITION_COLUMN_DATA_TYPE',
    message: `The partition column "${name}" is declared as ${typeName(field.type)}, which a directory name cannot hold.`,
    path,
    hint: 'Declare it as a number, date, timestamp, boolean or string.',
  });
}

/** A directory without data does not count. Finding that out takes a listing, so it is done only where it matters. */
async function inferType(folders: readonly Folder[], survey: Survey, { settings }: LakeEnvironment): Promise<DataType> {
  let type = VOID;
  for (let at = 0; type !== STRING; at++) {
    at = await survey.inTurns(nextMisfit(folders, at, type, settings));
    if (at === folders.length) break;
    const folder = folders[at];
    if ((await survey.anyFileUnder(folder)) === undefined) continue;
    type = settings.inferPartitionTypes ? widenedType(type, spellingOf(folder), settings) : STRING;
  }
  return type;
}

/** The first folder from `start` on whose name is no value of the type, or the number of folders. */
function* nextMisfit(folders: readonly Folder[], start: number, type: DataType, settings: Settings): Steps<number> {
  // Below the first level, the same names recur in every directory.
  const fitting = new Set<string>();
  for (let at = start; at < folders.length; at++) {
    const spelling = spellingOf(folders[at]);
    if (at % NAMES_PER_STEP === 0) yield;
    if (fitting.has(spelling)) continue;
    if (inferredValue(spelling, type, settings) === undefined) return at;
    if (fitting.size < MOST_REMEMBERED_NAMES) fitting.add(spelling);
  }
  return folders.length;
}

function spellingOf({ segment }: Folder): string {
  return segment?.spelling ?? '';
}

function* paddingWarning(
  { name, type, declared }: PartitionField,
  folders: readonly Folder[],
): Steps<string | undefined> {
  if (declared || !isNumeric(type)) return undefined;
  const padded = yield* findInSteps(folders, (folder) => isPaddedCode(spellingOf(folder)));
  return (
    padded &&
    `Partition column "${name}" is read as ${typeName(type)}, which drops the leading zeros of ${padded.path}. ` +
      'To keep them, declare it as STRING, or set spark.sql.sources.partitionColumnTypeInference.enabled to false.'
  );
}

async function estimateBytes({ files, estimatedFileCount }: Sample, storage: Storage): Promise<number> {
  // A file that cannot be measured fails the scan that reaches it, not the estimate.
  const stats = await Promise.allSettled(evenlySpread(files, FILES_MEASURED).map((path) => storage.stat(path)));
  const sizes = stats.flatMap((stat) => (stat.status === 'fulfilled' && stat.value ? stat.value.size : []));
  return Math.round((estimatedFileCount * sizes.reduce((sum, size) => sum + size, 0)) / Math.max(1, sizes.length));
}

function noMatch(path: string): CoppiceError {
  const hint = 'In a pattern, * stays within one name and ** crosses directories. Neither matches a leading . or _.';
  return new CoppiceError({ code: 'PATH_NOT_FOUND', message: `No data file matches ${path}.`, path, hint });
}

async function noData({ location, parts }: LakeLocation, survey: Survey): Promise<CoppiceError> {
  const { root } = survey;
  const file = await survey.anyFileUnder(root);
  if (file === undefined && !parts && !root.scope.isWhole && hasGlobSyntax(location)) return noMatch(location);
  const path = parts?.[0].location ?? location;
  const subject = parts ? `${path} (and ${parts.length - 1} more)` : path;
  const isInSubfolder = file !== undefined && (await survey.read(root)).folders.some(({ segment }) => !segment);
  return new CoppiceError({
    code: 'UNABLE_TO_INFER_SCHEMA',
    message: isInSubfolder
      ? `${subject} has no data files or key=value directories of its own, only subfolders with files such as ${file}.`
      : `There is no data to take a schema from in ${subject}.`,
    path,
    hint: isInSubfolder
      ? `Name one of the subfolders. ${subfolderHint(root.path)}`
      : (survey.sink?.warning ??
        'Empty files, and names that start with . or _, are not data. Declare a schema to query an empty table.'),
  });
}
