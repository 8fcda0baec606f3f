// Compiling the command takes longer than a pruned query does, so V8's bytecode is kept between runs.
// Node's own compile cache needs Node 22.

// An import of a built-in module would also load all that it loads lazily.
const fs = process.getBuiltinModule('node:fs');
const { join, dirname, isAbsolute } = process.getBuiltinModule('node:path');
const { Module, createRequire } = process.getBuiltinModule('node:module');
const { Script } = process.getBuiltinModule('node:vm');
const { crc32 } = process.getBuiltinModule('node:zlib');

/** One for each build and version of Node in recent use. */
const KEPT_FILES = 4;
const CHECKSUM_BYTES = 4;
/**
 * V8 compiles only the functions that run, so the bytecode of `--help` is of little use to a query. This many different
 * command lines each add theirs. A file is the checksums of those lines, the bytecode, and a checksum of both.
 */
const LEARNED_LINES = 8;
const LINES_BYTES = LEARNED_LINES * CHECKSUM_BYTES;

export interface CachedModule {
  readonly exports: unknown;
  /** Keeps what has been compiled so far, unless the cache has learned this command line, or enough others. */
  save(commandLine: readonly string[]): void;
}

/** Loads a CommonJS file. Its name must change with its content, of which V8 checks only the length. */
export function requireCached(folder: string, name: string): CachedModule {
  const filename = join(folder, name);
  const cache = attempt(() => cacheFile(name));
  const stored = cache === undefined ? undefined : attempt(() => load(cache));
  const cachedData = stored?.subarray(LINES_BYTES);
  const script = new Script(Module.wrap(fs.readFileSync(filename, 'utf8')), { filename, cachedData });

  // The chunks that it loads later require it back.
  const [module, require] = [new Module(filename), createRequire(filename)];
  require.cache[filename] = module;
  script.runInThisContext()(module.exports, require, module, filename, folder);
  module.loaded = true;

  const lines = new Uint32Array(LEARNED_LINES);
  if (stored && !script.cachedDataRejected) stored.copy(new Uint8Array(lines.buffer));
  return {
    exports: module.exports,
    save(commandLine: readonly string[]): void {
      const [line, free] = [crc32(JSON.stringify(commandLine)), lines.indexOf(0)];
      if (cache === undefined || free < 0 || lines.includes(line)) return;
      lines[free] = line;
      attempt(() => store(cache, Buffer.concat([new Uint8Array(lines.buffer), script.createCachedData()])));
    },
  };
}

function cacheFile(name: string): string | undefined {
  const { NODE_DISABLE_COMPILE_CACHE, XDG_CACHE_HOME } = process.env;
  if (NODE_DISABLE_COMPILE_CACHE) return undefined;
  const folder = join(XDG_CACHE_HOME || join(process.getBuiltinModule('node:os').homedir(), '.cache'), 'coppice');
  // Or else there would be a cache in every folder where the command is run.
  if (!isAbsolute(folder)) return undefined;
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Bytecode is run as it is, so it must not come from another user.
  const { uid, mode } = fs.statSync(folder);
  if (process.getuid && (uid !== process.getuid() || (mode & 0o022) !== 0)) return undefined;
  return join(folder, `${name}-${process.version}-${process.arch}.bytecode`);
}

/** V8 checks only the header of bytecode, and aborts the process at damage further on. */
function load(file: string): Buffer | undefined {
  const stored = fs.readFileSync(file);
  const bytes = stored.subarray(0, -CHECKSUM_BYTES);
  return stored.readUInt32LE(bytes.length) === crc32(bytes) ? bytes : undefined;
}

function store(file: string, bytes: Uint8Array): void {
  const partial = `${file}.${process.pid}.bytecode`;
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(bytes));
  fs.writeFileSync(partial, Buffer.concat([bytes, checksum]));
  fs.renameSync(partial, file);
  const newestFirst = fs
    .readdirSync(dirname(file))
    .filter((name) => name.endsWith('.bytecode'))
    .map((name) => join(dirname(file), name))
    .sort((a, b) => fs.statSync(b).mtimeMs - fs.statSync(a).mtimeMs);
  for (const old of newestFirst.slice(KEPT_FILES)) fs.rmSync(old);
}

/** The command works without a cache, as where the home folder is read-only. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
