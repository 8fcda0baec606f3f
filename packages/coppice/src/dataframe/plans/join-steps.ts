import { atOnce, nameKey } from '@coppice/core';
import type { BinarySyntax, Expression, Join, NameSyntax } from '@coppice/sql';
import { type Lineage, newLabel, type Operation, type Step } from './lineage.ts';
import { nodesOf, withReplaced } from './syntax.ts';

// Where one side of a join was made from the other, both have that DataFrame's columns, and `df.col` could mean either.

type JoinOperation = Extract<Operation, { kind: 'join' }>;

/** A join, and the steps that its sides take first. */
export interface JoinSteps {
  readonly left: readonly Step[];
  readonly right: readonly Step[];
  readonly join: Omit<Join, 'right'>;
}

/**
 * - `a.col('k') = a.col('k')` compares the left side's `k` with the right side's, as in Spark.
 * - A condition that also names another DataFrame, as `a.col('boss') = b.col('id')` does, tells the sides apart.
 *   There, and after the join, `a.col` is of the side that is `a` itself.
 * - Otherwise that holds only for its star and for the names that the join is on, and the rest are ambiguous.
 *   Taking one side for `a.col('boss') = a.col('id')` would make a filter of it, and a cross join of the join.
 */
export function joinSteps(operation: JoinOperation): JoinSteps {
  const { input, other } = operation;
  const [left, right] = [newLabel(), newLabel()];
  const across = (pair: Pair): Pair => ({
    ...pair,
    left: { ...pair.left, label: left },
    right: { ...pair.right, label: right },
  });
  const join = withReplaced(operation.join, pairsAcross(operation), across);

  const named = atOnce(nodesOf(join)).flatMap((node) => (node.kind === 'name' ? (node.label ?? []) : []));
  const keys = join.using?.map(({ text }) => text) ?? [];
  const namesBesides = ({ label }: Lineage): boolean =>
    input !== other && named.some((each) => ![label, left, right].includes(each));
  const apartFrom = (side: Lineage): Step => ({
    kind: 'unlabel',
    label: side.label,
    names: namesBesides(side) ? undefined : keys,
  });
  // Only the left side comes out of a semi or anti join, so it gives way only for the sake of the condition.
  const isFilter = join.type === 'semi' || join.type === 'anti';
  const givesWay = input !== other && (!isFilter || (named.includes(other.label) && namesBesides(other)));
  return {
    left: [{ kind: 'label', label: left }, ...(givesWay ? [apartFrom(other)] : [])],
    right: [{ kind: 'label', label: right }, apartFrom(input)],
    join,
  };
}

type Pair = BinarySyntax & Readonly<Record<'left' | 'right', NameSyntax>>;

/** Between DataFrames that have nothing in common, Spark too compares such a column with itself. */
function pairsAcross({ input, other, join }: JoinOperation): Pair[] {
  const pairs = atOnce(nodesOf(join))
    .filter((node) => node.kind === 'binary')
    .filter(isPair);
  if (pairs.length === 0) return [];
  const [left, right] = [input, other].map(labelsBehind);
  if (![...left].some((label) => right.has(label))) return [];
  return pairs.filter(({ left: { label } }) => left.has(label) || right.has(label));
}

const EQUALITIES: readonly string[] = ['=', '<=>', '<>'];

function isPair(node: BinarySyntax): node is Pair {
  const [left, right] = [node.left, node.right].map(identityOf);
  return EQUALITIES.includes(node.operator) && left !== undefined && left === right;
}

function identityOf(operand: Expression): string | undefined {
  if (operand.kind !== 'name' || operand.label === undefined) return undefined;
  return JSON.stringify([operand.label, operand.parts.map(({ text }) => nameKey(text))]);
}

/** Of a DataFrame, and of all that it was made from. */
function labelsBehind(last: Lineage): Set<number | undefined> {
  const lineages = new Set([last]);
  for (const { operation } of lineages) {
    if ('input' in operation) lineages.add(operation.input);
    if ('other' in operation) lineages.add(operation.other);
  }
  return new Set([...lineages].map(({ label }) => label));
}
