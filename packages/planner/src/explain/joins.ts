import type { Join, JoinSide, JoinType } from '../logical/plan.ts';
import { canBroadcast } from '../physical/joins/method.ts';
import type { JoinExec, JoinMethod, JoinStrategy } from '../physical/plan.ts';
import type { JoinProfile } from '../physical/profile.ts';
import { bracketed, type Phrases } from './phrases.ts';
import { type Wording, worded } from './wording.ts';

const TYPE_NAMES: Readonly<Record<JoinType, string>> = {
  inner: 'Inner',
  left: 'LeftOuter',
  right: 'RightOuter',
  full: 'FullOuter',
  semi: 'LeftSemi',
  anti: 'LeftAnti',
  single: 'LeftSingle',
  mark: 'ExistenceJoin',
};

export function joinTypeText({ type, mark }: Pick<Join, 'type' | 'mark'>, phrases: Phrases): string {
  return mark
    ? `${TYPE_NAMES[type]}(${phrases.exprs(mark.test ? [mark.column, mark.test] : [mark.column]).join(', ')})`
    : TYPE_NAMES[type];
}

const STRATEGY_NAMES: Readonly<Record<JoinStrategy, string>> = {
  broadcastHash: 'BroadcastHashJoin',
  shuffledHash: 'ShuffledHashJoin',
  sortMerge: 'SortMergeJoin',
  nestedLoop: 'BroadcastNestedLoopJoin',
};

function keysOf({ keys, markKey }: JoinExec, side: JoinSide, phrases: Phrases): string[] {
  return [...keys, ...(markKey ? [markKey] : [])].map(
    (key) => phrases.expr(key[side]) + (key.nullSafe ? ' (null-safe)' : ''),
  );
}

/** After a run, `run` has the method that was really used. */
export function joinWording(join: JoinExec, phrases: Phrases, run?: JoinProfile): Wording {
  const { strategy, build }: JoinMethod = run ?? join;
  const [left, right] = [keysOf(join, 'left', phrases), keysOf(join, 'right', phrases)];
  const type = joinTypeText(join, phrases);
  const side = strategy === 'sortMerge' ? [] : [build === 'left' ? 'BuildLeft' : 'BuildRight'];
  const condition = join.condition && phrases.expr(join.condition);
  const parts = strategy === 'nestedLoop' ? [...side, type] : [bracketed(left), bracketed(right), type, ...side];
  const properties = {
    ...(strategy !== 'nestedLoop' && { [`Left keys [${left.length}]`]: left, [`Right keys [${right.length}]`]: right }),
    'Join type': [type, ...side].join(' '),
    'Join condition': condition ?? 'None',
    ...(join.buckets && { Buckets: `${join.buckets.count}, joined one by one` }),
  };
  const wording = worded(
    STRATEGY_NAMES[strategy],
    ` ${[...parts, ...(condition ? [condition] : []), ...(join.buckets ? ['bucket by bucket'] : [])].join(', ')}`,
    properties,
  );
  return { ...wording, verdict: join.verdict, ...adaptationOf(join, run) };
}

function adaptationOf(planned: JoinMethod, run: JoinProfile | undefined): Pick<Wording, 'adaptation'> {
  if (run?.skipped) return { adaptation: `the ${run.skipped} side was not run, because the other was empty.` };
  if (run?.strategy === 'shuffledHash' && planned.strategy === 'broadcastHash')
    return { adaptation: `the ${planned.build} side turned out too large to broadcast within memoryLimit.` };
  if (run && run.strategy !== planned.strategy)
    return { adaptation: `the ${run.build} side turned out small enough to broadcast.` };
  return run && run.build !== planned.build
    ? { adaptation: `the ${run.build} side turned out to have fewer rows.` }
    : {};
}

/** What is done to one side's rows before they are joined, in order. */
export function preparations(join: JoinExec, side: JoinSide, phrases: Phrases, run?: JoinProfile): Wording[] {
  const { strategy, build }: JoinMethod = run ?? join;
  const keys = keysOf(join, side, phrases);
  const step = (name: string, Arguments: string): Wording => worded(name, ` ${Arguments}`, { Arguments });
  switch (strategy) {
    case 'broadcastHash':
      return side === build ? [step('BroadcastExchange', `HashedRelationBroadcastMode(${keys.join(', ')})`)] : [];
    case 'nestedLoop':
      return side === build && canBroadcast(join.type, build)
        ? [step('BroadcastExchange', 'IdentityBroadcastMode')]
        : [];
    case 'shuffledHash':
    case 'sortMerge': {
      const exchange = step('Exchange', `hashpartitioning(${[...keys, join.partitions].join(', ')})`);
      const sort = step('Sort', bracketed(keys.map((key) => `${key} ASC NULLS FIRST`)));
      return [...(join.buckets ? [] : [exchange]), ...(strategy === 'sortMerge' ? [sort] : [])];
    }
  }
}
