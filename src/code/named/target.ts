import { posix } from 'node:path';
import { compareText, DocketError, normalisePath, splitWords, termsOfWord } from '../../base/index.ts';
import type { Claim } from '../claims.ts';
import { grammarOf } from '../outline/languages.ts';
import { type CodeSymbol, holds, innermostAt } from '../outline/symbol.ts';
import { roleOf } from '../ranking/file-role.ts';
import type { SourceFile } from '../source-file.ts';
import type { Workspace } from '../workspace.ts';

interface Definition {
  file: SourceFile;
  symbol: CodeSymbol;
}

const MOST_RELATED = 20;
const MOST_FILES_TO_PARSE = 40;
/** A name that so few files have can be taken for the same thing in all of them. */
const RARE_NAME_FILES = 8;
const SIGNATURE_SCORE = 0.98;
const BODY_SCORE = 0.94;

/**
 * The target whole, then the signatures of its callees and callers, then their bodies. Calls are matched by name,
 * without types, among files that show some sign of knowing each other.
 */
export async function claimTarget(workspace: Workspace, target: string): Promise<Claim[]> {
  const definitions = await findTarget(workspace, target);
  const claims = definitions.map(({ file, symbol }): Claim => {
    const { start, end, qualifiedName } = symbol;
    return { file, start, end, score: 1, reason: 'the target', symbols: [qualifiedName], required: true };
  });
  const [{ symbol }] = definitions;
  const related = [
    { found: await findCallees(workspace, definitions), reason: `called by ${symbol.qualifiedName}` },
    { found: await findCallers(workspace, definitions), reason: `calls ${symbol.qualifiedName}` },
  ];
  for (const { found, reason } of related) {
    for (const [rank, { file, symbol }] of found.slice(0, MOST_RELATED).entries()) {
      const claim = { file, reason, symbols: [symbol.qualifiedName] };
      claims.push(
        { ...claim, ...symbol.signature, score: SIGNATURE_SCORE - rank / 1000 },
        { ...claim, start: symbol.start, end: symbol.end, score: BODY_SCORE - rank / 1000 },
      );
    }
  }
  return claims;
}

/** A target is `name` or `Class.method`, with `path:` before it where the name is not enough. */
async function findTarget(workspace: Workspace, target: string): Promise<[Definition, ...Definition[]]> {
  const [, path, symbol = target] = /^(.*\.\w+|.*\/[^:]*):(?!:)(.+)$/.exec(target) ?? [];
  const names = symbol
    .replace(/\(\)$/, '')
    .split(/\.|::|#/)
    .filter(Boolean);
  const wanted = names.join('.');
  const paths = filesNaming(workspace, names).filter(
    (other) => !path || `/${other}`.endsWith(`/${normalisePath(path)}`),
  );
  const named = await definitionsIn(workspace, paths, names.at(-1) ?? '');
  const matching = named.filter(({ symbol }) => `.${symbol.qualifiedName}`.endsWith(`.${wanted}`));
  const [first, ...rest] = prefer(
    prefer(matching, ({ file }) => roleOf(file.path) === 'source'),
    ({ symbol }) => symbol.qualifiedName === wanted,
  );
  if (!first) {
    throw new DocketError('not_found', `No file in scope defines the target "${target}"`, {
      hint: 'Write it as name, Class.method or path:name.',
    });
  }
  const choices = new Set([first, ...rest].map(({ file, symbol }) => `${file.path}:${symbol.qualifiedName}`));
  if (choices.size === 1) return [first, ...rest];
  throw new DocketError('invalid_input', `The target "${target}" is defined in ${choices.size} places`, {
    hint: `Name one of ${[...choices].slice(0, 8).join(', ')}${choices.size > 8 ? ', …' : '.'}`,
  });
}

function prefer<Item>(items: Item[], isBetter: (item: Item) => boolean): Item[] {
  return items.some(isBetter) ? items.filter(isBetter) : items;
}

async function findCallees(workspace: Workspace, targets: [Definition, ...Definition[]]): Promise<Definition[]> {
  const [{ file }] = targets;
  const isInside = (line: number) => targets.some(({ symbol }) => holds(symbol, line));
  const names = new Set((await file.calls()).filter(({ line }) => isInside(line)).map(({ name }) => name));
  const ownWords = new Set(splitWords(file.text));
  const callees: Definition[] = [];
  for (const name of names) {
    if (callees.length >= MOST_RELATED) break;
    const all = neighboursOf(file, filesNaming(workspace, [name]));
    const known = all.filter(
      (path) => all.length <= RARE_NAME_FILES || isBeside(path, file) || ownWords.has(moduleOf(path)),
    );
    const usable = known.filter(
      (path) => path === file.path || roleOf(path) !== 'test' || roleOf(file.path) === 'test',
    );
    const found = await definitionsIn(workspace, usable.slice(0, MOST_FILES_TO_PARSE), name);
    // A method of another file counts only if this file names its class.
    const callee = found.find(
      ({ file: home, symbol }) => home === file || !symbol.parent || ownWords.has(symbol.parent.name),
    );
    if (callee && !(callee.file === file && isInside(callee.symbol.signature.start))) callees.push(callee);
  }
  return callees;
}

async function findCallers(workspace: Workspace, targets: [Definition, ...Definition[]]): Promise<Definition[]> {
  const [{ file: home, symbol: target }] = targets;
  const all = neighboursOf(home, filesNaming(workspace, [target.name]));
  const signs = [moduleOf(home.path), target.qualifiedName.split('.').at(-2) ?? target.name];
  const callers: Definition[] = [];
  let parsed = 0;
  for (const path of all) {
    if (callers.length >= MOST_RELATED || parsed >= MOST_FILES_TO_PARSE) break;
    const file = workspace.open(path);
    if (!file?.text.includes(target.name)) continue;
    if (all.length > RARE_NAME_FILES && !isBeside(path, home) && !signs.some((sign) => file.text.includes(sign)))
      continue;
    parsed++;
    const symbols = await file.symbols();
    // A file with its own function of that name means that one.
    if (file !== home && !target.parent && symbols.some(({ qualifiedName }) => qualifiedName === target.qualifiedName))
      continue;
    const lines = (await file.calls()).filter(({ name }) => name === target.name).map(({ line }) => line);
    const outside = lines.filter((line) => file !== home || !targets.some(({ symbol }) => holds(symbol, line)));
    const enclosing = new Set(outside.map((line) => innermostAt(symbols, line) ?? topLevelCall(line)));
    for (const symbol of [...enclosing].slice(0, MOST_RELATED / 4)) callers.push({ file, symbol });
  }
  return callers;
}

function topLevelCall(line: number): CodeSymbol {
  const range = { start: line, end: line };
  return { name: '', qualifiedName: '(top level)', parent: undefined, ...range, signature: range };
}

/** The files with a grammar whose index has every one of the names. */
function filesNaming({ index }: Workspace, names: readonly string[]): string[] {
  const terms = names.flatMap(splitWords).flatMap((word) => termsOfWord(word).slice(-1));
  const [first = new Set<string>(), ...others] = terms.map(
    (term) => new Set(index.postings(term).map(({ file }) => file.path)),
  );
  return [...first].filter((path) => grammarOf(path) && others.every((paths) => paths.has(path))).sort(compareText);
}

async function definitionsIn(workspace: Workspace, paths: readonly string[], name: string): Promise<Definition[]> {
  const definitions: Definition[] = [];
  for (const path of paths) {
    const file = workspace.open(path);
    if (!file?.text.includes(name)) continue;
    for (const symbol of await file.symbols()) if (symbol.name === name) definitions.push({ file, symbol });
  }
  return definitions;
}

/** Those in the same language, nearest first, and tests after source. */
function neighboursOf(home: SourceFile, paths: readonly string[]): string[] {
  const folders = home.path.split('/');
  const distance = (path: string): number => {
    if (path === home.path) return -1000;
    const parting = path.split('/').findIndex((name, at) => name !== folders[at]);
    return (roleOf(path) === 'source' ? 0 : 1000) - parting;
  };
  return paths
    .filter((path) => grammarOf(path)?.family === grammarOf(home.path)?.family)
    .sort((a, b) => distance(a) - distance(b));
}

const isBeside = (path: string, file: SourceFile): boolean => posix.dirname(path) === posix.dirname(file.path);

/** The word by which other files import this one. */
function moduleOf(path: string): string {
  const { dir, name } = posix.parse(path);
  const isEntry = /^(index|__init__|mod|lib)$/.test(name) || path.endsWith('.go');
  return splitWords(isEntry ? posix.basename(dir) : name).at(-1) ?? name;
}
