import { MessageChannel, receiveMessageOnPort } from 'node:worker_threads';
import { internalError } from '@coppice/core';

/** Plain data outside this thread's heap, kept as messages that have not been received. Shared memory is not copied. */
export class Shelf<Key> {
  readonly #channel = new MessageChannel();
  /** In the order of the messages. */
  readonly #keys: Key[] = [];

  get size(): number {
    return this.#keys.length;
  }

  put(key: Key, data: unknown): void {
    this.#channel.port1.postMessage(data);
    this.#keys.push(key);
  }

  /** Those that lie before it move to the back, so taking them in order is quickest. */
  take(key: Key): unknown {
    for (let ahead = this.#keys.indexOf(key); ahead >= 0; ahead--) {
      const [first] = this.#keys.splice(0, 1);
      const data: unknown = receiveMessageOnPort(this.#channel.port2)?.message;
      if (ahead === 0) return data;
      this.put(first, data);
    }
    throw internalError('What was asked of a shelf is not on it.');
  }

  close(): void {
    this.#channel.port2.close();
  }
}
