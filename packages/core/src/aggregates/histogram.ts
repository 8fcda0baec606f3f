import { isDatetime } from '../coercion/common-type.ts';
import { typeMismatch } from '../coercion/mismatch.ts';
import { typeRule } from '../functions/signature.ts';
import {
  arrayType,
  type DataType,
  DOUBLE,
  INT,
  isFloating,
  isNumeric,
  layoutOf,
  structType,
} from '../types/data-type.ts';
import type { Value } from '../types/value.ts';
import { vectorOf } from '../vectors/build.ts';
import { vectorValues } from '../vectors/read.ts';
import { collector } from './collecting.ts';
import { type AggregateFunction, aggregate, constantAt } from './definition.ts';

interface Bin {
  centre: number;
  height: number;
}

/** `java.util.Random` with the seed that Spark breaks ties by. */
function tieBreaker(): () => number {
  const multiplier = 0x5deece66dn;
  let state = 31183n ^ multiplier;
  const nextBits = (count: bigint): number => {
    state = BigInt.asUintN(48, state * multiplier + 11n);
    return Number(state >> (48n - count));
  };
  return () => (nextBits(26n) * 2 ** 27 + nextBits(27n)) / 2 ** 53;
}

function mergeClosest(bins: Bin[], random: () => number): void {
  let [closest, least, ties] = [0, bins[1].centre - bins[0].centre, 1];
  for (let i = 1; i < bins.length - 1; i++) {
    const gap = bins[i + 1].centre - bins[i].centre;
    if (gap < least) [closest, least, ties] = [i, gap, 1];
    else if (gap === least && random() <= 1 / ++ties) closest = i;
  }
  const [left, right] = [bins[closest], bins[closest + 1]];
  const height = left.height + right.height;
  const centre = left.centre * (left.height / height) + (right.centre / height) * right.height;
  bins.splice(closest, 2, { centre, height });
}

/** Ben-Haim and Tom-Tov's streaming histogram: each value makes a bin, and then the closest two merge. */
function binsOf(values: readonly Value[], most: number): Bin[] {
  const bins: Bin[] = [];
  const random = tieBreaker();
  for (const centre of values.map(Number)) {
    const place = bins.findLastIndex((bin) => bin.centre <= centre);
    if (bins[place]?.centre === centre) bins[place].height++;
    else bins.splice(place + 1, 0, { centre, height: 1 });
    if (bins.length > most) mergeClosest(bins, random);
  }
  return bins;
}

function asValue(centre: number, type: DataType): Value {
  if (isFloating(type)) return type.kind === 'float' ? Math.fround(centre) : centre;
  const whole = type.kind === 'decimal' ? Math.round(centre) : Math.trunc(centre);
  return layoutOf(type) === 'int32' ? whole : BigInt(whole);
}

export const histogramNumeric: AggregateFunction = aggregate({
  name: 'histogram_numeric',
  summary: 'An approximate histogram: the centre x and the height y of each bin.',
  params: { value: typeRule('a number or a time', (type) => isNumeric(type) || isDatetime(type), DOUBLE), bins: INT },
  constants: ['bins'],
  check(args): void {
    if (Number(constantAt(args, 1)) >= 2) return;
    throw typeMismatch('VALUE_OUT_OF_RANGE', 'A histogram needs at least two bins.', 'Ask for more.');
  },
  returns: ([{ type }]) =>
    arrayType(
      structType([
        { name: 'x', type },
        { name: 'y', type: DOUBLE },
      ]),
    ),
  orderSensitive: true,
  largeState: true,
  accumulator(call) {
    const histogram = (values: Value): Value =>
      Array.isArray(values) && values.length > 0
        ? binsOf(values, Number(constantAt(call.args, 1))).map((bin) => [
            asValue(bin.centre, call.args[0].type),
            bin.height,
          ])
        : null;
    return collector(call, (lists) => vectorOf(call.type, vectorValues(lists).map(histogram)));
  },
});
