import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as core from '../src/index.ts';

// Batches long enough to be given to the wasm kernels, against the same expression on one row at a time.

const context = { timeZone: 'UTC', now: 0n, parseType: () => core.VOID };
const longColumn = (value) => fc.array(fc.option(value, { freq: 8 }), { minLength: 64, maxLength: 100 });

function expectRowsToAgree(type, values, build) {
  const column = core.columnRef(0, 'x', type);
  const holds = (value) => core.evaluateConstant(build(core.literal(value, type)), context) === true;
  const expected = [...values.keys()].filter((row) => holds(values[row]));
  const select = () => {
    const vector = core.vectorOf(type, values);
    const rows = core.compilePredicate(build(column), [column], context)({ length: values.length, columns: [vector] });
    expect([...rows]).toEqual(expected);
    expect(core.vectorValues(core.take(vector, core.allRows(values.length).reverse()))).toEqual(values.toReversed());
  };
  select();
  core.withScratch(select);
}

test.each([
  [core.INT, fc.oneof(fc.integer({ min: -3, max: 3 }), fc.constantFrom(-(2 ** 31), 2 ** 31 - 1))],
  [core.BIGINT, fc.oneof(fc.bigInt(-3n, 3n), fc.constantFrom(1n - 2n ** 53n, 2n ** 53n - 1n))],
])('comparisons with a constant of %j', (type, value) => {
  fc.assert(
    fc.property(longColumn(value), value, fc.constantFrom('=', '<', '<=', '>', '>='), (values, bound, op) =>
      expectRowsToAgree(type, values, (x) => core.compare(op, x, core.literal(bound, type))),
    ),
    { seed: 3, numRuns: 60 },
  );
});

test('searches in text', () => {
  const text = (maxLength) => fc.string({ unit: fc.constantFrom('a', 'a', 'a', 'b', 'é'), maxLength, size: 'max' });
  fc.assert(
    fc.property(
      longColumn(text(50)),
      text(20),
      fc.constantFrom('contains', 'startswith', 'endswith'),
      (values, part, name) =>
        expectRowsToAgree(core.STRING, [...values, `b${part}b`], (x) =>
          core.resolveCall(name, [x, core.literal(part, core.STRING)], context),
        ),
    ),
    { seed: 4, numRuns: 80 },
  );
});

test('rows are picked by their flags, however dense those are', () => {
  const flags = fc.tuple(fc.integer({ min: 64, max: 300 }), fc.constantFrom(2, 30, 98)).chain(([length, percent]) =>
    fc.array(
      fc.nat(99).map((n) => +(n < percent)),
      { minLength: length, maxLength: length },
    ),
  );
  fc.assert(
    fc.property(flags, (bytes) => {
      const expected = [...bytes.keys()].filter((row) => bytes[row] === 1);
      expect([...core.rowsFlagged(Uint8Array.from(bytes))]).toEqual(expected);
      const valid = Uint8Array.from(bytes, (_, row) => row % 2);
      expect([...core.rowsFlagged(Uint8Array.from(bytes), valid)]).toEqual(expected.filter((row) => row % 2 === 1));
    }),
    { seed: 5, numRuns: 100 },
  );
});

test('a filter of several parts on one column picks the same rows through a dictionary', () => {
  const x = core.columnRef(0, 'x', core.INT);
  const small = fc.integer({ min: 0, max: 9 });
  const bound = fc
    .tuple(fc.constantFrom('=', '<', '>=', '<=>'), small)
    .map(([op, value]) => core.compare(op, x, core.literal(value, core.INT)));
  const part = fc.oneof(
    bound,
    bound.map((expr) => core.or(expr, core.isNull(x))),
    fc.constant(core.isNull(x)),
  );
  const dictionaries = fc.array(fc.array(small, { minLength: 10, maxLength: 10 }), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(
      fc.array(part, { minLength: 2, maxLength: 3 }),
      dictionaries,
      longColumn(small),
      (parts, lists, codes) => {
        const select = core.compilePredicate(core.allOf(parts), [x], context);
        const { valid, values, length } = core.vectorOf(core.INT, codes);
        for (const entries of lists) {
          const vector = core.dictionaryVector(core.vectorOf(core.INT, entries), valid, values);
          const rowsOf = (column) => core.withScratch(() => [...select({ length, columns: [column] })]);
          expect(rowsOf(vector)).toEqual(rowsOf(core.flatten(vector)));
        }
      },
    ),
    { seed: 6, numRuns: 150 },
  );
});

test('integers split into the words of their 64 bits, on both sides of 2^51', () => {
  const edges = fc.constantFrom(2n ** 31n, 2n ** 32n, 2n ** 51n, 2n ** 53n - 3n);
  const near = fc
    .tuple(edges, fc.bigInt(-2n, 2n), fc.constantFrom(1n, -1n))
    .map(([edge, step, sign]) => sign * (edge + step));
  const value = fc.oneof({ arbitrary: fc.bigInt(-(2n ** 40n), 2n ** 40n), weight: 4 }, near);
  fc.assert(
    fc.property(fc.array(value, { minLength: 64, maxLength: 100 }), (values) => {
      const [lows, highs] = core.wordsOf(core.vectorOf(core.BIGINT, values));
      expect(values.map((_, row) => (BigInt(highs[row]) << 32n) + BigInt(lows[row] >>> 0))).toEqual(values);
    }),
    { seed: 7, numRuns: 60 },
  );
});

const edges = (...values) => fc.constantFrom(...values);
const integers = fc.oneof(
  { arbitrary: fc.bigInt(-999n, 999n), weight: 150 },
  edges(2n ** 53n - 1n, -(2n ** 52n), 2n ** 27n),
);
const doubles = fc.oneof(
  { arbitrary: edges(0, -0, 0.1, -2.5, 3, 1e308), weight: 150 },
  edges(Number.NaN, Infinity, -Infinity),
);

test.each([
  [core.BIGINT, core.BIGINT, integers],
  [core.decimalType(18, 2), core.decimalType(17, 4), integers],
  [core.decimalType(38, 20), core.decimalType(38, 10), integers],
  [core.DOUBLE, core.DOUBLE, doubles],
])('sums, differences and products of %j and %j', (leftType, rightType, value) => {
  const columns = [core.columnRef(0, 'a', leftType), core.columnRef(1, 'b', rightType)];
  const pairs = fc.array(fc.tuple(fc.option(value, { freq: 8 }), value), { minLength: 64, maxLength: 67 });
  const operator = edges('try_add', 'try_subtract', 'try_multiply');
  const property = fc.property(pairs, operator, edges(-1, 0, 1), (given, name, fixed) => {
    const rows = fixed < 0 ? given : given.map((row) => row.with(fixed, given[0][fixed]));
    const vectors = columns.map(({ type }, i) =>
      core.vectorOf(
        type,
        rows.map((row) => row[i]),
      ),
    );
    if (fixed >= 0) vectors[fixed] = core.constantVector(columns[fixed].type, rows[0][fixed], rows.length);
    const call = core.resolveCall(name, columns, context);
    const evaluate = core.compileExpr(call, columns, context);
    const alone = (row) =>
      core.valueAt(
        evaluate({ length: 1, columns: columns.map(({ type }, i) => core.constantVector(type, row[i], 1)) }),
        0,
      );
    expect(core.vectorValues(evaluate({ length: rows.length, columns: vectors }))).toEqual(rows.map(alone));
  });
  fc.assert(property, { seed: 8, numRuns: 150 });
});

test('bytes are copied between any places, in the heap or out of it', () => {
  const places = [
    core.kernelBytes,
    (size) => new Uint8Array(size),
    (size) => new Uint8Array(new SharedArrayBuffer(size)),
  ];
  const size = fc.oneof(fc.nat(5000), edges(300_001));
  const property = fc.property(
    edges(...places),
    edges(...places),
    fc.nat(9),
    fc.nat(9),
    size,
    (from, to, start, at, length) =>
      core.withScratch(() => {
        const [source, target] = [from(start + length).subarray(start), to(at + length + 9).fill(255)];
        for (let i = 0; i < length; i++) source[i] = i % 251;
        core.copyInto(target, source, at);
        expect(Buffer.concat([Buffer.alloc(at, 255), source, Buffer.alloc(9, 255)]).equals(target)).toBe(true);
      }),
  );
  fc.assert(property, { seed: 9, numRuns: 150 });
});
