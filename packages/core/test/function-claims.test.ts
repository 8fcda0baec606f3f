import { describe, expect, test } from 'vitest';
import { LIBRARY } from '../src/functions/library.ts';
import { ARITHMETIC } from '../src/functions/operators/arithmetic.ts';
import { BITWISE } from '../src/functions/operators/bitwise.ts';
import { dateAdd, dateSub } from '../src/functions/operators/temporal.ts';
import * as core from '../src/index.ts';

// An entry claims that its fast paths agree with its row function, and may claim to be monotonic.
// Both are checked on every call that can be put together from one column and these literals.

const { BIGINT, DATE, DAY_TO_SECOND, DOUBLE, FLOAT, INT, STRING, TIMESTAMP, TIMESTAMP_NTZ, YEAR_TO_MONTH, literal } =
  core;

const around = (values, steps) => values.flatMap((value) => steps.map((step) => value + step));
const instants = [
  '1700-03-01',
  '1970-01-01',
  '2023-01-31',
  '2024-02-29',
  '2024-03-31 01:00:00',
  '2024-10-27 01:00:00',
  '2024-12-30',
];
const micros = around(
  instants.map((text) => core.parseTimestampNtz(text)),
  [-1_800_000_000n, -1n, 0n, 500_000n],
);
const integers = [-2500, -151, -150, -15, -1, 0, 1, 2, 5, 12, 25, 250, 1995, 2024];
const fractions = [-1e15, -2.5, -1.005, -0.4, -0, 0, 0.05, 0.15, 0.5, 1.005, 2.675, 14.5, 1e9];

const COLUMNS = [
  [INT, integers],
  [BIGINT, integers.map(BigInt)],
  [core.decimalType(9, 2), integers.map(BigInt)],
  [DOUBLE, fractions],
  [FLOAT, fractions.map(Math.fround)],
  [DATE, around([-719_162, 0, 19_388, 19_782, 20_087], [-1, 0, 1])],
  [TIMESTAMP, micros],
  [TIMESTAMP_NTZ, micros],
  [STRING, ['', ' ', ' a b ', '@AZ[`az{', 'abc']],
  [STRING, ['a', 'aé😀b', 'é', '～', '😀']],
  [core.arrayType(INT), [[], [1, null]]],
  [core.mapType(INT, INT), [[], [[1, null]]]],
];
const LITERALS = [
  ...[1, 2, -2].map((value) => literal(value, INT)),
  ...['month', 'week', 'hour', 'mon', '+05:30', 'Europe/Rome'].map((value) => literal(value, STRING)),
  literal(micros.at(-9), TIMESTAMP),
  literal(19_782, DATE),
];

function attempt(work) {
  try {
    return work();
  } catch (error) {
    if (error instanceof core.CoppiceError && error.code !== 'INTERNAL_ERROR') return undefined;
    throw error;
  }
}

/** Whether an argument suits a parameter as it is, or with no more than a wider number type. */
function suits(entry, position, arg) {
  const accepts = core.acceptedBy(entry)(position);
  if ('coerce' in accepts) return accepts.coerce(arg) === arg;
  return core.sameType(accepts, arg.type) || (arg.type.kind === 'int' && core.isNumeric(accepts));
}

function* callsOf(entry, column, context, literals = LITERALS) {
  let lists = [[]];
  for (let position = 0; position < Math.min(3, Object.keys(entry.params).length); position++) {
    const choices = [column, ...literals].filter((arg) => suits(entry, position, arg));
    lists = lists.flatMap((list) => choices.map((arg) => [...list, arg]));
    for (const args of lists.filter((list) => list.filter((arg) => arg === column).length === 1)) {
      const call = attempt(() => core.resolveCall(entry.name, args, context));
      if (call?.kind === 'call') yield call;
    }
  }
}

function directionOf(expr, context) {
  const folded = (node) => (core.isFoldable(node) ? literal(core.evaluateConstant(node, context), node.type) : node);
  return attempt(() => core.monotonicity(core.transformUp(expr, folded), context))?.direction;
}

function checkCall(call, column, values, context) {
  const evaluate = core.compileExpr(call, [column], context);
  const run = (vector) => core.vectorValues(evaluate({ length: vector.length, columns: [vector] }));
  const pairs = [...values, null]
    .map((value) => [value, attempt(() => run(core.constantVector(column.type, value, 1))[0])])
    .filter(([, result]) => result !== undefined);
  if (pairs.every(([value]) => value === null)) return false;
  const label = core.formatExpr(call, context);
  const together = core.withScratch(() =>
    run(
      core.vectorOf(
        column.type,
        pairs.map(([value]) => value),
      ),
    ),
  );
  expect(together, label).toEqual(structuredClone(pairs.map(([, result]) => result)));

  const direction = directionOf(call, context);
  if (!direction) return false;
  const known = pairs.filter((pair) => !pair.includes(null)).sort(([a], [b]) => core.compareValues(a, b));
  const results = known.map(([, result]) => result);
  const sign = direction === 'non-decreasing' ? 1 : -1;
  expect(results, label).toEqual(results.toSorted((a, b) => sign * core.compareValues(a, b)));
  return known.length > 1;
}

const hasFastPath = ({ narrow, vector }) => narrow || vector;
const hasClaim = (entry) => entry.monotonic || hasFastPath(entry) || /narrow|vector/.test(String(entry.prepare));
// Operations on times and intervals are reached through the operators that stand for them.
const ENTRIES = [...LIBRARY, ...ARITHMETIC, ...BITWISE, dateAdd, dateSub].filter(
  (entry) => hasClaim(entry) && entry.deterministic !== false,
);

describe.each(['+05:30', 'Europe/Rome'])('in the zone %s', (timeZone) => {
  test('fast paths agree with rows, and monotonic functions keep order', () => {
    const context = { timeZone, now: 0n };
    const ordered = new Set();
    for (const [type, values] of COLUMNS) {
      if (timeZone === 'Europe/Rome' && !core.isDatetime(type)) continue;
      const column = core.columnRef(1, 'x', type);
      for (const entry of ENTRIES) {
        for (const call of callsOf(entry, column, context)) {
          if (!entry.monotonic && !hasFastPath(core.callOperation(call, context).compute)) continue;
          if (checkCall(call, column, values, context)) ordered.add(entry.name);
        }
      }
    }
    const unchecked = ENTRIES.filter((entry) => entry.monotonic && !ordered.has(entry.name)).map(({ name }) => name);
    if (core.isFixedOffset(timeZone)) expect(unchecked).toEqual([]);
    else expect(unchecked).toContain('date_trunc');
  });
});

// Order breaks where a month ends or clocks change, and only for some times of day, so those days are walked closely.
const HOUR = 3_600_000_000n;
const steps = (count, step) => Array.from({ length: count }, (_, i) => BigInt(i) * step);
const walked = (days, offsets) =>
  around(
    days.map((day) => core.parseTimestampNtz(day)),
    offsets,
  );
const closeMicros = [
  ...walked(['2023-01-28', '2023-02-26', '2023-03-28', '2023-04-28', '2023-12-28', '2024-02-26'], steps(24, 5n * HOUR)),
  // Rome's two changes, a half-hour one on Lord Howe, St John's going back over midnight, and the day that Samoa skipped.
  ...walked(
    ['2024-03-30 23:00', '2024-10-26 23:00', '2024-04-06 13:00', '2006-10-29 01:00', '2011-12-30 08:00'],
    steps(20, HOUR / 4n),
  ),
].sort(core.compareValues);
const closeDays = [
  ...new Set(around(closeMicros, [-24n * HOUR, 0n, 24n * HOUR]).map((at) => Number(at / (24n * HOUR)))),
];
const extremes = [Number.MIN_VALUE, 1e-7, 2 ** 31, 2 ** 53, 2 ** 63, 3e38, Number.MAX_VALUE, Infinity];
const doubles = [...fractions, ...extremes, ...extremes.map((value) => -value), Number.NaN];
const longs = around([-(2n ** 62n), -(2n ** 53n), -(2n ** 31n), 0n, 2n ** 31n, 2n ** 53n, 2n ** 62n], [-1n, 0n, 1n]);

const CLOSE_COLUMNS = [
  [DATE, closeDays],
  [TIMESTAMP, closeMicros],
  [TIMESTAMP_NTZ, closeMicros],
  [INT, Array.from({ length: 65 }, (_, i) => i - 32)],
  [BIGINT, longs],
  [core.decimalType(38, 18), longs],
  [DOUBLE, doubles],
  [FLOAT, doubles.map(Math.fround)],
].map(([type, values]) => [type, values.toSorted(core.compareValues)]);
const CLOSE_LITERALS = [
  ...[1, -1, -3].map((value) => literal(value, INT)),
  ...[0.3, -0.3, 0, Infinity].map((value) => literal(value, DOUBLE)),
  literal(-75n, core.decimalType(3, 2)),
  ...['year', 'quarter', 'month', 'week', 'day', 'hour', 'mon', '+05:30', 'Europe/Rome'].map((value) =>
    literal(value, STRING),
  ),
  ...['2023-02-28 12:00', '2023-05-01 06:00', '2024-01-01 06:00', '2024-10-26 00:30'].map((text) =>
    literal(core.parseTimestampNtz(text), TIMESTAMP),
  ),
  literal(core.parseDate('2023-01-31'), DATE),
  ...[1, -1].map((months) => literal(months, YEAR_TO_MONTH)),
  ...[HOUR, -24n * HOUR].map((duration) => literal(duration, DAY_TO_SECOND)),
];

/** The neighbouring values whose results go against the direction that the expression claims. */
function reversals(expr, column, values, context) {
  const direction = directionOf(expr, context);
  if (!direction) return [];
  const evaluate = core.compileExpr(expr, [column], context);
  const resultAt = (value) =>
    attempt(() => core.valueAt(evaluate({ length: 1, columns: [core.vectorOf(column.type, [value])] }), 0)) ?? null;
  const known = values.map((value) => [value, resultAt(value)]).filter(([, result]) => result !== null);
  const sign = direction === 'non-decreasing' ? 1 : -1;
  return known
    .filter(([, result], i) => i > 0 && sign * core.compareValues(known[i - 1][1], result) > 0)
    .map(([value]) => `${core.formatExpr(expr, context)} at ${value}`);
}

test.each(['UTC', '-03:30', 'Europe/Rome', 'Australia/Lord_Howe', 'America/St_Johns', 'Pacific/Apia'])(
  'calls and casts keep the order that they claim around month ends, clock changes and extremes in %s',
  (timeZone) => {
    const context = { timeZone, now: 0n };
    const found = CLOSE_COLUMNS.flatMap(([type, values]) => {
      if (timeZone !== 'UTC' && !core.isDatetime(type) && type !== INT) return [];
      const column = core.columnRef(1, 'x', type);
      const calls = ENTRIES.filter((entry) => entry.monotonic).flatMap((entry) => [
        ...callsOf(entry, column, context, CLOSE_LITERALS),
      ]);
      const casts = CLOSE_COLUMNS.flatMap(([to]) => ['ansi', 'try'].map((mode) => core.cast(column, to, mode)));
      return [...calls, ...casts].flatMap((expr) => reversals(expr, column, values, context));
    });
    expect(found).toEqual([]);
  },
);

test('no two functions share a name', () => {
  const names = core.scalarFunctions().flatMap((entry) => [entry.name, ...(entry.aliases ?? [])]);
  expect(names.filter((name, i) => names.indexOf(name) !== i)).toEqual([]);
});

test('a batch of long values is refused before its offsets overflow', () => {
  const values = Array(3000).fill(new Uint8Array(1 << 20));
  expect(() => core.vectorOf(core.BINARY, values)).toThrow('EXCEED_LIMIT_LENGTH');
});
