import { converter, type Form, type Growing, JSON_FORM } from './convert.ts';

/** Pieces are joined this many at a time, since a string of millions of them takes long to flatten. */
const PIECES_PER_JOIN = 1024;

/** What `JSON.stringify` makes of the JSON form, written an item at a time. */
export const JSON_TEXT_FORM: Form<string> = {
  null: 'null',
  array: () => growingText((item) => item),
  map: () => growingText(([key, item]) => `[${key},${item}]`),
  struct(fields) {
    let members = '';
    for (const name of Object.keys(fields)) members += `${members && ','}${JSON.stringify(name)}:${fields[name]}`;
    return `{${members}}`;
  },
  scalar(type) {
    const toJson = converter(type, JSON_FORM);
    return (value) => JSON.stringify(toJson(value));
  },
};

function growingText<Item>(spell: (item: Item) => string): Growing<Item, string> {
  let joined = '';
  let pieces: string[] = [];
  return {
    get value() {
      return `[${joined}${pieces.join(',')}]`;
    },
    add(item) {
      if (pieces.length === PIECES_PER_JOIN) [joined, pieces] = [`${joined}${pieces.join(',')},`, []];
      pieces.push(spell(item));
    },
  };
}
