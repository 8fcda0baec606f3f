import { fail } from './failure.ts';

// A small argument can ask for a vast result, as in repeat('x', 2e9). These refuse before any memory is spent.

const LONGEST_TEXT = 100_000_000;
export const LONGEST_ARRAY = 10_000_000;

export function checkTextLength(name: string, length: number): void {
  if (length <= LONGEST_TEXT) return;
  const message = `${name} would make a value of ${length} characters, and the limit is ${LONGEST_TEXT}.`;
  fail('EXCEED_LIMIT_LENGTH', message, 'Ask for a shorter result.');
}

export function checkArrayLength(name: string, length: number): void {
  if (length <= LONGEST_ARRAY) return;
  const message = `${name} would make an array of ${length} elements, and the limit is ${LONGEST_ARRAY}.`;
  fail('COLLECTION_SIZE_LIMIT_EXCEEDED.PARAMETER', message, 'Ask for fewer elements.');
}
