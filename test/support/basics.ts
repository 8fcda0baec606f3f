// Helpers that need none of the engine's source, which a test of the built package would load in vain.
import { fileURLToPath } from 'node:url';

export const projectPath = (relative: string) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));
export const corpusLake = (name: string) => projectPath(`test/conformance/lakes/${name}`);
export const range = (length, make = (i) => i) => Array.from({ length }, (_, i) => make(i));

/** Sends even the smallest table to the workers. */
export const ON_WORKERS = { threads: 2, config: { 'coppice.parallel.threshold': '0' } };

/** The error that a promise rejects with. */
export const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('It was expected to fail.')),
    (error) => error,
  );

/** A table's rows before and after an overwrite. They share one partition. */
export const OLD = [
  [1, 'a'],
  [2, 'b'],
];
export const NEW = [
  [3, 'b'],
  [4, 'c'],
];
