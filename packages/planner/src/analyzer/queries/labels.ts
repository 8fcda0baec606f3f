import { nameKey } from '@coppice/core';
import { type Origin, Scope } from '../scope.ts';

// A label marks the columns of one DataFrame, by which `df.col` finds them after later steps.

export function withLabel({ bindings, hidden }: Scope, label: number): Scope {
  const names = bindings.map(({ name }) => name);
  const marked = bindings.map((binding, position) => ({
    ...binding,
    origins: [...(binding.origins ?? []), { label, names, position }],
  }));
  return new Scope(marked, 'columns', hidden);
}

/** With `names`, the other columns still answer to the label one by one, but not to its star. */
export function withoutLabel(scope: Scope, label: number, names?: readonly string[]): Scope {
  const listed = names && new Set(names.map(nameKey));
  return scope.map((binding) => {
    const remains = (origin: Origin): Origin | [] => {
      if (origin.label !== label) return origin;
      return listed && !listed.has(nameKey(binding.name)) ? { ...origin, position: undefined } : [];
    };
    return { ...binding, origins: binding.origins?.flatMap(remains) };
  });
}
