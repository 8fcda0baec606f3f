import type { Expr } from '../../expressions/expr.ts';
import { constantText } from '../constant.ts';

// What a search may cost. Its arguments are the text, and then the patterns.

const STEPS_PER_ELEMENT = 256;
/** Further repeats seldom match the same characters, and counting them would leave ordinary constants unfolded. */
const HIGHEST_POWER = 3;

/** Each repeat in a pattern may be tried at every length, and a group that repeats in every way that it can be cut. */
export function searchWork([text, ...patterns]: readonly Expr[]): number {
  const length = constantText(text)?.length ?? Infinity;
  const steps = patterns.map((pattern) => {
    const source = constantText(pattern);
    if (source === undefined) return Infinity;
    if (hasAmbiguousGroup(source)) return 2 ** length;
    const repeats = outline(source).match(/[*+]|\{\d+,/g)?.length ?? 0;
    return repeats === 0 ? 0 : length ** Math.min(repeats + 1, HIGHEST_POWER);
  });
  return Math.max(...steps) / STEPS_PER_ELEMENT;
}

/** Whether the time may double with each character of the text. */
export function searchBacktracks([, ...patterns]: readonly Expr[]): boolean {
  return patterns.map(constantText).some((source) => source === undefined || hasAmbiguousGroup(source));
}

/** Each escape and class becomes one plain character, and the rest keeps its place. */
function outline(source: string): string {
  return source.replace(/\\.|\[(?:\\.|[^\]\\])*\]/gs, (atom) => '.'.padEnd(atom.length));
}

function hasAmbiguousGroup(source: string): boolean {
  const outlined = outline(source);
  if (!/\)[*+{]/.test(outlined)) return false;
  // Flags and quoting change what the atoms mean.
  if (/\(\?[^:]|\\Q/.test(source)) return true;
  return [...outlined.matchAll(/\)[*+{]/g)].some(({ index }) => {
    const body = source.slice(outlined.lastIndexOf('(', index) + 1, index).replace(/^\?:/, '');
    return /[*+?{|)]/.test(outline(body)) && !isSeparated(body);
  });
}

/** Only those that Java and JavaScript read alike. */
const ATOM = String.raw`\\[wd\W]|\[\^?(?:\\[wd\W]|[^[\]\\&])+\]|[^\\()[\]{}|*+?.^$]`;
const SEPARATOR = String.raw`\\\W|[^\\()[\]{}|*+?.^$]`;
const REPEAT = String.raw`[*+]|\{\d+(?:,\d*)?\}`;
const SEPARATED = [
  new RegExp(`^(?<separator>${SEPARATOR})(?<atom>${ATOM})(?:${REPEAT})$`),
  new RegExp(`^(?<atom>${ATOM})(?:${REPEAT})(?<separator>${SEPARATOR})$`),
];

/** A text can be cut into groups such as `\w+-` or `/[^/]+` in only one way, since the atom cannot match the separator. */
function isSeparated(body: string): boolean {
  const groups = SEPARATED.map((shape) => shape.exec(body)?.groups).find((found) => found !== undefined);
  try {
    return groups !== undefined && !new RegExp(groups.atom).test(groups.separator.slice(-1));
  } catch {
    // The search itself will refuse such a class.
    return false;
  }
}
