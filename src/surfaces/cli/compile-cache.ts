// Compiling the CLI's code would take longer than most commands run, so its bytecode is cached next to the bundle.
// Node's own compile cache needs Node 22, and omits functions that are compiled lazily.

// Built-in modules are loaded with `getBuiltinModule`, because an `import` reads all their lazy exports, which loads
// parts of Node that no command uses.
const fs = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const { join } = process.getBuiltinModule('node:path');
const { pathToFileURL } = process.getBuiltinModule('node:url');
const v8 = process.getBuiltinModule('node:v8');
const { Script } = process.getBuiltinModule('node:vm');

const loaded = new Map<string, { exports: unknown; url: string }>();

/** Runs a CommonJS chunk of the CLI's bundle, and returns its exports. Node's own `require` loads packages. */
export function loadCompiled(filename: string): unknown {
  const known = loaded.get(filename);
  if (known) return known.exports;
  // The build turns `import.meta.url` into `module.url`.
  const module = { exports: {}, url: pathToFileURL(filename).href };
  const requirePackage = createRequire(filename);
  const require = (id: string) => (id.startsWith('./') ? loadCompiled(join(filename, '..', id)) : requirePackage(id));
  loaded.set(filename, module);
  try {
    compile(filename).runInThisContext()(module.exports, require, module);
  } catch (error) {
    loaded.delete(filename);
    throw error;
  }
  return module.exports;
}

function compile(filename: string): InstanceType<typeof Script> {
  const source = `(function (exports, require, module) {${fs.readFileSync(filename, 'utf8')}\n})`;
  // The tag identifies V8's version, its flags and the processor. The source needs no hash, because each build empties
  // the folder.
  const cache = `${filename}.${v8.cachedDataVersionTag()}.bytecode`;
  const cachedData = attempt(() => fs.readFileSync(cache));
  if (cachedData) {
    const script = new Script(source, { filename, cachedData });
    // A rejected cache is only deleted, and the next run rewrites it. Compiling again now would return this lazily
    // compiled script.
    if (script.cachedDataRejected) attempt(() => fs.rmSync(cache));
    return script;
  }
  const draft = `${cache}.${process.pid}`;
  const file = attempt(() => fs.openSync(draft, 'wx', 0o644));
  if (file === undefined) return new Script(source, { filename });

  // Compiling every function now lets one cache serve all commands.
  v8.setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename });
  v8.setFlagsFromString('--lazy');
  attempt(() => {
    fs.writeFileSync(file, script.createCachedData());
    // V8 does not validate the cache's contents, so the file must be complete on disk before it is renamed.
    fs.fsyncSync(file);
    fs.renameSync(draft, cache);
  });
  fs.closeSync(file);
  fs.rmSync(draft, { force: true });
  return script;
}

/**
 * Runs `work` and ignores any error. The cache only saves time, so a read-only folder or a full disk must not stop a
 * command.
 */
function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
