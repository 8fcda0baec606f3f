/**
 * Whether a part of a pipeline calls a function that a connection registered. A closure cannot be sent to a worker,
 * so that part runs on the calling thread. Any field of any operator may hold an expression, so all are searched.
 */
export function callsRegistered(part: unknown): boolean {
  if (typeof part !== 'object' || part === null || ArrayBuffer.isView(part)) return false;
  if ('kind' in part && part.kind === 'call' && 'definition' in part) return true;
  return Object.values(part).some(callsRegistered);
}
