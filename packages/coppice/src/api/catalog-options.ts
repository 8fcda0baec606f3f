import { CoppiceError, nameKey } from '@coppice/core';
import type { CatalogAccess } from '@coppice/formats';
import { DEFAULT_DATABASE } from '../catalog/format.ts';
import { CATALOG_NAME } from '../catalog/names.ts';
import { isRecord } from '../values/infer.ts';
import { checkOptions, checkString } from './arguments.ts';
import { invalidSecret } from './remote-options.ts';

/** An Iceberg REST catalog. */
export interface CatalogOptions {
  /** What comes before `/v1`, such as `'https://catalog.example.com/api/catalog'`. */
  readonly url: string | URL;
  /** Which of the server's warehouses to use, if it has several. */
  readonly warehouse?: string;
  /** A bearer token. */
  readonly token?: string;
  /** OAuth client credentials, for which tokens are fetched and renewed. */
  readonly oauth?: {
    readonly clientId: string;
    readonly clientSecret: string;
    /** The default is `catalog`. */
    readonly scope?: string;
    /** The default is the catalog's own `/v1/oauth/tokens`. */
    readonly tokenUrl?: string | URL;
  };
}

/** No message quotes a value that could be, or hold, a secret. */
export function catalogsOf(catalogs: Readonly<Record<string, CatalogOptions>> = {}): Map<string, CatalogAccess> {
  if (!isRecord(catalogs)) throw invalidSecret('catalogs', 'an object such as { lake: { url, token } }');
  const checked = new Map<string, CatalogAccess>();
  for (const [name, options] of Object.entries(catalogs)) {
    checkName(name, checked);
    checked.set(nameKey(name), accessOf(`catalogs.${name}`, options));
  }
  return checked;
}

function checkName(name: string, taken: ReadonlyMap<string, unknown>): void {
  if (![CATALOG_NAME, DEFAULT_DATABASE, ''].includes(nameKey(name)) && !taken.has(nameKey(name))) return;
  const message = `"${name}" already has a meaning before a dot, so it cannot name a catalog.`;
  throw new CoppiceError({ code: 'INVALID_ARGUMENT', message, hint: 'Choose another name.' });
}

function accessOf(place: string, options: CatalogOptions): CatalogAccess {
  if (!isRecord(options)) throw invalidSecret(place, 'an object such as { url, token }');
  checkOptions(place, options, ['url', 'warehouse', 'token', 'oauth']);
  const { warehouse, token, oauth } = options;
  const url = webAddress(`${place}.url`, options.url);
  if (url.includes('?')) throw invalidSecret(`${place}.url`, 'a URL without a query');
  if (warehouse !== undefined) checkString(`${place}.warehouse`, warehouse);
  if (oauth === undefined) {
    // A token that was read from a file ends in a line break.
    if (token === undefined || (typeof token === 'string' && /^[!-~]+$/.test(token.trim())))
      return { url, warehouse, token: token?.trim() };
    throw invalidSecret(`${place}.token`, 'text of visible ASCII characters, without "Bearer"');
  }
  if (token !== undefined) throw invalidSecret(place, 'given a token or oauth, and not both');
  if (!isRecord(oauth) || typeof oauth.clientId !== 'string' || typeof oauth.clientSecret !== 'string')
    throw invalidSecret(`${place}.oauth`, 'an object with the strings clientId and clientSecret');
  checkOptions(`${place}.oauth`, oauth, ['clientId', 'clientSecret', 'scope', 'tokenUrl']);
  if (oauth.scope !== undefined) checkString(`${place}.oauth.scope`, oauth.scope);
  const tokenUrl = oauth.tokenUrl === undefined ? undefined : webAddress(`${place}.oauth.tokenUrl`, oauth.tokenUrl);
  return { url, warehouse, oauth: { ...oauth, tokenUrl } };
}

function webAddress(place: string, given: string | URL): string {
  const url = URL.canParse(String(given)) ? new URL(given) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.hash) return url.href;
  throw invalidSecret(place, 'an http: or https: URL, with no user name or password in it');
}
