import { allOf, mapEachInSteps, mapInSteps, type Steps } from '@coppice/core';
import { filterBy } from '../../logical/build.ts';
import { estimateOf } from '../../logical/estimate.ts';
import type { Plan } from '../../logical/plan.ts';
import { isEquality } from '../facts/equal-terms.ts';
import { type Edge, type JoinGraph, type Members, type Relation, shapeOf } from './join-graph.ts';

/** Some relations of a graph, joined. */
export interface JoinTree extends Relation {
  readonly shape: string;
  /** The graph's edges that touch these relations and have yet to be applied. */
  readonly open: readonly Edge[];
}

/** Joins a graph's relations greedily, and crosses two of them only when no condition can join any two. */
export function* orderJoins({ relations, edges }: JoinGraph): Steps<JoinTree> {
  let trees: JoinTree[] = yield* mapInSteps(relations, (relation) => ({
    ...relation,
    shape: String(relation.members),
    open: edges.filter(({ members }) => (members & relation.members) !== 0n),
  }));
  while (trees.length > 1) {
    const grown = yield* growAll(trees);
    trees = grown.length < trees.length ? grown : withOneCrossed(grown);
  }
  return trees[0];
}

/** The largest tree takes in all that it can reach, then the largest of what is left does, and so on. */
function* growAll(trees: readonly JoinTree[]): Steps<JoinTree[]> {
  const waiting = new Set([...trees].sort((a, b) => rowsOf(b) - rowsOf(a)));
  const grown: JoinTree[] = [];
  for (const spine of waiting) {
    waiting.delete(spine);
    yield* joinSubDimensions(spine, waiting);
    grown.push(yield* grow(spine, waiting));
  }
  return grown;
}

/** Takes from `waiting` one tree after another that a condition joins, each time the one that leaves the fewest rows. */
function* grow(spine: JoinTree, waiting: Set<JoinTree>): Steps<JoinTree> {
  for (let tree = spine; ; yield) {
    let best: { next: JoinTree; rows: number } | undefined;
    for (const next of waiting) {
      const edges = edgesBetween(tree, next);
      if (edges.length === 0) continue;
      // Estimating against the bare spine ranks them the same, at a cost that does not grow with the tree.
      const { rows } = estimateOf(joinOf(spine, next, edges));
      if (!best || rows < best.rows || (rows === best.rows && rowsOf(next) < rowsOf(best.next))) best = { next, rows };
    }
    if (!best) return tree;
    waiting.delete(best.next);
    tree = joined(tree, best.next);
  }
}

/** Joins to each dimension those that the spine reaches only through it, where that is less than the spine would carry. */
function* joinSubDimensions(spine: JoinTree, waiting: Set<JoinTree>): Steps<void> {
  const children = new Map<JoinTree, JoinTree[]>([[spine, []]]);
  for (const [parent, found] of children) {
    for (const tree of waiting) {
      if (children.has(tree) || !edgesBetween(parent, tree).some(({ conjunct }) => isEquality(conjunct))) continue;
      found.push(tree);
      children.set(tree, []);
    }
    yield;
  }
  function* absorb(dimension: JoinTree, carried: number): Steps<JoinTree> {
    const own = yield* mapEachInSteps(children.get(dimension) ?? [], (child) => absorb(child, carried));
    // A hint is meant for the dimension's join to the spine.
    if (dimension.hint) return dimension;
    const rowsWith = (child: JoinTree): number => rowsOf(joined(dimension, child));
    const smaller = new Set(own.filter((child) => rowsWith(child) <= carried));
    if (smaller.size === 0) return dimension;
    for (const tree of [dimension, ...smaller]) waiting.delete(tree);
    const tree = yield* grow(dimension, smaller);
    waiting.add(tree);
    return tree;
  }
  yield* mapEachInSteps(children.get(spine) ?? [], (dimension) => absorb(dimension, rowsOf(joined(spine, dimension))));
}

/** Crosses the two smallest trees, from among those that a condition waits for if there is one. */
function withOneCrossed(trees: readonly JoinTree[]): JoinTree[] {
  const ascending = [...trees].reverse().sort((a, b) => rowsOf(a) - rowsOf(b));
  const edge: Edge | undefined = ascending.flatMap(({ open }) => open)[0];
  const [right, left] = edge ? ascending.filter(({ open }) => open.includes(edge)) : ascending;
  return trees.flatMap((tree) => (tree === right ? [] : [tree === left ? joined(left, right) : tree]));
}

function edgesBetween(left: JoinTree, right: JoinTree): Edge[] {
  const outside = ~(left.members | right.members);
  return right.open.filter(({ members }) => (members & outside) === 0n);
}

function joined(left: JoinTree, right: JoinTree): JoinTree {
  const edges = edgesBetween(left, right);
  const open = new Set([...left.open, ...right.open]);
  for (const edge of edges) open.delete(edge);
  return {
    plan: joinOf(left, right, edges),
    members: left.members | right.members,
    shape: shapeOf(left.shape, right.shape),
    open: [...open].sort((a, b) => a.position - b.position),
  };
}

function joinOf(left: JoinTree, right: JoinTree, edges: readonly Edge[]): Plan {
  const isOnOneSide = (members: Members): boolean =>
    (members & left.members) === 0n || (members & right.members) === 0n;
  // From the first condition that cannot be a key here, they wait above the join, still in their order.
  const unready = edges.findIndex(({ keyInputs }) => !keyInputs.every(isOnOneSide));
  const conjuncts = edges.map(({ conjunct }) => conjunct);
  const above = unready < 0 ? [] : conjuncts.splice(unready);
  const hints = left.hint || right.hint ? { left: left.hint, right: right.hint } : undefined;
  return filterBy(above, {
    kind: 'join',
    type: 'inner',
    condition: allOf(conjuncts),
    hints,
    left: left.plan,
    right: right.plan,
  });
}

function rowsOf({ plan }: JoinTree): number {
  return estimateOf(plan).rows;
}
