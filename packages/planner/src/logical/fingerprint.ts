import {
  type Comparison,
  type Expr,
  type Junction,
  type Literal,
  MIRRORED,
  type Remembered,
  remembering,
  someChild,
  type Value,
} from '@coppice/core';

type Fingerprint = (expr: Expr) => number;

/** A hash that expressions of one meaning share. Others seldom do, so it spares nearly all comparisons. */
export const fingerprintOf: Remembered<number> = remembering<number>((expr, of) => {
  switch (expr.kind) {
    case 'literal':
      return ofLiteral(expr);
    case 'column':
      return mixed(-1, expr.id);
    case 'and':
    case 'or':
      return ofJunction(expr, of);
    case 'compare':
      return ofComparison(expr, of);
    case 'call':
      return expr.name === '+' || expr.name === '*'
        ? inAnyOrder(expr.name, of(expr.args[0]), of(expr.args[1]))
        : inOrder(expr.name, expr, of);
    case 'field':
      return mixed(of(expr.input), expr.index);
    default:
      return inOrder(expr.kind, expr, of);
  }
});

const LEAST_REMEMBERED_CHARACTERS = 1024;
const longTexts = new WeakMap<Literal, number>();

/** A text of megabytes takes most of a turn to hash, and a plan asks for it many times. */
function ofLiteral(literal: Literal): number {
  const { value } = literal;
  if (typeof value !== 'string' || value.length < LEAST_REMEMBERED_CHARACTERS) return hashOfValue(value);
  const hash = longTexts.get(literal) ?? hashOfText(value);
  longTexts.set(literal, hash);
  return hash;
}

/** A sum over the terms, which neither their order nor their brackets change. */
function ofJunction({ kind, left, right }: Junction, of: Fingerprint): number {
  const share = (side: Expr): number => (side.kind === kind ? of(side) : mixed(hashOfText(kind), of(side)));
  return (share(left) + share(right)) | 0;
}

function ofComparison({ op, left, right }: Comparison, of: Fingerprint): number {
  return (mixed(hashOfText(op), of(left)) + mixed(hashOfText(MIRRORED[op]), of(right))) | 0;
}

function inAnyOrder(name: string, left: number, right: number): number {
  return (mixed(hashOfText(name), left) + mixed(hashOfText(name), right)) | 0;
}

function inOrder(name: string, expr: Expr, of: Fingerprint): number {
  let hash = hashOfText(name);
  someChild(expr, (child) => {
    hash = mixed(hash, of(child));
    return false;
  });
  return hash;
}

const DOUBLE = new Float64Array(1);
const WORDS = new Int32Array(DOUBLE.buffer);

function hashOfValue(value: Value): number {
  if (typeof value === 'string') return hashOfText(value);
  if (typeof value === 'object' && value !== null) {
    let hash = value.length;
    for (let i = 0; i < value.length; i++) hash = mixed(hash, hashOfValue(value[i]));
    return hash;
  }
  // Neighbouring bigints may round to one double, and NaN has many patterns of bits.
  DOUBLE[0] = Number(typeof value === 'bigint' ? BigInt.asIntN(53, value) : value) || 0;
  return mixed(mixed(0, WORDS[0]), WORDS[1]);
}

function hashOfText(text: string): number {
  let hash = text.length;
  for (let i = 0; i < text.length; i++) hash = mixed(hash, text.charCodeAt(i));
  return hash;
}

/** An odd multiplier carries each bit upwards, and a shift brings the high ones back down. */
function mixed(hash: number, word: number): number {
  const product = Math.imul(Math.imul(hash, 0x01000193) + word + 1, 0x9e3779b1);
  return product ^ (product >>> 15);
}
