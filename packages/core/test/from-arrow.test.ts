import * as arrow from 'apache-arrow';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromArrowTable } from '../src/arrow/index.ts';
import { atOnce, typeName, vectorValues } from '../src/index.ts';

const { Field, makeData, Table, TimeUnit, Vector, vectorFromArray } = arrow;

function valuesOf(vector, batchRows = 4096) {
  const { batches } = atOnce(fromArrowTable(new Table({ v: vector }), batchRows));
  return batches.flatMap(({ columns }) => vectorValues(columns[0]));
}

const same = (value) => value;
const scalar = (make, values, ours = same) => fc.constant({ make, values, ours });
const SCALARS = [
  scalar(() => new arrow.Bool(), fc.boolean()),
  scalar(() => new arrow.Int8(), fc.integer({ min: -128, max: 127 })),
  scalar(() => new arrow.Uint16(), fc.nat(65_535)),
  scalar(() => new arrow.Uint32(), fc.nat(2 ** 32 - 1), BigInt),
  scalar(() => new arrow.Int64(), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)),
  scalar(() => new arrow.Int64(), fc.bigInt(-(2n ** 53n), 2n ** 53n)),
  scalar(() => new arrow.Uint64(), fc.bigInt(0n, 2n ** 64n - 1n)),
  scalar(() => new arrow.Float32(), fc.float()),
  scalar(() => new arrow.Float64(), fc.double()),
  scalar(() => new arrow.Utf8(), fc.constantFrom('', 'a', 'é😀')),
  scalar(() => new arrow.LargeUtf8(), fc.string()),
  scalar(() => new arrow.Utf8View(), fc.string({ maxLength: 30 })),
  scalar(() => new arrow.Binary(), fc.uint8Array()),
  scalar(() => new arrow.FixedSizeBinary(2), fc.uint8Array({ minLength: 2, maxLength: 2 })),
  scalar(() => new arrow.Dictionary(new arrow.Utf8(), new arrow.Int16()), fc.constantFrom('', 'a', 'b')),
];

const nullable = ({ make, values, ours }) => ({
  make,
  values: fc.option(values),
  ours: (value) => (value === null ? null : ours(value)),
});
const child = (name, { make }) => new Field(name, make(), true);

const { shape } = fc.letrec((tie) => ({
  shape: fc
    .oneof(
      { maxDepth: 2 },
      fc.oneof(...SCALARS),
      tie('shape').map((element) => ({
        make: () => new arrow.List(child('item', element)),
        values: fc.array(element.values, { maxLength: 4 }),
        ours: (list) => list.map(element.ours),
      })),
      fc.tuple(tie('shape'), tie('shape')).map(([a, b]) => ({
        make: () => new arrow.Struct([child('a', a), child('b', b)]),
        values: fc.record({ a: a.values, b: b.values }),
        ours: (record) => [a.ours(record.a), b.ours(record.b)],
      })),
    )
    .map(nullable),
}));

test('any slice of a column, in batches of any size, keeps its values', () => {
  const column = shape.chain((each) => fc.tuple(fc.constant(each), fc.array(each.values, { minLength: 4 })));
  const property = fc.property(column, fc.nat(3), fc.integer({ min: 1, max: 9 }), ([each, values], from, batchRows) => {
    const sliced = vectorFromArray(values, each.make()).slice(from);
    expect(valuesOf(sliced, batchRows)).toEqual(values.slice(from).map(each.ours));
  });
  fc.assert(property, { seed: 11, numRuns: 400 });
});

const EDGES = [0n, 1n, 999n, 1000n, 1001n, 2n ** 31n, 2n ** 32n, 2n ** 53n - 1n, 2n ** 53n + 1n, 2n ** 63n - 1n];
const SIGNED_EDGES = EDGES.flatMap((edge) => [edge, -edge]);

test.each([
  ['SECOND', (stored) => stored * 1_000_000n, 2n ** 40n],
  ['MILLISECOND', (stored) => stored * 1000n, 2n ** 53n],
  ['MICROSECOND', same, 2n ** 63n],
  ['NANOSECOND', (stored) => (stored - (((stored % 1000n) + 1000n) % 1000n)) / 1000n, 2n ** 63n],
])('a timestamp by the %s is exact, and rounds down', (unit, toMicros, limit) => {
  const stored = [...SIGNED_EDGES, 1_700_000_000_123_456_789n].filter((each) => each < limit && each > -limit);
  const data = makeData({ type: new arrow.Timestamp(TimeUnit[unit], 'UTC'), data: BigInt64Array.from(stored) });
  expect(valuesOf(new Vector([data]), 1)).toEqual(stored.map(toMicros));
});

test('a decimal is exact whichever of its words are used', () => {
  const stored = [...SIGNED_EDGES, 2n ** 64n, -(2n ** 64n), 2n ** 64n - 1n, 2n ** 96n + 1n];
  const words = stored.flatMap((each) => [0n, 32n, 64n, 96n].map((shift) => Number(BigInt.asUintN(32, each >> shift))));
  const data = makeData({ type: new arrow.Decimal(2, 38), length: stored.length, data: Uint32Array.from(words) });
  expect(valuesOf(new Vector([data]), 1)).toEqual(stored);
});

test('maps and lists of a fixed size can be sliced', () => {
  const entry = new arrow.Struct([new Field('k', new arrow.Utf8()), new Field('v', new arrow.Int32(), true)]);
  const maps = [new Map([['a', 1]]), null, new Map([['b', null]])];
  const map = vectorFromArray(maps, new arrow.Map_(new Field('entries', entry)));
  expect(valuesOf(map.slice(1))).toEqual([null, [['b', null]]]);
  expect(typeName(atOnce(fromArrowTable(new Table({ map }), 1)).columns[0].type)).toBe('map<string,int>');
  const pairs = [[1, 2], null, [5, null]];
  const fixed = vectorFromArray(pairs, new arrow.FixedSizeList(2, new Field('item', new arrow.Int32(), true)));
  expect(valuesOf(fixed.slice(1), 1)).toEqual(pairs.slice(1));
});

test('rows name entries anywhere in a long dictionary', () => {
  const entries = makeData({ type: new arrow.Int32(), data: Int32Array.from({ length: 200_000 }, (_, i) => i + 1) });
  const codes = [199_999, 0, 65_536, 65_535, 0];
  const type = new arrow.Dictionary(entries.type, new arrow.Int32());
  const data = makeData({ type, data: Int32Array.from(codes), dictionary: new Vector([entries]) });
  expect(valuesOf(new Vector([data]))).toEqual(codes.map((code) => code + 1));
});

test.each([
  ['texts', new arrow.Utf8()],
  ['views', new arrow.Utf8View()],
  ['entries of a dictionary', new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32())],
])('long %s make short batches', (_, type) => {
  const v = vectorFromArray([...Array(16).fill('x'.repeat(1 << 19)), ...Array(2000).fill('y')], type);
  const lengths = atOnce(fromArrowTable(new Table({ v }), 512)).batches.map(({ length }) => length);
  expect(lengths[0]).toBeLessThan(5);
  expect(lengths).toContain(512);
});

test("a table does not share its memory with Arrow's", () => {
  const [numbers, texts] = [vectorFromArray(Float64Array.of(1)), vectorFromArray(['a'], new arrow.Utf8())];
  const [{ columns }] = atOnce(fromArrowTable(new Table({ numbers, texts }), 1)).batches;
  for (const { data } of [numbers, texts]) data[0].values.fill(0);
  expect(columns.map(vectorValues)).toEqual([[1], ['a']]);
});
