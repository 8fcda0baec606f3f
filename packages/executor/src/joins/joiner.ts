import {
  allRows,
  asBools,
  type Batch,
  BOOLEAN,
  type ColumnRef,
  columnsOf,
  compileExpr,
  compilePredicate,
  constantVector,
  type Expr,
  failTooManyRows,
  gatherInt32s,
  newBytes,
  newInt32s,
  ownBatch,
  type Ranges,
  type Selection,
  type Settings,
  type Stride,
  take,
  type Vector,
  withNulls,
} from '@coppice/core';
import { allPairs, countPairs, isWhole, joinPairs, ownRanges, type Pairs, pairsOf, pairsUntil } from './pairs.ts';
import type { Candidates, Joined, JoinSpec } from './spec.ts';

/** What is known of a probe row. A later state outranks an earlier one. */
const UNMATCHED = 0;
const DOUBTFUL = 1;
const MATCHED = 2;

const NO_ROWS: Selection = new Int32Array(0);

export interface ProbeProgress {
  /** What earlier parts of the build side found for each row. It starts as zeros, and is updated. */
  readonly states: Uint8Array;
  /** Whether this is the last part, after which a row without a match has none. */
  readonly isFinal: boolean;
}

/** Gathers some of the two sides' columns for pairs of rows. */
type Gather = (probe: Batch, pairs: Pairs) => Batch;

/**
 * Turns candidates into a join's output. The strategies differ only in how they find candidates,
 * so the rest of the condition and the meaning of each join type live here alone.
 */
export class Joiner {
  readonly #spec: JoinSpec;
  readonly #build: Batch;
  readonly #stride: Stride;
  readonly #givesPairs: boolean;
  readonly #output: Gather;
  readonly #passing: ((probe: Batch, pairs: Pairs) => Selection) | undefined;
  readonly #test: ((probe: Batch, pairs: Pairs) => Vector) | undefined;
  readonly #matchedBuild: Uint8Array | undefined;

  constructor(spec: JoinSpec, build: Batch, settings: Settings, stride: Stride) {
    const { type, condition, mark } = spec;
    this.#spec = spec;
    this.#build = build;
    this.#stride = stride;
    this.#givesPairs = type !== 'semi' && type !== 'anti' && type !== 'mark';
    this.#output = this.#gatherer(spec.output);
    this.#passing = condition && this.#onPairs(condition, (layout) => compilePredicate(condition, layout, settings));
    const test = mark?.test;
    this.#test = test && this.#onPairs(test, (layout) => compileExpr(test, layout, settings));
    this.#matchedBuild = spec.build.keepsUnmatched ? new Uint8Array(build.length) : undefined;
  }

  /** `progress` is for probe rows that meet the build side a part at a time, each part through a joiner of its own. */
  join(probe: Batch, candidates: Candidates, progress?: ProbeProgress): Joined {
    const isFinal = progress?.isFinal ?? true;
    const needsPairs = this.#givesPairs || this.#passing !== undefined || this.#test !== undefined;
    if (!needsPairs) {
      const states = progress ? raised(progress.states, statesOf(candidates)) : statesOf(candidates);
      return isFinal ? this.#leftRows(probe, states) : [];
    }
    const count = countPairs(candidates);
    // The pieces are made after the scratch memory of this batch is gone.
    if (!this.#stride.takesAll(count)) return this.#inPieces(ownBatch(probe), ownRanges(candidates), count, progress);
    const states = this.#statesFor(probe.length, progress);
    const matches = this.#confirm(probe, allPairs(candidates, count), states);
    if (!this.#givesPairs && states) return isFinal ? this.#leftRows(probe, states) : [];
    return this.#output(probe, joinPairs([matches, ...(isFinal ? this.#padded(states) : [])]));
  }

  /** The build rows that no probe row matched, for a join that keeps them. */
  *unmatchedBuild(): Generator<Batch> {
    if (!this.#matchedBuild) return;
    const rows = rowsIn(this.#matchedBuild, (matched) => matched === 0);
    const { layout } = this.#spec.probe;
    for (let start = 0, end = 0; start < rows.length; start = end) {
      end = start + this.#stride.take(rows.length - start);
      const build = rows.subarray(start, end);
      const nulls = {
        length: build.length,
        columns: layout.map(({ type }) => constantVector(type, null, build.length)),
      };
      yield this.#output(nulls, { probe: allRows(build.length), build });
    }
  }

  *#inPieces(probe: Batch, candidates: Ranges, count: number, progress?: ProbeProgress): Generator<Batch> {
    const states = this.#statesFor(probe.length, progress);
    const sizeOf = (left: number): number => this.#stride.take(left);
    const needsOneMatch = states && !this.#givesPairs && !this.#matchedBuild;
    const pieces = needsOneMatch
      ? pairsUntil((row) => states[row] === MATCHED, candidates, sizeOf)
      : pairsOf(candidates, count, sizeOf);
    for (const pairs of pieces) {
      const matches = this.#confirm(probe, pairs, states);
      // Even an empty piece lets the thread pause, and notice a cancel.
      yield this.#givesPairs ? this.#output(probe, matches) : { length: 0, columns: [] };
    }
    if (progress && !progress.isFinal) return;
    if (!this.#givesPairs && states) yield this.#leftRows(probe, states);
    else yield* this.#padded(states).map((pairs) => this.#output(probe, pairs));
  }

  #statesFor(length: number, progress: ProbeProgress | undefined): Uint8Array | undefined {
    if (!this.#spec.probe.keepsUnmatched && this.#givesPairs) return undefined;
    return progress?.states ?? newBytes(length).fill(UNMATCHED);
  }

  /** The pairs that pass the rest of the condition, which are noted in `states`. */
  #confirm(probe: Batch, candidates: Pairs, states: Uint8Array | undefined): Pairs {
    const kept = this.#passing?.(probe, candidates);
    const pairs = kept
      ? { probe: gatherInt32s(candidates.probe, kept), build: gatherInt32s(candidates.build, kept) }
      : candidates;
    if (this.#matchedBuild) for (const row of pairs.build) this.#matchedBuild[row] = 1;
    if (!states) return pairs;
    const test = this.#test && asBools(this.#test(probe, pairs));
    const isSingle = this.#spec.type === 'single';
    for (let i = 0; i < pairs.probe.length; i++) {
      const row = pairs.probe[i];
      if (isSingle && states[row] === MATCHED) failTooManyRows();
      const state = !test ? MATCHED : test.valid?.[i] === 0 ? DOUBTFUL : MATCHED * test.values[i];
      if (state > states[row]) states[row] = state;
    }
    return pairs;
  }

  #padded(states: Uint8Array | undefined): Pairs[] {
    return states ? [{ probe: rowsIn(states, (state) => state !== MATCHED), build: NO_ROWS }] : [];
  }

  /** The output of the types that give each left row at most once. */
  #leftRows(probe: Batch, states: Uint8Array): Batch {
    const { type, mark, output } = this.#spec;
    if (!mark)
      return this.#output(probe, {
        probe: rowsIn(states, (state) => (state === MATCHED) === (type === 'semi')),
        build: NO_ROWS,
      });
    const { length } = probe;
    const [values, valid] = [newBytes(length), newBytes(length)];
    for (let row = 0; row < length; row++) {
      values[row] = +(states[row] === MATCHED);
      valid[row] = +(states[row] !== DOUBTFUL);
    }
    const marks: Vector = { kind: 'bool', type: BOOLEAN, length, values, valid };
    const { columns } = this.#output(probe, { probe: allRows(length), build: NO_ROWS });
    return { length, columns: columns.map((column, i) => (output[i].id === mark.column.id ? marks : column)) };
  }

  #onPairs<Result>(
    expr: Expr,
    compile: (layout: readonly ColumnRef[]) => (batch: Batch) => Result,
  ): (probe: Batch, pairs: Pairs) => Result {
    const layout = columnsOf([expr]);
    const [gather, evaluate] = [this.#gatherer(layout), compile(layout)];
    return (probe, pairs) => evaluate(gather(probe, pairs));
  }

  #gatherer(columns: readonly ColumnRef[]): Gather {
    const positionsIn = (layout: readonly ColumnRef[]): Map<number, number> =>
      new Map(layout.map(({ id }, i) => [id, i]));
    const [inProbe, inBuild] = [positionsIn(this.#spec.probe.layout), positionsIn(this.#spec.build.layout)];
    return (probe, pairs) => {
      const { length } = pairs.probe;
      const keepsProbe = isWhole(pairs, probe.length);
      const gathered = columns.map(({ id, type }): Vector => {
        const [fromProbe, fromBuild] = [inProbe.get(id), inBuild.get(id)];
        if (fromProbe !== undefined)
          return keepsProbe ? probe.columns[fromProbe] : take(probe.columns[fromProbe], pairs.probe);
        if (fromBuild === undefined || pairs.build.length === 0) return constantVector(type, null, length);
        return paddedRows(this.#build.columns[fromBuild], pairs.build, length);
      });
      return { length, columns: gathered };
    };
  }
}

function statesOf({ starts, ends, doubtful }: Candidates): Uint8Array {
  const states = newBytes(starts.length);
  for (let row = 0; row < states.length; row++) {
    const hasMatch = ends ? ends[row] > starts[row] : starts[row] >= 0;
    states[row] = hasMatch ? MATCHED : doubtful ? doubtful[row] : UNMATCHED;
  }
  return states;
}

function raised(states: Uint8Array, latest: Uint8Array): Uint8Array {
  for (let row = 0; row < states.length; row++) states[row] = Math.max(states[row], latest[row]);
  return states;
}

function rowsIn(states: Uint8Array, isWanted: (state: number) => boolean): Selection {
  const wanted = Uint8Array.of(UNMATCHED, DOUBTFUL, MATCHED).map((state) => +isWanted(state));
  const rows = newInt32s(states.length);
  let count = 0;
  for (let row = 0; row < states.length; row++) {
    rows[count] = row;
    count += wanted[states[row]];
  }
  return rows.subarray(0, count);
}

/** The given rows of a build column, then NULLs up to `length`. */
function paddedRows(column: Vector, rows: Selection, length: number): Vector {
  if (rows.length < length) {
    const padded = newInt32s(length).fill(0);
    padded.set(rows);
    return withNulls(paddedRows(column, padded, length), newBytes(length).fill(0).fill(1, 0, rows.length));
  }
  // As codes into the build side, a string is hashed or compared once however many rows it joins.
  if (column.kind !== 'bytes' || column.valid !== null) return take(column, rows);
  return { kind: 'dictionary', type: column.type, length, valid: null, codes: rows, dictionary: column };
}
