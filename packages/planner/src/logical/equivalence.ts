import {
  allOf,
  anyOf,
  compare,
  conjunctsOf,
  disjunctsOf,
  type Expr,
  exprKey,
  filterInSteps,
  isDeterministic,
  MIRRORED,
  mapChildren,
  type Steps,
  sameExpr,
  sameType,
} from '@coppice/core';
import { fingerprintOf } from './fingerprint.ts';

/**
 * Whether they differ at most in the order of operands, as `1 < a` and `a > 1` do.
 * Two uses of `rand()` give different values, so a nondeterministic expression equals nothing, not even itself.
 */
export function sameMeaning(a: Expr, b: Expr): boolean {
  if (a.kind !== b.kind || fingerprintOf(a) !== fingerprintOf(b) || !isDeterministic(a)) return false;
  return sameExpr(a, b) || sameExpr(canonical(a), canonical(b));
}

/** Counts from 0, and holds only within the `Meanings` that gave it. */
export type Meaning = number;

interface Entry {
  readonly expr: Expr;
  readonly meaning: Meaning;
  /** An earlier one with the same fingerprint. */
  readonly rival: Entry | undefined;
}

/** Numbers expressions, alike where they mean the same. */
export class Meanings {
  readonly #entries = new Map<number, Entry>();
  readonly #isSame: typeof sameMeaning;
  #count = 0;

  constructor(exprs: readonly Expr[] = [], isSame: typeof sameMeaning = sameMeaning) {
    this.#isSame = isSame;
    for (const expr of exprs) this.of(expr);
  }

  /** Adds the meaning if it is new. */
  of(expr: Expr): Meaning {
    const fingerprint = fingerprintOf(expr);
    const rival = this.#entries.get(fingerprint);
    const known = this.#among(rival, expr);
    if (known !== undefined) return known;
    // What equals nothing would only lengthen every later search.
    if (!rival || this.#isSame(expr, expr)) this.#entries.set(fingerprint, { expr, meaning: this.#count, rival });
    return this.#count++;
  }

  /** Gives whether it was new. */
  add(expr: Expr): boolean {
    const next = this.#count;
    return this.of(expr) === next;
  }

  find(expr: Expr): Meaning | undefined {
    return this.#count === 0 ? undefined : this.#among(this.#entries.get(fingerprintOf(expr)), expr);
  }

  has(expr: Expr): boolean {
    return this.find(expr) !== undefined;
  }

  #among(first: Entry | undefined, expr: Expr): Meaning | undefined {
    for (let entry = first; entry; entry = entry.rival) if (this.#isSame(entry.expr, expr)) return entry.meaning;
    return undefined;
  }
}

/** The first expression of each meaning, leaving out the meanings of `known`. */
export function distinctExprs(exprs: readonly Expr[], known: readonly Expr[] = []): Expr[] {
  return exprs.filter(noveltyAmong(exprs, known));
}

export function distinctInSteps(exprs: readonly Expr[], known: readonly Expr[] = []): Steps<Expr[]> {
  return filterInSteps(exprs, noveltyAmong(exprs, known));
}

/** A test to put to each of `exprs` in turn. */
function noveltyAmong(exprs: readonly Expr[], known: readonly Expr[]): (expr: Expr) => boolean {
  // A repeat is of the same kind, so a long junction that has no rival is never walked.
  const counts = new Map<Expr['kind'], number>();
  for (const { kind } of exprs) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  const rivals = known.filter(({ kind }) => counts.has(kind));
  const isAlone = ({ kind }: Expr): boolean => counts.get(kind) === 1 && !rivals.some((rival) => rival.kind === kind);
  const seen = new Meanings(rivals);
  return (expr) => isAlone(expr) || seen.add(expr);
}

function canonical(expr: Expr): Expr {
  if (expr.kind === 'and') return allOf(sorted(conjunctsOf(expr).map(canonical)));
  if (expr.kind === 'or') return anyOf(sorted(disjunctsOf(expr).map(canonical)));
  const node = mapChildren(expr, canonical);
  if (node.kind === 'compare' && exprKey(node.left) > exprKey(node.right)) {
    return compare(MIRRORED[node.op], node.right, node.left);
  }
  if (node.kind !== 'call' || (node.name !== '+' && node.name !== '*')) return node;
  return sameType(node.args[0].type, node.args[1].type) ? { ...node, args: sorted(node.args) } : node;
}

function sorted(exprs: readonly Expr[]): Expr[] {
  return [...exprs].sort((a, b) => (exprKey(a) < exprKey(b) ? -1 : 1));
}
