import { ok } from 'node:assert';
import { copyFileSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { project } from './consumer.mjs';

const FENCED = /^(?<checkout><!-- in a checkout -->\n+)? *```(?<language>.*)\n(?<code>[\s\S]*?)^ *```$/gm;
const LOGGED = /console\.log\(.*\); \/\/ (.*)/g;

const read = (name) => readFileSync(join(project, name), 'utf8').replaceAll('\r\n', '\n');

/**
 * Follows the README from top to bottom, in a folder that holds only the tarball.
 * A comment after `console.log`, and each line of a `text` block after a snippet, must be in what was printed.
 * Commands for a checkout would run the whole suite again, so each must instead be a line of .ci/run.
 */
export function checkReadme(consumer, tarball) {
  copyFileSync(tarball, join(consumer.directory, basename(tarball)));
  const snippets = [...read('README.md').matchAll(FENCED)].map(({ groups }) => groups);
  ok(snippets.length > 0, 'The README has no snippets.');
  let printed = '';
  for (const [i, { checkout, language, code }] of snippets.entries()) {
    const lines = code.trimEnd().split('\n');
    if (checkout) {
      const steps = read('.ci/run').split('\n');
      for (const line of lines) ok(steps.includes(line.replace(/\s+#.*/, '')), `.ci/run does not run: ${line}`);
    } else if (language === 'text') {
      for (const line of lines) checkPrinted(line, printed);
    } else if (language === 'js') {
      consumer.write(`snippet-${i}.mjs`, code);
      printed = consumer.run('node', `snippet-${i}.mjs`);
      for (const [, shown] of code.matchAll(LOGGED)) checkPrinted(shown, printed);
    } else {
      ok(language === 'sh', `A README snippet in "${language}" cannot be run.`);
      printed = consumer.run('bash', '-euo', 'pipefail', '-c', code);
    }
  }
}

function checkPrinted(shown, printed) {
  ok(printed.includes(shown.trim()), `The README shows\n${shown}\nbut the snippet printed\n${printed}`);
}
