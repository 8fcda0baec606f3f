import { MessageChannel, receiveMessageOnPort } from 'node:worker_threads';
import { internalError } from '@coppice/core';

/** Shared buffers that no object on this thread refers to, kept as messages that have not been received. */
export class Shelf<Key> {
  readonly #channel = new MessageChannel();
  /** In the order of the messages. */
  readonly #keys: Key[] = [];

  get size(): number {
    return this.#keys.length;
  }

  put(key: Key, buffer: SharedArrayBuffer): void {
    this.#channel.port1.postMessage(buffer);
    this.#keys.push(key);
  }

  /** Those that lie before it move to the back, at a few microseconds each. */
  take(key: Key): SharedArrayBuffer {
    for (let ahead = this.#keys.indexOf(key); ahead >= 0; ahead--) {
      const [first] = this.#keys.splice(0, 1);
      const buffer: SharedArrayBuffer = receiveMessageOnPort(this.#channel.port2)?.message;
      if (ahead === 0) return buffer;
      this.put(first, buffer);
    }
    throw internalError('What was asked of a shelf is not on it.');
  }

  close(): void {
    this.#channel.port2.close();
  }
}
