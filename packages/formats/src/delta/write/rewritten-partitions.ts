import { CoppiceError, forEachInSteps, type Steps, type Value, valueKey } from '@coppice/core';
import type { Add, Strings } from '../log/actions.ts';
import { PartitionValues, UTC } from '../partition-values.ts';
import type { RemovalContext } from './removals.ts';

/**
 * The text that each partition of `sources` has, for the files that take their rows. A timestamp that names no zone is
 * read in the session's, so spelling it anew would move its rows for every other session.
 */
export function* rewrittenPartitions(
  sources: readonly Add[],
  { location, schema, settings }: RemovalContext,
): Steps<(partition: readonly Value[]) => Strings | undefined> {
  const [inSession, inUtc] = [settings, UTC].map((context) => new PartitionValues(schema, location, context));
  const zonesIn = (add: Add): number => Object.values(inSession.copy(add)).filter((text) => text?.endsWith('Z')).length;
  const models = new Map<string, Add>();
  yield* forEachInSteps(sources, (add) => {
    const key = valueKey(inSession.read(add));
    const model = models.get(key) ?? add;
    if (valueKey(inUtc.read(model)) !== valueKey(inUtc.read(add)))
      throw ambiguous(location, [inSession.copy(model), inSession.copy(add)], settings.timeZone);
    // Of two spellings, the one that names its zone means the same to every reader.
    models.set(key, zonesIn(add) > zonesIn(model) ? add : model);
  });
  return (partition) => {
    const model = models.get(valueKey(partition));
    return model && inSession.copy(model);
  };
}

function ambiguous(path: string, partitions: readonly Strings[], zone: string): CoppiceError {
  const [first, second] = partitions.map((texts) => Object.values(texts).join(', '));
  return new CoppiceError({
    code: 'AMBIGUOUS_PARTITION_VALUE',
    message: `The partitions (${first}) and (${second}) of ${path} are one in ${zone} but two in UTC, so merging them could move rows. Nothing was changed.`,
    path,
    hint: "Leave them out with WHERE, or SET TIME ZONE 'UTC', which keeps them apart.",
  });
}
