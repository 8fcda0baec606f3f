import { CoppiceError } from '@coppice/core';
import { declaredValue, formatAbove, isHiddenName, parseSegment, sameName } from '@coppice/scanner';
import {
  baseName,
  childPath,
  isAllowed,
  isDenied,
  JOURNAL_FOLDER,
  listIfPresent,
  parentPath,
  realLocation,
  type Storage,
  storageFor,
} from '@coppice/storage';
import type { StatementContext } from '../session/context.ts';
import { type InnerTable, isAlias, tablesIn } from './inner-tables.ts';
import type { Target } from './target.ts';

// Files in a table's folders are its rows, whatever path they were written to.

export interface Enclosure {
  /** The table's folder. */
  readonly root: string;
  /** The directories from there down. */
  readonly names: readonly string[];
  /** Whether the catalog has it. Otherwise only its journal says that it is a table. */
  readonly isStored: boolean;
}

/** The table above a folder, if the catalog has it or coppice has written to it. */
export async function enclosureOf(
  location: string,
  { catalog, settings, signal }: StatementContext,
): Promise<Enclosure | undefined> {
  const stored = await catalog.warehouse({ settings, signal }).tablesByFolder();
  const storage = storageFor(location, settings.access, { signal });
  const names: string[] = [];
  let found: Enclosure | undefined;
  const real = await realLocation(location, settings.access);
  for (let path = real; parentPath(path) !== path; path = parentPath(path)) {
    if (isHiddenName(baseName(path))) break;
    names.unshift(baseName(path));
    const root = parentPath(path);
    if (!(await isAllowed(root, settings.access))) break;
    const isTable = stored.has(root) || (await isWrittenTable(root, storage));
    if (!isTable) continue;
    found = { root, names: [...names], isStored: stored.has(root) };
    // A partition has a journal too, once it has been written to by its path.
    if (stored.has(root) || !parseSegment(baseName(root))) break;
  }
  return found;
}

/** A journal outlasts the deletion of its table's files, and is then no table by itself. */
async function isWrittenTable(folder: string, storage: Storage): Promise<boolean> {
  try {
    if (!(await storage.stat(childPath(folder, JOURNAL_FOLDER)))) return false;
    const entries = await listIfPresent(storage, folder);
    return entries.some(({ name, kind }) => !isHiddenName(name) && (kind === 'file' || parseSegment(name)));
  } catch (error) {
    // Keys for one prefix of a bucket see nothing above it, and so can know of no table there.
    if (isDenied(error)) return false;
    throw error;
  }
}

/** A partition's folder as a table of its own, with the columns, buckets and options of the whole. */
export function partitionOf(table: Target, { names }: Enclosure, location: string, context: StatementContext): Target {
  const fixed = table.partitionBy.slice(0, names.length);
  const isPartition = (name: string, level: number): boolean => {
    const segment = parseSegment(name);
    const column = table.columns.find((each) => each.name === fixed.at(level));
    if (!segment || !column || !sameName(segment.key, column.name)) return false;
    return column.inferred || declaredValue(segment.spelling, column.type, context.settings) !== undefined;
  };
  if (!names.every(isPartition))
    throw notATable(location, `it lies inside the table ${table.name}, and is not a partition of it`);
  const columns = table.columns.filter(({ name }) => !fixed.includes(name));
  return { ...table, name: location, location, columns, partitionBy: table.partitionBy.slice(names.length) };
}

/** The tables in a folder may have no files to give them away. `isSpared` passes those that the write does not harm. */
export async function checkHoldsNoTable(
  location: string,
  context: StatementContext,
  isSpared: (table: InnerTable) => boolean = () => false,
): Promise<void> {
  const { access } = context.settings;
  const real = await realLocation(location, access);
  if (real === (await realLocation(context.catalog.warehouse(context).location, access)))
    throw notATable(location, 'it is the warehouse');
  const table = (await tablesIn(real, context)).find((each) => !isSpared(each));
  if (!table) return;
  const hint = `If ${table.name} is only another name for these files, drop it first. Otherwise write to a folder beside it.`;
  // Dropping a managed table would delete its files.
  throw notATable(
    location,
    `it holds the table ${table.name}`,
    isAlias(table) && !table.stored?.managed ? hint : undefined,
  );
}

/** For a folder that is to become a table, and so cannot be a partition of one. */
export async function checkApartFromTables(location: string, context: StatementContext): Promise<void> {
  await checkNotEnclosed(location, context);
  await checkHoldsNoTable(location, context);
}

export async function checkNotEnclosed(location: string, context: StatementContext): Promise<void> {
  const enclosure = await enclosureOf(location, context);
  if (!enclosure) return;
  const { root, isStored } = enclosure;
  const hint = `Write to a folder beside it, or if it is no longer a table, delete ${childPath(root, JOURNAL_FOLDER)}.`;
  throw notATable(location, `it lies inside the table ${root}`, isStored ? undefined : hint);
}

/** Files written inside a table in a format would be in none of its records, and an overwrite would delete some that are. */
export async function checkOutsideFormats(location: string, context: StatementContext): Promise<void> {
  const table = await formatAbove(location, context.catalog.tables.environment(location, context));
  if (table) throw notATable(location, `it lies inside the ${table.sign.title} table ${table.path}`);
}

export function notATable(
  path: string,
  reason: string,
  hint = 'Give each table a folder of its own, beside the others.',
): CoppiceError {
  return new CoppiceError({ code: 'NOT_A_TABLE', message: `Refusing to write to ${path}: ${reason}.`, path, hint });
}
