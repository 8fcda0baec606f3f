import type { Steps } from '@coppice/core';

const ITEMS_PER_PIECE = 256;

/** What `stringify` would give for an object, in pieces, since a member of it may list a million things. */
export function* jsonPieces(document: object, stringify: (value: unknown) => string): Steps<Buffer[]> {
  const pieces: Buffer[] = [];
  const put = (text: string): unknown => pieces.push(Buffer.from(text));
  const members = Object.entries(document).filter(([, value]) => value !== undefined);
  put('{');
  for (const [index, [key, value]] of members.entries()) {
    put(`${index > 0 ? ',' : ''}${stringify(key)}:`);
    if (!Array.isArray(value)) {
      put(stringify(value));
      continue;
    }
    put('[');
    for (let at = 0; at < value.length; at += ITEMS_PER_PIECE) {
      put(`${at > 0 ? ',' : ''}${stringify(value.slice(at, at + ITEMS_PER_PIECE)).slice(1, -1)}`);
      yield;
    }
    put(']');
  }
  put('}');
  return pieces;
}
