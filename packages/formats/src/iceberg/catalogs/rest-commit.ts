import { currentSnapshot, schemaWithId, specWithId, type TableMetadata } from '../metadata/table-metadata.ts';

/** Stands for the schema, spec or sort order that the same request has just added. */
const JUST_ADDED = -1;

/** A REST catalog writes the metadata itself, from what must still hold and what is to change. */
export function commitRequest(
  base: TableMetadata | undefined,
  next: TableMetadata,
): { requirements: object[]; updates: object[] } {
  const requirements: object[] = base ? unchangedSince(base) : [{ type: 'assert-create' }];
  const updates: object[] = base
    ? []
    : [
        { action: 'assign-uuid', uuid: next['table-uuid'] },
        { action: 'upgrade-format-version', 'format-version': next['format-version'] },
        { action: 'set-location', location: next.location },
      ];

  if (next['current-schema-id'] !== base?.['current-schema-id']) {
    const isNew = next.schemas.length !== base?.schemas.length;
    if (isNew)
      updates.push({ action: 'add-schema', schema: schemaWithId(next), 'last-column-id': next['last-column-id'] });
    updates.push({ action: 'set-current-schema', 'schema-id': isNew ? JUST_ADDED : next['current-schema-id'] });
    if (base)
      requirements.push({ type: 'assert-last-assigned-field-id', 'last-assigned-field-id': base['last-column-id'] });
  }
  if (next['default-spec-id'] !== base?.['default-spec-id']) {
    const isNew = next['partition-specs'].length !== base?.['partition-specs'].length;
    if (isNew) updates.push({ action: 'add-spec', spec: specWithId(next) });
    updates.push({ action: 'set-default-spec', 'spec-id': isNew ? JUST_ADDED : next['default-spec-id'] });
    const last = base?.['last-partition-id'];
    if (base) requirements.push({ type: 'assert-last-assigned-partition-id', 'last-assigned-partition-id': last });
  }
  if (next['default-sort-order-id'] !== base?.['default-sort-order-id']) {
    const isNew = next['sort-orders'].length !== base?.['sort-orders'].length;
    if (isNew) updates.push({ action: 'add-sort-order', 'sort-order': next['sort-orders'].at(-1) });
    updates.push({
      action: 'set-default-sort-order',
      'sort-order-id': isNew ? JUST_ADDED : next['default-sort-order-id'],
    });
  }
  // No requirement covers properties, so sending the others too would undo a rival's change to them.
  const changed = Object.entries(next.properties).filter(([key, value]) => base?.properties[key] !== value);
  if (changed.length > 0) updates.push({ action: 'set-properties', updates: Object.fromEntries(changed) });
  if (next['current-snapshot-id'] !== base?.['current-snapshot-id']) {
    updates.push({ action: 'add-snapshot', snapshot: currentSnapshot(next) });
    updates.push({ action: 'set-snapshot-ref', 'ref-name': 'main', ...next.refs.main });
  }
  return { requirements, updates };
}

function unchangedSince(base: TableMetadata): object[] {
  return [
    { type: 'assert-table-uuid', uuid: base['table-uuid'] },
    { type: 'assert-ref-snapshot-id', ref: 'main', 'snapshot-id': base['current-snapshot-id'] ?? null },
    { type: 'assert-current-schema-id', 'current-schema-id': base['current-schema-id'] },
    { type: 'assert-default-spec-id', 'default-spec-id': base['default-spec-id'] },
  ];
}
