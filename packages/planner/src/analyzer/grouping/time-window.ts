import { nameKey, type Steps } from '@coppice/core';
import type { CallSyntax, Expression } from '@coppice/sql';
import type { QueryContext } from '../context.ts';
import { lateralView } from '../generators/table-functions.ts';
import type { Selection } from '../queries/select.ts';
import type { Source } from '../scope.ts';
import { wording } from '../wording.ts';

/**
 * Unlike other generators, `window(...)` runs before grouping. It adds a column named `window` to the input,
 * which takes the place of the call among the keys and in the select list.
 */
export function* withTimeWindow(
  source: Source,
  selection: Selection,
  context: QueryContext,
): Steps<[Source, Selection]> {
  const { list, groupBy } = selection;
  const keys = groupBy?.filter((key) => key.kind !== 'groupingSets') ?? [];
  const call = groupBy && [...keys, ...list.items].map(windowCallIn).find(Boolean);
  if (!call) return [source, selection];

  const { name, span } = call;
  const replaced = (syntax: Expression): Expression => {
    if (syntax.kind === 'alias' || syntax.kind === 'field') return { ...syntax, input: replaced(syntax.input) };
    return syntax.kind === 'call' && wording(syntax) === wording(call) ? { kind: 'name', parts: [name], span } : syntax;
  };
  return [
    yield* lateralView(source, { kind: 'lateralView', outer: false, call, columns: [], span }, context),
    {
      ...selection,
      list: { ...list, items: list.items.map(replaced) },
      groupBy: groupBy.map((key) => (key.kind === 'groupingSets' ? key : replaced(key))),
    },
  ];
}

function windowCallIn(syntax: Expression): CallSyntax | undefined {
  if (syntax.kind === 'alias' || syntax.kind === 'field') return windowCallIn(syntax.input);
  return syntax.kind === 'call' && nameKey(syntax.name.text) === 'window' ? syntax : undefined;
}
