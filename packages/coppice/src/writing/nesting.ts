import { CoppiceError } from '@coppice/core';
import { declaredValue, formatAbove, isHiddenName, parseSegment, sameName } from '@coppice/scanner';
import {
  baseName,
  childPath,
  isAllowed,
  isDenied,
  JOURNAL_FOLDER,
  parentPath,
  realLocation,
  type Storage,
  storageFor,
} from '@coppice/storage';
import { fullName } from '../catalog/names.ts';
import type { StatementContext } from '../session/context.ts';
import type { Target } from './target.ts';

// Files in a table's folders are its rows, whatever path they were written to.

export interface Enclosure {
  /** The table's folder. */
  readonly root: string;
  /** The directories from there down. */
  readonly names: readonly string[];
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
    const isTable = stored.has(root) || (await hasJournal(root, storage));
    if (!isTable) continue;
    found = { root, names: [...names] };
    // A partition has a journal too, once it has been written to by its path.
    if (stored.has(root) || !parseSegment(baseName(root))) break;
  }
  return found;
}

/** Keys for one prefix of a bucket see nothing above it, and so can know of no table there. */
async function hasJournal(folder: string, storage: Storage): Promise<boolean> {
  try {
    return (await storage.stat(childPath(folder, JOURNAL_FOLDER))) !== undefined;
  } catch (error) {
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

/**
 * For a folder that is no table yet. The tables in it may have no files to give them away.
 * With `butPartitions`, it may hold a plain table that only gives a name to one of its partitions.
 */
export async function checkHoldsNoTable(
  location: string,
  context: StatementContext,
  butPartitions = false,
): Promise<void> {
  const warehouse = context.catalog.warehouse(context);
  const { access } = context.settings;
  const real = await realLocation(location, access);
  if (real === (await realLocation(warehouse.location, access))) throw notATable(location, 'it is the warehouse');
  for (const [folder, table] of await warehouse.tablesByFolder()) {
    const names = folder.slice(real.length + 1).split('/');
    if (!folder.startsWith(childPath(real, '')) || isHiddenName(names[0])) continue;
    const isPartition = !table.provider && names.every((name) => parseSegment(name));
    if (!(butPartitions && isPartition)) throw notATable(location, `it holds the table ${fullName(table)}`);
  }
}

/** For a folder that is to become a table, and so cannot be a partition of one. */
export async function checkApartFromTables(location: string, context: StatementContext): Promise<void> {
  await checkNotEnclosed(location, context);
  await checkHoldsNoTable(location, context);
}

export async function checkNotEnclosed(location: string, context: StatementContext): Promise<void> {
  const enclosure = await enclosureOf(location, context);
  if (enclosure) throw notATable(location, `it lies inside the table ${enclosure.root}`);
}

/** Files written inside a table in a format would be in none of its records, and an overwrite would delete some that are. */
export async function checkOutsideFormats(location: string, context: StatementContext): Promise<void> {
  const table = await formatAbove(location, context.catalog.tables.environment(location, context));
  if (table) throw notATable(location, `it lies inside the ${table.sign.title} table ${table.path}`);
}

export function notATable(path: string, reason: string): CoppiceError {
  const hint = 'Give each table a folder of its own, beside the others.';
  return new CoppiceError({ code: 'NOT_A_TABLE', message: `Refusing to write to ${path}: ${reason}.`, path, hint });
}
