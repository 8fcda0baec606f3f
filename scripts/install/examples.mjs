import { ok } from 'node:assert';
import { cpSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { project } from './consumer.mjs';

/** Every file in examples/ is a program that ends by itself, and fails if something is wrong. */
export function checkExamples(consumer, tarball) {
  consumer.install(tarball);
  const folder = join(consumer.directory, 'examples');
  cpSync(join(project, 'examples'), folder, { recursive: true });
  const files = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  ok(files.length > 0, 'There are no examples.');
  for (const file of files.sort()) if (statSync(file).isFile()) consumer.run('node', file);
}
