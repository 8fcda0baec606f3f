import {
  CoppiceError,
  columnsOf,
  type EvalContext,
  type Expr,
  evaluateConstant,
  isDeterministic,
  isRegisteredCall,
  isShort,
  literal,
  mapChildren,
  SlowCall,
  STRING,
  sameExpr,
  someNode,
  type Value,
} from '@coppice/core';

/** Unlike in length, case and script. None means anything special as a pattern. */
const PROBES: readonly string[] = ['', '7', ' Zz ', 'é-2024/05'];
const CONTEXT: EvalContext = { timeZone: 'UTC', refusesSlowCalls: true };

/**
 * Whether a test of one string is a way to say "any", as `s LIKE '%'`, `s LIKE s` and `instr(s, '') > 0` are.
 * Its constants must name nothing, and it must hold for a few unlike strings and for those constants, alone and within one.
 * That is evidence and no proof, so it may judge a plan but never drop a filter.
 */
export function acceptsAnyText(test: Expr): boolean {
  if ((test.kind !== 'call' && test.kind !== 'compare') || !isShort(test)) return false;
  const subjects: Expr[] = [];
  const constants: Value[] = [];
  const blank = withText(test, '', (leaf) =>
    leaf.kind === 'literal' ? constants.push(leaf.value) : subjects.push(leaf),
  );
  if (subjects.length === 0 || !subjects.every((subject) => sameExpr(subject, subjects[0]))) return false;
  if (!constants.every(namesNothing) || columnsOf([blank]).length > 0) return false;
  if (!isDeterministic(test) || someNode(blank, isRegisteredCall)) return false;
  const texts = [...PROBES, ...constants.flatMap((value) => (typeof value === 'string' ? [value, `ab${value}c`] : []))];
  return texts.every((text) => holds(withText(test, text)));
}

/** Puts `text` for each string that varies. Those and the literals are shown to `visit`. */
function withText(expr: Expr, text: string, visit?: (leaf: Expr) => void): Expr {
  if (expr.kind !== 'literal' && expr.type.kind !== 'string')
    return mapChildren(expr, (child) => withText(child, text, visit));
  visit?.(expr);
  return expr.kind === 'literal' ? expr : literal(text, STRING);
}

/** A test with a word or a larger number in it may rule out values that no probe resembles. */
function namesNothing(value: Value): boolean {
  return typeof value === 'string' ? /^[ -/:-@[-`{-~]{0,16}$/.test(value) : Math.abs(Number(value)) <= 1;
}

function holds(test: Expr): boolean {
  try {
    return evaluateConstant(test, CONTEXT) === true;
  } catch (error) {
    if (error instanceof CoppiceError || error instanceof SlowCall) return false;
    throw error;
  }
}
