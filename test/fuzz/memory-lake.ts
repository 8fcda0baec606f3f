import { CoppiceError, DEFAULT_SETTINGS } from '../../packages/core/src/index.ts';
import { FooterCache } from '../../packages/scanner/src/index.ts';

/** What a scan needs to read files that are in memory, by path. A million cases on disk would time the disk. */
export function memoryLake(files: Map<string, Uint8Array>, settings = {}) {
  const below = (directory: string) =>
    [...files.keys()]
      .filter((path) => path.startsWith(`${directory}/`))
      .map((path) => path.slice(directory.length + 1));
  const missing = (path: string) => new CoppiceError({ code: 'PATH_NOT_FOUND', message: `No ${path}.`, path });
  const storage = {
    async list(directory: string) {
      const steps = below(directory).map((path) => path.split('/'));
      if (steps.length === 0) throw missing(directory);
      const kinds = new Map(steps.map(([name, next]) => [name, next === undefined ? 'file' : 'directory']));
      return [...kinds].map(([name, kind]) => ({ name, kind }));
    },
    async stat(path: string) {
      if (files.has(path)) return { kind: 'file', size: files.get(path).length };
      return below(path).length > 0 ? { kind: 'directory', size: 0 } : undefined;
    },
    async open(path: string) {
      const bytes = files.get(path);
      if (!bytes) throw missing(path);
      const read = async (position: number, into: Uint8Array) => {
        const isWithin = Number.isInteger(position) && position >= 0 && position + into.length <= bytes.length;
        if (!isWithin) throw new RangeError('A read went outside its file.');
        into.set(bytes.subarray(position, position + into.length));
      };
      return { path, size: bytes.length, version: '', read, close() {} };
    },
  };
  return { storage, footers: new FooterCache(), settings: { ...DEFAULT_SETTINGS, ...settings } };
}
