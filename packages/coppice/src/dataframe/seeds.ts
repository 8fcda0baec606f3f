import { atOnce, nameKey, scalarFunction } from '@coppice/core';
import { isValue, nodesOf, type SyntaxNode } from './plans/syntax.ts';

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
  const parents = new Map<unknown, object[]>(nodes.map((node) => [node, []]));
  for (const node of nodes) for (const part of Object.values(node)) parents.get(part)?.push(node);
  const unseeded = new Set<unknown>(nodes.filter(isUnseeded));
  for (const node of nodes.flatMap(nodesUnderRandomKeys)) unseeded.delete(node);
  const onTheWay = new Set(unseeded);
  for (const node of onTheWay) for (const parent of parents.get(node) ?? []) onTheWay.add(parent);

  const copies: object[] = [];
  const copyOf = <Node extends object>(node: Node): Node => {
    const seed = unseeded.has(node) && { seed: newSeed() };
    const copy = Object.assign(Array.isArray(node) ? [] : {}, node, seed);
    copies.push(copy);
    return copy;
  };
  const root = copyOf(tree);
  for (const copy of copies) {
    for (const [key, part] of Object.entries(copy)) if (onTheWay.has(part)) Reflect.set(copy, key, copyOf(part));
  }
  return root;
}
