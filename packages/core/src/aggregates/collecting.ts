import { typeMismatch } from '../coercion/mismatch.ts';
import { cast } from '../expressions/build.ts';
import type { AggregateCall, Expr } from '../expressions/expr.ts';
import { firstType } from '../functions/definition.ts';
import { ANY, optional, TEXT_OR_BINARY } from '../functions/signature.ts';
import { newBytes } from '../memory/scratch.ts';
import { arrayType, type DataType, isOrderable } from '../types/data-type.ts';
import { adjacentRanges } from '../vectors/build.ts';
import { concat } from '../vectors/concat.ts';
import { asBytes } from '../vectors/narrowing.ts';
import type { ListVector, Vector } from '../vectors/vector.ts';
import { type Accumulator, adapted, type GroupedRows, groupIdsOf, presentRows } from './accumulator.ts';
import { CollectedRows, listsByGroup } from './accumulators/collected-rows.ts';
import { type AggregateFunction, aggregate, constantAt } from './definition.ts';

/** Each group's list of the values of the first input that are not NULL. */
export function collector(
  { args }: AggregateCall,
  finish: (lists: ListVector) => Vector = (lists) => lists,
): Accumulator {
  const collected = new CollectedRows([args[0].type], (rows, groupCount) =>
    finish(listsByGroup(rows.columns[0], groupIdsOf(rows), groupCount)),
  );
  const input = (rows: GroupedRows): GroupedRows => presentRows({ ...rows, columns: rows.columns.slice(0, 1) });
  return adapted(collected, { input });
}

function joined(lists: ListVector, type: DataType, delimiter: Uint8Array): Vector {
  const { length, starts, ends } = lists;
  const items = asBytes(concat(type, [lists.elements]));
  const valid = Uint8Array.from(starts, (start, group) => (start < ends[group] ? 1 : 0));
  const sizeOf = (group: number): number =>
    items.ends[ends[group] - 1] - items.starts[starts[group]] + (ends[group] - starts[group] - 1) * delimiter.length;
  const ranges = adjacentRanges(length, (group) => (valid[group] ? sizeOf(group) : 0));
  const bytes = newBytes(ranges.ends.at(-1) ?? 0);
  for (let group = 0, at = 0; group < length; group++) {
    for (let item = starts[group]; item < ends[group]; item++) {
      if (item > starts[group]) for (let i = 0; i < delimiter.length; i++) bytes[at++] = delimiter[i];
      for (let i = items.starts[item]; i < items.ends[item]; i++) bytes[at++] = items.bytes[i];
    }
  }
  return { kind: 'bytes', type, length, valid, bytes, ...ranges };
}

export const COLLECTING: readonly AggregateFunction[] = [
  aggregate({
    name: 'collect_list',
    aliases: ['array_agg'],
    summary: 'An array of the values that are not NULL.',
    params: { value: ANY },
    returns: ([value]) => arrayType(value.type),
    orderSensitive: true,
    neverNull: true,
    largeState: true,
    accumulator: (call) => collector(call),
  }),
  aggregate({
    name: 'collect_set',
    summary: 'An array of the distinct values that are not NULL.',
    params: { value: ANY },
    check([value]: readonly Expr[]): void {
      if (isOrderable(value.type)) return;
      throw typeMismatch('UNSUPPORTED_INPUT_TYPE', 'collect_set cannot compare maps.', 'Collect their map_entries.');
    },
    returns: ([value]) => arrayType(value.type),
    orderSensitive: true,
    neverNull: true,
    repeats: 'removed',
    largeState: true,
    accumulator: (call) => collector(call),
  }),
  aggregate({
    name: 'listagg',
    aliases: ['string_agg'],
    summary: 'The values that are not NULL, joined by the delimiter, in the order of WITHIN GROUP.',
    params: { value: TEXT_OR_BINARY, delimiter: optional(TEXT_OR_BINARY) },
    unify: (args) => args.map((arg) => cast(arg, args[0].type)),
    constants: ['delimiter'],
    withinGroup: { role: 'sort' },
    returns: firstType,
    orderSensitive: true,
    largeState: true,
    accumulator(call: AggregateCall): Accumulator {
      const delimiter = constantAt(call.args, 1) ?? '';
      const bytes = delimiter instanceof Uint8Array ? delimiter : Buffer.from(String(delimiter));
      return collector(call, (lists) => joined(lists, call.type, bytes));
    },
  }),
];
