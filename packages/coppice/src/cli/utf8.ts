import { CoppiceError } from '@coppice/core';

const DECODER = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** A script's text. With U+FFFD in place of its accents, it would give wrong answers and write corrupt text. */
export function utf8Text(bytes: Uint8Array, source: string): string {
  // ASCII in UTF-16 without a byte order mark is valid UTF-8, with a NUL in each character.
  if (bytes.subarray(0, 2).includes(0)) throw notUtf8(source);
  try {
    return DECODER.decode(bytes);
  } catch {
    throw notUtf8(source);
  }
}

function notUtf8(source: string): CoppiceError {
  const message = `The script ${source} is not UTF-8. It may be UTF-16 or Windows-1252.`;
  return new CoppiceError({ code: 'INVALID_ARGUMENT', message, hint: 'Save it as UTF-8.' });
}
