import {
  constantVector,
  kernelBytes,
  kernelInt32s,
  kernels,
  type Selection,
  take,
  type Validity,
  type Vector,
  vectorOf,
} from '@coppice/core';
import { check } from '../errors.ts';
import type { BoundColumn, BoundLeaf, BoundList, BoundStruct } from '../schema/bind.ts';
import type { Entries } from './page-cursor.ts';
import { spread } from './spread.ts';

/**
 * Which entries of a leaf stand for one value of an enclosing column: those that repeat at no deeper list, and that
 * are defined at least as far as the nearest list around the column having an element.
 */
interface Slots {
  readonly count: number;
  readonly repetition: number;
  readonly definition: number;
}

type EntriesOf = (leaf: BoundLeaf) => Entries;

const DISAGREE = 'its levels disagree with the number of rows';

/** Builds all `rows` rows of a column, or the selected ones, from the levels and values of its leaves. */
export function assemble(column: BoundColumn, rows: number, entriesOf: EntriesOf, selection?: Selection): Vector {
  const slots = { count: rows, repetition: 0, definition: 0 };
  if (column.kind === 'leaf') return leafVector(column, slots, entriesOf(column), selection);
  const vector = vectorAt(column, slots, entriesOf);
  return selection ? take(vector, selection) : vector;
}

/** The default of a field that the file lacks, which is NULL all the same where its struct is. */
function defaultsOf(field: BoundColumn, { count }: Slots, valid: Uint8Array | null): Vector | undefined {
  if (field.kind !== 'absent' || field.value === undefined) return undefined;
  const { type, value } = field;
  return vectorOf(
    type,
    Array.from({ length: count }, (_, slot) => (valid?.[slot] === 0 ? null : value)),
  );
}

function vectorAt(column: BoundColumn, slots: Slots, entriesOf: EntriesOf): Vector {
  if (column.kind === 'absent' || slots.count === 0) return constantVector(column.type, null, slots.count);
  if (column.kind === 'leaf') return leafVector(column, slots, entriesOf(column));
  const entries = entriesOf(column.witness);
  const common = { type: column.type, length: slots.count };
  if (column.kind === 'struct') {
    const valid = fillsSlots(entries, slots, column.witness) ? null : shapeOf(column, slots, entries).valid;
    return {
      kind: 'struct',
      ...common,
      valid,
      fields: column.fields.map((field) => defaultsOf(field, slots, valid) ?? vectorAt(field, slots, entriesOf)),
    };
  }
  const { valid, offsets } = shapeOf(column, slots, entries);
  const inner = { count: offsets[slots.count], repetition: slots.repetition + 1, definition: column.presentAt + 1 };
  const elements = vectorAt(column.element, inner, entriesOf);
  return {
    kind: 'list',
    ...common,
    valid,
    elements,
    starts: offsets.subarray(0, slots.count),
    ends: offsets.subarray(1),
  };
}

function leafVector(
  leaf: BoundLeaf,
  slots: Slots,
  { count, definitions, values }: Entries,
  selection?: Selection,
): Vector {
  if (!values) return constantVector(leaf.type, null, selection?.length ?? slots.count);
  if (!definitions) {
    check(count === slots.count, DISAGREE);
    return selection ? take(values, selection) : values;
  }
  const flags = kernelBytes(count);
  const { maxDefinitionLevel } = leaf;
  const found = kernels().markValues(
    definitions.byteOffset,
    count,
    slots.definition,
    maxDefinitionLevel,
    flags.byteOffset,
  );
  check(found === slots.count, DISAGREE);
  // The entries without a value may all be empty lists, and not NULLs.
  if (found === values.length) return selection ? take(values, selection) : values;
  return spread(values, flags.subarray(0, found), selection);
}

/** For each slot, whether it is present, and how many list elements come before it. */
function shapeOf(
  { presentAt, witness }: BoundStruct | BoundList,
  slots: Slots,
  { count, definitions, repetitions }: Entries,
): { valid: Validity; offsets: Int32Array } {
  const [valid, offsets] = [kernelBytes(count), kernelInt32s(count + 1)];
  const found = kernels().shapeLevels(
    (definitions ?? kernelBytes(count).fill(witness.maxDefinitionLevel)).byteOffset,
    (repetitions ?? kernelBytes(count).fill(0)).byteOffset,
    count,
    slots.definition,
    slots.repetition,
    presentAt,
    valid.byteOffset,
    offsets.byteOffset,
  );
  check(found === slots.count, DISAGREE);
  const present = valid.subarray(0, found);
  return { valid: present.includes(0) ? present : null, offsets: offsets.subarray(0, found + 1) };
}

/** Whether the entries are one value for each slot, so that no struct around them is NULL. */
function fillsSlots({ count, definitions }: Entries, slots: Slots, witness: BoundLeaf): boolean {
  return !definitions && count === slots.count && witness.maxRepetitionLevel === slots.repetition;
}
