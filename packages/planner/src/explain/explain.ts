import { atOnce, type Steps, typeName } from '@coppice/core';
import type { FilterReason } from '../classify/filter-lists.ts';
import { outputOf, type Plan } from '../logical/plan.ts';
import { inputsThroughScans, planInputs } from '../logical/tree.ts';
import type { PruningVerdict } from '../physical/dynamic-filter.ts';
import { inputsFirst } from '../physical/inputs-first.ts';
import { operatorsOf } from '../physical/plan.ts';
import type { QueryProfile, RequestCounters } from '../physical/profile.ts';
import type { QueryPlan } from '../plan-query.ts';
import { logicalTree } from './logical-text.ts';
import { describeOperators, type OperatorDescription, propertyLines } from './operators.ts';
import { bracketed, Phrases } from './phrases.ts';
import { dynamicFilterText, type ScanDescription } from './scans.ts';
import { drawTree } from './tree-text.ts';

export type ExplainMode = 'simple' | 'formatted' | 'extended';

export interface ExplainedPlan {
  readonly plan: OperatorDescription;
  readonly scans: readonly ScanDescription[];
  /** For each join, its operator's id and name, and whether it prunes. */
  readonly joins: readonly ({ readonly id: number; readonly name: string } & PruningVerdict)[];
  /** The rules that changed the plan, in the order in which they first did. */
  readonly rules: readonly string[];
}

/** The simple plan without column ids, which all shift when a table gains a column. */
export function stablePlanText(query: QueryPlan): string {
  return `${simplePlan(atOnce(describeOperators(query, undefined, { ids: false }))).join('\n')}\n`;
}

/** Text and JSON. With a profile, each operator also shows what it did. `scans` are those of `describeScans`. */
export function* explainInSteps(
  query: QueryPlan,
  scans: readonly ScanDescription[],
  mode: ExplainMode,
  profile?: QueryProfile,
): Steps<{ text: string; json(): ExplainedPlan }> {
  const root = yield* describeOperators(query, profile);
  return { text: yield* textOf(query, root, mode), json: () => jsonOf(query, root, scans) };
}

function* textOf(query: QueryPlan, root: OperatorDescription, mode: ExplainMode): Steps<string> {
  const logical = mode === 'extended' ? yield* logicalSections(query) : [];
  yield;
  const physical = mode === 'formatted' ? [...formattedPlan(root), ...subqueries(query, root)] : simplePlan(root);
  yield;
  return [...logical, '== Physical Plan ==', ...physical, ''].join('\n');
}

function jsonOf({ trace }: QueryPlan, plan: OperatorDescription, scans: readonly ScanDescription[]): ExplainedPlan {
  const joins = inputsFirst(plan, inputsOf).flatMap(({ id, name, verdict }) =>
    verdict ? [{ id, name, ...verdict }] : [],
  );
  return { plan, scans, joins, rules: distinctRules(trace) };
}

function distinctRules(trace: QueryPlan['trace']): string[] {
  return [...new Set(trace.map(({ rule }) => rule))];
}

function* logicalSections({ analyzed, optimized, shared, trace, context }: QueryPlan): Steps<string[]> {
  const optimizedInputs = (plan: Plan): Plan[] => {
    const query = plan.kind === 'scan' && plan.table.common && shared.get(plan.table.common);
    return query ? [query.plan] : planInputs(plan);
  };
  const treeOf = (plan: Plan, inputs: typeof planInputs): Steps<string[]> =>
    new Phrases(context).inSteps((phrases) => logicalTree(plan, phrases, inputs));
  const schema = outputOf(analyzed).map(({ name, type }) => `${name}: ${typeName(type)}`);
  const rules = [...new Set(trace.map(({ batch }) => batch))].map(
    (name) => `${name}: ${distinctRules(trace.filter(({ batch }) => batch === name)).join(', ')}`,
  );
  return [
    ['== Analyzed Logical Plan ==', schema.join(', '), ...(yield* treeOf(analyzed, inputsThroughScans))],
    ['== Optimized Logical Plan ==', ...(yield* treeOf(optimized, optimizedInputs))],
    ['== Optimizer Rules ==', ...(rules.length > 0 ? rules : ['No rule changed the plan.'])],
  ].flatMap((section) => [...section, '']);
}

function inputsOf({ inputs }: OperatorDescription): readonly OperatorDescription[] {
  return inputs;
}

function simplePlan(root: OperatorDescription): string[] {
  return drawTree(root, (operator) => [operator.summary, ...remarks(operator)], inputsOf);
}

function formattedPlan(root: OperatorDescription): string[] {
  const counted = (label: string, columns: readonly string[]): string =>
    `${label} [${columns.length}]: ${bracketed(columns)}`;
  const details = (operator: OperatorDescription): string[] => [
    '',
    `(${operator.id}) ${operator.name}`,
    counted('Output', operator.output),
    ...operator.inputs.map(({ output }) => counted('Input', output)),
    ...propertyLines(operator.properties),
    ...remarks(operator),
  ];
  return [...outline(root), '', ...inputsFirst(root, inputsOf).flatMap(details)];
}

function outline(root: OperatorDescription): string[] {
  return drawTree(root, ({ name, id }) => [`${name} (${id})`], inputsOf);
}

/** For each dynamic filter, the part of the plan that gives it its values. That part runs once, for the join too. */
function subqueries({ physical, context }: QueryPlan, root: OperatorDescription): string[] {
  const described = new Map(inputsFirst(root, inputsOf).map((operator) => [operator.id, operator]));
  const sections = operatorsOf(physical).flatMap((join) => {
    const source = join.kind === 'join' && described.get(join[join.first].id);
    if (!source) return [];
    return join.dynamicFilters.flatMap((filter) => [
      '',
      `Subquery:${filter.id} Hosting operator id = ${filter.scan} Hosting Expression = ${dynamicFilterText(filter, context, { ids: true })}`,
      ...outline(source),
    ]);
  });
  return sections.length > 0 ? ['', '===== Subqueries =====', ...sections] : [];
}

function remarks(operator: OperatorDescription): string[] {
  const { reasons = [], rows, milliseconds = 0, spilledBytes, funnel, verdict, adaptation } = operator;
  return [
    ...(verdict ? [`Pruning: ${verdict.prunes ? 'yes' : 'no'}. ${verdict.reason}`] : []),
    ...(verdict?.beyondSpark ? [`Beyond Spark: ${verdict.beyondSpark}`] : []),
    ...(adaptation ? [`Adapted: ${adaptation}`] : []),
    ...reasons.flatMap(reasonLines),
    ...(rows === undefined
      ? []
      : [`Actual: ${number(rows)} ${rows === 1 ? 'row' : 'rows'} in ${milliseconds.toFixed(1)} ms`]),
    ...(spilledBytes ? [`Spilled: ${number(spilledBytes)} bytes`] : []),
    ...(funnel ? funnelLines(funnel) : []),
  ];
}

/** Partition and pushed filters did what their author hoped, so the text explains only the others. */
function reasonLines({ kind, filter, reason, rewrite }: FilterReason): string[] {
  if (kind === 'partition' || kind === 'pushed') return [];
  return [`${kind} ${filter}: ${reason}`, ...(rewrite ? [`  To prune in any engine, write: ${rewrite}`] : [])];
}

function funnelLines(funnel: NonNullable<OperatorDescription['funnel']>): string[] {
  const fromFooters =
    funnel.rowGroupsFromMetadata > 0 ? `, ${number(funnel.rowGroupsFromMetadata)} answered by footers` : '';
  return [
    `Directories: ${number(funnel.directoriesListed)} listed, ${number(funnel.directoriesPruned)} pruned`,
    `Files: ${number(funnel.filesRead)} opened`,
    `Row groups: ${number(funnel.rowGroupsRead)} read, ${number(funnel.rowGroupsSkipped)} skipped${fromFooters}`,
    `Pages: ${number(funnel.pagesRead)} read, ${number(funnel.pagesSkipped)} skipped`,
    `Rows: ${number(funnel.rowsRead)} read, ${number(funnel.rowsOut)} kept`,
    `Bytes: ${number(funnel.bytesRead)} read`,
    ...(funnel.requests ? [requestsLine(funnel.requests)] : []),
    ...funnel.notes.map((note) => `Note: ${note}`),
  ];
}

function requestsLine({ list, get, head, retries, bytes }: RequestCounters): string {
  const kinds = `${number(list)} LIST, ${number(get)} GET, ${number(head)} HEAD`;
  return `Requests: ${kinds}, ${number(retries)} retried, ${number(bytes)} bytes received`;
}

function number(count: number): string {
  return count.toLocaleString('en-US');
}
