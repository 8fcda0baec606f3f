import { unsupported } from '@coppice/core';
import type { PathGroup } from '@coppice/scanner';
import { publicName, schemeOf } from '@coppice/storage';
import { invalidArgument } from '../api/arguments.ts';
import { lakeDefinition } from '../api/table-source.ts';
import type { Properties } from '../catalog/format.ts';
import { formatNamed } from '../tables/open-format.ts';
import { pathRelation, type Tree } from '../tables/relation.ts';
import { checkOptionName } from '../writing/options.ts';
import type { DataFrame } from './dataframe.ts';
import { flagNamed, optionNamed } from './options.ts';
import type { FrameRunner } from './plans/runner.ts';
import { BUILT, identifier, tableSyntax, valueSyntax } from './plans/syntax.ts';
import { attachedFrame, relationFrame } from './sources.ts';

/** All that a reader has been told. */
export interface ReadRequest {
  readonly format: string;
  readonly schema?: string;
  readonly options: Properties;
}

/** The paths are one table, except that none spans two kinds of storage, and that discovery may find them to be several. */
export function filesFrame(runner: FrameRunner, request: ReadRequest, paths: readonly string[]): DataFrame {
  const { format, options } = request;
  if (formatNamed(format)) return united(paths.map((path) => formatFrame(runner, request, path)));
  if (format !== 'parquet') throw unsupported(`the format "${format}"`, BUILT);
  for (const name of Object.keys(options)) checkOptionName(name, BUILT, ['basePath', 'mergeSchema']);
  if (optionNamed(options, 'basePath') !== undefined) return parquetFrame(runner, request, paths);
  const tables = new Map<string, string[]>();
  for (const path of paths) {
    const key = storageKind(path);
    const parts = tables.get(key) ?? [];
    parts.push(path);
    tables.set(key, parts);
  }
  return united(Array.from(tables.values(), (parts) => parquetFrame(runner, request, parts)));
}

function storageKind(path: string): string {
  return (schemeOf(path) ?? 'file').replace(/^s3a$/, 's3');
}

/** By halves, since a chain of hundreds nests too deeply. */
function united(frames: readonly DataFrame[]): DataFrame {
  if (frames.length === 1) return frames[0];
  const half = Math.ceil(frames.length / 2);
  return united(frames.slice(0, half)).unionByName(united(frames.slice(half)), { allowMissingColumns: true });
}

/** `partitionKeys` come with a group of paths that discovery has found to be one table. */
function parquetFrame(
  runner: FrameRunner,
  request: ReadRequest,
  paths: readonly string[],
  partitionKeys?: readonly string[],
): DataFrame {
  const { format, schema, options } = request;
  const basePath = optionNamed(options, 'basePath');
  const mergeSchema = flagNamed(options, 'mergeSchema');
  const parts = paths.length > 1 || partitionKeys ? paths : undefined;
  const path = (parts && basePath) ?? paths[0];
  if ([parts, schema, basePath, mergeSchema].every((given) => given === undefined))
    return relationFrame(runner, tableSyntax([format, path].map(identifier)));

  const { kind, source } = lakeDefinition(path, { path, schema, basePath });
  const definition = { kind, source: { ...source, parts, partitionKeys, mergeSchema } };
  const key = `declared:${JSON.stringify([paths.map(publicName), schema, basePath, mergeSchema, partitionKeys])}`;
  const table = { ...pathRelation(path), key, definition };
  if (paths.length === 1 || basePath !== undefined) return attachedFrame(runner, table);
  const frameOf = (group: PathGroup): DataFrame =>
    parquetFrame(
      runner,
      request,
      group.places.map((place) => paths[place]),
      group.partitionKeys,
    );
  const apart = (groups: readonly PathGroup[]): Promise<Tree> => runner.treeOf(united(groups.map(frameOf)).lineage);
  // Whether they are one table can change with a single file, so each action finds out anew.
  return attachedFrame(runner, {
    ...table,
    name: `${table.name} and ${paths.length - 1} more`,
    apart,
    transient: true,
  });
}

function formatFrame(runner: FrameRunner, { format, schema, options }: ReadRequest, path: string): DataFrame {
  if (schema !== undefined) throw unsupported(`a schema for ${format}`, BUILT, "The table's records give it.");
  for (const name of Object.keys(options)) checkOptionName(name, BUILT, ['versionAsOf', 'timestampAsOf']);
  const clauses = (['version', 'timestamp'] as const).flatMap((kind) => {
    const text = optionNamed(options, `${kind}AsOf`);
    return text === undefined ? [] : { kind, value: valueSyntax(text) };
  });
  if (clauses.length > 1) throw invalidArgument('The options', 'versionAsOf or timestampAsOf, not both', options);
  return relationFrame(runner, { ...tableSyntax([format, path].map(identifier)), asOf: clauses.at(0) });
}
