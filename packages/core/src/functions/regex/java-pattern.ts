import { fail } from '../failure.ts';
import { boundary, CONTROL_CHARACTERS, compiled, lineEnds, propertyMembers, SHORTHAND_CLASSES } from './syntax.ts';

export interface JavaPattern {
  /** Global, so a search starts from its `lastIndex`. */
  readonly regex: RegExp;
  /** Where in a match each of the pattern's groups is, by number and by name. Group 0 is the whole match. */
  readonly groups: ReadonlyMap<number | string, number>;
  readonly groupCount: number;
}

const DEEPEST_NESTING = 500;
/** Case is folded character by character, so a wider range than any alphabet's is left alone past this many. */
const MOST_FOLDED = 2048;

export function javaPattern(pattern: string): JavaPattern {
  return new Translator(pattern).translate();
}

/**
 * Rewrites Java's syntax as JavaScript's. Flags are applied piece by piece as it goes,
 * because Java can turn them on for part of a pattern and folds the case of ASCII alone.
 */
class Translator {
  readonly #pattern: string;
  #at = 0;
  #flags = '';
  #depth = 0;
  #groupCount = 0;
  #atomicCount = 0;
  readonly #numbers = new Map<string, number>();

  constructor(pattern: string) {
    // A quoted stretch is its characters, each escaped.
    this.#pattern = pattern.replace(
      /\\Q(.*?)(?:\\E|$)|\\./gs,
      (text, quoted?: string) => quoted?.replace(/\W/gu, '\\$&') ?? text,
    );
  }

  translate(): JavaPattern {
    const source = this.#sequence();
    if (this.#at < this.#pattern.length) this.#reject('a ) closes nothing');
    const regex = compiled(source) ?? this.#reject('it is malformed');
    // Atomic groups are built from captures, which shift the numbers of the pattern's own.
    const captures = Array.from(source.matchAll(/\(\?<(\w+)>/g), (match) => match[1]);
    const numbers = Array.from({ length: this.#groupCount + 1 }, (_, number) => [number, number] as const);
    const groups = new Map(
      [...numbers, ...this.#numbers].map(([key, number]) => [key, captures.indexOf(`g${number}`) + 1]),
    );
    return { regex, groups, groupCount: this.#groupCount };
  }

  #reject(reason: string): never {
    const hint = "Patterns follow Java's syntax. In a SQL string a backslash is written twice.";
    return fail('INVALID_PARAMETER_VALUE.PATTERN', `'${this.#pattern}' is not a regular expression: ${reason}.`, hint);
  }

  /** Consumes what a sticky expression matches next. */
  #eat(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.#at;
    const match = token.exec(this.#pattern);
    if (match) this.#at = token.lastIndex;
    return match;
  }

  #has(flag: string): boolean {
    return this.#flags.includes(flag);
  }

  #skipComments(): void {
    if (this.#has('x')) this.#eat(/(?:\s|#.*)+/y);
  }

  #nested(translate: () => string): string {
    if (++this.#depth > DEEPEST_NESTING) this.#reject('it nests too deeply');
    const source = translate();
    this.#depth--;
    return source;
  }

  #sequence(): string {
    let source = '';
    for (
      this.#skipComments();
      this.#at < this.#pattern.length && this.#pattern[this.#at] !== ')';
      this.#skipComments()
    ) {
      source += this.#eat(/\|/y) ? '|' : this.#quantified(this.#atom());
    }
    return source;
  }

  #quantified(atom: string): string {
    this.#skipComments();
    const [, count, mode] = this.#eat(/([*+?]|\{\d+(?:,\d*)?\})([?+]?)/y) ?? [];
    if (count === undefined) return atom;
    return mode === '+' ? this.#atomic(`(?:${atom})${count}`) : `(?:${atom})${count}${mode}`;
  }

  /** A lookahead never gives back what it matched. */
  #atomic(source: string): string {
    const name = `a${this.#atomicCount++}`;
    return `(?=(?<${name}>${source}))\\k<${name}>`;
  }

  #atom(): string {
    if (this.#eat(/[*+?{]/y)) this.#reject('a quantifier has nothing to repeat');
    if (this.#eat(/\(/y)) return this.#nested(() => this.#group());
    if (this.#eat(/\./y)) return this.#has('s') ? '[\\s\\S]' : `[^${lineEnds(this.#flags)}]`;
    const [, anchor, letter] = this.#eat(/([$^])|\\([AzZbBR])/y) ?? [];
    if (anchor ?? letter) return boundary(anchor ?? letter, this.#flags);
    const known = this.#backreference() ?? this.#set();
    if (known !== undefined) return known;
    const point = this.#codePoint();
    return this.#has('i') ? `[${this.#range(point, point)}]` : escaped(point);
  }

  #backreference(): string | undefined {
    const [, digit, name] = this.#eat(/\\(?:([1-9])|k<(\w+)>)/y) ?? [];
    if (digit === undefined) return name && `\\k<g${this.#numbers.get(name)}>`;
    let number = digit;
    // A further digit belongs to the number only if that many groups have begun.
    while (/\d/.test(this.#pattern.charAt(this.#at)) && Number(number + this.#pattern[this.#at]) <= this.#groupCount) {
      number += this.#pattern[this.#at++];
    }
    return `\\k<g${number}>`;
  }

  #group(): string {
    const outerFlags = this.#flags;
    const [, on, off = '', end] = this.#eat(/\?([idmsuxU]*)(?:-([idmsuxU]*))?([:)])/y) ?? [];
    if (end) this.#flags = [...outerFlags, ...on].filter((flag) => !off.includes(flag)).join('');
    if (end === ')') return '';
    const kind = end ? '?:' : (this.#eat(/\?(?:<?[=!]|>)/y)?.[0] ?? this.#capture());
    const body = this.#sequence();
    if (!this.#eat(/\)/y)) this.#reject('a ( is never closed');
    this.#flags = outerFlags;
    return kind === '?>' ? this.#atomic(body) : `(${kind}${body})`;
  }

  #capture(): string {
    const name = this.#eat(/\?<([a-z][a-z\d]*)>/iy)?.[1];
    this.#groupCount++;
    if (name) this.#numbers.set(name, this.#groupCount);
    return `?<g${this.#groupCount}>`;
  }

  /** A class in brackets, or an escape that names one, if that is what comes next. */
  #set(): string | undefined {
    if (this.#eat(/\[/y)) return this.#nested(() => this.#bracketed());
    const [, letter, braced, single] = this.#eat(/\\(?=(.))(?:[dswhv]|p\{([\w=]+)\}|p(\w))/iy) ?? [];
    if (letter === undefined) return undefined;
    const shorthand = SHORTHAND_CLASSES.get(letter.toLowerCase())?.at(this.#has('U') ? -1 : 0);
    const members =
      shorthand ??
      propertyMembers(braced ?? single, this.#flags) ??
      this.#reject(`${braced ?? single} is not a known property`);
    return `[${letter === letter.toLowerCase() ? '' : '^'}${members}]`;
  }

  #bracketed(): string {
    const negation = this.#eat(/\^/y) ? '^' : '';
    const operands = [''];
    // A ] that comes first is an ordinary member.
    do {
      if (this.#eat(/&&/y)) operands.push('');
      else operands[operands.length - 1] += this.#set() ?? this.#member();
      this.#skipComments();
    } while (!this.#eat(/\]/y));
    const sets = operands.filter((members) => members !== '');
    return `[${negation}${sets.length === 1 ? sets[0] : sets.map((members) => `[${members}]`).join('&&')}]`;
  }

  #member(): string {
    const first = this.#codePoint();
    return this.#range(first, this.#eat(/-(?![[\]])/y) ? this.#codePoint() : first);
  }

  #range(first: number, last: number): string {
    const members = first === last ? escaped(first) : `${escaped(first)}-${escaped(last)}`;
    if (!this.#has('i')) return members;
    const end = Math.min(last, this.#has('u') || this.#has('U') ? first + MOST_FOLDED : 0x7f);
    const chars = Array.from({ length: Math.max(0, end - first + 1) }, (_, i) => String.fromCodePoint(first + i));
    const others = chars.flatMap((char) =>
      [char.toLowerCase(), char.toUpperCase()].filter((other) => other !== char && other.length === char.length),
    );
    return members + others.map((other) => escaped(other.codePointAt(0) ?? 0)).join('');
  }

  #codePoint(): number {
    const hex = this.#eat(/\\(?:x([\da-fA-F]{2})|x\{([\da-fA-F]{1,5})\})/y);
    if (hex) return Number.parseInt(hex[1] ?? hex[2], 16);
    const units = this.#eat(/\\u([dD][89abAB]\w\w)\\u([\da-fA-F]{4})|\\u([\da-fA-F]{4})/y)
      ?.slice(1)
      .filter(Boolean);
    if (units) return String.fromCharCode(...units.map((unit) => Number.parseInt(unit, 16))).codePointAt(0) ?? 0;
    const octal = this.#eat(/\\0([0-3]?[0-7]{1,2})/y);
    if (octal) return Number.parseInt(octal[1], 8);
    const [, control, letter, plain] =
      this.#eat(/\\c(.)|\\([a-zA-Z\d])|(?:\\|(?!\\))(.)/suy) ?? this.#reject('it ends too soon');
    if (control) return control.charCodeAt(0) ^ 0x40;
    const char = plain ?? CONTROL_CHARACTERS.get(letter) ?? this.#reject(`\\${letter} is not a supported escape`);
    return char.codePointAt(0) ?? 0;
  }
}

function escaped(point: number): string {
  return `\\u{${point.toString(16)}}`;
}
