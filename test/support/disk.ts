import { writableStorageFor } from '../../packages/storage/src/index.ts';
import { LocalStorage } from '../../packages/storage/src/local/local-storage.ts';
import { WritableLocalStorage } from '../../packages/storage/src/local/local-writes.ts';

/** A method replaced on one of these changes what every query, or every write, calls. */
export const readersDisk = LocalStorage.prototype;
export const writersDisk = WritableLocalStorage.prototype;

const names = [readersDisk, writersDisk].flatMap(Object.getOwnPropertyNames).filter((name) => name !== 'constructor');
const untouched = writableStorageFor('/');
for (const name of names) {
  // Each gets a method of its own, so that replacing one leaves the others alone.
  untouched[name] = writersDisk[name];
  writersDisk[name] = untouched[name];
}

export function restoreWriters() {
  for (const name of names) writersDisk[name] = untouched[name];
}

/** The methods as they are with nothing replaced. */
export const REAL = Object.fromEntries(names.map((name) => [name, untouched[name].bind(untouched)]));
