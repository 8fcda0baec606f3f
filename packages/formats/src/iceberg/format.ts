import { inTurns, internalError } from '@coppice/core';
import type { LakeEnvironment } from '@coppice/scanner';
import type { TableFormat } from '../table-format.ts';
import type { LoadedTable, TableHome } from './catalogs/home.ts';
import { type Fetch, manifestsOf } from './manifests/read-manifests.ts';
import { historyOf, momentOf } from './metadata/history.ts';
import { IcebergSnapshot } from './reading/snapshot.ts';
import { fetcher } from './reading/table-files.ts';
import { committerOf } from './writing/committer.ts';

/** The format, for tables whose current version `homeOf` knows. `loaded` is that version, if it was just fetched. */
export function formatIn(homeOf: (location: string) => TableHome, loaded?: LoadedTable): TableFormat {
  const load = async (home: TableHome, environment: LakeEnvironment): Promise<LoadedTable | undefined> =>
    loaded ?? home.load(environment);
  return {
    async open({ location, asOf, former }, environment) {
      const home = homeOf(location);
      const table = await load(home, environment);
      if (table === undefined) return undefined;
      const moment = momentOf(table.metadata, asOf, location);
      const discovery = { directoriesListed: 0, filesRead: 0, bytesRead: 0, ...table.cost };
      const fetch = fetcher(table.locations, environment.storage, environment.signal);
      const counted: Fetch = async (recorded) => {
        const file = await fetch(recorded);
        discovery.filesRead++;
        discovery.bytesRead += file.bytes.length;
        return file;
      };
      const manifests = await manifestsOf(moment.snapshot, counted, environment.signal);
      return new IcebergSnapshot({ home, table, moment, manifests, discovery }, former);
    },

    async history(_location, { signal }, snapshot) {
      if (!(snapshot instanceof IcebergSnapshot))
        throw internalError('An Iceberg table has a snapshot of another kind.');
      return inTurns(historyOf(snapshot.table.metadata), signal);
    },

    committer(write, environment) {
      const base = write.base instanceof IcebergSnapshot ? write.base : undefined;
      return committerOf(write, base?.home ?? homeOf(write.location), base?.table, environment);
    },
  };
}
