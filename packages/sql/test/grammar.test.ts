import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { StatementGrammar } from '../src/grammar/statements.ts';
import { parseStatement } from '../src/index.ts';

test('the grammar passes the validations that are skipped at run time', () => {
  expect(() => new StatementGrammar(true)).not.toThrow();
});

test('every query that Spark answered in the conformance corpus parses', () => {
  const directory = new URL('../../../test/conformance/cases/', import.meta.url);
  const cases = readdirSync(directory)
    .flatMap((file) => readFileSync(new URL(file, directory), 'utf8').trim().split('\n'))
    .map((line) => JSON.parse(line))
    .filter(({ error }) => !error);
  expect(cases.length).toBeGreaterThan(500);
  for (const { sql } of cases) expect(parseStatement(sql).kind, sql).toBe('query');
});
