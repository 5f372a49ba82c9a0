// Checks the `@example` of every public method and function. The examples are read from the built declaration files,
// which is where a user's editor finds them. An example may use three names without declaring them: see GLOBALS.
import { cpSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import ts from 'typescript';
import { expect, it, onTestFinished, vi } from 'vitest';
import * as library from '../src/index.ts';
import * as aiSdk from '../src/surfaces/ai-sdk/index.ts';
import { password } from './support/credentials.ts';
import { setUp } from './support/docket.ts';
import { createFixture, replyTo } from './support/example-fixture.ts';
import { scriptedModel } from './support/model.ts';
import { scratch } from './support/scratch.ts';

const GLOBALS = `
  declare const docket: import('docket-context').Docket;
  declare const client: import('docket-context').DocketClient;
  declare const model: import('@ai-sdk/provider').LanguageModelV3;`;

const ENTRY_POINTS = { 'docket-context': library, 'docket-context/ai-sdk': aiSdk };

const { options } = ts.convertCompilerOptionsFromJson(
  { target: 'es2023', module: 'nodenext', moduleDetection: 'force', types: ['node'], strict: true, skipLibCheck: true },
  '.',
);
const host = ts.createCompilerHost(options);
const parsed = new Map();

/** Compiles files that exist only in memory. They appear inside this package, so that they can import it by name. */
function compile(files) {
  const texts = new Map(Object.entries(files).map(([name, text]) => [resolve('test', name), text]));
  const getSourceFile = (path, format) => {
    if (texts.has(path)) return ts.createSourceFile(path, texts.get(path), format);
    if (!parsed.has(path)) parsed.set(path, host.getSourceFile(path, format));
    return parsed.get(path);
  };
  return ts.createProgram(
    [...texts.keys()],
    { ...options, noUncheckedIndexedAccess: true },
    { ...host, getSourceFile },
  );
}

/** Reads the doc comments of the exports and their members, by names such as `redact` and `client.memory.commit`. */
function readDocs() {
  const program = compile({
    'exports.ts': Object.keys(ENTRY_POINTS)
      .map((name) => `export * from '${name}';`)
      .join('\n'),
  });
  const checker = program.getTypeChecker();
  const docs = new Map();
  const add = (name, symbol) => {
    const examples = symbol.getJsDocTags(checker).filter((tag) => tag.name === 'example');
    docs.set(name, {
      summary: ts.displayPartsToString(symbol.getDocumentationComment(checker)),
      examples: examples.map(({ text }) => ts.displayPartsToString(text)),
    });
  };
  const entry = checker.getSymbolAtLocation(program.getSourceFile(program.getRootFileNames()[0]));
  for (const alias of checker.getExportsOfModule(entry)) {
    const symbol = checker.getAliasedSymbol(alias);
    add(alias.name, symbol);
    if (!(symbol.flags & ts.SymbolFlags.Interface)) continue;
    for (const member of checker.getDeclaredTypeOfSymbol(symbol).getProperties()) {
      add(`${alias.name === 'Docket' ? 'docket' : alias.name}.${member.name}`, member);
      if (alias.name !== 'DocketClient') continue;
      for (const method of checker.getTypeOfSymbol(member).getProperties())
        add(`client.${member.name}.${method.name}`, method);
    }
  }
  return docs;
}

const DOCS = readDocs();
const EXAMPLES = [...DOCS].flatMap(([name, { examples }]) => examples.map((code) => ({ name, code })));

/** Lists every public method and function as `[name, the object that has it, its key]`. */
function publicFunctions(docket, client, entryPoints) {
  const membersOf = (prefix, object) => Object.keys(object).map((key) => [`${prefix}${key}`, object, key]);
  return [
    ...Object.values(entryPoints).flatMap((exports) => membersOf('', exports)),
    ...membersOf('docket.', docket),
    ...Object.entries(client).flatMap(([group, api]) => membersOf(`client.${group}.`, api)),
  ];
}

it('every public method and function has a summary and an example', async () => {
  const { docket, owner } = await setUp();
  const names = publicFunctions(docket, owner, ENTRY_POINTS).map(([name]) => name);
  expect(names).toEqual(expect.arrayContaining(['redact', 'docketTools', 'docket.as', 'client.memory.commit']));
  expect(names.filter((name) => !DOCS.get(name)?.summary || DOCS.get(name).examples.length === 0)).toEqual([]);
});

it('every example type-checks against the published types', () => {
  const files = Object.fromEntries(EXAMPLES.map(({ name, code }, index) => [`${name}-${index}.ts`, code]));
  const program = compile({ ...files, 'globals.d.ts': GLOBALS });
  expect(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), host)).toBe('');
});

const AsyncFunction = (async () => {}).constructor;

async function runCode(code, globals, entryPoints) {
  const modules = { ...entryPoints };
  for (const { fileName } of ts.preProcessFile(code).importedFiles) modules[fileName] ??= await import(fileName);
  const script = ts.transpile(code, { target: ts.ScriptTarget.ES2023, module: ts.ModuleKind.CommonJS });
  const scope = { ...globals, exports: {}, require: (name) => modules[name] };
  // The inner block lets an example declare its own `docket` or `client`.
  await new AsyncFunction(...Object.keys(scope), `{${script}}`)(...Object.values(scope));
}

/** Runs an example, and checks that it called the function that it documents, with success. */
async function runExample({ name, code }, model) {
  const docket = await library.openDocket();
  try {
    const client = docket.as({ profile: 'ana', role: 'owner' });
    const entryPoints = Object.fromEntries(Object.entries(ENTRY_POINTS).map(([key, value]) => [key, { ...value }]));
    const [, object, key] = publicFunctions(docket, client, entryPoints).find(([other]) => other === name) ?? [];
    // Examples construct no DocketError, and the example of an option documents no function.
    const spy = object && name !== 'DocketError' ? vi.spyOn(object, key) : undefined;
    const silent = {
      console: { log() {}, error() {} },
      process: { env: { APPROVAL_PASSPHRASE: password() }, stdout: { write() {} } },
    };
    await runCode(code, { docket, client, model, ...silent }, entryPoints);
    if (!spy) return;
    expect(spy).toHaveBeenCalled();
    // Some methods report a failure in their result, without throwing.
    expect(JSON.stringify(spy.mock.settledResults)).not.toMatch(/"ok":false|"status":"(failed|refused)"/);
  } finally {
    await docket.close();
  }
}

it('every example runs, each on its own copy of a small project and store', async () => {
  const server = await scriptedModel(replyTo);
  const model = createOpenAICompatible({ name: 'scripted', baseURL: server.model.baseUrl })('scripted');
  const [root, original, startFolder] = [scratch(), scratch(), process.cwd()];
  await createFixture(root, server.config);
  cpSync(root, original, { recursive: true });
  vi.stubEnv('HOME', root).stubEnv('DOCKET_HOME', join(root, 'home'));
  vi.stubEnv('CLAUDE_CONFIG_DIR', join(root, 'claude'));
  onTestFinished(() => void vi.unstubAllEnvs());

  const failures = [];
  for (const example of EXAMPLES) {
    rmSync(root, { recursive: true });
    cpSync(original, root, { recursive: true });
    process.chdir(join(root, 'shop'));
    await runExample(example, model).catch((error) => failures.push(`${example.name}: ${error.message}`));
    process.chdir(startFolder);
  }
  expect(failures).toEqual([]);
});
