import {
  type Configuration,
  type CoppiceError,
  type Settings,
  STRING,
  sqlLiteral,
  sqlName,
  sqlTypeName,
} from '@coppice/core';
import { doubtOfOneTable } from '@coppice/executor';
import { formatAbove, type LakeTable } from '@coppice/scanner';
import { baseName, childPath, parentPath, resolveLocation, storageFor } from '@coppice/storage';
import { quoteName } from '../catalog/names.ts';
import { SMALL_SHARE } from '../commands/optimize.ts';
import type { StatementContext } from '../session/context.ts';
import { SHAPING_SETTINGS } from '../tables/open-tables.ts';
import type { TableRelation } from '../tables/relation.ts';
import { type AllowedWrites, allowedWrites, refusalOf } from './allowed-writes.ts';
import type { SizedFile } from './census.ts';
import type { NamedPath } from './find-tables.ts';
import type { Layout, SizeRule } from './report.ts';
import { spelledColumns } from './spelled-columns.ts';
import type { Survey } from './survey.ts';

export const MERGE_SCHEMA: string = 'spark.sql.parquet.mergeSchema';
const INFERENCE = 'spark.sql.sources.partitionColumnTypeInference.enabled';

/** Advice was drawn under these, and is run in a session that knows nothing of them. */
const CARRIED_SETTINGS: readonly (keyof Settings)[] = [
  ...SHAPING_SETTINGS,
  'codec',
  'rowGroupRows',
  'targetFileBytes',
  'maxPartitions',
];

/** What a trial of a copy reads from. */
const STAND_IN = 'inspected';

/** By the names of settings. */
type Assignments = Readonly<Record<string, string | number | boolean>>;

/** Spark's name for a file of a bucketed table. */
const BUCKET_IN_NAME = /_(\d{5})\.c\d{3}\.[^/]*$/;

/** Equal for files that may be merged: those of one directory and bucket, or in a format, of one partition. */
export function mergeKey({ path, partition }: SizedFile, { snapshot }: LakeTable): string {
  return snapshot ? partition : `${parentPath(path)}/${BUCKET_IN_NAME.exec(path)?.[1]}`;
}

/** The size at which a write should start another file: the setting, unless its files would break the rule. */
export function targetBytes({ minFileBytes, maxFileBytes }: SizeRule, { targetFileBytes }: Settings): number {
  const fits = targetFileBytes >= minFileBytes && targetFileBytes < maxFileBytes;
  return fits ? targetFileBytes : Math.ceil(Math.min(minFileBytes / SMALL_SHARE, (minFileBytes + maxFileBytes) / 2));
}

/** A file ends only after a row group, so one must fit, with room to spare, between the target and the rule's limit. */
export function groupRows({ visit, census, footers, rule }: Survey): number {
  const { settings } = visit.environment;
  const room = (rule.maxFileBytes - targetBytes(rule, settings)) / 2;
  return Math.min(settings.rowGroupRows, Math.ceil((room * footers.rows) / census.bytes) || Infinity);
}

/** The SQL that carries out advice on one table, all of whose values coppice can read and write back. */
export class Statements {
  /** The partition columns that a copy reads as text. */
  readonly keptAsText: readonly string[];
  /** Why nothing may merge the files in place, and when they may be copied. */
  readonly doubt: string | undefined;
  readonly #survey: Survey;
  readonly #context: StatementContext;
  readonly #path: string;
  readonly #source: string;
  readonly #copyPath: string;
  readonly #allowed: AllowedWrites;

  static async of({ name, path }: NamedPath, survey: Survey, context: StatementContext): Promise<Statements> {
    const { table } = survey.visit;
    const source = sourceOf(path, table);
    const inPlace = baseName(path).includes('=')
      ? { optimize: false, overwrite: false }
      : await allowedWrites(path, `INSERT OVERWRITE ${source} SELECT * FROM ${source}`, context);
    // A folder beside a partition or a file could lie inside a table.
    const stem = inPlace.optimize
      ? `${path}_rewritten`
      : childPath(resolveLocation('.'), `${plainName(name)}_rewritten`);
    let copyPath = stem;
    const storage = storageFor(stem, context.settings.access, { signal: context.signal });
    for (let n = 2; await storage.stat(copyPath); n++) copyPath = `${stem}_${n}`;
    const paths = new Set(survey.census.files.map((file) => file.path));
    const isPlainFolder = inPlace.optimize && !table.snapshot;
    const doubt = isPlainFolder
      ? await doubtOfOneTable(table.location, paths, storage, context.signal)
      : await doubtFromAbove(survey);
    return new Statements(survey, context, path, copyPath, inPlace, doubt);
  }

  private constructor(
    survey: Survey,
    context: StatementContext,
    path: string,
    copyPath: string,
    allowed: AllowedWrites,
    doubt: string | undefined,
  ) {
    this.doubt = doubt;
    this.keptAsText = spelledColumns(survey);
    this.#survey = survey;
    this.#context = context;
    this.#path = path;
    this.#source = sourceOf(path, survey.visit.table);
    this.#copyPath = copyPath;
    this.#allowed = allowed;
  }

  /** Absent where OPTIMIZE cannot write, or might mix tables, or by path would mix the table's buckets. */
  optimize(): string | undefined {
    const { visit, census, footers } = this.#survey;
    const isBucketed = !visit.table.snapshot && census.files.some(({ path }) => BUCKET_IN_NAME.test(path));
    if (!this.#allowed.optimize || this.doubt || isBucketed || footers.drift.clashesAsStored) return undefined;
    return this.#script({ ...this.#partitionLimit(), ...this.#targetSize() }, [`OPTIMIZE ${this.#source};`]);
  }

  /** Rewrites the table in place, with the partitioning that it has. */
  overwrite(sortBy: readonly string[]): string | undefined {
    const { table, environment } = this.#survey.visit;
    const { partitionColumns } = table;
    if (!this.#allowed.overwrite) return undefined;
    const rows = groupRows(this.#survey);
    const order = sortBy.length > 0 ? ` ORDER BY ${[...partitionColumns, ...sortBy].map(quoteName).join(', ')}` : '';
    const needed = {
      ...this.#partitionLimit(),
      ...this.#targetSize(),
      ...(rows !== environment.settings.rowGroupRows && { 'coppice.write.rowGroupRows': rows }),
    };
    return this.#script(needed, [`INSERT OVERWRITE ${this.#source}`, `  SELECT * FROM ${this.#source}${order};`]);
  }

  /** Writes a copy and leaves the table as it is. Dropping a table that has a LOCATION leaves its files. */
  copy(layout: Layout): string {
    return this.#script(this.#copySettings(layout), [
      `${this.#create(layout, this.#source)};`,
      `DROP TABLE ${copyName(this.#copyPath)};`,
      // Another table's statement may follow in the same script.
      ...(this.keptAsText.length > 0 ? [`RESET ${INFERENCE};`] : []),
    ]);
  }

  /** Plans the copy under its settings. The columns are declared, since `mergeSchema` would read every footer. */
  refusalOfCopy(layout: Layout): Promise<CoppiceError | undefined> {
    const { visit, footers } = this.#survey;
    const { snapshot } = visit.table;
    const context = this.#context;
    const standIn: TableRelation = {
      kind: 'table',
      key: STAND_IN,
      name: STAND_IN,
      temporary: true,
      transient: true,
      definition: { kind: 'lake', source: { path: this.#path, schema: snapshot ? undefined : footers.drift.united } },
    };
    const configuration = Object.entries(this.#copySettings(layout)).reduce(
      (all: Configuration, [name, value]) => all.with(name, String(value)),
      context.configuration,
    );
    return refusalOf(this.#create(layout, STAND_IN), {
      ...context,
      configuration,
      settings: { ...configuration.settings, access: context.settings.access },
      names: { ...context.names, temporary: new Map([[STAND_IN, standIn]]) },
    });
  }

  #copySettings({ partitionBy }: Layout): Assignments {
    const { partitionColumns, snapshot } = this.#survey.visit.table;
    return {
      // Always: a file that was not sampled, or that comes later, may have more than the table shows.
      ...(!snapshot && { [MERGE_SCHEMA]: true }),
      ...(this.keptAsText.length > 0 && { [INFERENCE]: false }),
      ...(partitionBy.join() === partitionColumns.join() && this.#partitionLimit()),
    };
  }

  #create({ partitionBy, sortBy }: Layout, source: string): string {
    const { visit, rule } = this.#survey;
    const { settings } = visit.environment;
    const { snapshot } = visit.table;
    const text = (value: string): string => sqlLiteral(value, STRING, settings);
    const target = targetBytes(rule, settings);
    const rows = groupRows(this.#survey);
    const options = [
      ...(sortBy.length > 0 ? [`sortBy ${text(sortBy.map(sqlName).join(','))}`] : []),
      ...(target === settings.targetFileBytes ? [] : [`targetFileSize '${target}'`]),
      ...(rows === settings.rowGroupRows ? [] : [`rowGroupRows '${rows}'`]),
    ];
    const name = copyName(this.#copyPath);
    return [
      `CREATE TABLE ${name} USING ${snapshot?.format ?? 'parquet'}${options.length > 0 ? ` OPTIONS (${options.join(', ')})` : ''}`,
      ...(partitionBy.length > 0 ? [`  PARTITIONED BY (${partitionBy.map(quoteName).join(', ')})`] : []),
      `  LOCATION ${text(this.#copyPath)}`,
      `  AS SELECT ${this.keptAsText.length > 0 ? this.#retyped() : '*'} FROM ${source}`,
    ].join('\n');
  }

  /** Inference is off for all partition columns or for none, so the others are given their types back. */
  #retyped(): string {
    const { partitionFields } = this.#survey.visit.table;
    const items = partitionFields.map(({ name, type }) => {
      const kept = this.keptAsText.includes(name) ? STRING : type;
      // A column that is all NULL has no type even so.
      const isAsRead = kept.kind === 'string' && type.kind !== 'void';
      return isAsRead ? quoteName(name) : `CAST(${quoteName(name)} AS ${sqlTypeName(kept)}) AS ${quoteName(name)}`;
    });
    const names = partitionFields.map(({ name }) => quoteName(name));
    return items.every((item) => names.includes(item)) ? '*' : `* EXCEPT (${names.join(', ')}), ${items.join(', ')}`;
  }

  #script(needed: Assignments, lines: readonly string[]): string {
    const { configuration } = this.#context;
    const carried = configuration.given.filter(({ key }) => key && CARRIED_SETTINGS.includes(key));
    const given = Object.fromEntries(carried.map((setting) => [setting.name, configuration.textOf(setting)]));
    const sets = Object.entries({ ...given, ...needed }).map(([name, value]) => `SET ${name} = ${value};`);
    return [...sets, ...lines].join('\n');
  }

  #targetSize(): Assignments {
    const { settings } = this.#survey.visit.environment;
    const target = targetBytes(this.#survey.rule, settings);
    return target === settings.targetFileBytes ? {} : { 'coppice.write.targetFileBytes': target };
  }

  #partitionLimit(): Assignments {
    const { length } = this.#survey.census.partitions;
    const { maxPartitions } = this.#survey.visit.environment.settings;
    return length > maxPartitions ? { 'coppice.write.maxPartitions': length } : {};
  }
}

/** A copy cannot take the place of files that the records of a table above them list. */
async function doubtFromAbove({ visit: { table, environment } }: Survey): Promise<string | undefined> {
  const above = table.snapshot ? undefined : await formatAbove(table.location, environment);
  if (above === undefined) return undefined;
  return `The ${above.sign.title} table ${above.path} lists its files. Only once that table is no longer used`;
}

function sourceOf(path: string, { snapshot }: LakeTable): string {
  return `${snapshot?.format ?? 'parquet'}.${quoteName(path)}`;
}

function copyName(path: string): string {
  return quoteName(plainName(baseName(path)));
}

/** One that the catalog can store. */
function plainName(name: string): string {
  return name.replace(/\W/g, '_').slice(-100);
}
