import type { ColumnRef } from '../expressions/expr.ts';
import { withScratch } from '../memory/scratch.ts';
import { BOOLEAN } from '../types/data-type.ts';
import {
  boolVector,
  constantVector,
  type DictionaryVector,
  dictionaryVector,
  type FlatVector,
  type Selection,
  type Vector,
} from '../vectors/vector.ts';
import { DICTIONARY_TO_BATCH } from './apply.ts';
import { Frame } from './frame.ts';
import { rowsWhere } from './select.ts';

/** Gives the rows of a frame that pass. */
export type Select = (frame: Frame) => Selection;

/**
 * Decides all of a filter on one column once for each entry of its dictionary, so that rows are looked at only once.
 * The filter must be deterministic and unable to fail, since no row need use an entry.
 */
export function throughDictionary(column: ColumnRef, select: Select): Select {
  let cached: { readonly dictionary: FlatVector; readonly verdicts: FlatVector } | undefined;
  let passesNull: boolean | undefined;
  const selectIn = (vector: Vector): Selection => select(new Frame(vector.length, () => vector));

  function verdictsFor({ dictionary, length }: DictionaryVector): FlatVector | undefined {
    if (cached?.dictionary === dictionary) return cached.verdicts;
    if (dictionary.length > DICTIONARY_TO_BATCH * length) return undefined;
    const passes = new Uint8Array(dictionary.length);
    withScratch(() => {
      const entries = selectIn(dictionary);
      for (let i = 0; i < entries.length; i++) passes[entries[i]] = 1;
    });
    cached = { dictionary, verdicts: boolVector(BOOLEAN, null, passes) };
    return cached.verdicts;
  }

  return (frame) => {
    const vector = frame.column(column);
    if (vector.kind !== 'dictionary') return select(frame);
    passesNull ??= selectIn(constantVector(column.type, null, 1)).length > 0;
    const verdicts = passesNull && vector.valid !== null ? undefined : verdictsFor(vector);
    return verdicts ? rowsWhere(dictionaryVector(verdicts, vector.valid, vector.codes)) : select(frame);
  };
}
