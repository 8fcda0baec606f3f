import {
  atOnce,
  type ColumnRef,
  columnsOf,
  conjunctsOf,
  type Expr,
  forEachRunInSteps,
  repeatInSteps,
  type Settings,
  type SortKey,
  type Steps,
} from '@coppice/core';
import type { ScanSpec } from '@coppice/planner';
import type { ColumnFacts, Facts } from '../pruner/facts.ts';
import { type ColumnPath, type InputKey, pathKey, pathsIn } from '../pruner/inputs.ts';
import { Condition } from './condition.ts';

/** The facts about each of a scan's `inputs`. */
export type KnownFacts = readonly (ColumnFacts | undefined)[];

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
  readonly #inputPositions: ReadonlyMap<InputKey, number>;

  static of(spec: ScanSpec, settings: Settings): ScanShape {
    return atOnce(ScanShape.inSteps(spec, settings));
  }

  static *inSteps(spec: ScanSpec, settings: Settings): Steps<ScanShape> {
    const skipping = settings.pruning && settings.filterPushdown;
    const topK = skipping ? spec.topK : undefined;
    const checked = spec.rowFilters.flatMap(conjunctsOf);
    yield;
    const filters = skipping ? [...checked, ...spec.skipFilters.flatMap(conjunctsOf)] : checked;
    const inputs = new Map<InputKey, ColumnPath>();
    const addInputs = (exprs: readonly Expr[]): void => {
      for (const [key, input] of pathsIn(exprs)) if (!inputs.has(key)) inputs.set(key, input);
    };
    yield* forEachRunInSteps(filters, addInputs);
    addInputs([...(topK ? [topK.expr] : []), ...(spec.summary ? spec.output : [])]);

    const conditions: Condition[] = [];
    const shape = new ScanShape({ spec, settings, skipping, topK, conditions }, inputs);
    yield* repeatInSteps(filters.length, (i) => conditions.push(shape.condition(filters[i], i < checked.length)));
    return shape;
  }

  private constructor(
    {
      spec,
      settings,
      skipping,
      topK,
      conditions,
    }: Pick<ScanShape, 'spec' | 'settings' | 'skipping' | 'topK' | 'conditions'>,
    inputs: ReadonlyMap<InputKey, ColumnPath>,
  ) {
    this.spec = spec;
    this.settings = settings;
    this.skipping = skipping;
    this.topK = topK;
    this.conditions = conditions;
    this.inputs = [...inputs.values()];
    this.#inputPositions = new Map([...inputs.keys()].map((key, i) => [key, i]));
    this.columns = columnsOf([...spec.output, ...this.inputs.map(({ column }) => column)]);
    this.#columnPositions = new Map(this.columns.map(({ id }, i) => [id, i]));
    this.output = spec.output.map((column) => this.positionOf(column));
  }

  /** `expr` may read only what the scan's own expressions do. */
  condition(expr: Expr, checked: boolean): Condition {
    return new Condition(expr, checked, this);
  }

  columnsIn(expr: Expr): number[] {
    return columnsOf([expr]).map((column) => this.positionOf(column));
  }

  positionOf({ id }: ColumnRef): number {
    return this.#columnPositions.get(id) ?? -1;
  }

  inputOf(column: ColumnRef, path: readonly string[]): number {
    return this.#inputPositions.get(pathKey({ column, path })) ?? -1;
  }

  lookUp(facts: KnownFacts): Facts {
    return (column, path) => facts[this.inputOf(column, path)];
  }
}
