import {
  and,
  anyOf,
  atOnce,
  BIGINT,
  BOOLEAN,
  cast,
  columnRef,
  compare,
  compareValues,
  compileExpr,
  DOUBLE,
  INT,
  inList,
  isNotNull,
  isNull,
  literal,
  not,
  or,
  resolveCall,
  STRING,
  structType,
  vectorOf,
  vectorValues,
} from '@coppice/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compilePruner, constantFacts, prunerInputs } from '../src/index.ts';

const context = { timeZone: 'UTC' };
const columns = Object.entries({ i: INT, j: INT, x: DOUBLE, s: STRING, b: BOOLEAN }).map(([name, type], id) =>
  columnRef(id, name, type),
);
const [i, j, x, s, b] = columns;
const int = (value) => literal(value, INT);
const is = (expr, op, value) => compare(op, expr, literal(value, expr.type));
const call = (name, ...args) => resolveCall(name, args, context);
const coalesce = (...args) => ({ kind: 'coalesce', type: args[0].type, args });
const range = (min, max, more) => ({ min, max, mayBeNull: false, mayHaveValue: true, mayBeNaN: false, ...more });
const verdict = (predicate, known) =>
  compilePruner(predicate, context)((column, path) => known[[column.name, ...path].join('.')]);

const point = columnRef(9, 'p', structType([{ name: 'y', type: INT }]));
const pointY = { kind: 'field', type: INT, input: point, index: 0, name: 'y' };
const withNaN = { x: range(1, 1, { mayBeNaN: true }) };
const onlyEven = { i: range(0, 10, { mayContain: (value) => value % 2 === 0 }) };
const dictionary = { i: range(0, 9, { values: vectorOf(INT, [0, 9]) }) };

test.each([
  ['above the bounds', is(i, '>', 3), { i: range(1, 3) }, 'none'],
  ['mirrored', compare('>', int(4), i), { i: range(1, 3) }, 'all'],
  ['a NULL spoils all', is(i, '<', 4), { i: range(1, 3, { mayBeNull: true }) }, 'some'],
  ['NOT of NULL', not(is(i, '>', 5)), { i: constantFacts(null) }, 'none'],
  ['a missing fact is not NULL', isNotNull(i), {}, 'some'],
  ['missing bounds are not NULL', is(i, '=', 5), { i: range(undefined, undefined, { mayBeNull: true }) }, 'some'],
  ['two columns', compare('<', i, j), { i: range(1, 3), j: range(4, 5) }, 'all'],
  ['null-safe', not(is(i, '<=>', 7)), { i: range(1, 3, { mayBeNull: true }) }, 'all'],
  ['NaN is greatest', is(x, '>', 2), withNaN, 'some'],
  ['NaN equals itself', is(x, '=', Number.NaN), withNaN, 'some'],
  ['NaN is not less', is(x, '<', 1), withNaN, 'none'],
  ['zeros are equal', is(x, '=', -0), { x: range(0, 0) }, 'all'],
  ['zero bounds hide a sign', is(cast(x, STRING), '=', '-0.0'), { x: range(0, 0) }, 'some'],
  ['a constant does not', is(cast(x, STRING), '=', '-0.0'), { x: constantFacts(0) }, 'none'],
  ['IN around the bounds', inList(i, [0, 4].map(int)), { i: range(1, 3) }, 'none'],
  ['NOT IN with NULL', not(inList(i, [0, null].map(int))), { i: range(1, 3) }, 'none'],
  ['a bloom filter', or(is(i, '=', 3), inList(i, [5, 7, 12].map(int))), onlyEven, 'none'],
  [
    'the other zero in a bloom filter',
    is(x, '=', 0),
    { x: range(-1, 1, { mayContain: (v) => Object.is(v, -0) }) },
    'some',
  ],
  ['a dictionary, as a whole', and(is(i, '>', 1), is(i, '<', 5)), dictionary, 'none'],
  ['a dictionary under a function', is(call('%', i, int(3)), '=', 0), dictionary, 'all'],
  ['a prefix outside', call('startswith', s, literal('b', STRING)), { s: range('c', 'd') }, 'none'],
  ['a prefix of both', call('startswith', s, literal('b', STRING)), { s: range('ba', 'bz') }, 'all'],
  ['code point order', is(s, '>', '\u{1F600}'), { s: range('a', '\uFF5E') }, 'none'],
  ['a bare boolean', b, { b: range(false, false, { mayBeNull: true }) }, 'none'],
  ['a struct field', is(pointY, '=', 5), { 'p.y': range(1, 3) }, 'none'],
  ['a monotonic chain', is(cast(call('-', int(10), i), BIGINT), '<', 7n), { i: range(1, 3) }, 'none'],
  ['an overflow is doubt', is(call('+', i, int(1)), '>', 0), { i: range(1, 2147483647) }, 'some'],
  ['coalesce', is(coalesce(i, int(0)), '<', 4), { i: range(1, 3, { mayBeNull: true }) }, 'all'],
  ['constants in any function', is(call('%', i, j), '=', 1), { i: constantFacts(7), j: range(3, 3) }, 'all'],
  ['a constant side', compare('>', i, call('%', j, int(4))), { i: range(1, 3), j: constantFacts(7) }, 'none'],
  ['a failure is doubt', is(cast(s, INT), '=', 1), { s: constantFacts('x') }, 'some'],
])('%s', (_, predicate, known, expected) => {
  expect(verdict(predicate, known)).toBe(expected);
});

test('long lists and chains are decided', () => {
  const evens = Array.from({ length: 100_000 }, (_, n) => int(2 * n));
  for (const predicate of [inList(i, evens), anyOf(evens.slice(0, 5000).map((even) => compare('=', i, even)))]) {
    const prune = compilePruner(predicate, context);
    expect([7, 8].map((value) => prune(() => constantFacts(value)))).toEqual(['none', 'all']);
  }
});

test('reports what it looks at, and where a bloom filter may help', () => {
  const inputs = atOnce(prunerInputs(and(or(is(pointY, '=', 1), is(x, '<', 1)), not(inList(i, [int(1)])))));
  const described = inputs.map(({ column, path, bloomMayHelp }) => [column.name, ...path, bloomMayHelp].join(' '));
  expect(described).toEqual(['p y true', 'x false', 'i false']);
});

const DOMAINS = {
  int: [-2147483648, -2, 0, 1, 2, 3, 2147483647],
  bigint: [-2n, 0n, 2n],
  double: [-Infinity, -1.5, -0, 0, 1, 2.5, Infinity, Number.NaN],
  string: ['', '-0.0', '1', 'a', 'ab', 'b', '\uFF5E', '\u{1F600}'],
  boolean: [false, true],
};
const valueOfType = (type) => fc.constantFrom(null, ...DOMAINS[type.kind]);
const literalOf = (type) => valueOfType(type).map((value) => literal(value, type));

function predicates() {
  const computed = (name, column) =>
    literalOf(column.type).chain((k) => fc.constantFrom(call(name, column, k), call(name, k, column)));
  const operand = fc.oneof(
    { weight: 4, arbitrary: fc.constantFrom(...columns) },
    fc.constantFrom(cast(i, BIGINT), cast(j, DOUBLE), cast(x, STRING), cast(x, INT, 'try'), call('negative', x)),
    fc.constantFrom(coalesce(i, j), coalesce(x, literal(1, DOUBLE))),
    fc.tuple(fc.constantFrom('+', '-', '*', '/'), fc.constantFrom(i, x)).chain((args) => computed(...args)),
  );
  const op = fc.constantFrom('=', '<=>', '<', '<=', '>', '>=');
  const atom = operand.chain((left) => {
    const peers = columns.filter(({ type }) => type.kind === left.type.kind);
    const right = fc.oneof({ weight: 3, arbitrary: literalOf(left.type) }, fc.constantFrom(left, ...peers));
    return fc.oneof(
      {
        weight: 3,
        arbitrary: fc
          .tuple(op, right, fc.boolean())
          .map(([o, r, flip]) => (flip ? compare(o, r, left) : compare(o, left, r))),
      },
      fc.array(right, { minLength: 1, maxLength: 4 }).map((list) => inList(left, list)),
      fc.constantFrom(isNull(left), isNotNull(left), b),
      literalOf(STRING).map((prefix) => call('startswith', s, prefix)),
    );
  });
  return fc.letrec((tie) => ({
    predicate: fc.oneof(
      { maxDepth: 3 },
      atom,
      tie('predicate').map(not),
      fc.tuple(fc.constantFrom(and, or), tie('predicate'), tie('predicate')).map(([join, l, r]) => join(l, r)),
    ),
  })).predicate;
}

/** True facts about some rows, of which each bit of `doubts` withholds one. */
function factsOf(type, rows, doubts) {
  const doubted = (bit) => (doubts & (1 << bit)) !== 0;
  const present = rows.filter((value) => value !== null);
  const sorted = present.filter((value) => !Number.isNaN(value)).sort(compareValues);
  if (doubted(0) && doubted(1) && doubted(2)) return undefined;
  if (doubted(3) && rows.every((value) => Object.is(value, rows[0]))) return constantFacts(rows[0]);
  return {
    min: doubted(0) && doubted(4) ? undefined : sorted.at(0),
    max: doubted(1) && doubted(4) ? undefined : sorted.at(-1),
    mayBeNull: doubted(2) || present.length < rows.length,
    mayHaveValue: doubted(5) || present.length > 0,
    mayBeNaN: doubted(6) || sorted.length < present.length,
    mayContain: doubted(7) ? undefined : (probe) => present.some((value) => Object.is(value, probe)),
    values: doubted(8) || present.length === 0 ? undefined : vectorOf(type, present),
  };
}

test('a verdict never contradicts the rows', () => {
  const containers = fc
    .integer({ min: 1, max: 3 })
    .chain((length) =>
      fc.tuple(
        ...columns.map(({ type }) =>
          fc.tuple(fc.array(valueOfType(type), { minLength: length, maxLength: length }), fc.nat(511)),
        ),
      ),
    );
  const counts = { none: 0, some: 0, all: 0 };
  const property = fc.property(predicates(), containers, (predicate, data) => {
    const found = compilePruner(predicate, context)(({ id, type }) => factsOf(type, ...data[id]));
    const batch = { length: data[0][0].length, columns: columns.map(({ id, type }) => vectorOf(type, data[id][0])) };
    let results: unknown[];
    try {
      results = vectorValues(compileExpr(predicate, columns, context)(batch));
    } catch (error) {
      expect(error.code).toMatch(/OVERFLOW|BY_ZERO/);
      return;
    }
    counts[found]++;
    if (found === 'none') expect(results).not.toContain(true);
    if (found === 'all') expect(results).toEqual(results.map(() => true));
  });
  fc.assert(property, { seed: 3, numRuns: 3000 });
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(300);
});
