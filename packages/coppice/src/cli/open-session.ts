import { nameKey } from '@coppice/core';
import { resolveLocation, schemeOf, storageFor } from '@coppice/storage';
import { clusterOf } from '../api/cluster-options.ts';
import { byteLimit, threadCount } from '../api/limits.ts';
import { lakeDefinition } from '../api/table-source.ts';
import { Session } from '../session/session.ts';
import { tablesIn } from '../tables/lake-folder.ts';
import { expandHome } from './home.ts';

type Pairs = readonly (readonly [string, string])[];

export interface SessionFlags {
  readonly table?: Pairs;
  readonly lake?: readonly string[];
  readonly warehouse?: string;
  readonly set?: Pairs;
  readonly threads?: string;
  readonly memoryLimit?: string;
  readonly remote?: string;
  readonly offloadAbove?: string;
  readonly s3Endpoint?: string;
  readonly s3Region?: string;
  readonly s3Anonymous?: boolean;
}

const opened: Session[] = [];

/** However a command ends, a cluster must not be left running its job or keeping its session. */
export async function closeSessions(): Promise<void> {
  await Promise.all(opened.map((session) => session.close()));
}

/** Has Ctrl-C cancel the session's work, and gives a signal for the command's own. A second one kills the process. */
export function closeOnInterrupt(session: Session): AbortSignal {
  const interrupt = new AbortController();
  process.once('SIGINT', () => {
    interrupt.abort();
    void session.close();
  });
  return interrupt.signal;
}

export async function openSession(flags: SessionFlags): Promise<Session> {
  const session = new Session({
    config: Object.fromEntries(flags.set ?? []),
    warehouse: flags.warehouse,
    threads: threadCount('--threads', flags.threads === undefined ? undefined : Number(flags.threads)),
    memoryLimit: byteLimit('--memory-limit', flags.memoryLimit),
    cluster: await clusterOf(flags),
    remote: {
      s3: {
        endpoint: flags.s3Endpoint,
        region: flags.s3Region,
        credentials: flags.s3Anonymous ? 'anonymous' : undefined,
      },
    },
  });
  opened.push(session);
  const named = (flags.table ?? []).map(([name, path]) => [name, expandHome(path)]);
  const overridden = new Set(named.map(([name]) => nameKey(name)));
  const found = await session.within({}, async ({ settings }) => {
    const lakes = (flags.lake ?? []).map((lake) => (schemeOf(lake) ? resolveLocation(lake) : lake));
    return (await Promise.all(lakes.map((lake) => tablesIn(lake, storageFor(lake, settings.access))))).flat();
  });
  for (const [name, path] of [...found.filter(([name]) => !overridden.has(nameKey(name))), ...named]) {
    session.catalog.register(name, lakeDefinition(name, { path }));
  }
  return session;
}
