import { DocketError, formatNumber, normalisePath, termsOfWord } from '../../base/index.ts';
import type { Definition } from '../graph/graph.ts';
import { prefer } from '../graph/meaning.ts';
import { grammarOf, unparsedLanguageOf } from '../outline/languages.ts';
import { roleOf } from '../ranking/file-role.ts';
import type { Workspace } from '../workspace.ts';

const MOST_CHOICES = 8;
const FILES_TO_SUGGEST_FROM = 20;

/** A target is `name` or `Class.method`, after its module or `path:` where the name is not enough. */
export async function findTarget(workspace: Workspace, target: string): Promise<[Definition, ...Definition[]]> {
  const [, path, symbol = target] = /^(.*\.\w+|.*\/[^:]*):(?!:)(.+)$/.exec(target) ?? [];
  const names = symbol
    .replace(/[()*]/g, '')
    .split(/\.|::?|->|\\|(?<=\w)#/)
    .filter(Boolean);
  const name = names.at(-1) ?? '';
  const paths = workspace.graph
    .filesNaming(name)
    .filter((other) => !path || `/${other}`.endsWith(`/${normalisePath(path)}`));
  // A member's file nearly always names its class, which spares parsing every file that has a name such as `get`.
  const withOwner = new Set(names.length > 1 ? workspace.graph.filesNaming(names.at(-2) ?? '') : []);
  const isMatch = (definition: Definition) => answersTo(definition, names);
  const likely = await definitionsIn(
    workspace,
    paths.filter((other) => withOwner.has(other)),
    name,
  );
  const named = likely.some(isMatch) ? likely : await definitionsIn(workspace, paths, name);
  const [first, ...rest] = bestOf(named.filter(isMatch), names);
  if (!first) {
    const unparsed = await unparsedAmong(workspace, paths, name);
    const near = named.length > 0 ? named : await namedAlike(workspace, name);
    throw notFound(target, unparsed, choicesOf(near));
  }
  const choices = choicesOf([first, ...rest]);
  if (choices.length === 1) return [first, ...rest];
  throw new DocketError('invalid_input', `The target "${target}" is defined in ${choices.length} places`, {
    hint: `Name one of ${listed(choices)}.`,
  });
}

/** Prefers a definition to a prototype or an extension, source to tests, and a name that is given in full. */
function bestOf(matches: Definition[], names: readonly string[]): Definition[] {
  const preferences: ((definition: Definition) => boolean)[] = [
    ({ symbol }) => !symbol.isPrototype && symbol.kind !== 'extension',
    ({ file }) => roleOf(file.path) === 'source',
    ({ symbol }) => `.${names.join('.')}`.endsWith(`.${symbol.qualifiedName}`),
    ({ symbol }) => symbol.kind !== 'field',
    ({ symbol }) => !symbol.isMinor,
    // A method in its class's body comes before an extension function of the same name.
    ({ symbol }) => symbol.parent !== undefined,
  ];
  const best = preferences.reduce(prefer, matches);
  const extensions = matches.filter(
    (match) =>
      match.symbol.kind === 'extension' && !best.includes(match) && best.some(({ file }) => file === match.file),
  );
  return [...best, ...extensions];
}

function notFound(target: string, unparsed: string[], near: string[]): DocketError {
  const suggestion = near.length > 0 ? `Did you mean ${listed(near)}?` : undefined;
  if (unparsed.length === 0) {
    const hint = suggestion ?? 'Write it as name, Class.method or path:name.';
    return new DocketError('not_found', `No file in scope defines the target "${target}"`, { hint });
  }
  const message = `Docket cannot tell where the target "${target}" is defined. It is mentioned in ${listed(unparsed)}`;
  const hint = 'Name the file instead of a target, or put the name in the task.';
  return new DocketError('not_found', message, { hint: suggestion ? `${hint} ${suggestion}` : hint });
}

/** Names before the symbol's own must be those of its folders, its file or its package. */
function answersTo({ file, symbol }: Definition, names: readonly string[]): boolean {
  // An extension function may be named by the class that holds it, without the type that it extends.
  if (symbol.parent && names.length === 2 && names[0] === symbol.parent.name) return true;
  const own = symbol.qualifiedName.split('.').slice(-names.length);
  const modules = new Set([
    ...file.path.split(/[/.]/),
    ...(/^(?:package|namespace) ([\w.\\]+)/m.exec(file.text)?.[1]?.split(/[.\\]/) ?? []),
  ]);
  return (
    own.join() === names.slice(-own.length).join() && names.slice(0, -own.length).every((name) => modules.has(name))
  );
}

/** Definitions whose name differs by case or by a letter or two, from the files that share a word with it. */
async function namedAlike(workspace: Workspace, name: string): Promise<Definition[]> {
  const { diffChars } = await import('diff');
  const byRarity = termsOfWord(name)
    .map((term) => workspace.graph.filesNaming(term).filter(grammarOf))
    .sort((a, b) => a.length - b.length);
  const paths = prefer([...new Set(byRarity.flat())], (path) => roleOf(path) === 'source').slice(
    0,
    FILES_TO_SUGGEST_FROM,
  );
  const alike: Definition[] = [];
  for (const file of paths.flatMap((path) => workspace.open(path) ?? [])) {
    for (const symbol of await file.symbols()) {
      if (diffChars(name, symbol.name, { ignoreCase: true, maxEditLength: 2 })) alike.push({ file, symbol });
    }
  }
  return alike;
}

const choicesOf = (definitions: readonly Definition[]): string[] => [
  ...new Set(definitions.map(({ file, symbol }) => `${file.path}:${symbol.qualifiedName}`)),
];

export const listed = (choices: string[]): string =>
  choices.slice(0, MOST_CHOICES).join(', ') +
  (choices.length > MOST_CHOICES ? ` and ${formatNumber(choices.length - MOST_CHOICES)} more` : '');

async function definitionsIn(workspace: Workspace, paths: readonly string[], name: string): Promise<Definition[]> {
  const definitions: Definition[] = [];
  for (const path of paths.filter(grammarOf)) {
    const file = workspace.open(path);
    if (!file?.text.includes(name)) continue;
    for (const symbol of await file.symbols()) if (symbol.name === name) definitions.push({ file, symbol });
  }
  return definitions;
}

/** The files of code that hold the name but have no symbols, each with the reason. */
export async function unparsedAmong(workspace: Workspace, paths: readonly string[], name: string): Promise<string[]> {
  const unparsed: string[] = [];
  for (const path of paths.filter((each) => grammarOf(each) ?? unparsedLanguageOf(each))) {
    const file = workspace.open(path);
    const reason = file?.text.includes(name) && (await file.whyUnparsed());
    if (reason) unparsed.push(`${path} (${reason})`);
  }
  return unparsed;
}
