import { compareText, DocketError, normalisePath, splitWords, termsOfWord } from '../../base/index.ts';
import { grammarOf } from '../outline/languages.ts';
import type { CodeSymbol } from '../outline/symbol.ts';
import { roleOf } from '../ranking/file-role.ts';
import type { SourceFile } from '../source-file.ts';
import type { Workspace } from '../workspace.ts';

export interface Definition {
  file: SourceFile;
  symbol: CodeSymbol;
}

const MOST_CHOICES = 8;
const FILES_TO_SUGGEST_FROM = 20;

/** A target is `name` or `Class.method`, after its module or `path:` where the name is not enough. */
export async function findTarget(workspace: Workspace, target: string): Promise<[Definition, ...Definition[]]> {
  const [, path, symbol = target] = /^(.*\.\w+|.*\/[^:]*):(?!:)(.+)$/.exec(target) ?? [];
  const names = symbol
    .replace(/[()*]/g, '')
    .split(/\.|::|#/)
    .filter(Boolean);
  const name = names.at(-1) ?? '';
  const paths = filesNaming(workspace, name).filter(
    (other) => !path || `/${other}`.endsWith(`/${normalisePath(path)}`),
  );
  const named = await definitionsIn(workspace, paths, name);
  const [first, ...rest] = prefer(
    prefer(
      named.filter((definition) => answersTo(definition, names)),
      ({ file }) => roleOf(file.path) === 'source',
    ),
    ({ symbol }) => `.${names.join('.')}`.endsWith(`.${symbol.qualifiedName}`),
  );
  if (!first) {
    const near = named.length > 0 ? named : await namedAlike(workspace, name);
    throw new DocketError('not_found', `No file in scope defines the target "${target}"`, {
      hint:
        near.length > 0 ? `Did you mean ${listed(choicesOf(near))}?` : 'Write it as name, Class.method or path:name.',
    });
  }
  const choices = choicesOf([first, ...rest]);
  if (choices.length === 1) return [first, ...rest];
  throw new DocketError('invalid_input', `The target "${target}" is defined in ${choices.length} places`, {
    hint: `Name one of ${listed(choices)}.`,
  });
}

/** Names before the symbol's own must be those of its folders, its file or its package. */
function answersTo({ file, symbol }: Definition, names: readonly string[]): boolean {
  const own = symbol.qualifiedName.split('.').slice(-names.length);
  const modules = new Set([
    ...file.path.split(/[/.]/),
    ...(/^(?:package|namespace) ([\w.]+)/m.exec(file.text)?.[1]?.split('.') ?? []),
  ]);
  return (
    own.join() === names.slice(-own.length).join() && names.slice(0, -own.length).every((name) => modules.has(name))
  );
}

/** Definitions whose name differs by case or by a slip of a letter or two, from the files that share a word with it. */
async function namedAlike(workspace: Workspace, name: string): Promise<Definition[]> {
  const { diffChars } = await import('diff');
  const byRarity = termsOfWord(name)
    .map((term) => filesNaming(workspace, term))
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

const listed = (choices: string[]): string =>
  [...choices.slice(0, MOST_CHOICES), ...(choices.length > MOST_CHOICES ? ['…'] : [])].join(', ');

function prefer<Item>(items: Item[], isBetter: (item: Item) => boolean): Item[] {
  return items.some(isBetter) ? items.filter(isBetter) : items;
}

/** The files with a grammar whose index has the name. */
export function filesNaming({ index }: Workspace, name: string): string[] {
  const terms = splitWords(name).flatMap((word) => termsOfWord(word).slice(-1));
  const [first = new Set<string>(), ...others] = terms.map(
    (term) => new Set(index.postings(term).map(({ file }) => file.path)),
  );
  return [...first].filter((path) => grammarOf(path) && others.every((paths) => paths.has(path))).sort(compareText);
}

export async function definitionsIn(
  workspace: Workspace,
  paths: readonly string[],
  name: string,
): Promise<Definition[]> {
  const definitions: Definition[] = [];
  for (const path of paths) {
    const file = workspace.open(path);
    if (!file?.text.includes(name)) continue;
    for (const symbol of await file.symbols()) if (symbol.name === name) definitions.push({ file, symbol });
  }
  return definitions;
}
