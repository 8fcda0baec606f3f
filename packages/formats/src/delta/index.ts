import type { TableFormat } from '../table-format.ts';
import { historyOf, versionOf } from './history.ts';
import { Log } from './log/listing.ts';
import { stateAt } from './log/replay.ts';
import { DeltaSnapshot } from './snapshot.ts';
import { DeltaCommitter } from './write/committer.ts';

export const delta: TableFormat = {
  async open({ location, asOf, former }, environment) {
    const log = await Log.list(location, environment);
    if (log.latest < 0) return undefined;
    const known = former instanceof DeltaSnapshot && former.location === location ? former.state : undefined;
    const state = await stateAt(log, asOf ? await versionOf(log, asOf) : log.latest, known);
    return new DeltaSnapshot(location, state, log.counters);
  },

  history: async (location, environment) => historyOf(await Log.list(location, environment)),

  committer: (write, environment) => new DeltaCommitter(write, environment),
};
