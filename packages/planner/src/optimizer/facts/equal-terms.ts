import {
  type Comparison,
  canFail,
  type DataType,
  type Expr,
  isFloating,
  isFoldable,
  isNested,
  mapChildren,
  type Steps,
  sameType,
  someNode,
} from '@coppice/core';
import { exactly, type Implied, weakenInSteps } from '../../classify/weaken.ts';
import { type Meaning, Meanings, sameMeaning } from '../../logical/equivalence.ts';
import { columnPath, readsOnly } from '../../logical/predicates.ts';

const FACTS_PER_STEP = 64;

export function isEquality(expr: Expr): expr is Comparison {
  return expr.kind === 'compare' && (expr.op === '=' || expr.op === '<=>');
}

/** 0.0 equals -0.0, yet a function such as a cast can tell them apart. */
export function treatsEqualValuesAlike(fact: Expr, type: DataType): boolean {
  if (!isFloating(type) && !isNested(type)) return true;
  return !someNode(fact, maySeeSignOfZero);
}

export function maySeeSignOfZero(node: Expr): boolean {
  return node.kind === 'call' || (node.kind === 'cast' && !isFloating(node.type));
}

/** The groups of expressions that some facts make equal, directly or through others. */
export class EqualTerms {
  readonly #meanings = new Meanings();
  /** Leads from a term towards the one that stands for its group. */
  readonly #parents = new Map<Meaning, Meaning>();
  readonly #kinds = new Set<Expr['kind']>();

  constructor(facts: readonly Expr[]) {
    for (const { left, right } of facts.filter(isEquality)) {
      if (isFoldable(left) || isFoldable(right) || !sameType(left.type, right.type)) continue;
      const [from, to] = [this.#groupOf(right), this.#groupOf(left)];
      if (from !== to) this.#parents.set(from, to);
      this.#kinds.add(left.kind).add(right.kind);
    }
  }

  /**
   * What the facts say about the columns `ids` alone, once terms are replaced by the targets that equal them.
   * Nothing that can fail is given, since it would meet rows that the fact never did.
   */
  *restate(facts: readonly Expr[], targets: readonly Expr[], ids: ReadonlySet<number>): Steps<Expr[]> {
    const restated: Expr[] = [];
    for (const choice of this.#choices(targets)) {
      const ofLeaf = (leaf: Expr): Implied | undefined => {
        const replaced = this.#replaced(leaf, leaf, choice);
        return readsOnly(replaced, ids) && isInformative(replaced) && !canFail(replaced)
          ? exactly(replaced)
          : undefined;
      };
      for (const [i, fact] of facts.entries()) {
        const implied = yield* weakenInSteps(fact, ofLeaf);
        if (implied) restated.push(implied.expr);
        if ((i + 1) % FACTS_PER_STEP === 0) yield;
      }
    }
    return restated;
  }

  hasEqualPair(terms: readonly Expr[]): boolean {
    return this.#choices(terms).length > 1;
  }

  #groupOf(term: Expr): Meaning {
    let group = this.#meanings.of(term);
    for (let next = this.#parents.get(group); next !== undefined; next = this.#parents.get(group)) group = next;
    return group;
  }

  /** Ways to pick a target for each group, such that every target is picked at least once. */
  #choices(targets: readonly Expr[]): Map<Meaning, Expr>[] {
    const choices = [new Map<Meaning, Expr>()];
    for (const target of targets) {
      const group = this.#groupOf(target);
      const free = choices.find((choice) => !choice.has(group));
      if (free) free.set(group, target);
      else choices.push(new Map([[group, target]]));
    }
    return choices.map((choice) => new Map([...choices[0], ...choice]));
  }

  #replaced(node: Expr, leaf: Expr, choice: ReadonlyMap<Meaning, Expr>): Expr {
    const target = this.#kinds.has(node.kind) ? choice.get(this.#groupOf(node)) : undefined;
    if (target && treatsEqualValuesAlike(leaf, node.type)) return target;
    return mapChildren(node, (child) => this.#replaced(child, leaf, choice));
  }
}

/** An equality restates to `a = a`, and a null test of a computed value prunes nothing. */
function isInformative(fact: Expr): boolean {
  if (fact.kind === 'isNotNull') return columnPath(fact.input) !== undefined;
  return !isFoldable(fact) && !(isEquality(fact) && sameMeaning(fact.left, fact.right));
}
