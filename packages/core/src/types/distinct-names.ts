import type { Field } from './data-type.ts';

/** A name that repeats becomes `name_1`, `name_2` and so on, so that no column hides another. */
export function distinctNames(
  fields: readonly Pick<Field, 'name'>[],
  keyOf: (name: string) => string = String,
): string[] {
  const taken = new Set(fields.map((field) => keyOf(field.name)));
  const repeats = new Map<string, number>();
  return fields.map(({ name }) => {
    let count = repeats.get(keyOf(name)) ?? 0;
    if (count > 0) while (taken.has(keyOf(`${name}_${count}`))) count++;
    repeats.set(keyOf(name), count + 1);
    const distinct = count === 0 ? name : `${name}_${count}`;
    taken.add(keyOf(distinct));
    return distinct;
  });
}
