import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { meteredClock } from '../support/meters.ts';

const meterOf = meteredClock();
const IDS = Array.from({ length: 3000 }, (_, i) => BigInt(i));
const hundreds = IDS.filter((id) => id % 100n === 0n).map((start) => IDS.slice(Number(start), Number(start) + 100));

describe.each([
  ['an array', 'l', IDS],
  ['an array of structs', 'transform(l, id -> struct(id))', IDS.map((id) => ({ id }))],
  ['an array in a struct', "struct('a' AS __proto__, l)", { ['__proto__']: 'a', l: IDS }],
  ['short arrays in an array', 'transform(sequence(0, 29), i -> slice(l, 100 * i + 1, 100))', hundreds],
  ['a map', 'map_from_arrays(l, transform(l, id -> true))', new Map(IDS.map((id) => [id, true]))],
  ['arrays in a map', "map('a', l, 'b', NULL)", new Map(Object.entries({ a: IDS, b: null }))],
])('%s', (_, value, expected) => {
  async function convertedBy(action) {
    await using db = await connect({ config: { 'coppice.parallel.threshold': '1p' } });
    // Cached, so that only the conversion is counted.
    const frame = db.sql(`SELECT ${value} AS v FROM (SELECT collect_list(id) AS l FROM range(3000))`).cache();
    await frame.count();
    const converted = meterOf(globalThis, 'BigInt');
    const answer = await action(frame);
    expect(converted.total).toBeGreaterThanOrEqual(IDS.length);
    expect(converted.most).toBeLessThan(IDS.length / 3);
    return answer;
  }

  test('is collected over many turns', async () => {
    expect(await convertedBy((frame) => frame.collect())).toEqual([{ v: expected }]);
  });

  test('is shown over many turns', async () => {
    const log = vi.spyOn(console, 'log').mockImplementation(() => undefined);
    onTestFinished(() => log.mockRestore());
    await convertedBy((frame) => frame.show());
    const asJson = (_, part) => (part instanceof Map ? [...part] : typeof part === 'bigint' ? Number(part) : part);
    expect(log.mock.lastCall[0].split('\n')[3]).toBe(`| ${JSON.stringify(expected, asJson)} |`);
  });
});
