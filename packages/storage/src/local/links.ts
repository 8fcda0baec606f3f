import type { Stats } from 'node:fs';
import { isAbsolute, sep } from 'node:path';
import type { Access } from '@coppice/core';
import { baseName, childPath, parentPath, schemeOf } from '../paths.ts';
import { type Disk, diskFor } from './disk.ts';

/** As many as Linux follows, so that a loop ends. */
const MOST_LINKS = 40;

/** The one name that all links to a location share. What is missing or out of reach stays as it is spelled. */
export function realLocation(location: string, access?: Access): Promise<string> {
  return followed(diskFor(access), location, { links: MOST_LINKS });
}

async function followed(disk: Disk, location: string, budget: { links: number }): Promise<string> {
  if (schemeOf(location) !== undefined || parentPath(location) === location) return location;
  try {
    return (await disk.realpath(location)).replaceAll(sep, '/');
  } catch {
    const directory = await followed(disk, parentPath(location), budget);
    const path = childPath(directory, baseName(location));
    // A link to what is missing still says where a write through it would land.
    const target = await linkTarget(disk, path);
    if (target === undefined || budget.links-- <= 0) return path;
    return followed(disk, isAbsolute(target) ? target : childPath(directory, target), budget);
  }
}

async function linkTarget(disk: Disk, path: string): Promise<string | undefined> {
  try {
    return (await disk.readlink(path)).replaceAll(sep, '/');
  } catch {
    return undefined;
  }
}

/** Whether a link leads to a directory that the path to it came through. */
export async function leadsBack(disk: Disk, link: string): Promise<boolean> {
  const target = await disk.realpath(link);
  for (let path = link; parentPath(path) !== path; path = parentPath(path)) {
    if ((await disk.realpath(parentPath(path))) === target) return true;
  }
  return false;
}

/** Of what a path leads to, if that can be reached. */
export async function targetStats(disk: Disk, path: string): Promise<Stats | undefined> {
  try {
    return await disk.stat(path);
  } catch {
    return undefined;
  }
}
