import { type Settings, STRING, sqlLiteral } from '@coppice/core';
import type { LakeTable } from '@coppice/scanner';
import { baseName, childPath, parentPath, resolveLocation, storageFor } from '@coppice/storage';
import { quoteName } from '../catalog/names.ts';
import { SMALL_SHARE } from '../commands/optimize.ts';
import type { StatementContext } from '../session/context.ts';
import { type AllowedWrites, allowedWrites, passesChecks } from './allowed-writes.ts';
import type { SizedFile } from './census.ts';
import type { NamedPath } from './find-tables.ts';
import type { Layout, SizeRule } from './report.ts';
import type { Survey } from './survey.ts';

export const MERGE_SCHEMA: string = 'SET spark.sql.parquet.mergeSchema = true;';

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

/** The SQL that carries out advice on one table. */
export class Statements {
  readonly #survey: Survey;
  readonly #source: string;
  readonly #copyPath: string;
  readonly #allowed: AllowedWrites & { readonly copy: boolean };

  static async of({ name, path }: NamedPath, survey: Survey, context: StatementContext): Promise<Statements> {
    const { table } = survey.visit;
    const format = table.snapshot?.format ?? 'parquet';
    const source = `${format}.${quoteName(path)}`;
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
    const location = sqlLiteral(copyPath, STRING, context.settings);
    const create = `CREATE TABLE ${copyName(copyPath)} USING ${format} LOCATION ${location} AS SELECT * FROM ${source}`;
    // A format has types that can be read and not written.
    const copy = !table.snapshot || (await passesChecks(create, context));
    return new Statements(survey, source, copyPath, { ...inPlace, copy });
  }

  private constructor(survey: Survey, source: string, copyPath: string, allowed: AllowedWrites & { copy: boolean }) {
    this.#survey = survey;
    this.#source = source;
    this.#copyPath = copyPath;
    this.#allowed = allowed;
  }

  /** Absent where OPTIMIZE cannot write, or by path would mix the table's buckets. */
  optimize(): string | undefined {
    const { visit, census } = this.#survey;
    const isBucketed = !visit.table.snapshot && census.files.some(({ path }) => BUCKET_IN_NAME.test(path));
    if (!this.#allowed.optimize || isBucketed) return undefined;
    return [...this.#partitionLimit(), ...this.#targetSize(), `OPTIMIZE ${this.#source};`].join('\n');
  }

  /** Rewrites the table in place, with the partitioning that it has. */
  overwrite(sortBy: readonly string[]): string | undefined {
    const { table, environment } = this.#survey.visit;
    const { partitionColumns } = table;
    if (!this.#allowed.overwrite) return undefined;
    const rows = groupRows(this.#survey);
    const order = sortBy.length > 0 ? ` ORDER BY ${[...partitionColumns, ...sortBy].map(quoteName).join(', ')}` : '';
    return [
      ...this.#partitionLimit(),
      ...this.#targetSize(),
      ...(rows === environment.settings.rowGroupRows ? [] : [`SET coppice.write.rowGroupRows = ${rows};`]),
      `INSERT OVERWRITE ${this.#source}`,
      `  SELECT * FROM ${this.#source}${order};`,
    ].join('\n');
  }

  /** Writes a copy and leaves the table as it is. Dropping a table that has a LOCATION leaves its files. */
  copy({ partitionBy, sortBy }: Layout): string | undefined {
    if (!this.#allowed.copy) return undefined;
    const { visit, census, footers, rule } = this.#survey;
    const { settings } = visit.environment;
    const { partitionColumns, snapshot } = visit.table;
    const text = (value: string): string => sqlLiteral(value, STRING, settings);
    const target = targetBytes(rule, settings);
    const rows = groupRows(this.#survey);
    const options = [
      ...(sortBy.length > 0 ? [`sortBy ${text(sortBy.join(','))}`] : []),
      ...(target === settings.targetFileBytes ? [] : [`targetFileSize '${target}'`]),
      ...(rows === settings.rowGroupRows ? [] : [`rowGroupRows '${rows}'`]),
    ];
    const mayMissColumns = footers.missedColumns.length > 0 || footers.footersRead < census.files.length;
    const name = copyName(this.#copyPath);
    return [
      ...(!snapshot && (mayMissColumns || settings.mergeSchema) ? [MERGE_SCHEMA] : []),
      ...(partitionBy.join() === partitionColumns.join() ? this.#partitionLimit() : []),
      `CREATE TABLE ${name} USING ${snapshot?.format ?? 'parquet'}${options.length > 0 ? ` OPTIONS (${options.join(', ')})` : ''}`,
      ...(partitionBy.length > 0 ? [`  PARTITIONED BY (${partitionBy.map(quoteName).join(', ')})`] : []),
      `  LOCATION ${text(this.#copyPath)}`,
      `  AS SELECT * FROM ${this.#source};`,
      `DROP TABLE ${name};`,
    ].join('\n');
  }

  #targetSize(): string[] {
    const { settings } = this.#survey.visit.environment;
    const target = targetBytes(this.#survey.rule, settings);
    return target === settings.targetFileBytes ? [] : [`SET coppice.write.targetFileBytes = ${target};`];
  }

  #partitionLimit(): string[] {
    const { length } = this.#survey.census.partitions;
    const { maxPartitions } = this.#survey.visit.environment.settings;
    return length > maxPartitions ? [`SET coppice.write.maxPartitions = ${length};`] : [];
  }
}

function copyName(path: string): string {
  return quoteName(plainName(baseName(path)));
}

/** One that the catalog can store. */
function plainName(name: string): string {
  return name.replace(/\W/g, '_').slice(-100);
}
