import { isDeepStrictEqual } from 'node:util';
import type { Steps } from '@coppice/core';
import { getManyValues, type Many, none } from 'stream-chain/defs.js';
import { Assembler } from 'stream-json/core/assembler.js';
import { jsonParser, type Token } from 'stream-json/core/parser.js';

/** `none` tells it that the text has ended, which its declaration leaves out. */
type Tokenizer = (text: string | typeof none) => Many<Token> | typeof none;

const BYTES_PER_STEP = 16 * 1024;

/**
 * Parses UTF-8 of any length. An integer that a double would round becomes a bigint.
 * Bytes that are not JSON throw a `SyntaxError`, as does a key with two different values.
 */
export function* parseJson(bytes: Uint8Array): Steps<unknown> {
  const reader = new JsonReader(bytes);
  try {
    yield* reader.readUpTo(bytes.length, BYTES_PER_STEP);
    return reader.end();
  } catch (cause) {
    const place = yield* placeOfFault(bytes, reader.position);
    throw new SyntaxError(`its JSON is broken ${place} (${cause instanceof Error ? cause.message : cause})`, { cause });
  }
}

/** The tokenizer names no place, so the slice that it refused is given to another a byte at a time. */
function* placeOfFault(bytes: Uint8Array, accepted: number): Steps<string> {
  const reader = new JsonReader(bytes);
  try {
    yield* reader.readUpTo(accepted, BYTES_PER_STEP);
    yield* reader.readUpTo(bytes.length, 1);
    return `at its end, after ${bytes.length} bytes`;
  } catch {
    return `near byte ${reader.position}`;
  }
}

class JsonReader {
  /** How many bytes have been accepted. */
  position = 0;
  readonly #bytes: Uint8Array;
  readonly #decoder = new TextDecoder();
  readonly #tokenize = jsonParser({ streamValues: false }) as Tokenizer;
  readonly #assembler = new ExactAssembler({ reviver: unlessContradicted });

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  *readUpTo(end: number, bytesPerStep: number): Steps<void> {
    while (this.position < end) {
      const slice = this.#bytes.subarray(this.position, Math.min(end, this.position + bytesPerStep));
      this.#feed(this.#decoder.decode(slice, { stream: true }));
      this.position += slice.length;
      yield;
    }
  }

  end(): unknown {
    this.#feed(this.#decoder.decode());
    this.#feed(none);
    return this.#assembler.current;
  }

  #feed(text: string | typeof none): void {
    const tokens = this.#tokenize(text);
    if (tokens !== none) for (const token of getManyValues(tokens)) this.#assembler.consume(token);
  }
}

class ExactAssembler extends Assembler {
  override numberValue(digits: string): void {
    const number = Number(digits);
    const exact: unknown = Number.isSafeInteger(number) || /[.e]/i.test(digits) ? number : BigInt(digits);
    // Whatever its declaration says, this stores a value of any type as it is.
    this.stringValue(exact as string);
  }
}

function unlessContradicted(this: Readonly<Record<string, unknown>>, key: string, value: unknown): unknown {
  if (Object.hasOwn(this, key) && !isDeepStrictEqual(this[key], value))
    throw new Error(`the key ${JSON.stringify(key)} has two values`);
  return value;
}
