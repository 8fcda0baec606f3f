import { atOnce, nameKey, scalarFunction } from '@coppice/core';
import { isValue, nodesOf, type SyntaxNode, withReplaced } from './plans/syntax.ts';

/** As wide as a number allows, since two equal seeds would repeat every UUID. */
export function newSeed(): number {
  return Math.floor(Math.random() * Number.MAX_SAFE_INTEGER);
}

/** Whether the next argument of a call with so many would be its seed. */
export function lacksSeed(name: string, argumentCount: number): boolean {
  return Object.keys(scalarFunction(nameKey(name))?.params ?? {})[argumentCount] === 'seed';
}

export function isUnseeded(node: SyntaxNode): boolean {
  if (node.kind === 'sample') return node.unit === 'percent' && node.seed === undefined;
  return node.kind === 'call' && node.seed === undefined && lacksSeed(node.name.text, node.args.length);
}

/** A select item finds its key by being the same expression, which with a seed of its own it would not be. */
function nodesUnderRandomKeys(node: SyntaxNode): SyntaxNode[] {
  const keys = 'groupBy' in node && node.groupBy ? atOnce(nodesOf(node.groupBy)) : [];
  return keys.some(isUnseeded) ? atOnce(nodesOf(node)) : [];
}

/** A copy of a tree whose random calls and samples have seeds. A column that stands in it twice gets two, as in Spark. */
export function withSeeds<Tree extends object>(tree: Tree): Tree {
  const nodes = atOnce(nodesOf(tree, { skips: isValue }));
  const grouped = new Set(nodes.flatMap(nodesUnderRandomKeys));
  const unseeded = nodes.filter((node) => isUnseeded(node) && !grouped.has(node));
  return withReplaced(tree, unseeded, (node) => ({ ...node, seed: newSeed() }));
}
