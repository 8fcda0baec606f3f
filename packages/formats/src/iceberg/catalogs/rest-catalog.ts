import { CoppiceError, inTurns } from '@coppice/core';
import * as v from 'valibot';
import type { CatalogAccess, CatalogTable, TableCatalog } from '../../table-catalog.ts';
import type { FormatWrite } from '../../table-format.ts';
import { formatIn } from '../format.ts';
import { checked, maybe } from '../metadata/json.ts';
import { Locations } from '../metadata/locations.ts';
import { schemaWithId, specWithId, type TableMetadata, tableMetadata } from '../metadata/table-metadata.ts';
import { definedTable } from '../writing/definition.ts';
import type { LoadedTable, TableHome } from './home.ts';
import { isInDoubt, type Reply, RestClient, segment } from './rest-client.ts';
import { commitRequest } from './rest-commit.ts';

const LOADED = v.object({ metadata: v.looseObject({}) });
const PAGE = v.object({
  'next-page-token': maybe(v.string()),
  identifiers: maybe(v.array(v.object({ name: v.string() }))),
  namespaces: maybe(v.array(v.array(v.string()))),
});
const [NOT_FOUND, CONFLICT] = [404, 409];

/** The tables of an Iceberg REST catalog. */
export class RestCatalog implements TableCatalog {
  readonly #client: RestClient;

  constructor(name: string, access: CatalogAccess) {
    this.#client = new RestClient(name, access);
  }

  async find(name: readonly string[], signal?: AbortSignal): Promise<CatalogTable | undefined> {
    const found = await this.#load(name, signal);
    if (found === undefined) return undefined;
    // A statement starts from what was just loaded. Only a commit asks again.
    return { location: found.locations.root, format: formatIn(() => this.#home(name), found) };
  }

  async stage(name: readonly string[], write: FormatWrite, signal?: AbortSignal): Promise<CatalogTable> {
    const draft = definedTable(write, undefined);
    const request = {
      name: name.at(-1),
      location: write.location || undefined,
      schema: schemaWithId(draft),
      'partition-spec': specWithId(draft),
      'stage-create': true,
      properties: { ...draft.properties, 'format-version': String(draft['format-version']) },
    };
    const namespace = name.slice(0, -1);
    const reply = await this.#client.call(
      'POST',
      `${await this.#namespacePath(namespace, signal)}/tables`,
      request,
      signal,
    );
    if (reply.status === NOT_FOUND) throw this.#noNamespace(namespace);
    const { metadata, locations } = await this.#tableIn(reply, `create ${this.#shown(name)}`, name, signal);
    return { location: locations.root, format: formatIn(() => this.#home(name, metadata)) };
  }

  async drop(name: readonly string[], signal?: AbortSignal): Promise<boolean> {
    const path = await this.#tablePath(name, signal);
    return this.#done(
      await this.#client.call('DELETE', path, undefined, signal),
      NOT_FOUND,
      `drop ${this.#shown(name)}`,
    );
  }

  async createNamespace(
    namespace: readonly string[],
    properties: Readonly<Record<string, string>>,
    signal?: AbortSignal,
  ): Promise<boolean> {
    // One that no URL can name could never be used.
    await this.#namespacePath(namespace, signal);
    const reply = await this.#client.call('POST', 'namespaces', { namespace, properties }, signal);
    return this.#done(reply, CONFLICT, `create ${this.#shown(namespace)}`);
  }

  async dropNamespace(namespace: readonly string[], signal?: AbortSignal): Promise<boolean> {
    const reply = await this.#client.call('DELETE', await this.#namespacePath(namespace, signal), undefined, signal);
    return this.#done(reply, NOT_FOUND, `drop ${this.#shown(namespace)}`);
  }

  async tables(namespace: readonly string[], signal?: AbortSignal): Promise<string[]> {
    const pages = await this.#pages(`${await this.#namespacePath(namespace, signal)}/tables?`, namespace, signal);
    return pages.flatMap(({ identifiers = [] }) => identifiers.map(({ name }) => name));
  }

  async namespaces(parent: readonly string[], signal?: AbortSignal): Promise<string[]> {
    const query = parent.length === 0 ? '' : `parent=${await this.#client.namespaceText(parent, signal)}&`;
    const pages = await this.#pages(`namespaces?${query}`, parent, signal);
    return pages.flatMap(({ namespaces = [] }) => namespaces.map((levels) => levels.join('.')));
  }

  #home(name: readonly string[], staged?: TableMetadata): TableHome {
    return {
      staged,
      load: ({ signal }) => this.#load(name, signal),
      // It cannot be cancelled, since its outcome would then be unknown.
      swap: async (base, next) => {
        const identifier = { namespace: name.slice(0, -1), name: name.at(-1) };
        const request = { identifier, ...commitRequest(base?.metadata, next) };
        const reply = await this.#client.call('POST', await this.#tablePath(name), request);
        const action = `commit to ${this.#shown(name)}`;
        const isConflict = reply.status === CONFLICT;
        if (!isConflict && !isInDoubt(reply.status)) return this.#done(reply, CONFLICT, action);
        // If a proxy has repeated the request, the conflict is with this very commit.
        const isMade = await this.#shows(name, base, next).catch(() => undefined);
        if (isMade !== undefined && (isMade || isConflict)) return isMade;
        const hint = 'The commit may still take effect. Look at DESCRIBE HISTORY before you repeat it.';
        throw new CoppiceError({ ...this.#client.failure(action, reply).details, code: 'COMMIT_STATE_UNKNOWN', hint });
      },
    };
  }

  /** Whether the catalog has the table or the snapshot that a commit made. */
  async #shows(name: readonly string[], base: LoadedTable | undefined, next: TableMetadata): Promise<boolean> {
    const id = next['current-snapshot-id'];
    if (base && id === base.metadata['current-snapshot-id']) return false;
    const after = (await this.#load(name))?.metadata;
    if (!base && after && after['table-uuid'] === next['table-uuid']) return true;
    return after?.snapshots.some((snapshot) => snapshot['snapshot-id'] === id) ?? false;
  }

  async #load(name: readonly string[], signal?: AbortSignal): Promise<LoadedTable | undefined> {
    if (name.length < 2) return undefined;
    const reply = await this.#client.call('GET', await this.#tablePath(name, signal), undefined, signal);
    return reply.status === NOT_FOUND ? undefined : this.#tableIn(reply, `load ${this.#shown(name)}`, name, signal);
  }

  async #tableIn(reply: Reply, action: string, name: readonly string[], signal?: AbortSignal): Promise<LoadedTable> {
    if (reply.status !== 200) throw this.#client.failure(action, reply);
    const shown = this.#shown(name);
    const metadata = await inTurns(tableMetadata(checked(LOADED, reply.json, shown).metadata, shown), signal);
    return { metadata, locations: new Locations(metadata.location) };
  }

  async #pages(
    path: string,
    namespace: readonly string[],
    signal?: AbortSignal,
  ): Promise<v.InferOutput<typeof PAGE>[]> {
    const pages: v.InferOutput<typeof PAGE>[] = [];
    const seen = new Set<string>();
    const action = `list ${this.#shown(namespace)}`;
    for (let token = ''; ; ) {
      seen.add(token);
      const reply = await this.#client.call('GET', `${path}pageToken=${encodeURIComponent(token)}`, undefined, signal);
      if (reply.status === NOT_FOUND) throw this.#noNamespace(namespace);
      if (reply.status !== 200) throw this.#client.failure(action, reply);
      const page = checked(PAGE, reply.json, this.#shown(namespace));
      pages.push(page);
      token = page['next-page-token'] ?? '';
      if (token === '') return pages;
      if (seen.has(token)) throw this.#client.failure(action, { ...reply, complaint: 'it repeats a page token' });
    }
  }

  /** False for the one refusal that the caller has a use for. */
  #done(reply: Reply, refusal: number, action: string): boolean {
    if (reply.status === refusal) return false;
    if (reply.status >= 200 && reply.status < 300) return true;
    throw this.#client.failure(action, reply);
  }

  async #namespacePath(namespace: readonly string[], signal?: AbortSignal): Promise<string> {
    if (namespace.length === 0) throw this.#noNamespace(namespace);
    return `namespaces/${await this.#client.namespaceText(namespace, signal)}`;
  }

  async #tablePath(name: readonly string[], signal?: AbortSignal): Promise<string> {
    return `${await this.#namespacePath(name.slice(0, -1), signal)}/tables/${segment(name[name.length - 1])}`;
  }

  #shown(name: readonly string[]): string {
    return [this.#client.name, ...name].join('.');
  }

  #noNamespace(namespace: readonly string[]): CoppiceError {
    const { name } = this.#client;
    const hint = `Name a table as ${name}.namespace.table. SHOW NAMESPACES IN ${name} lists the namespaces.`;
    return new CoppiceError({
      code: 'SCHEMA_NOT_FOUND',
      message: `${this.#shown(namespace)} is not a namespace.`,
      hint,
    });
  }
}
