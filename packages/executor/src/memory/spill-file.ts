import { closeSync, openSync, readSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CoppiceError, cancelled } from '@coppice/core';
import { diskError, resolveLocation } from '@coppice/storage';
import { createSpillFolder, prepareSpillRoot, removeSpillFolder } from './spill-folder.ts';

/** Where some bytes were put. */
export interface FilePlace {
  readonly path: string;
  readonly position: number;
}

/** A query's temporary file, made when first needed. Only the calling thread writes it. */
export class SpillFile {
  readonly #root: string | undefined;
  #opening: Promise<{ path: string; handle: FileHandle }> | undefined;
  #folder: string | undefined;
  #size = 0;
  #isRemoved = false;

  /** `roots` has commas between its folders, as Spark's setting does. */
  constructor(roots: string | undefined) {
    const choices = roots?.split(',');
    this.#root = choices?.[Math.floor(Math.random() * choices.length)].trim();
  }

  async append(bytes: Uint8Array): Promise<FilePlace> {
    if (this.#isRemoved) throw cancelled(undefined);
    const position = this.#size;
    this.#size += bytes.length;
    const root = resolveLocation(this.#root ?? tmpdir());
    try {
      this.#opening ??= this.#open(root);
      const { path, handle } = await this.#opening;
      await writeAll(handle, bytes, position);
      return { path, position };
    } catch (error) {
      throw spillError(error, 'spill to', root);
    }
  }

  /** The names go at once. Freeing the blocks takes longer, and happens off this thread as the file is closed. */
  remove(): void {
    if (this.#isRemoved) return;
    this.#isRemoved = true;
    this.#removeFolder();
    void Promise.allSettled([this.#opening?.then(({ handle }) => handle.close())]).then(() => this.#removeFolder());
  }

  async #open(root: string): Promise<{ path: string; handle: FileHandle }> {
    await prepareSpillRoot(root);
    if (this.#isRemoved) throw cancelled(undefined);
    this.#folder = createSpillFolder(root);
    const path = join(this.#folder, 'rows');
    return { path, handle: await open(path, 'wx', 0o600) };
  }

  #removeFolder(): void {
    if (this.#folder !== undefined) removeSpillFolder(this.#folder);
  }
}

/** A disk that fills up takes part of a write, and reports the error only to the next. */
async function writeAll(handle: FileHandle, bytes: Uint8Array, position: number): Promise<void> {
  for (let done = 0; done < bytes.length; )
    done += (await handle.write(bytes, done, bytes.length - done, position + done)).bytesWritten;
}

/** Fills an array from a position, and returns it. */
type Fill = (bytes: Uint8Array, position: number) => Uint8Array;

/** Reads through a descriptor of this thread's own, which does not outlive the work. */
export function readingSpill<Result>({ path, position }: FilePlace, work: (fill: Fill) => Result): Result {
  let descriptor: number | undefined;
  try {
    const file = openSync(path, 'r');
    descriptor = file;
    return work((bytes, at) => {
      for (let done = 0; done < bytes.length; ) {
        const count = readSync(file, bytes, done, bytes.length - done, position + at + done);
        if (count === 0) throw new Error('it was cut short');
        done += count;
      }
      return bytes;
    });
  } catch (error) {
    throw spillError(error, 'read the spilled rows in', path);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function spillError(error: unknown, action: string, path: string): CoppiceError {
  if (error instanceof CoppiceError) return error;
  const hint = 'Set spark.local.dir to a writable folder with room, which nothing else cleans, or raise memoryLimit.';
  return new CoppiceError({ ...diskError(error, action, path).details, hint }, { cause: error });
}
