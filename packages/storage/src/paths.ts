import { homedir } from 'node:os';
import { resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CoppiceError, forEachInSteps, type Steps } from '@coppice/core';

const URL_SCHEME = /^([a-z][a-z\d+.-]+):\/\/|^(file|dbfs):\//i;
/** Braces around one item are common in plain names, but not in a partition's value, where writers escape them. */
const GLOB_SYNTAX = /[*?]|\[.+\]|\{.*(?:,|\.\.).*\}|=\{.+\}/;
/** Resolving such a name would reach across the commas, and lose the items beside it. */
const DOTS_IN_BRACES = /\{(?:[^{}]*[,/])?\.\.?\/|\{[^{}]*\/\.\.?[,}]/;

/** The scheme of a URL in lower case, or `undefined` for a plain path. */
export function schemeOf(location: string): string | undefined {
  const match = URL_SCHEME.exec(location);
  return (match?.[1] ?? match?.[2])?.toLowerCase();
}

/** A location as the user wrote it, made absolute, with `/` between its names and none at the end. */
export function resolveLocation(location: string): string {
  if (location === '' || location.includes('\0')) throw invalidPath(location, 'it is empty or holds a NUL character');
  const scheme = schemeOf(location);
  if (scheme === 's3' || scheme === 's3a') return bucketLocation(location);
  if (isWebUrl(location)) return webLocation(location);
  if (scheme !== undefined && scheme !== 'file') return location.replace(/\/+$/, '');
  if (DOTS_IN_BRACES.test(location) && hasGlobSyntax(location))
    throw invalidPath(location, 'it has . or .. between braces');
  const path = scheme === 'file' ? pathOfFileUrl(location) : location.replace(/^~(?=\/|$)/, homedir);
  return resolve(path).replaceAll(sep, '/');
}

function bucketLocation(url: string): string {
  const rest = url.slice(url.indexOf('//') + 2);
  if (/^[^/]*[:@]/.test(rest))
    throw invalidPath(url, 'an S3 URL starts with its bucket. Give keys and endpoints as options');
  if (/^\/|^$/.test(rest)) throw invalidPath(url, 'it names no bucket');
  // As on a disk and in Hadoop, a doubled slash counts once.
  return `s3://${rest.split('/').filter(Boolean).join('/')}`;
}

function webLocation(url: string): string {
  // It is not quoted, since there is no telling which part of it is secret.
  if (!URL.canParse(url)) throw invalidPath(`${schemeOf(url)}://...`, 'it is not a valid URL');
  return new URL(url).href;
}

export function isWebUrl(location: string): boolean {
  return /^https?:\/\//i.test(location);
}

/**
 * A table's metadata can name a file anywhere. To a disk a URL would be a relative path, and to S3 the end of a path
 * would be a bucket and a key.
 */
export function checkLiesOn(storage: 'a disk' | 'S3' | 'a web server', path: string): void {
  const scheme = schemeOf(path) ?? 'file';
  if ({ 'a disk': scheme === 'file', S3: scheme === 's3', 'a web server': isWebUrl(path) }[storage]) return;
  const name = publicName(path);
  throw new CoppiceError({
    code: 'UNSUPPORTED_FEATURE',
    message: `coppice does not support using ${name} in a table that is on ${storage}.`,
    path: name,
    hint: "A table's metadata and its files must lie on one kind of storage.",
  });
}

let salt: string | undefined;

/** What a location is called in plans and errors. A tag stands for the user info and query of a URL, which may be secret. */
export function publicName(location: string): string {
  if (!isWebUrl(location)) return location;
  const { origin, pathname, username, password, search } = new URL(webLocation(location));
  if (username + password + search === '') return location;
  salt ??= crypto.randomUUID();
  const hash = process.getBuiltinModule('node:crypto').createHash('sha256');
  return `${origin}${pathname}#${hash.update(`${salt} ${username}:${password}${search}`).digest('hex').slice(0, 12)}`;
}

export function childPath(directory: string, name: string): string {
  return directory.endsWith('/') ? directory + name : `${directory}/${name}`;
}

/** The directory that holds `path`. The top of a disk, or of a URL, is its own parent. */
export function parentPath(path: string): string {
  const slash = path.lastIndexOf('/');
  if (path.endsWith(':/', slash)) return path;
  return path.slice(0, slash === path.indexOf('/') ? slash + 1 : slash);
}

/** The deepest that holds them all, or else the top of the first one's storage. */
export function* commonFolder(locations: readonly string[]): Steps<string> {
  let folder = locations[0];
  yield* forEachInSteps(locations, (location) => {
    while (!isWithin(location, folder) && parentPath(folder) !== folder) folder = parentPath(folder);
  });
  return folder;
}

/** Whether a path is the folder or lies under it, going by their names. */
export function isWithin(path: string, folder: string): boolean {
  return childPath(path, '').startsWith(childPath(folder, ''));
}

/** Whether one of the folders holds the other, or they are the same. */
export function overlaps(a: string, b: string): boolean {
  return isWithin(a, b) || isWithin(b, a);
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Whether the text could be a pattern. A name that really exists is still meant literally. */
export function hasGlobSyntax(text: string): boolean {
  return GLOB_SYNTAX.test(text) && !isWebUrl(text);
}

/** Whether a path's leading directories could be those of a pattern. They may end within braces that hold a slash. */
export function beginsPattern(directory: string): boolean {
  return hasGlobSyntax(directory) || directory.lastIndexOf('{') > directory.lastIndexOf('}');
}

function pathOfFileUrl(url: string): string {
  try {
    // `?` is a wildcard here, and `#` or a stray `%` is part of a name.
    return fileURLToPath(url.replace(/[?#]|%(?![\da-f]{2})/gi, encodeURIComponent));
  } catch {
    throw invalidPath(url, 'it is not the URL of a local file');
  }
}

function invalidPath(path: string, reason: string): CoppiceError {
  const hint = 'Give a path such as ./lake/orders, or a URL such as s3://bucket/orders.';
  return new CoppiceError({ code: 'INVALID_PATH', message: `"${path}" is not a path: ${reason}.`, path, hint });
}
