import { atOnce, canFail, type Expr, type Steps, type Stride, strideFor } from '@coppice/core';
import type { Verdict } from '../pruner/facts.ts';
import { type ColumnPath, prunerInputs } from '../pruner/inputs.ts';
import { LazyPruner } from '../pruner/lazy-pruner.ts';
import type { KnownFacts, ScanShape } from './shape.ts';

type Positions = Pick<Condition, 'columns' | 'inputs' | 'probed'>;

/** A conjunct that a scan skips with. A scan may have thousands, so each is looked into only when first needed. */
export class Condition {
  readonly expr: Expr;
  /** Whether rows must be checked against it. Otherwise the other conditions imply it. */
  readonly checked: boolean;
  readonly #shape: ScanShape;
  readonly #pruner: LazyPruner;
  #positions: Positions | undefined;
  #canFail: boolean | undefined;
  #stride: Stride | undefined;

  constructor(expr: Expr, checked: boolean, shape: ScanShape) {
    this.expr = expr;
    this.checked = checked;
    this.#shape = shape;
    this.#pruner = new LazyPruner(expr, shape.settings);
  }

  get canFail(): boolean {
    this.#canFail ??= canFail(this.expr);
    return this.#canFail;
  }

  /** Positions in the scan's `columns`. */
  get columns(): readonly number[] {
    return this.#locate().columns;
  }

  /** Positions in the scan's `inputs`. */
  get inputs(): readonly number[] {
    return this.#locate().inputs;
  }

  /** Those of its inputs for which a bloom filter could decide it. */
  get probed(): readonly number[] {
    return this.#locate().probed;
  }

  /** Does beforehand, with pauses, what its first use would. */
  *prepare(): Steps<void> {
    this.#positions ??= yield* positionsIn(this.#shape, this.expr);
    yield;
    yield* this.#pruner.prepare();
  }

  judge(facts: KnownFacts): Verdict {
    return this.#pruner.judge(this.#shape.lookUp(facts));
  }

  judgeInSteps(facts: KnownFacts): Steps<Verdict> {
    return this.#pruner.judgeInSteps(this.#shape.lookUp(facts));
  }

  /** How many entries of a dictionary to judge at once. */
  stride(): Stride {
    this.#stride ??= strideFor(this.expr);
    return this.#stride;
  }

  #locate(): Positions {
    this.#positions ??= atOnce(positionsIn(this.#shape, this.expr));
    return this.#positions;
  }
}

function* positionsIn(shape: ScanShape, expr: Expr): Steps<Positions> {
  const inputs = yield* prunerInputs(expr);
  const positionOf = ({ column, path }: ColumnPath): number => shape.inputOf(column, path);
  return {
    columns: [...new Set(inputs.map(({ column }) => shape.positionOf(column)))],
    inputs: inputs.map(positionOf),
    probed: inputs.filter((input) => input.bloomMayHelp).map(positionOf),
  };
}
