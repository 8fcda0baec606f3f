import { CoppiceError } from '@coppice/core';
import type { Cluster } from '../cluster/cluster.ts';
import { byteLimit } from './limits.ts';
import { invalidSecret } from './remote-options.ts';

interface ClusterOptions {
  readonly remote?: string;
  readonly offloadAbove?: string | number;
  readonly allowedPaths?: unknown;
}

/** The code for clusters loads here, and only for a connection that has one. */
export async function clusterOf({ remote, offloadAbove, allowedPaths }: ClusterOptions): Promise<Cluster | undefined> {
  if (remote === undefined) {
    if (offloadAbove === undefined) return undefined;
    throw conflict('offloadAbove needs a cluster to offload to.', "Give remote too, as in 'sc://host:15002'.");
  }
  if (typeof remote !== 'string') throw invalidSecret('remote', "a string such as 'sc://host:15002'");
  if (allowedPaths !== undefined) {
    const message = 'allowedPaths cannot be used with remote: a cluster opens files and follows links by itself.';
    throw conflict(message, "Confine the cluster's own account, and leave allowedPaths out.");
  }
  const bytes = String(offloadAbove) === '0' ? 0 : byteLimit('offloadAbove', offloadAbove);
  return new (await import('../cluster/cluster.ts')).Cluster(remote, bytes);
}

function conflict(message: string, hint: string): CoppiceError {
  return new CoppiceError({ code: 'INVALID_ARGUMENT', message, hint });
}
