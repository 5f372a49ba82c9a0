import { posix } from 'node:path';
import { groupBy, splitWords } from '../../base/index.ts';
import type { Claim } from '../claims.ts';
import { grammarOf } from '../outline/languages.ts';
import { type Call, type CodeSymbol, holds, innermostAt } from '../outline/symbol.ts';
import { roleOf } from '../ranking/file-role.ts';
import type { SourceFile } from '../source-file.ts';
import type { Workspace } from '../workspace.ts';

import { type Definition, definitionsIn, filesNaming, findTarget } from './find-definitions.ts';

const MOST_RELATED = 20;
const MOST_FILES_TO_PARSE = 40;
/** A name that so few files have can be taken for the same thing in all of them. */
const RARE_NAME_FILES = 8;
const SIGNATURE_SCORE = 0.98;
const BODY_SCORE = 0.94;
const LINES_AROUND = 3;
const IMPORT = /\b(import|require|use|using|mod|namespace)\b/;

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

async function findCallees(workspace: Workspace, targets: [Definition, ...Definition[]]): Promise<Definition[]> {
  const [{ file }] = targets;
  const isInside = (line: number) => targets.some(({ symbol }) => holds(symbol, line));
  const calls = groupBy(
    (await file.calls()).filter(({ line }) => isInside(line)),
    ({ name }) => name,
  );
  const ownSymbols = await file.symbols();
  const ownWords = new Set(splitWords(file.text));
  const callees: Definition[] = [];
  for (const [name, own] of calls) {
    if (callees.length >= MOST_RELATED) break;
    const all = neighboursOf(file, filesNaming(workspace, name));
    const known = all.filter(
      (path) => all.length <= RARE_NAME_FILES || isBeside(path, file) || ownWords.has(moduleOf(path)),
    );
    const usable = known.filter(
      (path) => path === file.path || roleOf(path) !== 'test' || roleOf(file.path) === 'test',
    );
    const found = await definitionsIn(workspace, usable.slice(0, MOST_FILES_TO_PARSE), name);
    // A method of another file counts only if this file names its class.
    const callee = found.find(({ file: home, symbol }) =>
      symbol.parent
        ? home === file || ownWords.has(symbol.parent.name)
        : own.some((call) => canMean(call, symbol, file, ownSymbols)),
    );
    if (callee && !(callee.file === file && isInside(callee.symbol.signature.start))) callees.push(callee);
  }
  return callees;
}

async function findCallers(workspace: Workspace, targets: [Definition, ...Definition[]]): Promise<Definition[]> {
  const [{ file: home, symbol: target }] = targets;
  const all = neighboursOf(home, filesNaming(workspace, target.name));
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
    const lines = (await file.calls()).filter((call) => canMean(call, target, file, symbols)).map(({ line }) => line);
    const outside = lines.filter((line) => file !== home || !targets.some(({ symbol }) => holds(symbol, line)));
    const enclosing = new Set(outside.map((line) => innermostAt(symbols, line) ?? topLevelCall(line)));
    for (const symbol of [...enclosing].slice(0, MOST_RELATED / 4)) callers.push({ file, symbol });
  }
  return callers;
}

/** `JSON.parse` is no call of a free function `parse`, but `cookies.parse` is where the file imports `cookies`. */
function canMean(
  { name, receiver }: Call,
  symbol: CodeSymbol,
  file: SourceFile,
  symbols: readonly CodeSymbol[],
): boolean {
  if (name !== symbol.name) return false;
  if (receiver === undefined || symbol.qualifiedName !== symbol.name || /^(crate|super|self)$/.test(receiver))
    return true;
  const header = file.lines.slice(0, symbols[0]?.start);
  const imports = file.path.endsWith('.go') ? header : file.lines.filter((line) => IMPORT.test(line));
  return imports.some((line) => splitWords(line).includes(receiver));
}

/** As in a test's callback: the lines around the call stand in for a body. */
function topLevelCall(line: number): CodeSymbol {
  const around = { start: Math.max(1, line - LINES_AROUND), end: line + LINES_AROUND };
  return {
    name: '',
    qualifiedName: '(top level)',
    parent: undefined,
    ...around,
    signature: { start: line, end: line },
  };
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
