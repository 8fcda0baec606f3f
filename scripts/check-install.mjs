// Installs coppice outside the checkout, and uses it as a user would.
// `node scripts/check-install.mjs readme examples` runs only the named checks.
import { ok } from 'node:assert';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Consumer, project, run } from './install/consumer.mjs';
import { checkExamples } from './install/examples.mjs';
import { checkLibrary } from './install/library.mjs';
import { checkReadme } from './install/readme.mjs';
import { checkTestRunners } from './install/test-runners.mjs';

const checks = {
  tarball: checkLibrary,
  runners: checkTestRunners,
  readme: checkReadme,
  examples: checkExamples,
  git: (consumer) => checkLibrary(consumer, `git+${pathToFileURL(project)}`),
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(checks);
for (const name of chosen) ok(name in checks, `The checks are: ${Object.keys(checks).join(', ')}.`);

const root = mkdtempSync(join(tmpdir(), 'coppice-install-'));
try {
  const tarball = run(project, 'npm', 'pack', '--silent', '--pack-destination', root).trim().split('\n').at(-1);
  for (const name of chosen) {
    await checks[name](new Consumer(join(root, name)), join(root, tarball));
    console.log(`Passed: ${name}`);
  }
} finally {
  rmSync(root, { recursive: true, force: true });
}
