import { atOnce } from '@coppice/core';
import { expect, test } from 'vitest';
import { NOTHING, scopeOfHeads, WHOLE } from '../src/lake/scope.ts';

// A hyphen sorts before the slash between names, and a digit after it.
const NAMES = ['a', 'a-', 'a0'];
const PATHS = [...NAMES, ...NAMES.flatMap((outer) => NAMES.map((inner) => `${outer}/${inner}`))];

function selects(scope, path) {
  const [name, ...below] = path.split('/');
  if (scope.isWhole) return true;
  return below.length === 0 ? scope.admits(name) : selects(scope.enter(name), below.join('/'));
}

const scopeOf = (paths) =>
  atOnce(
    scopeOfHeads(
      '/t',
      paths.map((path) => ({ path, rest: WHOLE })),
    ),
  );

test('every set of literal paths selects them and what lies under them, and nothing named alike', () => {
  for (let set = 0; set < 2 ** PATHS.length; set++) {
    const chosen = PATHS.filter((_, i) => set & (1 << i));
    const scope = scopeOf(chosen.map((path) => `/t/${path}`).reverse());
    const expected = PATHS.filter((path) => chosen.some((each) => `${path}/`.startsWith(`${each}/`)));
    expect(PATHS.filter((path) => selects(scope, path))).toEqual(expected);
  }
});

test('a folder on no path is not entered', () => {
  expect(scopeOf(['/t/a-/x', '/t/a0/x']).enter('a')).toBe(NOTHING);
});

test('the root selects everything, and a closing slash changes nothing', () => {
  expect(scopeOf(['/t/a', '/t/']).isWhole).toBe(true);
  expect(scopeOf(['/t/a/']).enter('a')).toBe(WHOLE);
});
