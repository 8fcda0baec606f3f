/** Every node of a tree, each after its inputs. */
export function inputsFirst<T>(root: T, inputsOf: (node: T) => readonly T[]): T[] {
  const nodes: T[] = [];
  const visit = (node: T): void => {
    inputsOf(node).forEach(visit);
    nodes.push(node);
  };
  visit(root);
  return nodes;
}
