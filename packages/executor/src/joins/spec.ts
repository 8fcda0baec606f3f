import { type Batch, type ColumnRef, columnsOf, type Expr } from '@coppice/core';
import {
  type JoinExec,
  type JoinMethod,
  type JoinSide,
  type JoinType,
  keepsUnmatched,
  type Mark,
  otherSide,
} from '@coppice/planner';

export interface SideSpec {
  readonly layout: readonly ColumnRef[];
  /** Those of the condition, then that of the mark if it has one. */
  readonly keys: readonly Expr[];
  readonly keepsUnmatched: boolean;
}

/** A join in terms of the side that is searched and the side that streams past it, as plain data. */
export interface JoinSpec {
  readonly id: number;
  readonly output: readonly ColumnRef[];
  readonly type: JoinType;
  readonly sorts: boolean;
  readonly build: SideSpec;
  readonly probe: SideSpec;
  readonly nullSafe: readonly boolean[];
  readonly condition?: Expr;
  /** Its test is left out when that is the last key. */
  readonly mark?: Mark;
  readonly hasMarkKey: boolean;
}

export function joinSpecOf(join: JoinExec, { strategy, build }: JoinMethod): JoinSpec {
  const { id, output, type, condition, mark, markKey } = join;
  const keys = markKey ? [...join.keys, markKey] : join.keys;
  const sideSpec = (side: JoinSide): SideSpec => ({
    layout: join[side].output,
    keys: keys.map((key) => key[side]),
    keepsUnmatched: keepsUnmatched(type, side),
  });
  return {
    id,
    output,
    type,
    sorts: strategy === 'sortMerge',
    build: sideSpec(build),
    probe: sideSpec(otherSide(build)),
    nullSafe: keys.map((key) => key.nullSafe),
    condition,
    mark: mark && markKey ? { column: mark.column } : mark,
    hasMarkKey: markKey !== undefined,
  };
}

/** What it takes to build a join's table. The condition is not part of it, as it may be unable to leave its thread. */
export interface TableSpec extends Pick<JoinSpec, 'build' | 'hasMarkKey'> {
  /** The ids of the columns that are read after a match. */
  readonly read: readonly number[];
}

export function tableSpecOf({ build, hasMarkKey, output, condition, mark }: JoinSpec): TableSpec {
  return {
    build,
    hasMarkKey,
    read: columnsOf([...output, condition ?? [], mark?.test ?? []].flat()).map(({ id }) => id),
  };
}

/** For each probe row, the build rows whose keys equal its own. */
export interface Candidates {
  /** -1 where there is none, if `ends` is absent. */
  readonly starts: Int32Array;
  /** Absent when no row has more than one. */
  readonly ends?: Int32Array;
  /** With a mark key: 1 for the rows whose mark is NULL unless they match. */
  readonly doubtful?: Uint8Array;
}

/** Joined rows, or for a batch that multiplies, pieces of them that are made as they are read. */
export type Joined = Batch | Iterable<Batch>;
