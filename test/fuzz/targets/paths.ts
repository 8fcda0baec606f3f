import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { sep } from 'node:path';
import { columnRef, compare, literal, VOID } from '../../../packages/core/src/index.ts';
import {
  discover,
  formatSegment,
  listFiles,
  newScanProfile,
  parseSegment,
  unescapeName,
} from '../../../packages/scanner/src/index.ts';
import { declaredValue, inferredValue, widenedType } from '../../../packages/scanner/src/lake/partition-values.ts';
import { parseSchema } from '../../../packages/sql/src/index.ts';
import { memoryLake } from '../memory-lake.ts';
import type { Random } from '../random.ts';

const LAYOUTS = 'test/conformance/lakes/layouts';
const TYPES = parseSchema(
  'a BOOLEAN, b TINYINT, c INT, d BIGINT, e FLOAT, f DOUBLE, g DECIMAL(9, 2), h DECIMAL(38, 0), i STRING, j BINARY, k DATE, l TIMESTAMP, m TIMESTAMP_NTZ',
).map(({ type }) => type);
const PIECES = [
  ...'=/%._-+: 09eETZ*[{\\é\n\u{1F600}',
  ...[
    '%00',
    '%2F',
    '%3D',
    '%C3',
    '%ED%A0%80',
    '%FF',
    '%4',
    'e999999999',
    'e-400',
    '9'.repeat(40),
    '-13-32',
    ' 24:60:61',
  ],
  ...['+18:01', 'NaN', 'Infinity', '__HIVE_DEFAULT_PARTITION__', '__proto__', '=1/k=', '_coppice/', '_delta_log/'],
];
const ZONES = ['UTC', 'UTC', 'America/Sao_Paulo'];

/** The directory trees of the conformance lakes. Every name is parsed and typed, and some trees are discovered and listed under a filter. */
export async function paths() {
  const file = readFileSync('test/fuzz/samples/int8-plain-none-v2.parquet');
  const trees = readdirSync(LAYOUTS)
    .map((lake) => readdirSync(`${LAYOUTS}/${lake}`, { recursive: true }).map((path) => path.replaceAll(sep, '/')))
    .map((tree) => tree.filter((path) => /=.*\/.*parquet$/.test(path)).map((path) => path.replace(/\/[^/]*$/, '')))
    .filter((tree) => tree.length > 0);

  return (random: Random) => {
    const at = (change) => (old: string) => {
      const i = old.length - random.below(old.length + 1);
      return change(old.slice(0, i), old.slice(i));
    };
    const tree = random.pick(trees);
    const changed = random.mutate(random.pick(tree), [
      at((head, tail) => head + random.pick(PIECES) + tail),
      at((head, tail) => head + random.pick(PIECES) + tail.slice(1)),
      at((head, tail) => head + tail.slice(1 + random.below(4))),
      at((head, tail) => head + tail.repeat(random.oneIn(50) ? 40 : 2)),
      (old) => old + random.pick(PIECES),
      (old) => old.replace(/[^=]*$/, () => random.pick(random.pick(trees)).split('=').at(-1)),
    ]);
    // No file system has an empty name, or one of dots or of over 255 bytes.
    const names = changed
      .split('/')
      .filter((name) => !/^\.{0,2}$/.test(name))
      .map((name) => name.slice(0, 255));
    const folders = random.oneIn(3) ? [names.join('/')] : [names.join('/'), random.pick(tree)];

    const run = async () => {
      for (const name of names) {
        const { key, spelling } = parseSegment(formatSegment(name, name));
        assert(key === name && unescapeName(spelling) === name, 'A name does not survive being written.');
      }
      const timeZone = random.pick(ZONES);
      for (const { spelling } of names.flatMap((name) => parseSegment(name) ?? [])) {
        const type = widenedType(VOID, spelling, { timeZone });
        assert.notEqual(inferredValue(spelling, type, { timeZone }), undefined, 'A value does not fit its own type.');
        declaredValue(spelling, random.pick(TYPES), { timeZone });
      }
      if (random.oneIn(8)) await listed(timeZone);
    };
    const listed = async (timeZone: string) => {
      const files = new Map(folders.map((folder) => [`/t/${folder}/0.parquet`.replace('//', '/'), file]));
      const lake = memoryLake(files, { timeZone });
      const keys = tree[0].split('/').flatMap((name) => parseSegment(name)?.key ?? []);
      const schema = ['x', ...keys].map((name) => ({ name, type: random.pick(TYPES) }));
      const table = await discover({ path: '/t', ...(random.oneIn(2) && { schema, partitionedBy: keys }) }, lake);
      const list = (filters) => listFiles(table, { filters, skipFilters: [] }, lake, newScanProfile());
      let values = [];
      for await (const found of list([])) values = found.partitionValues;
      if (values.length === 0 || values[0] === null) return;
      const [{ name, type }] = table.partitionFields;
      const { done } = await list([compare('=', columnRef(0, name, type), literal(values[0], type))]).next();
      assert(!done, 'A directory is pruned by its own value.');
    };
    return { input: () => JSON.stringify(folders), run };
  };
}
