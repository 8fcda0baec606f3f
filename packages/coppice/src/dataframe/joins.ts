import { CoppiceError, nameKey } from '@coppice/core';
import { isJoinHint } from '@coppice/planner';
import type { Hint, Join } from '@coppice/sql';
import { checkString, invalidArgument } from '../api/arguments.ts';
import type { Sql } from '../api/sql-tag.ts';
import { Col, conditionSyntax } from './columns/col.ts';
import { BUILT, identifier } from './plans/syntax.ts';

const JOIN_TYPES: Readonly<Record<Join['type'], readonly string[]>> = {
  inner: ['inner'],
  cross: ['cross'],
  left: ['left', 'leftouter'],
  right: ['right', 'rightouter'],
  full: ['full', 'fullouter', 'outer'],
  semi: ['semi', 'leftsemi'],
  anti: ['anti', 'leftanti'],
};

export function joinSyntax(
  on: string | readonly string[] | Col | readonly Col[] | Sql | undefined,
  how: string,
): Omit<Join, 'right'> {
  const join = { kind: 'join', type: joinType(how), natural: false, lateral: false, span: BUILT } as const;
  if (on === undefined && join.type === 'cross') return join;
  if (on === undefined || (isList(on) && on.length === 0))
    throw invalidArgument(
      'What to join on',
      'a column name, an array of them or a condition. For every pair, use crossJoin',
      on,
    );
  if (typeof on === 'string') return { ...join, using: [identifier(on)] };
  if (!isList(on)) return { ...join, on: conditionSyntax(on) };
  if (isConditions(on)) return { ...join, on: on.reduce((all, condition) => all.and(condition)).syntax };
  return { ...join, using: on.map(identifier) };
}

function isList(on: unknown): on is readonly unknown[] {
  return Array.isArray(on);
}

function isConditions(on: readonly unknown[]): on is readonly Col[] {
  return on.every((item) => item instanceof Col);
}

function joinType(how: string): Join['type'] {
  checkString('The type of a join', how);
  const types = Object.keys(JOIN_TYPES) as Join['type'][];
  const type = types.find((each) => JOIN_TYPES[each].includes(nameKey(how).replaceAll('_', '')));
  if (type) return type;
  const hint = `The types are ${types.join(', ')}.`;
  throw new CoppiceError({ code: 'UNSUPPORTED_JOIN_TYPE', message: `There is no join of the type "${how}".`, hint });
}

/** A result here is one partition, so these have nothing to change. */
const PARTITIONING_HINTS = ['coalesce', 'repartition', 'repartition_by_range', 'rebalance'];

export function hintSyntax(name: string): Hint {
  const hint = { name: identifier(name), args: [], span: BUILT };
  if (isJoinHint(name) || PARTITIONING_HINTS.includes(nameKey(name))) return hint;
  throw invalidArgument('A hint', 'broadcast, merge, shuffle_hash or shuffle_replicate_nl', name);
}
