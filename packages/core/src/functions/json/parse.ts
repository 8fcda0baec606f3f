/** A number as it was written, since a double would round one of 64 bits. */
export interface JsonNumber {
  readonly number: string;
}

/** Members keep their order, and a name may repeat. */
export interface JsonObject {
  readonly members: readonly (readonly [string, Json])[];
}

export type Json = null | boolean | string | JsonNumber | JsonObject | Json[];

export function isJsonObject(json: Json | undefined): json is JsonObject {
  return typeof json === 'object' && json !== null && 'members' in json;
}

export function isJsonNumber(json: Json): json is JsonNumber {
  return typeof json === 'object' && json !== null && 'number' in json;
}

export function isJsonInteger({ number }: JsonNumber): boolean {
  return /^-?\d+$/.test(number);
}

/** What is taken beyond the standard, by the names of Spark's options. */
export interface JsonDialect {
  /** A bare NaN or Infinity. */
  readonly allowNonNumericNumbers: boolean;
  /** A raw tab or line end in a string. */
  readonly allowUnquotedControlChars: boolean;
}

/** For JSON that is read with a schema. */
export const RECORD_DIALECT: JsonDialect = { allowNonNumericNumbers: true, allowUnquotedControlChars: false };
/** For JSON that is only looked into. */
export const LOOKUP_DIALECT: JsonDialect = { allowNonNumericNumbers: false, allowUnquotedControlChars: true };

/** The first value in the text, or undefined if it is malformed. As in Spark, single quotes do and the rest is ignored. */
export function parseJson(text: string, dialect: JsonDialect): Json | undefined {
  return new JsonReader(text, dialect).value(0);
}

const DEEPEST_NESTING = 1000;
const SCALAR = /(?:-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)(?![\w.])/y;
const NOT_FINITE = /NaN|[+-]?Infinity|[+-]INF/y;
const WORDS: ReadonlyMap<string, Json> = new Map([
  ['true', true],
  ['false', false],
  ['null', null],
]);
const ESCAPES: Readonly<Record<string, string>> = {
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  '"': '"',
  "'": "'",
  '\\': '\\',
  '/': '/',
};

/** Each method gives undefined on malformed text, which is too common in real data to throw for. */
class JsonReader {
  readonly #text: string;
  readonly #dialect: JsonDialect;
  #at = 0;

  constructor(text: string, dialect: JsonDialect) {
    this.#text = text;
    this.#dialect = dialect;
  }

  value(depth: number): Json | undefined {
    if (depth > DEEPEST_NESTING) return undefined;
    if (this.#eat('[')) return this.#items(']', () => this.value(depth + 1));
    if (this.#eat('{')) {
      const members = this.#items('}', () => this.#member(depth + 1));
      return members && { members };
    }
    const next = this.#peek();
    if (next === '"' || next === "'") return this.#string();
    const word = this.#word(SCALAR) ?? this.#notFinite();
    if (word === undefined) return undefined;
    return WORDS.has(word) ? WORDS.get(word) : { number: word };
  }

  #notFinite(): string | undefined {
    return this.#dialect.allowNonNumericNumbers ? this.#word(NOT_FINITE)?.replace('INF', 'Infinity') : undefined;
  }

  #word(token: RegExp): string | undefined {
    token.lastIndex = this.#at;
    const word = token.exec(this.#text)?.[0];
    this.#at += word?.length ?? 0;
    return word;
  }

  #peek(): string {
    for (; ; this.#at++) {
      const char = this.#text[this.#at];
      if (char !== ' ' && char !== '\n' && char !== '\r' && char !== '\t') return char;
    }
  }

  #eat(char: string): boolean {
    const isNext = this.#peek() === char;
    if (isNext) this.#at++;
    return isNext;
  }

  #items<Item>(closer: string, readItem: () => Item | undefined): Item[] | undefined {
    const items: Item[] = [];
    if (this.#eat(closer)) return items;
    do {
      const item = readItem();
      if (item === undefined) return undefined;
      items.push(item);
    } while (this.#eat(','));
    return this.#eat(closer) ? items : undefined;
  }

  #member(depth: number): [string, Json] | undefined {
    const name = this.#string();
    if (name === undefined || !this.#eat(':')) return undefined;
    const value = this.value(depth);
    return value === undefined ? undefined : [name, value];
  }

  #string(): string | undefined {
    const text = this.#text;
    const quote = this.#peek();
    if (quote !== '"' && quote !== "'") return undefined;
    let result = '';
    let copied = this.#at + 1;
    for (let at = copied; at < text.length; at++) {
      if (text[at] === quote) {
        this.#at = at + 1;
        return result + text.slice(copied, at);
      }
      if (text.charCodeAt(at) < 0x20 && !this.#dialect.allowUnquotedControlChars) return undefined;
      if (text[at] !== '\\') continue;
      const unit = /^u[\da-fA-F]{4}/.exec(text.slice(at + 1, at + 6))?.[0];
      const char = unit ? String.fromCharCode(Number.parseInt(unit.slice(1), 16)) : ESCAPES[text[at + 1]];
      if (char === undefined) return undefined;
      result += text.slice(copied, at) + char;
      at += unit?.length ?? 1;
      copied = at + 1;
    }
    return undefined;
  }
}
