import { typeMismatch } from '../../coercion/mismatch.ts';
import type { Compute } from '../../evaluator/compute.ts';
import { arrayType, BOOLEAN, INT, STRING } from '../../types/data-type.ts';
import type { Value } from '../../types/value.ts';
import { callText } from '../call-text.ts';
import type { Primitive, ScalarFunction } from '../definition.ts';
import { lastUsed } from '../last-used.ts';
import { checkTextLength } from '../limits.ts';
import { defaulted } from '../signature.ts';
import { type JavaPattern, javaPattern } from './java-pattern.ts';
import { allMatches, firstMatch, groupPlace, replacementParts, splitOn } from './matches.ts';
import { searchBacktracks, searchWork } from './search-work.ts';

/** Computes on a text and a pattern, which is translated once for as long as it stays the same. */
function withPattern(row: (text: string, pattern: JavaPattern, group: number) => Value): () => Compute {
  return () => {
    const patternOf = lastUsed(javaPattern);
    return { row: (text: string, pattern: string, group: number) => row(text, patternOf(pattern), group) };
  };
}

function groupText(match: RegExpExecArray, pattern: JavaPattern, group: number): string {
  return match[groupPlace(pattern, group)] ?? '';
}

function prepareReplace(): Compute {
  const [patternOf, partsOf] = [lastUsed(javaPattern), lastUsed(replacementParts)];
  const row = (text: string, source: string, replacement: string, position: number): string => {
    if (position < 1) throw typeMismatch('VALUE_OUT_OF_RANGE', `There is no position ${position}.`, 'Count from 1.');
    const pattern = patternOf(source);
    const start = position - 1;
    if (start > 0 && start >= text.length) return text;
    // Anchors see the rest of the text as if it were the whole.
    const tail = text.slice(start);
    let result = text.slice(0, start);
    let copied = 0;
    for (const match of allMatches(tail, pattern)) {
      result += tail.slice(copied, match.index);
      for (const part of partsOf(replacement, pattern)) result += typeof part === 'string' ? part : (match[part] ?? '');
      checkTextLength('regexp_replace', result.length);
      copied = match.index + match[0].length;
    }
    return result + tail.slice(copied);
  };
  return { row };
}

function prepareSplit(): Compute {
  // An empty pattern splits between characters, and not after the last.
  const patternOf = lastUsed((source: string) => javaPattern(source || '(?!\\z)'));
  return { row: (text: string, source: string, limit: number) => splitOn(text, patternOf(source), limit) };
}

const SEARCH = { text: STRING, pattern: STRING };

/** Its first arguments are those of `SEARCH`. */
function searching(entry: Primitive): Primitive {
  return {
    ...entry,
    work: (args) => searchWork(args.slice(0, 2)),
    backtracks: (args) => searchBacktracks(args.slice(0, 2)),
  };
}

export const REGEX: readonly ScalarFunction[] = [
  searching({
    name: 'rlike',
    aliases: ['regexp', 'regexp_like'],
    summary: 'Whether a regular expression matches anywhere in the text.',
    params: SEARCH,
    returns: BOOLEAN,
    nulls: 'exactly',
    planText: (args) => callText('RLIKE', args),
    columnName: (args, written) => callText(written.toUpperCase(), args),
    prepare: withPattern((text, { regex }) => text.search(regex) >= 0),
  }),
  searching({
    name: 'regexp_extract',
    summary: 'A group of the first match, or empty text.',
    params: { ...SEARCH, group: defaulted(INT, 1) },
    returns: STRING,
    nulls: 'exactly',
    prepare: withPattern((text, pattern, group) => {
      const match = firstMatch(text, pattern);
      return match ? groupText(match, pattern, group) : '';
    }),
  }),
  searching({
    name: 'regexp_extract_all',
    summary: 'A group of every match.',
    params: { ...SEARCH, group: defaulted(INT, 1) },
    returns: arrayType(STRING),
    nulls: 'exactly',
    prepare: withPattern((text, pattern, group) =>
      allMatches(text, pattern).map((match) => groupText(match, pattern, group)),
    ),
  }),
  searching({
    name: 'regexp_replace',
    summary: 'Replaces every match from a position on. In the replacement, $1 is the first group.',
    params: { ...SEARCH, replacement: STRING, position: defaulted(INT, 1) },
    returns: STRING,
    nulls: 'exactly',
    prepare: prepareReplace,
  }),
  searching({
    name: 'regexp_count',
    summary: 'The number of matches.',
    params: SEARCH,
    returns: INT,
    nulls: 'exactly',
    infersNotNull: false,
    planText: ([text, pattern]) => `size(regexp_extract_all(${text}, ${pattern}, 0), false)`,
    prepare: withPattern((text, pattern) => allMatches(text, pattern).length),
  }),
  searching({
    name: 'regexp_substr',
    summary: 'The first match, or NULL if there is none or it is empty.',
    params: SEARCH,
    returns: STRING,
    infersNotNull: false,
    prepare: withPattern((text, pattern) => firstMatch(text, pattern)?.[0] || null),
  }),
  searching({
    name: 'regexp_instr',
    summary: 'Where the first match begins, in UTF-16 units counted from 1, or 0. As in Spark, `group` has no effect.',
    params: { ...SEARCH, group: defaulted(INT, 0) },
    returns: INT,
    nulls: 'exactly',
    prepare: withPattern((text, { regex }) => text.search(regex) + 1),
  }),
  searching({
    name: 'split',
    summary: 'The pieces between the matches of a regular expression, and at most `limit` of them if that is positive.',
    params: { ...SEARCH, limit: defaulted(INT, -1) },
    returns: arrayType(STRING),
    nulls: 'exactly',
    prepare: prepareSplit,
  }),
];
