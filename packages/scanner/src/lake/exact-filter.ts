import {
  allRows,
  awaited,
  type Batch,
  type ColumnRef,
  compilePredicate,
  type Expr,
  mapEachInSteps,
  noSteps,
  type Selection,
  SlowCall,
  type Steps,
  vectorValues,
  withScratch,
} from '@coppice/core';
import { alternativesOf } from '../pruner/alternatives.ts';
import type { LakeEnvironment } from './types.ts';

type Select = (batch: Batch, within: Selection) => Selection;

/** Evaluates a predicate on partition values without a long step, however many its terms or slow its calls. */
export class ExactFilter {
  readonly #predicate: Expr;
  readonly #layout: readonly ColumnRef[];
  readonly #environment: LakeEnvironment;
  #alternatives: readonly Select[] | undefined;

  constructor(predicate: Expr, layout: readonly ColumnRef[], environment: LakeEnvironment) {
    this.#predicate = predicate;
    this.#layout = layout;
    this.#environment = environment;
  }

  /** Whether it is true on each row. */
  *test(batch: Batch): Steps<boolean[]> {
    const { computeElsewhere } = this.#environment;
    try {
      return yield* this.#testHere(batch);
    } catch (error) {
      if (!(error instanceof SlowCall && computeElsewhere)) throw error;
      return vectorValues(yield* awaited(computeElsewhere(this.#predicate, this.#layout, batch))).map(Boolean);
    }
  }

  *#testHere(batch: Batch): Steps<boolean[]> {
    const { settings } = this.#environment;
    this.#alternatives ??= yield* mapEachInSteps(alternativesOf(this.#predicate, settings), (part) =>
      noSteps(compilePredicate(part, this.#layout, settings)),
    );
    const holds = new Array<boolean>(batch.length).fill(false);
    for (const select of this.#alternatives) {
      withScratch(() => {
        // As in one OR, a later term never sees a row that an earlier one has accepted.
        const open = allRows(batch.length).filter((row) => !holds[row]);
        for (const row of select(batch, open)) holds[row] = true;
      });
      yield;
    }
    return holds;
  }
}
