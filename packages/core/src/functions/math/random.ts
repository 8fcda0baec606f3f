import { castValue } from '../../casts/cast.ts';
import { cast } from '../../expressions/build.ts';
import type { EvalContext, Expr } from '../../expressions/expr.ts';
import { newFloat64s } from '../../memory/scratch.ts';
import { type DataType, DOUBLE, INT, STRING } from '../../types/data-type.ts';
import type { Value } from '../../types/value.ts';
import { callText } from '../call-text.ts';
import { constantValue } from '../constant.ts';
import { firstType, type Primitive, type ScalarFunction, scalar } from '../definition.ts';
import { fail } from '../failure.ts';
import { MURMUR3 } from '../hashes/murmur3.ts';
import { checkTextLength } from '../limits.ts';
import { ARRAY, INTEGRAL, NUMERIC, optional } from '../signature.ts';
import { countIn } from '../work.ts';
import { seededUuids } from './seeded-uuids.ts';

/** Gives doubles from 0 up to 1. */
type Random = () => number;

/** Gives a signed 32-bit integer. */
type RandomBits = () => number;

const SEED_SCRAMBLER = 0x3c074a61;

/** The xorshift generator that Spark seeds for its first partition, on the two halves of its 64-bit state. */
function seededBits(seed: bigint): RandomBits {
  const bytes = Buffer.alloc(8);
  bytes.writeBigInt64BE(seed);
  let low = MURMUR3.bytes(bytes, SEED_SCRAMBLER);
  let high = MURMUR3.bytes(bytes, low);
  return () => {
    high ^= (high << 21) | (low >>> 11);
    low ^= low << 21;
    low ^= high >>> 3;
    high ^= (high << 4) | (low >>> 28);
    low ^= low << 4;
    return low;
  };
}

/** Marsaglia's polar method, which yields two values at a time. */
function gaussian(random: Random): Random {
  let spare: number | undefined;
  return () => {
    const saved = spare;
    spare = undefined;
    if (saved !== undefined) return saved;
    for (;;) {
      const [x, y] = [2 * random() - 1, 2 * random() - 1];
      const square = x * x + y * y;
      if (square >= 1 || square === 0) continue;
      const factor = Math.sqrt((-2 * Math.log(square)) / square);
      spare = y * factor;
      return x * factor;
    }
  };
}

function bitsFor(seed: Expr | undefined, name: string, context: EvalContext): RandomBits {
  if (!seed) return () => (Math.random() * 2 ** 32) | 0;
  return seededBits(BigInt(String(constantValue(seed, name, context) ?? 0)));
}

function randomFor(seed: Expr | undefined, name: string, context: EvalContext): Random {
  if (!seed) return Math.random;
  const next = bitsFor(seed, name, context);
  return () => ((next() & (2 ** 26 - 1)) * 2 ** 27 + (next() & (2 ** 27 - 1))) / 2 ** 53;
}

/** The wider type, where any DECIMAL is wider than an integer, and FLOAT than a DECIMAL. */
function uniformType([{ type: low }, { type: high }]: readonly Expr[]): DataType {
  const kinds = ['tinyint', 'smallint', 'int', 'bigint', 'decimal', 'float', 'double'];
  if (low.kind !== 'decimal' || high.kind !== 'decimal')
    return kinds.indexOf(low.kind) > kinds.indexOf(high.kind) ? low : high;
  return low.scale >= high.scale && low.precision - low.scale >= high.precision - high.scale ? low : high;
}

const LETTERS_AND_DIGITS = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

const RANDOM_CALL = { nulls: 'handled', total: true, deterministic: false } as const;

function draw(name: string, summary: string, shape: (random: Random) => Random): Primitive {
  return scalar({
    ...RANDOM_CALL,
    name,
    summary,
    params: { seed: optional(INTEGRAL) },
    constants: () => true,
    returns: DOUBLE,
    columnName: (args) => callText(name, args),
    prepare({ args: [seed] }, context) {
      const next = shape(randomFor(seed, name, context));
      return {
        row: next,
        vector(_, length) {
          const values = newFloat64s(length);
          for (let row = 0; row < length; row++) values[row] = next();
          return { kind: 'float64', type: DOUBLE, length, valid: null, values };
        },
      };
    },
  });
}

export const RANDOM: readonly ScalarFunction[] = [
  { ...draw('rand', 'A random number from 0 up to 1.', (random) => random), aliases: ['random'] },
  draw('randn', 'A random number from the standard normal distribution.', gaussian),
  scalar({
    name: 'uniform',
    summary: 'A random number from low up to high, in the wider of their types.',
    params: { low: NUMERIC, high: NUMERIC, seed: optional(INTEGRAL) },
    constants: () => true,
    deterministic: false,
    returns: uniformType,
    prepare({ type, args }, context) {
      const bound = (arg: Expr): number => Number(constantValue(cast(arg, DOUBLE), 'uniform', context));
      const [low, high, next] = [bound(args[0]), bound(args[1]), randomFor(args[2], 'uniform', context)];
      return { row: () => castValue(low + (high - low) * next(), DOUBLE, type, context, 'ansi') };
    },
  }),
  scalar({
    name: 'randstr',
    summary: 'Random letters and digits.',
    params: { length: INT, seed: optional(INTEGRAL) },
    constants: () => true,
    deterministic: false,
    returns: STRING,
    work: ([length]) => countIn(length),
    prepare({ args: [, seed] }, context) {
      const next = bitsFor(seed, 'randstr', context);
      const character = (): number => LETTERS_AND_DIGITS.charCodeAt(Math.abs(next() % LETTERS_AND_DIGITS.length));
      return {
        row(length: number) {
          if (length < 0) fail('INVALID_PARAMETER_VALUE.LENGTH', 'The length is negative.', 'Pass 0 or more.');
          checkTextLength('randstr', length);
          return Buffer.alloc(length).map(character).toString();
        },
      };
    },
  }),
  scalar({
    ...RANDOM_CALL,
    name: 'uuid',
    summary: 'A random UUID.',
    params: { seed: optional(INTEGRAL) },
    constants: () => true,
    returns: STRING,
    columnName: () => 'uuid()',
    prepare({ args: [seed] }, context) {
      const value = seed ? constantValue(seed, 'uuid', context) : null;
      return { row: value === null ? () => crypto.randomUUID() : seededUuids(BigInt(String(value))) };
    },
  }),
  scalar({
    ...RANDOM_CALL,
    name: 'shuffle',
    summary: 'The elements in a random order.',
    params: { array: ARRAY, seed: optional(INTEGRAL) },
    constants: (position) => position === 1,
    returns: firstType,
    prepare({ args: [, seed] }, context) {
      const next = randomFor(seed, 'shuffle', context);
      return {
        row: (elements: readonly Value[] | null) =>
          elements
            ?.map((element) => ({ element, key: next() }))
            .sort((a, b) => a.key - b.key)
            .map(({ element }) => element) ?? null,
      };
    },
  }),
];
