import { atOnce, type Batch, distinctNames, type Field } from '@coppice/core';
import type { Outcome } from '../../session/outcome.ts';
import { JSON_FORM } from '../../values/convert.ts';
import { recordMaker } from '../../values/rows.ts';

/** An array of objects, one to a line. */
export async function* json({ fields, batches }: Outcome): AsyncGenerator<string> {
  const linesOf = objectLines(fields);
  let isFirst = true;
  for await (const batch of batches) {
    yield (isFirst ? '[\n' : ',\n') + linesOf(batch).join(',\n');
    isFirst = false;
  }
  yield isFirst ? '[]\n' : '\n]\n';
}

export async function* jsonLines({ fields, batches }: Outcome): AsyncGenerator<string> {
  const linesOf = objectLines(fields);
  for await (const batch of batches) yield `${linesOf(batch).join('\n')}\n`;
}

/** Written member by member, since an object would move a name such as `2024` to the front. */
function objectLines(fields: readonly Field[]): (batch: Batch) => string[] {
  const members = distinctNames(fields).map((name) => ({ name, key: JSON.stringify(name) }));
  const recordsOf = recordMaker(fields, JSON_FORM);
  return (batch) =>
    atOnce(recordsOf([batch])).map(
      (record) => `{${members.map(({ name, key }) => `${key}:${JSON.stringify(record[name])}`).join(',')}}`,
    );
}
