import { readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CoppiceError } from '@coppice/core';

const URL_SCHEME = /^([a-z][a-z\d+.-]+):\/\/|^(file|dbfs):\//i;
const GLOB_SYNTAX = /[*?]|\[.+\]|\{.*(?:,|\.\.).*\}/;
/** As many as Linux follows, so that a loop ends. */
const MOST_LINKS = 40;

/** The scheme of a URL in lower case, or `undefined` for a plain path. */
export function schemeOf(location: string): string | undefined {
  const match = URL_SCHEME.exec(location);
  return (match?.[1] ?? match?.[2])?.toLowerCase();
}

/** A location as the user wrote it, made absolute, with `/` between its names and none at the end. */
export function resolveLocation(location: string): string {
  if (location === '' || location.includes('\0')) throw invalidPath(location, 'it is empty or holds a NUL character');
  const scheme = schemeOf(location);
  if (scheme !== undefined && scheme !== 'file') return location.replace(/\/+$/, '');
  const path = scheme === 'file' ? pathOfFileUrl(location) : location.replace(/^~(?=\/|$)/, homedir);
  return resolve(path).replaceAll(sep, '/');
}

/** The one name that all links to a location share. What is missing or out of reach stays as it is spelled. */
export function realLocation(location: string): string {
  return followed(location, { links: MOST_LINKS });
}

function followed(location: string, budget: { links: number }): string {
  if (schemeOf(location) !== undefined || parentPath(location) === location) return location;
  try {
    return realpathSync.native(location).replaceAll(sep, '/');
  } catch {
    const directory = followed(parentPath(location), budget);
    const path = childPath(directory, baseName(location));
    // A link to what is missing still says where a write through it would land.
    const target = linkTarget(path);
    if (target === undefined || budget.links-- <= 0) return path;
    return followed(isAbsolute(target) ? target : childPath(directory, target), budget);
  }
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path).replaceAll(sep, '/');
  } catch {
    return undefined;
  }
}

export function childPath(directory: string, name: string): string {
  return directory.endsWith('/') ? directory + name : `${directory}/${name}`;
}

/** The directory that holds `path`. The top of a disk is its own parent. */
export function parentPath(path: string): string {
  const slash = path.lastIndexOf('/');
  return path.slice(0, slash === path.indexOf('/') ? slash + 1 : slash);
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Whether the text could be a pattern. A name that really exists is still meant literally. */
export function hasGlobSyntax(text: string): boolean {
  return GLOB_SYNTAX.test(text);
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
  const hint = 'Give a path such as ./lake/orders, or a URL such as file:///data/orders.';
  return new CoppiceError({ code: 'INVALID_PATH', message: `"${path}" is not a path: ${reason}.`, path, hint });
}
