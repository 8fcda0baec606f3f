import { atOnce, type EvalContext, type Expr, mapEachInSteps, type Steps } from '@coppice/core';
import { alternativesOf } from './alternatives.ts';
import type { Facts, Verdict } from './facts.ts';
import { compilePrunerInSteps, type Pruner } from './pruner.ts';

/** A pruner that is compiled when first needed. A caller that can pause prepares it before then. */
export class LazyPruner {
  readonly #predicate: Expr;
  readonly #context: EvalContext;
  /** The predicate holds where any of them does. */
  #parts: readonly Pruner[] | undefined;

  constructor(predicate: Expr, context: EvalContext) {
    this.#predicate = predicate;
    this.#context = context;
  }

  *prepare(): Steps<readonly Pruner[]> {
    const context = this.#context;
    this.#parts ??= yield* mapEachInSteps(alternativesOf(this.#predicate, context), (part) =>
      compilePrunerInSteps(part, context),
    );
    return this.#parts;
  }

  judge(facts: Facts): Verdict {
    return this.#parts?.length === 1 ? this.#parts[0](facts) : atOnce(this.judgeInSteps(facts));
  }

  *judgeInSteps(facts: Facts): Steps<Verdict> {
    let verdict: Verdict = 'none';
    for (const part of this.#parts ?? (yield* this.prepare())) {
      const ofPart = part(facts);
      yield;
      if (ofPart === 'all') return ofPart;
      if (ofPart === 'some') verdict = ofPart;
    }
    return verdict;
  }
}
