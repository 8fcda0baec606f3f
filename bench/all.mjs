// Reproduces the figures of docs/performance.md, each part in a process of its own, and makes the lakes that it lacks.
// From the project's root: npm run bench -- [PART...] [--lake DIR]
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

const script = (name) => join(import.meta.dirname, name);

function node(args) {
  return spawnSync(process.execPath, args, { stdio: 'inherit' }).status === 0;
}

/** A lake gets its name only once it is whole. */
function made(path, command) {
  if (existsSync(path)) return path;
  console.log(`Making ${path}`);
  const partial = `${path}.partial`;
  rmSync(partial, { recursive: true, force: true });
  execFileSync(process.execPath, command(partial), { stdio: 'inherit' });
  renameSync(partial, path);
  return path;
}

/** The arguments of Node for each part. */
function partsFor(path) {
  const lake = () => made(path, (folder) => [script('make-lake.mjs'), folder]);
  const extra = () => made(`${path}-extra`, (folder) => [script('make-lake.mjs'), folder, '--extra']);
  const paged = () => made(`${path}-paged`, (folder) => [script('make-paged-lake.mjs'), lake(), folder]);
  const run = script('run.mjs');
  const suite = (name, mean, worst) => [run, lake(), '--suite', name, '--target-mean', mean, '--target-worst', worst];
  return {
    prune: () => suite('prune', '0.07', '1'),
    'join-prune': () => suite('join-prune', '0.05', '0.5'),
    scan: () => suite('scan', '0.9', '1.3'),
    join: () => suite('join', '1', '1.5'),
    paged: () => [run, paged(), '--suite', 'scan', '--target-mean', '1.3'],
    extra: () => [run, lake(), extra(), '--queries', script('queries-extra.sql'), '--target-worst', '2'],
    threads: () => [script('threads.mjs'), lake()],
    start: () => [script('start.mjs'), lake()],
    scaling: () => [script('scaling.mjs'), lake()],
    stream: () => [script('stream.mjs'), lake()],
    write: () => [script('write.mjs'), lake()],
    memory: () => [script('memory.mjs'), lake()],
    planning: () => [script('planning.mjs')],
    server: () => [script('server.mjs'), lake()],
    delta: () => [script('delta.mjs')],
    s3: () => [script('s3.mjs'), lake()],
  };
}

function runParts(args) {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: { lake: { type: 'string' } } });
  const parts = partsFor(resolve(values.lake ?? join(tmpdir(), 'coppice-lake')));
  const names = positionals.length > 0 ? positionals : Object.keys(parts);
  if (!names.every((name) => Object.hasOwn(parts, name))) {
    console.error(`The parts are: ${Object.keys(parts).join(', ')}.`);
    return false;
  }
  console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}`);
  const failed = names.filter((name) => {
    console.log(`\n== ${name}`);
    const command = parts[name]();
    const start = performance.now();
    const passed = node(command);
    console.log(`(${Math.round((performance.now() - start) / 1000)} s)`);
    return !passed;
  });
  if (failed.length > 0) console.error(`\nFailed: ${failed.join(', ')}.`);
  return failed.length === 0;
}

const args = process.argv.slice(2);
// A folder in place of a part is a lake for run.mjs, with that script's options.
const isLake = args.length > 0 && !Object.hasOwn(partsFor(''), args[0]) && existsSync(args[0]);
process.exitCode = (isLake ? node([script('run.mjs'), ...args]) : runParts(args)) ? 0 : 1;
