import { DocketError, formatNumber, normalisePath, termsOfWord } from '../../base/index.ts';
import { oneLine } from '../../context/index.ts';
import { prefer } from '../graph/resolution.ts';
import type { Definition } from '../graph/results.ts';
import { mayDefine } from '../navigation/defining-lines.ts';
import { grammarOf, unparsedLanguageOf } from '../outline/languages.ts';
import { containsLine, isType } from '../outline/symbol.ts';
import { roleOf } from '../ranking/file-role.ts';
import type { SourceFile } from '../source-file.ts';
import type { Workspace } from '../workspace.ts';
import { nearestPaths } from './nearest-paths.ts';

const MAX_CHOICES = 8;
const FILES_TO_SUGGEST_FROM = 20;

/** Splits `Class.method`, `module::name` and the like into their names. */
export const namesIn = (symbol: string): string[] =>
  symbol
    .replace(/[()*]/g, '')
    .split(/\.|::?|->|\\|(?<=\w)#/)
    .filter(Boolean);

/**
 * Finds the definitions of a target, or throws if it is missing or ambiguous. A target is `name` or `Class.method`,
 * prefixed with a module or `path:` if needed. It can also be `path:LINE`, which picks one overload. `noun` is what
 * error messages call the argument.
 */
export async function findTarget(
  workspace: Workspace,
  target: string,
  noun: 'target' | 'symbol' = 'target',
): Promise<[Definition, ...Definition[]]> {
  const [, path, symbol = target] = /^(.*\.\w+|.*\/[^:]*):(?!:)(.+)$/.exec(target) ?? [];
  const names = namesIn(symbol);
  const mask = (text: string): string => oneLine(workspace.request.redact(text).text);
  const subject = `${noun} "${target}"`;
  if (path && /^\d+$/.test(symbol)) return [await definitionAt(workspace, path, Number(symbol), subject, mask)];
  const name = names.at(-1) ?? '';
  const filesMentioning = (word: string) =>
    workspace.graph.filesMentioning(word).filter((other) => !path || endsWithPath(other, path));
  const paths = filesMentioning(name);
  // Files that also mention the member's class are tried first. This avoids parsing every file that contains a common
  // name such as `get`.
  const withOwner = new Set(names.length > 1 ? filesMentioning(names.at(-2) ?? '') : []);
  const isMatch = (definition: Definition) => matchesQualifiedName(definition, names);
  const likely = await definitionsIn(
    workspace,
    paths.filter((other) => withOwner.has(other)),
    name,
  );
  const inherited = likely.some(isMatch) ? [] : await inheritedMembers(workspace, [...withOwner], names);
  const named = likely.some(isMatch) || inherited.length > 0 ? likely : await definitionsIn(workspace, paths, name);
  const [first, ...rest] = inherited.length > 0 ? inherited : bestOf(named.filter(isMatch), names);
  if (!first) {
    const unparsed = await unparsedAmong(workspace, paths, name);
    const near = named.length > 0 ? named : await findSimilarNames(workspace, names);
    throw notFound(subject, unparsed.map(mask), choicesOf(near).map(mask));
  }
  const choices = choicesOf([first, ...rest]);
  if (choices.length === 1) return [first, ...rest];
  throw ambiguous(subject, choices.map(mask));
}

/** Finds `Sub.method` in the types that `Sub` inherits from. `paths` are the files that may define `Sub`. */
export async function inheritedMembers(
  workspace: Workspace,
  paths: readonly string[],
  names: readonly string[],
): Promise<Definition[]> {
  const [typeName = '', name = ''] = names.slice(-2);
  const typeNames = names.slice(0, -1);
  const defining = paths.filter((path) => {
    const file = workspace.open(path);
    return file && mayDefine(file, typeName);
  });
  const types = (await definitionsIn(workspace, defining, typeName)).filter(
    (type) => isType(type.symbol.kind) && matchesQualifiedName(type, typeNames),
  );
  const members: Definition[] = [];
  for (const type of bestOf(types, typeNames)) members.push(...(await workspace.graph.membersOf(type, name)));
  return [...new Map(members.map((member) => [member.symbol, member])).values()];
}

const endsWithPath = (path: string, end: string): boolean => `/${path}`.endsWith(`/${normalisePath(end)}`);

/** Finds the definition that starts on a line, or else the innermost one around it. */
async function definitionAt(
  workspace: Workspace,
  path: string,
  line: number,
  subject: string,
  mask: (text: string) => string,
): Promise<Definition> {
  const paths = workspace.index.files.map((file) => file.path).filter((other) => endsWithPath(other, path));
  const found: Definition[] = [];
  for (const each of prefer(paths, (other) => other === normalisePath(path)).filter(grammarOf)) {
    const file = workspace.open(each);
    const around = (await file?.symbols())?.filter((symbol) => containsLine(symbol, line)) ?? [];
    const symbol = around.find(({ signature }) => signature.start === line) ?? around.at(-1);
    if (file && symbol) found.push({ file, symbol });
  }
  if (found.length > 1)
    throw ambiguous(
      subject,
      found.map(({ file }) => mask(`${file.path}:${line}`)),
    );
  if (found[0]) return found[0];
  const hint =
    paths.length > 0 ? "The file's outline gives the lines of its definitions." : 'No file in scope has that path.';
  throw new DocketError('not_found', `Docket finds no definition at the ${subject}`, { hint });
}

const ambiguous = (subject: string, choices: string[]): DocketError =>
  new DocketError('invalid_input', `The ${subject} is defined in ${choices.length} places`, {
    hint: `Name one of ${formatList(choices)}.`,
    details: { choices },
  });

/**
 * Narrows the matches. Prefers a definition to a prototype or an extension, source to tests, and a fully given name.
 */
function bestOf(matches: Definition[], names: readonly string[]): Definition[] {
  const preferences: ((definition: Definition) => boolean)[] = [
    ({ symbol }) => !symbol.isPrototype && symbol.kind !== 'extension',
    ({ file }) => roleOf(file.path) === 'source',
    // A matching package is preferred to a file that only happens to have the same name.
    ({ file, symbol }) => {
      const qualifier = names.at(-1 - symbol.qualifiedName.split('.').length);
      return qualifier === undefined || packageOf(file).includes(qualifier);
    },
    ({ symbol }) => `.${names.join('.')}`.endsWith(`.${symbol.qualifiedName}`),
    ({ symbol }) => symbol.kind !== 'field',
    ({ symbol }) => !symbol.isMinor,
    // A method in its class's body is preferred to an extension function of the same name.
    ({ symbol }) => symbol.parent !== undefined,
  ];
  const best = preferences.reduce(prefer, matches);
  const extensions = matches.filter(
    (match) =>
      match.symbol.kind === 'extension' && !best.includes(match) && best.some(({ file }) => file === match.file),
  );
  return [...best, ...extensions];
}

function notFound(subject: string, unparsed: string[], near: string[]): DocketError {
  const suggestion = near.length > 0 ? `Did you mean ${formatList(near)}?` : undefined;
  if (unparsed.length === 0) {
    const hint = suggestion ?? 'Write it as name, Class.method or path:name.';
    return new DocketError('not_found', `No file in scope defines the ${subject}`, { hint });
  }
  const message = `Docket cannot tell where the ${subject} is defined. It is mentioned in ${formatList(unparsed)}`;
  const hint = 'Name the file instead, or search for the name.';
  return new DocketError('not_found', message, { hint: suggestion ? `${hint} ${suggestion}` : hint });
}

const packageOf = ({ text }: SourceFile): string[] =>
  /^(?:package|namespace) ([\w.\\]+)/m.exec(text)?.[1]?.split(/[.\\]/) ?? [];

/** Whether a definition matches a qualified name. Any extra leading names must be its folders, file or package. */
export function matchesQualifiedName({ file, symbol }: Definition, names: readonly string[]): boolean {
  // An extension function may be named by the class that holds it, without the type that it extends.
  if (symbol.parent && names.length === 2 && names[0] === symbol.parent.name) return true;
  const own = symbol.qualifiedName.split('.').slice(-names.length);
  const modules = new Set([...file.path.split(/[/.]/), ...packageOf(file)]);
  return (
    own.join() === names.slice(-own.length).join() && names.slice(0, -own.length).every((name) => modules.has(name))
  );
}

/**
 * Finds definitions whose name differs only by case or by a letter or two. It searches the files whose path resembles
 * the name or its class, and the files that share a word with the name.
 */
export async function findSimilarNames(workspace: Workspace, names: readonly string[]): Promise<Definition[]> {
  const { diffChars } = await import('diff');
  const name = names.at(-1) ?? '';
  const parsable = workspace.index.files.map(({ path }) => path).filter(grammarOf);
  const byFileName = names.slice(-2).flatMap((each) => nearestPaths(each, parsable));
  const byRarity = [...termsOfWord(name), ...names.slice(-2, -1)]
    .map((term) => workspace.graph.filesMentioning(term).filter(grammarOf))
    .sort((a, b) => a.length - b.length);
  // A misspelled one-word name shares no word with any file, so other files fill the rest of the limit.
  const likely = prefer([...new Set([...byFileName, ...byRarity.flat()])], (path) => roleOf(path) === 'source');
  const paths = [...new Set([...likely, ...parsable])].slice(0, FILES_TO_SUGGEST_FROM);
  const alike: Definition[] = [];
  for (const file of paths.flatMap((path) => workspace.open(path) ?? [])) {
    for (const symbol of await file.symbols()) {
      if (diffChars(name, symbol.name, { ignoreCase: true, maxEditLength: 2 })) alike.push({ file, symbol });
    }
  }
  return alike;
}

export const choicesOf = (definitions: readonly Definition[]): string[] => [
  ...new Set(definitions.map(({ file, symbol }) => `${file.path}:${symbol.qualifiedName}`)),
];

export const formatList = (choices: string[]): string =>
  choices.slice(0, MAX_CHOICES).join(', ') +
  (choices.length > MAX_CHOICES ? ` and ${formatNumber(choices.length - MAX_CHOICES)} more` : '');

async function definitionsIn(workspace: Workspace, paths: readonly string[], name: string): Promise<Definition[]> {
  const definitions: Definition[] = [];
  for (const path of paths.filter(grammarOf)) {
    const file = workspace.open(path);
    if (!file?.text.includes(name)) continue;
    for (const symbol of await file.symbols()) if (symbol.name === name) definitions.push({ file, symbol });
  }
  return definitions;
}

/** Lists the code files that contain the name but were not parsed, each with the reason. */
export async function unparsedAmong(workspace: Workspace, paths: readonly string[], name: string): Promise<string[]> {
  const unparsed: string[] = [];
  for (const path of paths.filter((each) => grammarOf(each) ?? unparsedLanguageOf(each))) {
    const file = workspace.open(path);
    const reason = file?.text.includes(name) && (await file.whyUnparsed());
    if (reason) unparsed.push(`${path} (${reason})`);
  }
  return unparsed;
}
