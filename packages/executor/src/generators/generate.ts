import {
  asList,
  type Batch,
  type ColumnRef,
  compileExprs,
  constantVector,
  INT,
  type ListVector,
  newBytes,
  newInt32s,
  ownBatch,
  type Ranges,
  type Settings,
  type Stride,
  take,
  type Vector,
  withNulls,
} from '@coppice/core';
import { type GenerateExec, generatedColumns } from '@coppice/planner';
import { allPairs, countPairs, type Pairs, pairsOf } from '../joins/pairs.ts';
import type { Step } from '../pipeline/steps.ts';

type GenerateSpec = Omit<GenerateExec, 'input'>;

/** Stands for the element of a row that has none, and stays all the same. */
const MISSING = -1;

/** Repeats each row for every element of its array. */
export function generateStep(
  spec: GenerateSpec,
  layout: readonly ColumnRef[],
  settings: Settings,
  stride: Stride,
): Step {
  const generated = new Set(generatedColumns(spec).map(({ id }) => id));
  const carried = spec.output.filter(({ id }) => !generated.has(id));
  const evaluate = compileExprs([...carried, spec.array], layout, settings);
  const positions = new Map(carried.map(({ id }, i) => [id, i]));

  const output = ({ columns }: Batch, lists: ListVector, pairs: Pairs): Batch => {
    const columnOf = ({ id }: ColumnRef): Vector => {
      const position = positions.get(id);
      if (position !== undefined) return take(columns[position], pairs.probe);
      return id === spec.element.id ? elementsOf(lists, pairs, spec.outer) : positionsOf(lists, pairs, spec.outer);
    };
    return { length: pairs.probe.length, columns: spec.output.map(columnOf) };
  };

  function* inPieces(rows: Batch, count: number): Generator<Batch> {
    const lists = asList(rows.columns[carried.length]);
    for (const pairs of pairsOf(elementRanges(lists, spec.outer), count, (left) => stride.take(left)))
      yield output(rows, lists, pairs);
  }

  return (batch) => {
    const rows = { length: batch.length, columns: evaluate(batch) };
    const lists = asList(rows.columns[carried.length]);
    const ranges = elementRanges(lists, spec.outer);
    const count = countPairs(ranges);
    // The pieces are made after the scratch memory of this batch is gone.
    return stride.takesAll(count) ? output(rows, lists, allPairs(ranges, count)) : inPieces(ownBatch(rows), count);
  };
}

function elementRanges(lists: ListVector, outer: boolean): Ranges {
  const { length, valid } = lists;
  if (valid === null && !outer) return lists;
  const [starts, ends] = [newInt32s(length), newInt32s(length)];
  for (let row = 0; row < length; row++) {
    const isEmpty = (valid !== null && valid[row] === 0) || lists.starts[row] === lists.ends[row];
    starts[row] = isEmpty ? MISSING : lists.starts[row];
    ends[row] = isEmpty ? MISSING + Number(outer) : lists.ends[row];
  }
  return { starts, ends };
}

function elementsOf({ elements }: ListVector, { build }: Pairs, outer: boolean): Vector {
  if (elements.length === 0) return constantVector(elements.type, null, build.length);
  if (!outer) return take(elements, build);
  const rows = newInt32s(build.length);
  for (let row = 0; row < rows.length; row++) rows[row] = Math.max(0, build[row]);
  return withNulls(take(elements, rows), presence(build));
}

function positionsOf({ starts }: ListVector, { probe, build }: Pairs, outer: boolean): Vector {
  const values = newInt32s(build.length);
  for (let row = 0; row < values.length; row++) values[row] = build[row] - starts[probe[row]];
  return { kind: 'int32', type: INT, length: values.length, valid: outer ? presence(build) : null, values };
}

function presence(elements: Int32Array): Uint8Array {
  const valid = newBytes(elements.length);
  for (let row = 0; row < valid.length; row++) valid[row] = Number(elements[row] !== MISSING);
  return valid;
}
