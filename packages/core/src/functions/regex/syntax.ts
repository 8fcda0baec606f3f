// Java's named pieces of pattern syntax, as JavaScript source for the `v` flag.

const LINE_ENDS = '\\n\\r\\x85\\u2028\\u2029';
const UNICODE_WORD = '\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}';
const UNICODE_GRAPH = '\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}';
const NOT_WITHIN_CRLF = '(?!(?<=\\r)\\n)';
const [AFTER_WORD, BEFORE_WORD] = [`(?<=[${UNICODE_WORD}])`, `(?=[${UNICODE_WORD}])`];
const UNICODE_WORD_EDGE = `(?:${AFTER_WORD}(?!${BEFORE_WORD})|(?!${AFTER_WORD})${BEFORE_WORD})`;

/** The characters that end a line. Under the flag d only one does. */
export function lineEnds(flags: string): string {
  return flags.includes('d') ? '\\n' : LINE_ENDS;
}

/** `^`, `$`, or the letter of an escape that stands only outside a class. */
export function boundary(name: string, flags: string): string {
  const ends = `[${lineEnds(flags)}]`;
  const [lineEnd, unsplit] = flags.includes('d') ? [ends, ''] : [`(?:\\r\\n|${ends})`, NOT_WITHIN_CRLF];
  switch (name) {
    case '^':
      return flags.includes('m') ? `(?<=^|${ends})(?!$)${unsplit}` : '^';
    case '$':
      return flags.includes('m') ? `(?=${ends}|$)${unsplit}` : boundary('Z', flags);
    case 'A':
      return '^';
    case 'z':
      return '$';
    case 'Z':
      return `(?=${lineEnd}?$)${unsplit}`;
    case 'b':
      return flags.includes('U') ? UNICODE_WORD_EDGE : '\\b';
    case 'B':
      return `(?!${boundary('b', flags)})`;
    default:
      return `(?:\\r\\n|[\\v\\f${LINE_ENDS}])`;
  }
}

export const CONTROL_CHARACTERS: ReadonlyMap<string, string> = new Map(
  Object.entries({ t: '\t', n: '\n', r: '\r', f: '\f', a: '\x07', e: '\x1b' }),
);

/** The members of `\d` and its kin: by default, and under the flag U. */
export const SHORTHAND_CLASSES: ReadonlyMap<string, readonly string[]> = new Map([
  ['d', ['0-9', '\\p{Nd}']],
  ['s', ['\\t-\\r ', '\\p{White_Space}']],
  ['w', ['\\w', UNICODE_WORD]],
  ['h', ['\\t\\u180e\\p{Zs}']],
  ['v', [`\\v\\f${LINE_ENDS}`]],
]);

/** Likewise, the members of `\p{Lower}` and its kin. */
const NAMED_CLASSES: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries({
    Lower: ['a-z', '\\p{Lowercase}'],
    Upper: ['A-Z', '\\p{Uppercase}'],
    ASCII: ['\\x00-\\x7f'],
    Alpha: ['a-zA-Z', '\\p{Alphabetic}'],
    Digit: ['0-9', '\\p{Nd}'],
    Alnum: ['a-zA-Z0-9', '\\p{Alphabetic}\\p{Nd}'],
    Punct: ['\\x21-\\x2f\\x3a-\\x40\\x5b-\\x60\\x7b-\\x7e', '\\p{P}'],
    Graph: ['\\x21-\\x7e', UNICODE_GRAPH],
    Print: ['\\x20-\\x7e', `${UNICODE_GRAPH}\\p{Zs}`],
    Blank: ['\\t ', '\\t\\p{Zs}'],
    Cntrl: ['\\x00-\\x1f\\x7f', '\\p{Cc}'],
    XDigit: ['0-9a-fA-F', '\\p{Nd}\\p{Hex_Digit}'],
    Space: ['\\t-\\r ', '\\p{White_Space}'],
    javaLowerCase: ['\\p{Lowercase}'],
    javaUpperCase: ['\\p{Uppercase}'],
    javaDigit: ['\\p{Nd}'],
    javaLetter: ['\\p{L}'],
    javaLetterOrDigit: ['\\p{L}\\p{Nd}'],
    InCombiningDiacriticalMarks: ['\\u0300-\\u036f'],
  }),
);

/** Under the flag i, the letters of one case stand for those of every case. */
const CASELESS: ReadonlyMap<string, string> = new Map([
  ...['a-z', 'A-Z'].map((members) => [members, 'a-zA-Z'] as const),
  ...['Ll', 'Lu', 'Lt'].map((name) => [`\\p{${name}}`, '\\p{LC}'] as const),
  ...['Lowercase', 'Uppercase'].map((name) => [`\\p{${name}}`, '\\p{Cased}'] as const),
]);

/** The members of `\p{name}`. Java's `Is` may precede a category, a property or a script, and means all of Unicode. */
export function propertyMembers(name: string, flags: string): string | undefined {
  const bare = name.replace(/^Is/, '');
  const members =
    NAMED_CLASSES.get(bare)?.at(flags.includes('U') || bare !== name ? -1 : 0) ??
    [`\\p{${bare}}`, `\\p{Script=${bare}}`].find((source) => compiled(source) !== undefined);
  return members !== undefined && flags.includes('i') ? (CASELESS.get(members) ?? members) : members;
}

export function compiled(source: string): RegExp | undefined {
  try {
    return new RegExp(source, 'gv');
  } catch {
    return undefined;
  }
}
