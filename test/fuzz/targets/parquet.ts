import assert from 'node:assert';
import { readdirSync, readFileSync } from 'node:fs';
import { toArrowSchema, toRecordBatch } from '../../../packages/core/src/arrow/index.ts';
import {
  atOnce,
  columnRef,
  compare,
  isNotNull,
  literal,
  sameType,
  vectorValues,
} from '../../../packages/core/src/index.ts';
import { discover, newScanProfile, scanTasks, TaskReader } from '../../../packages/scanner/src/index.ts';
import { memoryLake } from '../memory-lake.ts';
import type { Random } from '../random.ts';
import { mutated, partsOf } from './parquet-mutations.ts';

const SAMPLES = 'test/fuzz/samples';
const PATH = '/t.parquet';
/** A few bytes can rightly hold billions of NULLs. */
const MOST_ROWS = 1000;

/** Reads every column. With a filter on the first, it also consults statistics, indexes and bloom filters. */
async function scan(file: Buffer, batchRows: number, filterOn, onBatch) {
  const lake = memoryLake(new Map([[PATH, file]]), { batchRows });
  const table = await discover({ path: PATH }, lake);
  const output = table.columns.map(({ name, type }, id) => columnRef(id, name, type));
  const spec = { output, partitionFilters: [], rowFilters: output.slice(0, 1).flatMap(filterOn), skipFilters: [] };
  const profile = newScanProfile();
  const reader = new TaskReader(spec, lake.settings, () => lake.storage);
  const consumer = {
    push: (batch) => onBatch(batch, table.columns),
    pause() {},
    mostRows: (available) => available,
    get done() {
      return profile.counters.rowsOut > MOST_ROWS;
    },
  };
  for await (const task of scanTasks(table, spec, lake, profile)) await reader.read(task, consumer, profile);
}

async function sampleOf(name: string) {
  const file = readFileSync(`${SAMPLES}/${name}`);
  let column;
  await scan(
    file,
    64,
    () => [],
    (batch) => {
      column = {
        type: batch.columns[0].type,
        values: vectorValues(batch.columns[0]).filter((value) => value !== null),
      };
    },
  );
  return { name, parts: partsOf(file), ...column };
}

/** The files of samples/, discovered, pruned and decoded. */
export async function parquet() {
  const samples = [];
  for (const name of readdirSync(SAMPLES).sort()) samples.push(await sampleOf(name));

  return (random: Random) => {
    const { name, parts, type, values } = random.pick(samples);
    const file = mutated(parts, random);
    const filterOn = (column) => {
      if (random.oneIn(2)) return [];
      const isComparable = sameType(column.type, type) && !['array', 'map', 'struct'].includes(type.kind);
      if (!isComparable) return isNotNull(column);
      return compare(random.pick(['=', '=', '>']), column, literal(random.pick(values), type));
    };
    const onBatch = (batch, fields) => {
      for (const column of batch.columns)
        assert.equal(vectorValues(column).length, batch.length, 'A column is ragged.');
      if (random.oneIn(64)) atOnce(toRecordBatch(toArrowSchema(fields), fields, batch));
    };
    const run = () => scan(file, random.pick([20, 4096]), filterOn, onBatch);
    return { input: () => `${name} as ${file.toString('base64')}`, run };
  };
}
