import { CoppiceError } from '@coppice/core';
import { childPath, type Entry } from '@coppice/storage';
import type { FormatName } from './snapshot.ts';

type List = (directory: string) => Promise<Entry[]>;

/** How a folder shows that its records, not its directories, say which files are in the table. */
export interface FormatSign {
  /** Absent for a format that coppice lacks. */
  readonly name?: FormatName;
  readonly title: string;
  readonly folder: string;
  readonly record: RegExp;
}

export const FORMAT_SIGNS: readonly FormatSign[] = [
  { name: 'delta', title: 'Delta Lake', folder: '_delta_log', record: /^\d{20}\./ },
  { name: 'iceberg', title: 'Iceberg', folder: 'metadata', record: /\.metadata\.json/ },
  { title: 'Hudi', folder: '.hoodie', record: /^hoodie\.properties$/ },
];

/** A folder that was to be plain Parquet is a table in a format. Whoever can open that catches this. */
export class TableFormatFound extends CoppiceError {
  readonly formatName: FormatName | undefined;

  constructor(path: string, { name, title, folder }: FormatSign) {
    super({
      code: 'UNSUPPORTED_FEATURE',
      message: name
        ? `${path} has a ${folder} folder, so it is in the ${title} format, and cannot be used as plain Parquet.`
        : `coppice does not support ${title} tables, and ${path} is one: it has a ${folder} folder.`,
      path,
      hint: name
        ? `Query it as ${name}.\`${path}\`, or give its path with no schema, partitionedBy or basePath.`
        : 'Read as plain Parquet, it would show rows that were deleted or replaced. Export it to Parquet first.',
    });
    this.formatName = name;
  }
}

/** `entries` are those of a table's root. */
export async function formatSignIn(
  path: string,
  entries: readonly Entry[],
  list: List,
): Promise<FormatSign | undefined> {
  for (const sign of FORMAT_SIGNS) {
    if (!entries.some(({ name, kind }) => name === sign.folder && kind === 'directory')) continue;
    if ((await list(childPath(path, sign.folder))).some(({ name }) => sign.record.test(name))) return sign;
  }
  return undefined;
}

export async function refuseTableFormat(path: string, entries: readonly Entry[], list: List): Promise<void> {
  const sign = await formatSignIn(path, entries, list);
  if (sign) throw new TableFormatFound(path, sign);
}
