import {
  type ColumnRef,
  canFail,
  columnsOf,
  conjunctsOf,
  type Expr,
  type Settings,
  type SortKey,
  type Steps,
  type Stride,
  strideFor,
} from '@coppice/core';
import type { ScanSpec } from '@coppice/planner';
import type { ColumnFacts, Facts, Verdict } from '../pruner/facts.ts';
import { type ColumnPath, type PrunerInput, prunerInputs } from '../pruner/inputs.ts';
import { LazyPruner } from '../pruner/lazy-pruner.ts';

/** The facts about each of a scan's `inputs`. */
export type KnownFacts = readonly (ColumnFacts | undefined)[];

/** A conjunct that a scan skips with. */
export interface Condition {
  readonly expr: Expr;
  /** Whether rows must be checked against it. Otherwise the other conditions imply it. */
  readonly checked: boolean;
  readonly canFail: boolean;
  /** Positions in the scan's `columns`. */
  readonly columns: readonly number[];
  /** Positions in the scan's `inputs`. */
  readonly inputs: readonly number[];
  /** Those of its inputs for which a bloom filter could decide it. */
  readonly probed: readonly number[];
  /** Does beforehand, with pauses, what the first `judge` would. */
  prepare(): Steps<unknown>;
  judge(facts: KnownFacts): Verdict;
  judgeInSteps(facts: KnownFacts): Steps<Verdict>;
  /** How many entries of a dictionary to judge at once. */
  stride(): Stride;
}

/** Numbers the parts of a scan, alike on every thread, so that tasks can refer to them by position. */
export class ScanShape {
  readonly spec: ScanSpec;
  readonly settings: Settings;
  /** Whether anything inside a file may be skipped. */
  readonly skipping: boolean;
  readonly topK: SortKey | undefined;
  /** Every column that the scan reads. */
  readonly columns: readonly ColumnRef[];
  /** The positions of the output columns. */
  readonly output: readonly number[];
  /** The columns and struct fields whose statistics matter. */
  readonly inputs: readonly ColumnPath[];
  readonly conditions: readonly Condition[];
  readonly #columnPositions: ReadonlyMap<number, number>;
  readonly #inputPositions: ReadonlyMap<number | string, number>;

  constructor(spec: ScanSpec, settings: Settings) {
    this.spec = spec;
    this.settings = settings;
    this.skipping = settings.pruning && settings.filterPushdown;
    this.topK = this.skipping ? spec.topK : undefined;
    const checked = spec.rowFilters.flatMap(conjunctsOf);
    const implied = this.skipping ? spec.skipFilters.flatMap(conjunctsOf) : [];
    const judged = [...checked, ...implied, ...(this.topK ? [this.topK.expr] : [])];
    const read = [...judged, ...(spec.summary ? spec.output : [])].map(prunerInputs);
    const named = read.flat();

    this.columns = columnsOf([...spec.output, ...named.map(({ column }) => column)]);
    this.#columnPositions = new Map(this.columns.map(({ id }, i) => [id, i]));
    this.output = spec.output.map((column) => this.positionOf(column));
    const inputs = new Map(named.map((input) => [inputKey(input.column, input.path), input]));
    this.inputs = [...inputs.values()];
    this.#inputPositions = new Map([...inputs.keys()].map((key, i) => [key, i]));
    this.conditions = [...checked, ...implied].map((expr, i) => this.condition(expr, i < checked.length, read[i]));
  }

  /** `expr` may read only what the scan's own expressions do. */
  condition(expr: Expr, checked: boolean, inputs: readonly PrunerInput[] = prunerInputs(expr)): Condition {
    const positionOf = ({ column, path }: ColumnPath): number => this.inputOf(column, path);
    let stride: Stride | undefined;
    const pruner = new LazyPruner(expr, this.settings);
    return {
      expr,
      checked,
      canFail: canFail(expr),
      columns: [...new Set(inputs.map(({ column }) => this.positionOf(column)))],
      inputs: inputs.map(positionOf),
      probed: inputs.filter((input) => input.bloomMayHelp).map(positionOf),
      prepare: () => pruner.prepare(),
      judge: (facts) => pruner.judge(this.lookUp(facts)),
      judgeInSteps: (facts) => pruner.judgeInSteps(this.lookUp(facts)),
      stride: () => (stride ??= strideFor(expr)),
    };
  }

  columnsIn(expr: Expr): number[] {
    return columnsOf([expr]).map((column) => this.positionOf(column));
  }

  positionOf({ id }: ColumnRef): number {
    return this.#columnPositions.get(id) ?? -1;
  }

  inputOf(column: ColumnRef, path: readonly string[]): number {
    return this.#inputPositions.get(inputKey(column, path)) ?? -1;
  }

  lookUp(facts: KnownFacts): Facts {
    return (column, path) => facts[this.inputOf(column, path)];
  }
}

function inputKey({ id }: ColumnRef, path: readonly string[]): number | string {
  return path.length === 0 ? id : JSON.stringify([id, ...path]);
}
