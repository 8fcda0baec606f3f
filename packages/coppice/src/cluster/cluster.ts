import { CoppiceError, internalError } from '@coppice/core';
import { writeForeignFiles } from '@coppice/executor';
import { outputOf } from '@coppice/planner';
import {
  type Delivery,
  type Endpoint,
  type HeldRows,
  loadClient,
  NOT_REMOTE,
  parseEndpoint,
  type Read,
  type SparkClient,
  translate,
} from '@coppice/remote';
import { sizeText } from '../report/quantities.ts';
import type { StatementContext } from '../session/context.ts';
import type { Placed, Placement } from '../session/placement.ts';
import type { PreparedQuery } from '../session/prepared-query.ts';
import { bytesLeft } from './bytes-left.ts';
import { RemoteQuery } from './remote-query.ts';
import { checkWrite, deliveryOf, type PlacedWrite, stageFiles } from './remote-write.ts';
import { sparkSettings } from './spark-settings.ts';
import { readOf } from './table-reads.ts';

/**
 * Decides where each planned query runs. Names, views, settings and commits stay in this process, and the cluster is
 * sent whole, resolved plans, so a statement means the same on either side.
 */
export class Cluster {
  readonly #endpoint: Endpoint;
  readonly #offloadAbove: number | undefined;
  #client: Promise<SparkClient> | undefined;

  constructor(remote: string, offloadAbove: number | undefined) {
    this.#endpoint = parseEndpoint(remote, process.env.SPARK_CONNECT_AUTHENTICATE_TOKEN);
    this.#offloadAbove = offloadAbove;
  }

  /** Nothing is sent until the query that it gives is run or explained. */
  async place(query: PreparedQuery, context: StatementContext, write?: PlacedWrite): Promise<Placed> {
    const placement = await this.#choose(query);
    if (placement.where === 'local') return { query, placement };
    try {
      if (!write) return { query: await this.#remote(query, context), placement };
      checkWrite(write);
      const { request, layout } = write;
      const remote = await this.#remote(query, context, write);
      const stage = (folder: string) => stageFiles(remote, folder, layout, context);
      return { query: remote, placement, write: () => writeForeignFiles(stage, request, layout, context) };
    } catch (error) {
      // A query that ran here yesterday must not fail because its table has grown.
      if (this.#offloadAbove === undefined || !(error instanceof CoppiceError) || error.code !== NOT_REMOTE)
        throw error;
      const reason = `${placement.reason} But: ${error.details.message}`;
      query.warn(`The statement runs in this process. ${reason}`);
      return { query, placement: { where: 'local', reason } };
    }
  }

  /** Releases all that the cluster holds for this connection. */
  async close(): Promise<void> {
    await (await this.#client)?.close();
  }

  async #choose(query: PreparedQuery): Promise<Placement> {
    const most = this.#offloadAbove;
    const remote = { where: 'remote', cluster: this.#endpoint.name } as const;
    if (most === undefined) return { ...remote, reason: 'The connection has remote, and no offloadAbove.' };
    const bytes = await bytesLeft(query, most);
    const threshold = `offloadAbove (${sizeText(most)})`;
    if (bytes > most)
      return { ...remote, reason: `Pruning leaves at least ${sizeText(bytes)} to read, which is over ${threshold}.` };
    return { where: 'local', reason: `Pruning leaves ${sizeText(bytes)} to read, which is within ${threshold}.` };
  }

  async #remote(query: PreparedQuery, context: StatementContext, write?: PlacedWrite): Promise<RemoteQuery> {
    const { analyzed } = query.plan;
    const reads = new Map<string, Read | HeldRows>();
    for (const [key, table] of query.tables) reads.set(key, await readOf(table, context));
    const delivery: Delivery = write
      ? deliveryOf(analyzed, write.layout, context)
      : { columns: outputOf(analyzed).map((column, i) => [`col${i + 1}`, column]) };
    const relation = translate(analyzed, delivery, ({ key, name }) => {
      const read = reads.get(key);
      if (!read) throw internalError(`The table ${name} was not resolved before planning.`);
      return read;
    });
    const fileSize = write && {
      'spark.sql.adaptive.advisoryPartitionSizeInBytes': String(write.layout.targetFileBytes),
    };
    const asker = { settings: { ...sparkSettings(context.configuration), ...fileSize }, signal: context.signal };
    const client = (): Promise<SparkClient> => (this.#client ??= loadClient(this.#endpoint));
    return new RemoteQuery(query, relation, client, asker, context);
  }
}
