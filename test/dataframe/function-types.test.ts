import { expect, test } from 'vitest';
import {
  TEXT_PARAMETERS,
  takesText,
  WITHOUT_TEXT,
} from '../../packages/coppice/src/dataframe/columns/string-arguments.ts';
import { functions } from '../../packages/coppice/src/index.ts';
import { describeFunctions } from '../../packages/planner/src/index.ts';
import { projectPath } from '../support/engine.ts';

// The types of `functions` come from the registries. `npm run docs` rewrites them.

const entries = describeFunctions()
  .filter(({ kind }) => kind !== 'table')
  .sort((a, b) => (a.names[0] < b.names[0] ? -1 : 1));

const RESULTS = {
  ...Object.fromEntries(['tinyint', 'smallint', 'int', 'float', 'double'].map((kind) => [kind, 'number'])),
  ...{ boolean: 'boolean', bigint: 'bigint', string: 'string', date: 'string', decimal: 'string' },
  ...{ timestamp: 'Date', timestamp_ntz: 'Date' },
};
const NEVER_NULL = ['count', 'count_if', 'approx_count_distinct', 'row_number', 'rank', 'dense_rank', 'ntile'];
const RESERVED = ['default'];

function signature(name, { parameters, returns }) {
  const list = parameters.map((parameter) => {
    const type = parameter.isLambda ? 'Lambda' : takesText(name, parameter) ? 'ColOrValue' : 'ColOrName';
    const label = RESERVED.includes(parameter.name) ? `${parameter.name}Value` : parameter.name;
    return parameter.arity === 'rest' ? `...${label}: ${type}[]` : `${label}${parameter.arity ? '?' : ''}: ${type}`;
  });
  const result = RESULTS[returns?.kind];
  return `(${list.join(', ')}): Col${result ? `<${result}${NEVER_NULL.includes(name) ? '' : ' | null'}>` : ''}`;
}

test('the types of the functions are current', async () => {
  const members = entries.flatMap((entry) =>
    entry.names.map((name) => `  /** ${entry.summary.replaceAll('*/', '* /')} */ ${name}${signature(name, entry)};`),
  );
  await expect(`// Generated from the function registries by \`npm run docs\`.
import type { Col, Operand } from './col.ts';

/** Here a string names a column. Any other value stands for itself. */
type ColOrName = Operand;
/** Here a string stands for itself. */
type ColOrValue = Operand;
type Lambda = Col | ((first: Col, second: Col, third: Col) => Operand);

export interface RegistryFunctions {
${members.join('\n')}
}
`).toMatchFileSnapshot(projectPath('packages/coppice/src/dataframe/columns/function-types.ts'));
});

test('each function of the registries is there, and each text parameter belongs to one', () => {
  expect(Object.keys(functions)).toEqual(expect.arrayContaining(entries.flatMap(({ names }) => names)));
  const known = entries.flatMap(({ names, parameters }) =>
    parameters.flatMap(({ name }) => [name, `${names[0]}.${name}`]),
  );
  expect(WITHOUT_TEXT.filter((name) => !(name in functions))).toEqual([]);
  expect(TEXT_PARAMETERS.filter((name) => !known.includes(name))).toEqual([]);
});
