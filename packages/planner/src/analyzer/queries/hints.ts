import { nameKey } from '@coppice/core';
import type { Expression, Hint } from '@coppice/sql';
import type { Join, JoinHint } from '../../logical/plan.ts';

const STRATEGIES: ReadonlyMap<string, JoinHint> = new Map([
  ['broadcast', 'broadcast'],
  ['broadcastjoin', 'broadcast'],
  ['mapjoin', 'broadcast'],
  ['merge', 'merge'],
  ['shuffle_merge', 'merge'],
  ['mergejoin', 'merge'],
  ['shuffle_hash', 'shuffleHash'],
  ['shuffle_replicate_nl', 'nestedLoop'],
]);

export function isJoinHint(name: string): boolean {
  return STRATEGIES.has(nameKey(name));
}

/** The strategy of the first join hint that names a relation, by its alias or by the last parts of its name. */
export function hintFor(hints: readonly Hint[], relation: readonly string[]): JoinHint | undefined {
  const names = (arg: Expression): boolean => {
    const parts = arg.kind === 'name' ? arg.parts.map(({ text }) => text) : arg.kind === 'string' ? [arg.value] : [];
    const ending = relation.slice(-parts.length);
    return parts.length === ending.length && parts.every((part, i) => nameKey(part) === nameKey(ending[i]));
  };
  return firstStrategy(hints.filter(({ args }) => args.some(names)));
}

/** A join hint that names nothing is about the result of its own SELECT. */
export function hintForResult(hints: readonly Hint[]): JoinHint | undefined {
  return firstStrategy(hints.filter(({ args }) => args.length === 0));
}

function firstStrategy(hints: readonly Hint[]): JoinHint | undefined {
  return hints.map(({ name }) => STRATEGIES.get(nameKey(name.text))).find((strategy) => strategy !== undefined);
}

export function joinHints(left: JoinHint | undefined, right: JoinHint | undefined): Pick<Join, 'hints'> {
  return left || right ? { hints: { ...(left && { left }), ...(right && { right }) } } : {};
}
