import { BOOLEAN, INT, STRING } from '../../types/data-type.ts';
import { asBytes } from '../../vectors/narrowing.ts';
import { callText, optionText } from '../call-text.ts';
import { type ScalarFunction, scalar } from '../definition.ts';
import { defaulted, optional, TEXT_OR_BINARY } from '../signature.ts';
import { CHARACTERS_PER_ELEMENT } from '../work.ts';
import { characterCount, offsetAfter, positionAt, type Text } from './characters.ts';
import { characterCounts, rangeSizes } from './utf8-kernels.ts';

function locate(part: string, text: string, start: number): number {
  if (start < 1) return 0;
  return part === '' ? 1 : positionAt(text, text.indexOf(part, offsetAfter(text, start - 1)));
}

function editDistance(from: string, to: string): number {
  const target = [...to];
  const costs = Int32Array.from({ length: target.length + 1 }, (_, i) => i);
  for (const char of from) {
    let diagonal = costs[0]++;
    for (let i = 1; i <= target.length; i++) {
      const best = Math.min(costs[i] + 1, costs[i - 1] + 1, diagonal + Number(char !== target[i - 1]));
      diagonal = costs[i];
      costs[i] = best;
    }
  }
  return costs[target.length];
}

function passesLuhn(text: string): boolean {
  if (!/^\d+$/.test(text)) return false;
  const terms = [...text].reverse().map((digit, i) => Number(digit) * (1 + (i % 2)));
  return terms.reduce((sum, term) => sum + (term > 9 ? term - 9 : term), 0) % 10 === 0;
}

const COUNTS = { returns: INT, nulls: 'exactly', total: true } as const;

export const MEASURING: readonly ScalarFunction[] = [
  scalar({
    ...COUNTS,
    name: 'length',
    aliases: ['len', 'char_length', 'character_length'],
    summary: 'The number of characters in a text, or of bytes in a binary value.',
    params: { text: TEXT_OR_BINARY },
    row: (text: Text) => (typeof text === 'string' ? characterCount(text) : text.length),
    vector: ([texts]) => (texts.type.kind === 'binary' ? rangeSizes : characterCounts)(asBytes(texts)),
  }),
  scalar({
    ...COUNTS,
    name: 'octet_length',
    summary: 'The number of bytes, with text as UTF-8.',
    params: { text: TEXT_OR_BINARY },
    row: (text: Text) => Buffer.byteLength(text),
    vector: ([texts]) => rangeSizes(asBytes(texts)),
  }),
  scalar({
    ...COUNTS,
    name: 'bit_length',
    summary: 'The number of bits, with text as UTF-8.',
    params: { text: TEXT_OR_BINARY },
    row: (text: Text) => 8 * Buffer.byteLength(text),
  }),
  scalar({
    ...COUNTS,
    name: 'instr',
    summary: 'Where a part first occurs in the text, counted from 1, or 0.',
    params: { text: STRING, part: STRING },
    row: (text: string, part: string) => locate(part, text, 1),
  }),
  scalar({
    ...COUNTS,
    name: 'locate',
    aliases: ['position'],
    summary: 'Where a part first occurs in the text at or after a position, counted from 1, or 0.',
    params: { part: STRING, text: STRING, start: defaulted(INT, 1) },
    nulls: 'handled',
    row(part: string | null, text: string | null, start: number | null) {
      if (start === null) return 0;
      return part === null || text === null ? null : locate(part, text, start);
    },
  }),
  scalar({
    ...COUNTS,
    name: 'find_in_set',
    summary: 'The place of an item in a comma-separated list, counted from 1, or 0.',
    params: { item: STRING, list: STRING },
    row: (item: string, list: string) => list.split(',').indexOf(item) + 1,
  }),
  scalar({
    ...COUNTS,
    name: 'levenshtein',
    summary: 'The fewest one-character edits that turn one text into another, or -1 if that is above a limit.',
    params: { from: STRING, to: STRING, limit: optional(INT) },
    planText: ([from, to, limit]) => callText('levenshtein', [from, to, optionText(limit)]),
    // It compares each character with each.
    work: ([from, to], sizeOf) =>
      from.kind === 'literal' || to.kind === 'literal' ? CHARACTERS_PER_ELEMENT * sizeOf(from) * sizeOf(to) : Infinity,
    row(from: string, to: string, limit: number = Infinity) {
      const distance = editDistance(from, to);
      return distance > limit ? -1 : distance;
    },
  }),
  scalar({
    name: 'luhn_check',
    summary: 'Whether the text is a run of digits with a right Luhn checksum, as a card number is.',
    params: { digits: STRING },
    returns: BOOLEAN,
    nulls: 'exactly',
    total: true,
    row: passesLuhn,
  }),
];
