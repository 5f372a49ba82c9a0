import { compareText, formatNumber, inverseFrequency, splitWords, sum, termsOfWord } from '../../base/index.ts';
import type { Query } from '../query/query.ts';
import { partsOfName } from '../ranking/file-names.ts';
import { type FileRole, roleOf } from '../ranking/file-role.ts';
import type { CodeIndex } from '../search/code-index.ts';
import type { IndexedFile } from '../search/refresh.ts';
import { PATH_FIELD } from '../search/segment.ts';
import type { Workspace } from '../workspace.ts';
import type { Focus } from './focus.ts';
import type { Pointer } from './pointers.ts';

const LINES_IN_REASON = 4;
/** A name that more files have is a common word, and a list of them all would help no one. */
const MOST_FILES_OF_A_NAME = 300;
const ROLE_ORDER: FileRole[] = ['source', 'config', 'test', 'docs', 'example', 'data'];
const MOST_POINTERS: [FileRole, number][] = [
  ['docs', 3],
  ['config', 2],
];
const LEAST_NAME_WEIGHT = 0.06;
/** A word that a larger share of the files has does not single out a document. */
const RARE_SHARE = 0.05;
/** Change logs and translations mention everything once. */
const LIST_OF_EVERYTHING =
  /(^|\/)(change(s|log)|history|news|releases?|release[-_]notes|locales?|translations|i18n)\b/i;

/** Points to every file that mentions a name which the task gives as a model or wants changed everywhere. */
export function pointToEveryMention(workspace: Workspace, { wording }: Query): Pointer[] {
  return [...new Set(wording.everyMentionOf)].flatMap((name) => {
    const files = filesWith(workspace.index, name);
    if (files.length > MOST_FILES_OF_A_NAME) {
      workspace.notes.push(`${formatNumber(files.length)} files mention "${name}", which is too many to list.`);
      return [];
    }
    const rank = ({ path }: IndexedFile): number => ROLE_ORDER.indexOf(roleOf(path));
    return files
      .sort((a, b) => rank(a) - rank(b) || compareText(a.path, b.path))
      .flatMap(({ path }): Pointer[] => {
        const needle = name.toLowerCase();
        const lines = linesWhere(workspace, path, (line) => line.toLowerCase().includes(needle));
        const reason = lines.length > 0 ? `mentions ${name} ${onLines(lines)}` : `has ${name} in its path`;
        return lines.length > 0 || path.toLowerCase().includes(needle)
          ? [{ path, group: 'Mentions', reason, score: 0.8 }]
          : [];
      });
  });
}

/** Points to the few documents and config files that mention the code in focus, or a rare word of the task. */
export function pointToDocsAndConfig(workspace: Workspace, focus: Focus, query: Query): Pointer[] {
  const { index } = workspace;
  const names = [
    // A plain name such as `send` is also a word of prose, so its mention would mean nothing.
    ...focus.names.filter(({ name, weight }) => weight >= LEAST_NAME_WEIGHT && partsOfName(name).length > 1),
    ...query.telling
      .filter(({ inTitle, isIdentifier, files }) => inTitle && isIdentifier && files <= index.files.length * RARE_SHARE)
      .map(({ word }) => ({ name: word, weight: 0.3 })),
  ];
  const found = new Map<string, { name: string; weight: number }[]>();
  for (const { name, weight } of names) {
    const postings = index.postings(termsOfWord(name).at(-1) ?? '');
    const rarity = inverseFrequency(index.files.length, postings.length);
    for (const { file, count } of postings) {
      const mention = { name, weight: (weight * rarity * count) / (count + 1) };
      found.get(file.path)?.push(mention) ?? found.set(file.path, [mention]);
    }
  }
  const ranked = [...found]
    .filter(([path]) => !LIST_OF_EVERYTHING.test(path))
    .map(([path, mentions]) => ({ path, mentions, weight: sum(mentions, ({ weight }) => weight) }))
    .sort((a, b) => b.weight - a.weight || compareText(a.path, b.path));
  return MOST_POINTERS.flatMap(([role, most]) =>
    ranked
      .filter(({ path }) => roleOf(path) === role)
      .slice(0, most)
      .flatMap(({ path, mentions, weight }): Pointer[] => {
        const { name } = mentions.reduce((best, other) => (other.weight > best.weight ? other : best));
        const lines = linesWhere(workspace, path, (line) => line.includes(name) && splitWords(line).includes(name));
        const score = (0.3 * weight) / (weight + 1);
        return lines.length > 0
          ? [{ path, group: 'Docs and config', reason: `mentions ${name} ${onLines(lines)}`, score }]
          : [];
      }),
  );
}

/** Lists the files whose text or path has every word of a name. */
function filesWith(index: CodeIndex, name: string): IndexedFile[] {
  const [first = new Set<IndexedFile>(), ...others] = splitWords(name).map((word) => {
    const term = termsOfWord(word).at(-1) ?? '';
    return new Set([...index.postings(term), ...index.postings(PATH_FIELD + term)].map(({ file }) => file));
  });
  return [...first].filter((file) => others.every((files) => files.has(file)));
}

const linesWhere = (workspace: Workspace, path: string, matches: (line: string) => boolean): number[] =>
  workspace.open(path)?.lines.flatMap((line, at) => (matches(line) ? at + 1 : [])) ?? [];

function onLines(lines: readonly number[]): string {
  const more = lines.length > LINES_IN_REASON ? ` and ${formatNumber(lines.length - LINES_IN_REASON)} more` : '';
  return `on ${lines.length === 1 ? 'line' : 'lines'} ${lines.slice(0, LINES_IN_REASON).join(', ')}${more}`;
}
