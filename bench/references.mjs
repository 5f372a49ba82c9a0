// Compares `code.references` with the TypeScript compiler: how many of the compiler's references it finds, and how many
// of those that it marks as certain are right.
import { readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import ts from 'typescript';
import { openDocket } from '../dist/index.js';
import { scratch, seededRandom, usage } from './support.mjs';

const SYMBOLS = 100;
const TARGET = 0.98;

export async function run(args) {
  const options = { seed: { type: 'string', default: '1' }, verbose: { type: 'boolean' } };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (positionals.length !== 1) usage('references HONO_FOLDER [--seed N] [--verbose]');
  const project = resolve(positionals[0]);
  const files = ts.sys.readDirectory(join(project, 'src'), ['.ts', '.tsx']).sort();
  const service = languageService(project, files);
  const random = seededRandom(values.seed);
  const sample = exportedSymbols(service.getProgram(), files)
    .map((symbol) => ({ symbol, order: random() }))
    .sort((a, b) => a.order - b.order)
    .slice(0, SYMBOLS);

  const docket = await openDocket({ home: scratch() });
  const { code } = docket.as({ profile: 'bench', role: 'owner' });
  const counts = { expected: 0, found: 0, certain: 0, right: 0 };
  for (const { symbol } of sample) {
    const name = `./${relative(project, symbol.fileName)}:${symbol.name}`;
    const { uses, declarations } = compilerLines(service, project, symbol);
    const sites = await docketLines(code, project, name);
    const missed = [...uses].filter((line) => !sites.has(line));
    const certain = [...sites].flatMap(([line, isCertain]) => (isCertain ? line : []));
    const wrong = certain.filter((line) => !uses.has(line) && !declarations.has(line));
    counts.expected += uses.size;
    counts.found += uses.size - missed.length;
    counts.certain += certain.length;
    counts.right += certain.length - wrong.length;
    if (values.verbose && missed.length + wrong.length > 0) console.error(name, { missed, wrong });
  }
  await docket.close();

  console.log(`${sample.length} exported symbols under src/, seed ${values.seed}, TypeScript ${ts.version}`);
  report("Of the compiler's lines, found", counts.found, counts.expected);
  report('Of the certain lines, right', counts.right, counts.certain);
}

function report(label, part, whole) {
  console.log(`${label}: ${((100 * part) / whole).toFixed(1)}% (${part} of ${whole}; target ${100 * TARGET}%)`);
  if (!(part / whole >= TARGET)) process.exitCode = 1;
}

function languageService(project, files) {
  return ts.createLanguageService({
    ...ts.sys,
    useCaseSensitiveFileNames: () => true,
    getCompilationSettings: () => ({
      target: ts.ScriptTarget.ESNext,
      module: ts.ModuleKind.ESNext,
      moduleResolution: ts.ModuleResolutionKind.Bundler,
      jsx: ts.JsxEmit.Preserve,
      types: [],
    }),
    getCurrentDirectory: () => project,
    getDefaultLibFileName: ts.getDefaultLibFilePath,
    getScriptFileNames: () => files,
    getScriptVersion: () => '1',
    getScriptSnapshot: (path) => ts.ScriptSnapshot.fromString(readFileSync(path, 'utf8')),
  });
}

/** Lists the named definitions that source files export. A re-exported symbol is counted where it is defined. */
function exportedSymbols(program, files) {
  const checker = program.getTypeChecker();
  return files
    .filter((path) => !/\.test\.tsx?$/.test(path))
    .flatMap((fileName) => {
      const module = checker.getSymbolAtLocation(program.getSourceFile(fileName));
      return (module ? checker.getExportsOfModule(module) : []).flatMap(({ flags, declarations: [first] = [] }) =>
        flags & ts.SymbolFlags.Alias || !first?.name || first.getSourceFile().fileName !== fileName
          ? []
          : { fileName, name: first.name.getText(), offset: first.name.getStart() },
      );
    });
}

/**
 * Returns the lines that the compiler finds for a symbol. Its own declarations are separate, as they are not
 * references.
 */
function compilerLines(service, project, { fileName, offset }) {
  const [uses, declarations] = [new Set(), new Set()];
  for (const { fileName: path, textSpan } of service.getReferencesAtPosition(fileName, offset) ?? []) {
    const source = service.getProgram().getSourceFile(path);
    const node = ts.getTouchingPropertyName(source, textSpan.start);
    const isAlias = ts.isImportOrExportSpecifier(node.parent) || ts.isShorthandPropertyAssignment(node.parent);
    const isOwn = path === fileName && ts.isDeclarationName(node) && !isAlias;
    const line = source.getLineAndCharacterOfPosition(textSpan.start).line + 1;
    (isOwn ? declarations : uses).add(`${relative(project, path)}:${line}`);
  }
  return { uses, declarations };
}

/** Maps each line that Docket finds to whether it is certain. Only src/ is searched, as it is for the compiler. */
async function docketLines(code, project, symbol) {
  const lines = new Map();
  try {
    for (let cursor; cursor !== null; ) {
      const page = await code.references({ project, symbol, include: ['./src'], limit: 1000, cursor });
      for (const { path, line, certain } of page.items) lines.set(`${path}:${line}`, certain);
      cursor = page.nextCursor;
    }
  } catch (error) {
    // A symbol that Docket cannot find stays in the sample, and all of its references count as missed.
    if (!['not_found', 'invalid_input'].includes(error.code)) throw error;
    console.error(error.message);
  }
  return lines;
}
