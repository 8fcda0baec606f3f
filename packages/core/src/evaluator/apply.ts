import { internalError } from '../errors/common.ts';
import { withoutScratch } from '../memory/scratch.ts';
import type { DataType } from '../types/data-type.ts';
import type { Value } from '../types/value.ts';
import { vectorOf } from '../vectors/build.ts';
import { own } from '../vectors/concat.ts';
import { valueAt, valueReader } from '../vectors/read.ts';
import { bothValid, flatten, take, withNulls } from '../vectors/take.ts';
import {
  constantVector,
  type DictionaryVector,
  type FlatVector,
  type Validity,
  type Vector,
} from '../vectors/vector.ts';
import type { LambdaCall, Operation } from './compute.ts';
import { type NarrowKernel, narrowKernel } from './narrow-loop.ts';

/** Computing on a dictionary pays while it is at most this many times as long as a batch, since later batches reuse it. */
export const DICTIONARY_TO_BATCH = 2;

/** Applies one operation to vectors by the cheapest way that their kinds allow. Functions, casts and comparisons all run here. */
export class Applier {
  readonly #operation: Operation;
  readonly #type: DataType;
  #narrow: NarrowKernel | undefined;
  /** The latest dictionary, the constants beside it, and the result for each of its entries unless one failed. */
  #cached: { readonly inputs: readonly unknown[]; readonly result: FlatVector | undefined } | undefined;

  constructor(operation: Operation, type: DataType) {
    this.#operation = operation;
    this.#type = type;
  }

  apply(args: readonly Vector[], length: number, lambdas: readonly LambdaCall[] = []): Vector {
    const { compute, propagatesNulls, deterministic } = this.#operation;
    const constants = args.filter((arg) => arg.kind === 'constant');
    if (length === 0 || (propagatesNulls && constants.some(({ value }) => value === null))) {
      return constantVector(this.#type, null, length);
    }
    if (deterministic && compute.row && constants.length === args.length) {
      const values = constants.map(({ value }) => value);
      if (!compute.vector || this.#type.kind !== 'array') return constantVector(this.#type, this.#row(values), length);
      // An array may be long, and its vector form boxes no element.
      const single = this.#onRows(
        constants.map((arg) => ({ ...arg, length: 1 })),
        1,
        lambdas,
      );
      return length === 1 ? single : constantVector(this.#type, valueAt(single, 0), length);
    }
    if (deterministic && propagatesNulls && lambdas.length === 0 && constants.length === args.length - 1) {
      const encoded = args.find((arg) => arg.kind === 'dictionary');
      const result = encoded && this.#throughDictionary(args, encoded);
      if (result) return result;
    }
    return this.#onRows(args, length, lambdas);
  }

  #throughDictionary(
    args: readonly Vector[],
    { dictionary, codes, valid, length }: DictionaryVector,
  ): Vector | undefined {
    const inputs = args.map((arg) => (arg.kind === 'constant' ? arg.value : dictionary));
    if (!this.#cached?.inputs.every((input, i) => Object.is(input, inputs[i]))) {
      if (dictionary.length > DICTIONARY_TO_BATCH * length) return undefined;
      this.#cached = { inputs, result: this.#onEntries(args, dictionary) };
    }
    const { result } = this.#cached;
    if (result === undefined) return undefined;
    if (result.valid !== null) return withNulls(take(result, codes), valid);
    return { kind: 'dictionary', type: this.#type, length, valid, codes, dictionary: result };
  }

  #onEntries(args: readonly Vector[], dictionary: FlatVector): FlatVector | undefined {
    const { length } = dictionary;
    const entries = args.map((arg) => (arg.kind === 'constant' ? { ...arg, length } : dictionary));
    try {
      const result = own(this.#onRows(entries, length, []));
      return withoutScratch(() => flatten(result));
    } catch {
      // No row need use the entry that failed. If one does, it fails again on its own.
      return undefined;
    }
  }

  #onRows(vectors: readonly Vector[], length: number, lambdas: readonly LambdaCall[]): Vector {
    const { compute, propagatesNulls } = this.#operation;
    const args = vectors.map((arg) => (arg.kind === 'dictionary' ? flatten(arg) : arg));
    const masks = propagatesNulls ? args.map((arg) => (arg.kind === 'constant' ? null : arg.valid)) : [];
    const valid = masks.reduce<Validity>(bothValid, null);
    const whole = compute.vector?.(args, length, lambdas);
    if (whole) return withNulls(whole, valid);
    if (compute.narrow && propagatesNulls) {
      this.#narrow ??= narrowKernel(compute.narrow, this.#type);
      const result = this.#narrow(args, length, valid);
      if (result) return result;
    }

    const readers = args.map(valueReader);
    const values: Value[] = [];
    for (let row = 0; row < length; row++) {
      values.push(valid !== null && valid[row] === 0 ? null : this.#row(readers.map((read) => read(row))));
    }
    return vectorOf(this.#type, values);
  }

  /** The cast rests on the function's parameters, to whose types the arguments were coerced. */
  #row(values: readonly Value[]): Value {
    const { row } = this.#operation.compute;
    if (!row) throw internalError('An operation declined a batch and has no way to compute single rows.');
    return row(...(values as never[]));
  }
}
