import { forEachInSteps, type Steps, sumInSteps } from '@coppice/core';

/** `Buffer.concat`, for the many pieces of a file that lists a table's files. */
export function* joinBytes(pieces: readonly Buffer[]): Steps<Buffer> {
  const bytes = Buffer.allocUnsafe(yield* sumInSteps(pieces, ({ length }) => length));
  let filled = 0;
  yield* forEachInSteps(pieces, (piece) => {
    filled += piece.copy(bytes, filled);
  });
  return bytes;
}
