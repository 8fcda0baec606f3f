import { expect, test } from 'vitest';
import { searchBacktracks, searchWork } from '../src/functions/regex/search-work.ts';
import { columnRef, ELEMENTS_PER_TURN, literal, STRING } from '../src/index.ts';

const TEXT = literal('a'.repeat(60), STRING);
const verdictsOn = (pattern) => {
  const args = [TEXT, literal(pattern, STRING)];
  return [searchBacktracks(args), searchWork(args) > ELEMENTS_PER_TURN];
};

test.each(
  String.raw`(a+)+ (a|aa)* (a?){30} (\w+_)+ (.+-)+ ([^/]+-)+ (\w+\w+-)+ (\w+-?)+ ((\w+-)+)+ (?i)([a-z]+A)+ (a+|b-)+
    (\p{L}+a)+ ([a-z&&[^b]]+a)+ (\w+-)+(a+)+ ([\]a]+a)+ ([z-a]+-)+`.split(/\s+/),
)('%s may backtrack for ever', (pattern) => expect(verdictsOn(pattern)).toEqual([true, true]));

test.each(
  String.raw`a+b* (\d+)-(\d+) (ab)+ (\w+-)+\d ^svc(\.[a-z-]+)+$ (?:/[^/]+)* (\d{1,3}\.){3} [)]+ \)+ (?i)a+`.split(' '),
)('%s is quick on a short text', (pattern) => expect(verdictsOn(pattern)).toEqual([false, false]));

test('a pattern that is not known may be any', () => {
  expect(searchBacktracks([TEXT, columnRef(1, 'pattern', STRING)])).toBe(true);
});
