export { isAllowed } from './confinement.ts';
export * from './journal/entry.ts';
export * from './journal/journal.ts';
export * from './journal/journal-writer.ts';
export { diskError } from './local/errors.ts';
export * from './paths.ts';
export * from './storage.ts';
export * from './storage-for.ts';
export * from './writable-storage-for.ts';
