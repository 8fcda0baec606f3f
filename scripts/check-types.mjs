// Compiles test/types against the built declarations, and fails if an export has no test there.
// An import that no test uses is a compiler error, so it is enough to look for the imports.
import { execSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

const TESTS = 'test/types';

/** The names in `{ a, type b, c as d }` lists, from one side of each `as`. */
const listed = (text, pattern, side) =>
  [...text.matchAll(pattern)].flatMap(([, list]) =>
    list.split(',').map((item) =>
      item
        .trim()
        .replace(/^type /, '')
        .split(' as ')
        .at(side),
    ),
  );

const tests = readdirSync(TESTS).map((name) => readFileSync(`${TESTS}/${name}`, 'utf8'));
const tested = listed(tests.join('\n'), /import (?:type )?\{([^}]*)\} from 'coppice(?:\/testing)?'/g, 0);
const declarations = ['index', 'testing'].map((entry) => readFileSync(`dist/${entry}.d.ts`, 'utf8'));
const exported = listed(declarations.join('\n'), /^export (?:type )?\{([^}]*)\}/gm, -1);
const untested = exported.filter((name) => !tested.includes(name));
if (!exported.includes('connect')) throw new Error('The exports of dist/index.d.ts could not be read.');
if (untested.length > 0) throw new Error(`These exports have no test in ${TESTS}: ${untested.join(', ')}.`);

execSync(`npx tsc -p ${TESTS}`, { stdio: 'inherit' });
console.log(`The types of ${exported.length} exports are as tested.`);
