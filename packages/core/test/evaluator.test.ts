import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as core from '../src/index.ts';

// On constants the evaluator uses an operation's `row`, which defines it. Other vectors take the faster forms.

const TYPES = [
  core.BOOLEAN,
  core.TINYINT,
  core.INT,
  core.BIGINT,
  core.FLOAT,
  core.DOUBLE,
  core.decimalType(7, 2),
  core.decimalType(18, 4),
  core.decimalType(38, 10),
  core.STRING,
  core.BINARY,
  core.DATE,
  core.TIMESTAMP,
  core.TIMESTAMP_NTZ,
  core.YEAR_TO_MONTH,
  core.DAY_TO_SECOND,
];
const TEXTS = ['', 'a', 'ab', 'aba', 'B%', '_', ' 12 ', '-1.5', 'é😀', '2024-02-29', 'true', 'month'];
const FLOATS = [
  0,
  -0,
  0.1,
  0.5,
  -1.5,
  2.5,
  3,
  127.9,
  2 ** 31,
  2 ** 53,
  2 ** 63,
  1e300,
  Infinity,
  -Infinity,
  Number.NaN,
];

/** Small values, and those at the edges of the type, of a day and of what a double holds. */
function valuesOf(type) {
  if (type.kind === 'boolean') return fc.boolean();
  if (type.kind === 'string') return fc.constantFrom(...TEXTS);
  if (type.kind === 'binary') return fc.constantFrom(...TEXTS).map((text) => new TextEncoder().encode(text));
  if (core.isFloating(type)) return fc.constantFrom(...FLOATS).map(type.kind === 'float' ? Math.fround : Number);
  const { min, max } = core.integerRange(type);
  const edges = [min, max, 50n, 5000n, 86_399_999_999n, 2n ** 31n, 94_906_267n, 2n ** 53n - 1n]
    .flatMap((edge) => [edge, -edge])
    .filter((edge) => edge >= min && edge <= max);
  const integers = fc.oneof(fc.bigInt(-12n, 12n), fc.constantFrom(...edges));
  return core.layoutOf(type) === 'int32' ? integers.map(Number) : integers;
}

const SHAPES = {
  flat: (type, value) => core.vectorOf(type, [value, value]),
  'flat beside a NULL': (type, value) => core.vectorOf(type, [value, null]),
  constant: (type, value) => core.constantVector(type, value, 2),
  dictionary: (type, value, unused) => ({
    kind: 'dictionary',
    type,
    length: 2,
    valid: value === null ? new Uint8Array(2) : null,
    codes: Int32Array.of(1, 1),
    dictionary: core.vectorOf(type, [unused, value ?? unused]),
  }),
};

function outcomeOf(evaluate, columns) {
  try {
    return core.valueAt(evaluate({ length: 2, columns }), 0);
  } catch (error) {
    if (error instanceof core.CoppiceError) return { failed: error.code };
    throw error;
  }
}

function operandOf(type) {
  const value = fc.option(valuesOf(type), { freq: 12 });
  return fc.record({ value, unused: valuesOf(type), shape: fc.constantFrom(...Object.keys(SHAPES)) });
}

/** Tries `build` on every list of types that it takes, and says how many that was. */
function checkForms(build, typeLists, timeZone = 'UTC') {
  const context = { timeZone, now: 0n };
  let accepted = 0;
  for (const [seed, types] of typeLists.entries()) {
    const layout = types.map((type, i) => core.columnRef(i, `c${i}`, type));
    let expr;
    try {
      expr = build(layout, context);
    } catch (error) {
      if (error instanceof core.CoppiceError) continue;
      throw error;
    }
    accepted++;
    const evaluate = core.compileExpr(expr, layout, context);
    for (const operands of fc.sample(fc.tuple(...types.map(operandOf)), { seed, numRuns: RUNS / types.length ** 2 })) {
      const byRow = operands.map(({ value }, i) => SHAPES.constant(types[i], value));
      const shaped = operands.map(({ value, unused, shape }, i) => SHAPES[shape](types[i], value, unused));
      const [expected, actual] = [outcomeOf(evaluate, byRow), outcomeOf(evaluate, shaped)];
      if (Object.is(expected, actual)) continue;
      const subject = { expr: core.formatExpr(expr, context), types: types.map(core.typeName), operands };
      expect.soft({ ...subject, outcome: actual }).toEqual({ ...subject, outcome: expected });
    }
  }
  return accepted;
}

const RUNS = 40;
const SINGLES = TYPES.map((type) => [type]);
const PAIRS = TYPES.flatMap((left) => TYPES.map((right) => [left, right]));
const call = (name) => (args, context) => core.resolveCall(name, args, context);

test.each([
  ...[
    '+',
    '-',
    '*',
    '/',
    '%',
    'div',
    'pmod',
    'try_add',
    'try_multiply',
    'try_divide',
    '&',
    '|',
    '^',
    '<<',
    '>>',
    '>>>',
  ],
  ...['startswith', 'endswith', 'contains', 'nullif'],
])('%s gives the same on every kind of vector', (name) => {
  expect(checkForms(call(name), PAIRS)).toBeGreaterThan(0);
});

test.each(['negative', 'abs', '~'])('%s gives the same on every kind of vector', (name) => {
  expect(checkForms(call(name), SINGLES)).toBeGreaterThan(0);
});

test.each(['=', '<=>', '<', '<=', '>', '>='])('%s compares the same on every kind of vector', (op) => {
  expect(checkForms(([left, right]) => core.resolveComparison(op, left, right), PAIRS)).toBeGreaterThan(0);
});

test.each(['UTC', '+05:30', 'America/New_York'])('casts in %s give the same on every kind of vector', (timeZone) => {
  for (const type of TYPES) {
    expect(checkForms(([input]) => core.resolveCast(input, type), SINGLES, timeZone)).toBeGreaterThan(0);
  }
});

test('IN gives the same on every kind of vector', () => {
  const amongSome = ([input]) => {
    const members = fc.sample(valuesOf(input.type), { seed: 3, numRuns: 6 });
    const list = members.map((value) => core.literal(value, input.type));
    return core.atOnce(core.resolveIn(input, list));
  };
  expect(checkForms(amongSome, SINGLES)).toBe(TYPES.length);
});
