import {
  type Arena,
  type Batch,
  BOOLEAN,
  bothValid,
  compileExprs,
  concatBatches,
  constantVector,
  type EvalContext,
  flatten,
  isNullAt,
  newBytes,
  newInt32s,
  slice,
  takeBatch,
  type Validity,
  type Vector,
  withScratch,
} from '@coppice/core';
import type { KeyTableData } from '../hashing/key-coder.ts';
import { KeyTable } from '../hashing/key-table.ts';
import { ABSENT } from '../hashing/slots.ts';
import { expandWord } from '../hashing/word-ranges.ts';
import type { Candidates, JoinSpec, TableSpec } from './spec.ts';

/** A join's build side, as plain data that any thread can probe. */
export interface JoinTable {
  /** Rows with equal keys are adjacent, in the order of their key's id. */
  readonly rows: Batch;
  /** Absent for a join without keys. */
  readonly keys?: KeyTableData;
  /** Where each id's rows start. Absent when every key is distinct, so that an id is its row. */
  readonly offsets?: Int32Array;
  /** With a mark key: the groups that the other keys make, and 1 for each in which the mark key has a NULL. */
  readonly groups?: { readonly keys: KeyTableData; readonly hasNull: Uint8Array };
}

/** Keys are inserted this many at a time, which bounds the scratch memory that it takes. */
const INSERT_ROWS = 131_072;

export function buildJoinTable(
  spec: TableSpec,
  batches: readonly Batch[],
  context: EvalContext,
  arena?: Arena,
): JoinTable {
  const { build, hasMarkKey } = spec;
  const whole = concatBatches(
    build.layout.map(({ type }) => type),
    batches,
  );
  const rows = withoutSpentColumns(whole, spec);
  if (build.keys.length === 0) return { rows };
  const keys = compileExprs(build.keys, build.layout, context)(whole);
  const { table, ids } = indexed(keys, rows.length, arena);
  const groups = hasMarkKey ? markGroups(keys, rows.length) : undefined;
  if (isEachIdItsRow(ids)) return { rows, keys: table.data, groups };

  const offsets = new Int32Array(table.count + 1);
  for (let row = 0; row < ids.length; row++) offsets[ids[row] + 1]++;
  for (let id = 0; id < table.count; id++) offsets[id + 1] += offsets[id];
  const next = offsets.slice();
  const order = new Int32Array(ids.length);
  for (let row = 0; row < ids.length; row++) order[next[ids[row]]++] = row;
  return {
    rows: takeBatch(rows, order),
    keys: table.data,
    offsets: table.count < rows.length ? offsets : undefined,
    groups,
  };
}

/** Distinct keys do not ensure it, since one whose hash collides is numbered out of turn. */
function isEachIdItsRow(ids: Int32Array): boolean {
  for (let row = 0; row < ids.length; row++) if (ids[row] !== row) return false;
  return true;
}

/** A column that served only as a key would be copied with the table for nothing. */
function withoutSpentColumns({ length, columns }: Batch, { build, read }: TableSpec): Batch {
  const ids = new Set(read);
  const kept = build.layout.map(({ id, type }, i) => (ids.has(id) ? columns[i] : constantVector(type, null, length)));
  return { length, columns: kept };
}

function indexed(keys: readonly Vector[], length: number, arena?: Arena): { table: KeyTable; ids: Int32Array } {
  const table = new KeyTable(
    keys.map(({ type }) => type),
    { arena },
  );
  const ids = new Int32Array(length);
  for (let start = 0; start < length; start += INSERT_ROWS) {
    const count = Math.min(INSERT_ROWS, length - start);
    const part = keys.map((key) => slice(key, start, start + count));
    withScratch(() => ids.set(expandWord(table.insert(part, count).ids, count), start));
  }
  return { table, ids };
}

/** All keys but the mark's. The constant makes one group where there are no others. */
function groupKeys(keys: readonly Vector[], length: number): Vector[] {
  return [constantVector(BOOLEAN, true, length), ...keys.slice(0, -1)];
}

function markGroups(keys: readonly Vector[], length: number): JoinTable['groups'] {
  const { table, ids } = indexed(groupKeys(keys, length), length);
  const hasNull = new Uint8Array(table.count);
  for (let row = 0; row < length; row++) if (isNullAt(keys[keys.length - 1], row)) hasNull[ids[row]] = 1;
  return { keys: table.data, hasNull };
}

/** The rows in which no key that `=` compares is NULL. The others match nothing. */
export function comparable(keys: readonly Vector[], nullSafe: readonly boolean[]): Validity {
  const masks = keys.map((key, i) => (nullSafe[i] ? null : key.kind === 'constant' ? flatten(key).valid : key.valid));
  return masks.reduce(bothValid, null);
}

/** Finds the candidates of probe batches in a table. */
export function hashMatcher(spec: JoinSpec, table: JoinTable, context: EvalContext): (probe: Batch) => Candidates {
  const { rows, offsets, groups } = table;
  if (!table.keys)
    return ({ length }) => ({ starts: newInt32s(length).fill(0), ends: newInt32s(length).fill(rows.length) });
  const types = spec.build.keys.map(({ type }) => type);
  const keyTable = new KeyTable(types, { data: table.keys });
  const groupTable = groups && new KeyTable([BOOLEAN, ...types.slice(0, -1)], { data: groups.keys });
  const keysOf = compileExprs(spec.probe.keys, spec.probe.layout, context);

  const doubtfulRows = (keys: readonly Vector[], length: number): Uint8Array | undefined => {
    if (!groups || !groupTable) return undefined;
    const ids = lookUp(groupTable, groupKeys(keys, length), comparable(keys.slice(0, -1), spec.nullSafe), length);
    const doubtful = newBytes(length);
    for (let row = 0; row < length; row++) {
      doubtful[row] = +(
        ids[row] !== ABSENT &&
        (groups.hasNull[ids[row]] === 1 || isNullAt(keys[keys.length - 1], row))
      );
    }
    return doubtful;
  };

  return (probe) => {
    const keys = keysOf(probe);
    const ids = lookUp(keyTable, keys, comparable(keys, spec.nullSafe), probe.length);
    return { ...(offsets ? rangesOf(ids, offsets) : { starts: ids }), doubtful: doubtfulRows(keys, probe.length) };
  };
}

function lookUp(table: KeyTable, keys: readonly Vector[], valid: Validity, length: number): Int32Array {
  const ids = expandWord(table.lookup(keys, length), length);
  if (valid !== null) for (let row = 0; row < length; row++) if (valid[row] === 0) ids[row] = ABSENT;
  return ids;
}

function rangesOf(ids: Int32Array, offsets: Int32Array): Candidates {
  const [starts, ends] = [newInt32s(ids.length), newInt32s(ids.length)];
  for (let row = 0; row < ids.length; row++) {
    const id = ids[row];
    starts[row] = id === ABSENT ? 0 : offsets[id];
    ends[row] = offsets[id + 1];
  }
  return { starts, ends };
}
