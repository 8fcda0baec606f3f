/**
 * For an object that is made for each file, and of which the first few hundred wait while the work is weighed. V8 would
 * conclude that all from that literal live long, and leave them and what they hold to a full collection. It draws no such
 * conclusion about a copy.
 */
export function young<T extends object>(literal: T): T {
  return { ...literal };
}
