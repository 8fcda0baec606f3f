import { Configuration, CoppiceError, nameKey, type Settings, type Span, suggestName } from '@coppice/core';
import type { Properties } from '../catalog/format.ts';

/** How files are written. What a table or a call leaves out comes from the connection's settings. */
export interface FileOptions extends Partial<Pick<Settings, SettingKey>> {
  readonly sortBy?: readonly string[];
}

type SettingKey = 'codec' | 'rowGroupRows' | 'targetFileBytes' | 'partitionOverwriteMode';

/** Each option that overrides a setting, and so takes the same text. */
const OVERRIDES: readonly (readonly [option: string, setting: string, key: SettingKey])[] = [
  ['compression', 'spark.sql.parquet.compression.codec', 'codec'],
  ['parquet.compression', 'spark.sql.parquet.compression.codec', 'codec'],
  ['rowGroupRows', 'coppice.write.rowGroupRows', 'rowGroupRows'],
  ['targetFileSize', 'coppice.write.targetFileBytes', 'targetFileBytes'],
  ['partitionOverwriteMode', 'spark.sql.sources.partitionOverwriteMode', 'partitionOverwriteMode'],
];

const OPTION_NAMES = [...OVERRIDES.map(([option]) => option), 'sortBy', 'path'];

/** Reads the options among the properties. Their names ignore letter case. */
export function fileOptions(properties: Properties, span?: Span): FileOptions {
  const given = new Map(Object.entries(properties).map(([key, text]) => [nameKey(key), text]));
  const sortBy = given.get('sortby');
  let options: FileOptions = sortBy === undefined ? {} : { sortBy: namesIn(sortBy) };
  for (const [option, setting, key] of OVERRIDES.toReversed()) {
    const text = given.get(nameKey(option));
    if (text === undefined) continue;
    try {
      options = { ...options, [key]: Configuration.of({ [setting]: text }).settings[key] };
    } catch (error) {
      if (!(error instanceof CoppiceError)) throw error;
      throw new CoppiceError({
        code: 'INVALID_ARGUMENT',
        message: `${option} cannot be "${text}".`,
        span,
        hint: error.hint,
      });
    }
  }
  return options;
}

/** Names have commas between them. One in backquotes may hold commas, and spaces at its ends. */
const LISTED_NAME = /,\s*(?:`((?:[^`]|``)*)`\s*(?=,|$)|([^,]*))/g;

function namesIn(list: string): string[] {
  return Array.from(
    `,${list}`.matchAll(LISTED_NAME),
    ([, quoted, bare]) => quoted?.replaceAll('``', '`') ?? bare.trim(),
  );
}

export function checkOptionName(name: string, span: Span, known: readonly string[] = OPTION_NAMES): void {
  if (known.some((option) => nameKey(option) === nameKey(name))) return;
  const message = `coppice does not support the option "${name}" here.`;
  throw new CoppiceError({ code: 'UNSUPPORTED_FEATURE', message, span, hint: suggestName(name, known, 'The options') });
}
