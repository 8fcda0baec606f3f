import {
  type DataType,
  type Field,
  flatten,
  forEachInSteps,
  inTurns,
  isNullAt,
  structType,
  type Value,
  type ValueReader,
  type Vector,
  valueReader,
} from '@coppice/core';
import { fileColumns, readColumns } from '@coppice/scanner';
import { childPath } from '@coppice/storage';
import { statisticsJson } from '../statistics-json.ts';
import { type Action, type Add, locate, type Optional } from './actions.ts';
import { ADD, jsonOf, SIDECAR_COLUMN } from './checkpoint-schema.ts';
import { type Checkpoint, type Log, logFolder } from './listing.ts';

export interface Contents {
  readonly adds: Add[];
  readonly others: Action[];
}

const PARSED_STATISTICS = 'stats_parsed';

/** Reads its parts and their sidecars. Of the actions other than `add`, only `columns` are sure to be there. */
export async function readCheckpoint(log: Log, { paths }: Checkpoint, columns: readonly Field[]): Promise<Contents> {
  const contents: Contents = { adds: [], others: [] };
  const { signal } = log.environment;
  const take = (action: Action): unknown =>
    action.add ? contents.adds.push(action.add) : contents.others.push(action);
  for (const path of paths) {
    if (path.endsWith('.json')) await inTurns(forEachInSteps(await log.readActions(path), take), signal);
    else await readPart(log, path, [...columns, SIDECAR_COLUMN], contents);
  }
  const sidecars: string[] = [];
  await inTurns(
    forEachInSteps(contents.others, ({ sidecar }) => sidecar && sidecars.push(sidecar.path)),
    signal,
  );
  for (const uri of sidecars) {
    await readPart(log, locate(uri, childPath(logFolder(log.location), '_sidecars')), columns, contents);
  }
  return contents;
}

async function readPart(log: Log, path: string, columns: readonly Field[], { adds, others }: Contents): Promise<void> {
  const fields = [
    { name: 'add', type: structType([...ADD.fields, ...(await parsedStatistics(log, path))]) },
    ...columns,
  ];
  for await (const batch of readColumns(path, fields, log.environment, { counters: log.counters })) {
    const [added, ...rest] = batch.columns;
    const addColumns = added.kind === 'constant' ? undefined : columnsOf(added);
    for (let row = 0; addColumns && row < batch.length; row++) {
      if (addColumns.isPresent(row)) adds.push(new StoredAdd(addColumns, row));
    }
    for (const [i, vector] of rest.entries()) {
      if (vector.kind === 'constant' && vector.value === null) continue;
      const { name, type } = columns[i];
      const read = valueReader(vector);
      for (let row = 0; row < batch.length; row++) {
        const value = read(row);
        // Some writers give a struct of NULLs in place of a NULL.
        if (Array.isArray(value) && value[0] !== null) others.push({ [name]: jsonOf(value, type) });
      }
    }
  }
}

/** Statistics as a struct have the types that the table had when the checkpoint was written. */
async function parsedStatistics({ environment, counters }: Log, path: string): Promise<readonly Field[]> {
  const file = await environment.storage.open(path);
  try {
    const footer = await environment.footers.get(file, (bytes) => {
      counters.bytesRead += bytes;
    });
    const columns = await inTurns(fileColumns(footer, environment.settings), environment.signal);
    const add = columns.find(({ name }) => name === 'add')?.type;
    return add?.kind === 'struct' ? add.fields.filter(({ name }) => name === PARSED_STATISTICS) : [];
  } finally {
    file.close();
  }
}

interface AddColumns {
  readonly byName: ReadonlyMap<string, { readonly type: DataType; readonly read: ValueReader }>;
  isPresent(row: number): boolean;
}

function columnsOf(added: Vector): AddColumns | undefined {
  const flat = flatten(added);
  if (flat.kind !== 'struct' || flat.type.kind !== 'struct') return undefined;
  const { fields } = flat;
  return {
    byName: new Map(flat.type.fields.map(({ name, type }, i) => [name, { type, read: valueReader(fields[i]) }])),
    isPresent: (row) => !isNullAt(fields[0], row),
  };
}

/** A row of a checkpoint. Most files are ruled out by one or two fields, so each is decoded only when it is asked for. */
class StoredAdd implements Add {
  readonly #columns: AddColumns;
  readonly #row: number;

  constructor(columns: AddColumns, row: number) {
    this.#columns = columns;
    this.#row = row;
  }

  get path(): string {
    return String(this.#value('path'));
  }

  get size(): number {
    return Number(this.#value('size'));
  }

  get modificationTime(): number {
    return Number(this.#value('modificationTime'));
  }

  get dataChange(): boolean {
    return false;
  }

  get partitionValues(): Add['partitionValues'] {
    return this.#json('partitionValues');
  }

  get deletionVector(): Add['deletionVector'] {
    return this.#json('deletionVector');
  }

  get tags(): Add['tags'] {
    return this.#json('tags');
  }

  get stats(): Optional<string> {
    const text = this.#value('stats');
    if (typeof text === 'string') return text;
    const parsed = this.#columns.byName.get(PARSED_STATISTICS);
    return parsed && statisticsJson(parsed.read(this.#row), parsed.type);
  }

  #value(name: string): Value {
    return this.#columns.byName.get(name)?.read(this.#row) ?? null;
  }

  /** The checkpoint's schema, to which the column was bound, vouches for the type. */
  #json<Name extends keyof Add>(name: Name): Add[Name] {
    const column = this.#columns.byName.get(name);
    return (column && jsonOf(column.read(this.#row), column.type)) as Add[Name];
  }
}
