import { CoppiceError, type Field, internalError } from '@coppice/core';
import { type WriteLayout, writeForeignFiles } from '@coppice/executor';
import { outputOf, type TableReference } from '@coppice/planner';
import {
  type Asker,
  cannotRunRemotely,
  columnsOf,
  type Delivery,
  type Endpoint,
  loadClient,
  NOT_REMOTE,
  noRowsOf,
  parseEndpoint,
  type SparkClient,
  type TableRead,
  translate,
} from '@coppice/spark';
import { sizeText } from '../report/quantities.ts';
import type { StatementContext } from '../session/context.ts';
import type { Placed, Placement } from '../session/placement.ts';
import { PreparedQuery, type RowSource } from '../session/prepared-query.ts';
import type { ClusterTable, TableRelation } from '../tables/relation.ts';
import type { PathWrite } from '../writing/path-write.ts';
import type { PlannedWrite } from '../writing/planned-write.ts';
import { bytesLeft } from './bytes-left.ts';
import { type ColumnsOf, catalogTable, filesTable, isForeign, isOutOfReach } from './cluster-tables.ts';
import { directDelivery, directLayout, writeDirectly } from './direct-write.ts';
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
    const onlyThere = [...query.tables.values()].find(({ open }) => open.kind === 'cluster')?.open.info.name;
    const placement = onlyThere ? this.#there(`Only the cluster can read ${onlyThere}.`) : await this.#choose(query);
    if (placement.where === 'local') return { query, placement };
    const { analyzed } = query.plan;
    try {
      if (!write) {
        const columns = outputOf(analyzed).map((column, i) => [`col${i + 1}`, column] as const);
        return { query: await this.#remote(query, { columns }, context), placement };
      }
      checkWrite(write);
      const { request, layout } = write;
      const remote = await this.#remote(query, deliveryOf(analyzed, layout, context), context, layout);
      const stage = (folder: string) => stageFiles(remote, folder, layout, context);
      return { query: remote, placement, write: () => writeForeignFiles(stage, request, layout, context) };
    } catch (error) {
      // A query that ran here yesterday must not fail because its table has grown.
      const mayStay = this.#offloadAbove !== undefined && !onlyThere;
      if (!mayStay || !(error instanceof CoppiceError) || error.code !== NOT_REMOTE) throw error;
      const reason = `${error.details.message} ${placement.reason}`;
      query.warn(`The statement stayed in this process. ${reason}`);
      return { query, placement: { where: 'local', reason } };
    }
  }

  /** Plans a write to a folder if only the cluster can reach that. */
  async planDirectWrite(
    source: RowSource,
    write: PathWrite,
    context: StatementContext,
  ): Promise<PlannedWrite | undefined> {
    // The usual way refuses a read-only connection.
    if (!isForeign(write.path) || context.settings.access?.readOnly) return undefined;
    const query = await PreparedQuery.prepare(source, context);
    const layout = directLayout(query, write, context);
    const remote = await this.#remote(query, directDelivery(query.plan.analyzed, layout), context, layout);
    const placed = { query: remote, placement: this.#there(`Only the cluster can write to ${write.path}.`) };
    return { query, placed, run: () => writeDirectly(remote, write, layout, context) };
  }

  /** Looks in the cluster's catalog for a name that failed here with `error`, or else throws that. */
  async findTable(reference: TableReference, error: unknown, context: StatementContext): Promise<TableRelation> {
    if (reference.kind !== 'name' || !this.#asksAfter(error)) throw error;
    const table = await catalogTable(reference, this.#columnsOf(context, error));
    if (!reference.asOf) return table;
    throw cannotRunRemotely(
      `Time travel in ${table.name}, a table of the cluster's catalog,`,
      'Name it by its path.',
      reference.span,
    );
  }

  /** Fails for a statement that needs the table itself, and not only its rows. */
  async refuseTable(reference: TableReference, error: unknown, context: StatementContext): Promise<never> {
    const { name } = await this.findTable(reference, error, context);
    const message = `${name} is in the cluster's catalog, where coppice can only query tables.`;
    throw new CoppiceError({
      code: NOT_REMOTE,
      message,
      span: reference.span,
      hint: 'Name its folder, or use DESCRIBE QUERY.',
    });
  }

  /** Has the cluster open files that failed here with `error`, or else throws that. */
  async openTable(relation: TableRelation, error: unknown, context: StatementContext): Promise<ClusterTable> {
    const foreign = relation.definition.kind === 'lake' && isForeign(relation.definition.source.path);
    const table =
      (foreign || this.#asksAfter(error)) &&
      (await filesTable(relation, this.#columnsOf(context, foreign ? undefined : error)));
    if (table) return table;
    throw error;
  }

  /** Releases all that the cluster holds for this connection. */
  async close(): Promise<void> {
    await (await this.#client)?.close();
  }

  /** With offloadAbove, a misspelled name must not wake the cluster. */
  #asksAfter(error: unknown): boolean {
    return this.#offloadAbove === undefined && isOutOfReach(error);
  }

  /** Where the cluster has no such table either, `ownError` says so better. */
  #columnsOf(context: StatementContext, ownError: unknown): ColumnsOf {
    return async (read) => {
      let columns: Field[] | undefined;
      try {
        for await (const { batch } of (await this.#connect()).execute({ root: noRowsOf(read) }, askerOf(context)))
          if (batch) columns = columnsOf(batch.arrow);
      } catch (error) {
        throw ownError && isOutOfReach(error) ? ownError : error;
      }
      if (columns) return columns;
      throw internalError('The cluster gave no columns for a table.');
    };
  }

  #there(reason: string): Placement {
    return { where: 'remote', cluster: this.#endpoint.name, reason };
  }

  async #choose(query: PreparedQuery): Promise<Placement> {
    const most = this.#offloadAbove;
    if (most === undefined) return this.#there('The connection has remote, and no offloadAbove.');
    const bytes = await bytesLeft(query, most);
    const threshold = `offloadAbove (${sizeText(most)})`;
    if (bytes > most)
      return this.#there(`Pruning leaves at least ${sizeText(bytes)} to read, which is over ${threshold}.`);
    return { where: 'local', reason: `Pruning leaves ${sizeText(bytes)} to read, which is within ${threshold}.` };
  }

  async #remote(
    query: PreparedQuery,
    delivery: Delivery,
    context: StatementContext,
    layout?: WriteLayout,
  ): Promise<RemoteQuery> {
    const reads = new Map<string, TableRead>();
    for (const [key, table] of query.tables) reads.set(key, await readOf(table, context));
    const relation = translate(query.plan.analyzed, delivery, reads);
    return new RemoteQuery(query, relation, () => this.#connect(), askerOf(context, layout), context);
  }

  #connect(): Promise<SparkClient> {
    this.#client ??= loadClient(this.#endpoint);
    return this.#client;
  }
}

function askerOf({ configuration, signal }: StatementContext, layout?: WriteLayout): Asker {
  // That is the size of the tasks that the rows of a write are dealt into.
  const fileSize = layout && { 'spark.sql.adaptive.advisoryPartitionSizeInBytes': String(layout.targetFileBytes) };
  return { settings: { ...sparkSettings(configuration), ...fileSize }, signal };
}
