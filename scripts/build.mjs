// Builds dist/: the wasm kernels, the bundles and the type declarations.
// `node scripts/build.mjs wasm js` rebuilds only the named parts.
import { execSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, delimiter, resolve } from 'node:path';
import { build } from 'rolldown';

const env = { ...process.env, PATH: [resolve('node_modules/.bin'), process.env.PATH].join(delimiter) };
const run = (command) => execSync(command, { stdio: 'inherit', env });

// Arrow must be the user's copy, since two copies do not mix. parquet-wasm finds its .wasm file beside itself.
const external = Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies);
// Only our entry points do anything on import, which lets a bundle leave out the modules that it does not use.
// A library's own manifest says whether its modules do.
const treeshake = {
  moduleSideEffects: (id) => (id.includes('node_modules') ? undefined : /(bin|worker)\.ts$/.test(id)),
};

// The entries of one bundle share their modules, so that coppice/testing knows the results and errors of coppice.
const LIBRARY = { index: 'packages/coppice/src/index.ts', testing: 'packages/coppice/src/testing/index.ts' };
// Node itself can require an ES module, and is given that. Jest cannot, nor can it run import().
const COMMON_JS = { format: 'cjs', dynamicImportInCjs: false };

// Large libraries that load on demand. Each is bundled once, for the library in both formats and for the command.
const SHARED = {
  'aws-chain': 'packages/storage/src/s3/aws-chain.ts',
  'grpc-libraries': 'packages/spark/src/protocol/grpc-libraries.ts',
};

const shared = {
  name: 'shared',
  resolveId(id, importer) {
    const name = basename(id, '.ts');
    return importer && Object.hasOwn(SHARED, name) ? { id: `./${name}.cjs`, external: 'absolute' } : null;
  },
};

function bundle(input, output, more = {}) {
  // One character beyond ASCII would have V8 hold a whole file at two bytes for each.
  const options = { dir: 'dist', comments: { jsdoc: false }, charset: 'ascii', ...output };
  return build({ input, external, platform: 'node', treeshake, plugins: [shared], output: options, ...more });
}

/** The command is one CommonJS file, since V8's bytecode can be kept only for a script. */
async function bundleCommand() {
  const names = { entryFileNames: 'command-[hash].cjs', chunkFileNames: 'command-[name].cjs' };
  // Lazy chunks take what they share from that file, which would otherwise be split to keep its exports exact.
  const whole = { preserveEntrySignatures: 'allow-extension' };
  const { output } = await bundle({ command: 'packages/coppice/src/cli/main.ts' }, { ...COMMON_JS, ...names }, whole);
  const define = { COMMAND_BUNDLE: JSON.stringify(output.find((file) => file.isEntry).fileName) };
  await bundle({ bin: 'packages/coppice/src/bin.ts' }, {}, { transform: { define } });
}

const steps = {
  wasm() {
    const memory =
      '--importMemory --sharedMemory --initialMemory 4 --maximumMemory 32768 --noExportMemory --zeroFilledMemory';
    const code = '-O3 --enable simd,threads --runtime stub --noAssert --use abort=';
    run(`asc packages/core/assembly/index.ts -o dist/kernels.wasm ${code} ${memory}`);
  },

  async js() {
    for (const name of readdirSync('dist')) if (/^(command|shared)-/.test(name)) rmSync(`dist/${name}`);
    await bundle({ ...LIBRARY, worker: 'packages/executor/src/worker.ts' }, { chunkFileNames: 'shared-[name].js' });
    await bundle(LIBRARY, { ...COMMON_JS, entryFileNames: '[name].cjs', chunkFileNames: 'shared-[name].cjs' });
    await bundleCommand();
    for (const [name, path] of Object.entries(SHARED)) {
      const names = { entryFileNames: '[name].cjs', chunkFileNames: `shared-${name}-[name].cjs` };
      await bundle({ [name]: path }, { ...COMMON_JS, ...names, minify: true });
    }
    const page = 'packages/coppice/src/report/page';
    await build({ input: `${page}/main.ts`, platform: 'browser', output: { file: 'dist/report.js', format: 'iife' } });
    copyFileSync(`${page}/style.css`, 'dist/report.css');
  },

  async types() {
    const { dts } = await import('rolldown-plugin-dts');
    rmSync('.types', { recursive: true, force: true });
    run('tsc -p tsconfig.types.json');
    const workspace = {
      name: 'workspace',
      resolveId(id) {
        const [, name, folder = ''] = /^@coppice\/(\w+)(\/\w+)?$/.exec(id) ?? [];
        return name && resolve(`.types/${name}/src${folder}/index.d.ts`);
      },
    };
    const plugins = [workspace, dts({ dtsInput: true, tsconfig: false })];
    await build({
      input: { index: './.types/coppice/src/index.d.ts', testing: './.types/coppice/src/testing/index.d.ts' },
      external: [...external, /^node:/],
      output: { dir: 'dist', chunkFileNames: 'types-[name].js' },
      plugins,
    });
  },
};

const chosen = process.argv.slice(2);
if (chosen.length === 0) rmSync('dist', { recursive: true, force: true });
mkdirSync('dist', { recursive: true });
for (const [name, step] of Object.entries(steps)) {
  if (chosen.length === 0 || chosen.includes(name)) await step();
}
