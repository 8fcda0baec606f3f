import { toCoppiceError, unsupported } from '@coppice/core';
import { afterOtherWriters, dropPartitions as dropFromFolder, inOrder, type PartitionSpec } from '@coppice/executor';
import { tableReference } from '@coppice/planner';
import type { DropPartitions, DropRelation } from '@coppice/sql';
import { overlaps, realLocation, writableStorageFor } from '@coppice/storage';
import { wrongKind } from '../catalog/errors.ts';
import type { StoredRelation } from '../catalog/format.ts';
import { fullName } from '../catalog/names.ts';
import { findRelation, withRelation } from '../catalog/warehouse.ts';
import type { StatementContext } from '../session/context.ts';
import { PreparedQuery } from '../session/prepared-query.ts';
import { noRows } from '../tables/open-tables.ts';
import { hasFiles } from '../tables/table-files.ts';
import { planWrite } from '../writing/planned-write.ts';
import { checkStillStored } from '../writing/same-table.ts';
import { type Lake, targetOf, writableLake } from '../writing/target.ts';
import { invalidClause, relationNamed } from './named.ts';
import { checkPartitioned, partitionFilters, pickedValues } from './partition-spec.ts';

// Each of these gives its warnings.

export async function dropRelation(drop: DropRelation, context: StatementContext): Promise<string[]> {
  const { catalog, settings } = context;
  const reference = tableReference(drop.name);
  const { span } = reference;
  if (reference.kind === 'path') throw unsupported('dropping a path', span, 'Delete the folder yourself.');
  const relation = await (drop.ifExists ? catalog.find(reference, context) : catalog.lookUp(reference, context));
  if (relation?.temporary) {
    catalog.checkReplaceable(relation.name, settings, span);
    catalog.dropTemporary(relation.name);
  }
  const name = relation?.stored;
  if (!name) return [];

  let dropped: StoredRelation | undefined;
  await catalog.warehouse(context).update((state) => {
    dropped = findRelation(state, name);
    if (!dropped) return state;
    if ((dropped.kind === 'view') !== (drop.kind === 'dropView')) throw wrongKind(fullName(name), dropped.kind, span);
    return withRelation(state, name);
  });
  return dropped ? removeFiles(dropped, context) : [];
}

/** Deletes the folder of a managed table that the catalog no longer has, unless another table has files in it. */
export async function removeFiles(dropped: StoredRelation, context: StatementContext): Promise<string[]> {
  if (dropped.kind === 'view' || !dropped.managed) return [];
  const { catalog, settings, signal } = context;
  const location = catalog.warehouse({ settings }).locationOf(dropped);
  // A write beside the deletion would put files back into the folder.
  return inOrder({ location, access: settings.access, signal, isExclusive: true }, () =>
    removeFolder(location, context),
  );
}

async function removeFolder(location: string, { catalog, settings, signal }: StatementContext): Promise<string[]> {
  await afterOtherWriters(location, settings.access, signal);
  const warehouse = catalog.warehouse({ settings });
  const real = await realLocation(location, settings.access);
  const sharer = [...(await warehouse.tablesByFolder())].find(([folder]) => overlaps(folder, real))?.[1];
  if (sharer) return [`${location} was kept, because the table ${fullName(sharer)} has files there.`];
  // The catalog has changed, so an error would tell of a statement that failed, and would stop a CASCADE halfway.
  const warnings = await writableStorageFor(location, settings.access)
    .deleteTree(location)
    .then(
      () => [],
      (error: unknown) => [
        `${location} is no longer a table's, but could not all be deleted. ${toCoppiceError(error).details.message}`,
      ],
    );
  await catalog.tables.outdate(location, settings);
  return warnings;
}

export async function dropPartitions(drop: DropPartitions, context: StatementContext): Promise<string[]> {
  const { span } = drop.table;
  const lake = await writableLake(await relationNamed(drop.table, context), 'DROP PARTITION', context, span);
  const target = targetOf(lake);
  checkPartitioned(target, span);
  // All are checked before any is dropped.
  const specs = drop.partitions.map((clause) => pickedValues(clause, target, context));
  for (const [i, spec] of specs.entries()) {
    if (drop.ifExists || (await hasFiles(lake.table, partitionFilters(spec, lake.table), context))) continue;
    const hint = 'SHOW PARTITIONS lists them, and IF EXISTS passes over those that are missing.';
    throw invalidClause(
      'PARTITIONS_NOT_FOUND',
      `${target.name} has no such partition.`,
      drop.partitions[i][0].column.span,
      hint,
    );
  }
  const warnings: string[] = [];
  for (const partition of specs) warnings.push(...(await dropPartition(lake, partition, context)));
  return [...new Set(warnings)];
}

async function dropPartition(lake: Lake, partition: PartitionSpec, context: StatementContext): Promise<string[]> {
  const target = targetOf(lake);
  if (target.format) {
    const query = await PreparedQuery.prepare(noRows(lake.table.columns), context);
    const write = await planWrite(
      query,
      target,
      { mode: 'overwrite', overwrite: { kind: 'static', partition } },
      context,
    );
    return (await write.run()).warnings;
  }
  const { location, stored } = target;
  const { catalog, settings, signal } = context;
  const confirm = (): Promise<void> => checkStillStored(stored, context);
  return inOrder({ location, access: settings.access, signal }, async () => {
    await dropFromFolder({ location, confirm }, lake.table.partitionFields, partition, context);
    return catalog.changed(location, settings);
  });
}
