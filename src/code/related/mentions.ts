import { posix } from 'node:path';
import {
  compareText,
  formatNumber,
  groupBy,
  inverseFrequency,
  splitWords,
  sum,
  termsOfWord,
} from '../../base/index.ts';
import type { Query } from '../query/query.ts';
import { partsOfName } from '../ranking/file-names.ts';
import { type FileRole, roleOf } from '../ranking/file-role.ts';
import type { Lead } from '../ranking/leads.ts';
import type { CodeIndex } from '../search/code-index.ts';
import type { IndexedFile } from '../search/index-file.ts';
import { PATH_FIELD } from '../search/segment.ts';
import type { Workspace } from '../workspace.ts';
import type { Focus } from './focus.ts';
import type { Pointer } from './pointers.ts';

const LINES_IN_REASON = 4;
/**
 * The mentions of a name in more files than this are not listed, because it is a common word and the list would not
 * help.
 */
const MAX_FILES_PER_NAME = 300;
const ROLE_ORDER: FileRole[] = ['source', 'config', 'test', 'docs', 'example', 'data'];
const MAX_POINTERS: [FileRole, number][] = [
  ['docs', 3],
  ['config', 2],
];
const CHANCE_OF_MENTIONS = 0.4;
const MIN_NAME_WEIGHT = 0.06;
/** A word that occurs in more than this share of the files does not single out a document. */
const RARE_SHARE = 0.05;
/** Matches change logs and translations, which mention everything once. */
const LIST_OF_EVERYTHING =
  /(^|\/)(change(s|log)|history|news|releases?|release[-_]notes|locales?|translations|i18n)\b/i;

interface FileMention {
  name: string;
  path: string;
  /** The lines that contain the name. Empty if only the path contains it. */
  lines: number[];
}

/**
 * Finds every file that mentions one of the names, ignoring case and inside longer words too. Source files come first.
 */
export function findMentions(workspace: Workspace, names: readonly string[]): FileMention[] {
  return names.flatMap((name) => {
    const all = filesWith(workspace.index, name);
    // If too many files mention the name, the docs are dropped first. Generated API docs can repeat a name on every
    // page, but the code is still worth listing.
    const code = all.length > MAX_FILES_PER_NAME ? all.filter(({ path }) => roleOf(path) !== 'docs') : all;
    const files = code.length > MAX_FILES_PER_NAME ? [] : code;
    if (files.length < all.length) {
      const listed = files.length > 0 ? 'so the documents among them are not listed' : 'which is too many to list';
      workspace.notes.push(`${formatNumber(all.length)} files mention "${name}", ${listed}.`);
    }
    const needle = name.toLowerCase();
    const rank = ({ path }: IndexedFile): number => ROLE_ORDER.indexOf(roleOf(path));
    return files
      .sort((a, b) => rank(a) - rank(b) || compareText(a.path, b.path))
      .map(({ path }) => ({
        name,
        path,
        lines: linesWhere(workspace, path, (line) => line.toLowerCase().includes(needle)),
      }))
      .filter(({ path, lines }) => lines.length > 0 || path.toLowerCase().includes(needle));
  });
}

export const pointToMention = ({ name, path, lines }: FileMention): Pointer => ({
  path,
  group: 'Mentions',
  reason: lines.length > 0 ? `mentions ${name} ${onLines(lines)}` : `has ${name} in its path`,
  score: 0.8,
});

/**
 * Makes a lead of each mention. Lines that mention a cited example are the ones to copy, so they are worth showing even
 * when their chunk is not.
 */
export function leadsToMentions(workspace: Workspace, mentions: readonly FileMention[]): Lead[] {
  // Translations repeat each other, so one file represents such a folder.
  const distinct = groupBy(mentions, ({ path }) => (LIST_OF_EVERYTHING.test(path) ? posix.dirname(path) : path));
  const shown = [...distinct.values()]
    .flatMap((alike) => alike.find(({ path }) => /\ben\b|en_/.test(path)) ?? alike.slice(0, 1))
    .filter(({ path }) => ['source', 'config'].includes(roleOf(path)));
  return shown.flatMap(({ name, path, lines }) => {
    const file = workspace.open(path);
    if (!file) return [];
    const fileChance = 1 / shown.length;
    return lines.map((line): Lead => {
      const range = { start: Math.max(1, line - 1), end: Math.min(file.lines.length, line + 1) };
      const chance = (CHANCE_OF_MENTIONS * fileChance) / lines.length;
      return { file, ...range, chance, fileChance, match: 'linked', symbols: [], reason: `mentions ${name}` };
    });
  });
}

/** Points to the few documents and config files that mention the code in focus, or a rare word of the task. */
export function pointToDocsAndConfig(workspace: Workspace, focus: Focus, query: Query): Pointer[] {
  const { index } = workspace;
  const names = [
    // Only names of several words are looked for, because a plain name such as `send` is also an ordinary word.
    ...focus.names.filter(({ name, weight }) => weight >= MIN_NAME_WEIGHT && partsOfName(name).length > 1),
    ...query.keywords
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
  return MAX_POINTERS.flatMap(([role, limit]) =>
    ranked
      .filter(({ path }) => roleOf(path) === role)
      .slice(0, limit)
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

/** Lists the files whose text or path contains every word of a name. */
function filesWith(index: CodeIndex, name: string): IndexedFile[] {
  const [first = new Set<IndexedFile>(), ...others] = splitWords(name).map((word) => {
    const term = termsOfWord(word).at(-1) ?? '';
    return new Set([...index.postings(term), ...index.postings(PATH_FIELD + term)].map(({ file }) => file));
  });
  return [...first].filter((file) => others.every((files) => files.has(file)));
}

/** Finds matching line numbers. It searches the masked lines, so that a pointer cannot confirm a guess at a secret. */
const linesWhere = (workspace: Workspace, path: string, matches: (line: string) => boolean): number[] =>
  workspace
    .open(path)
    ?.maskedLines(workspace.request.redact)
    .flatMap((line = '', at) => (matches(line) ? at + 1 : [])) ?? [];

function onLines(lines: readonly number[]): string {
  const more = lines.length > LINES_IN_REASON ? ` and ${formatNumber(lines.length - LINES_IN_REASON)} more` : '';
  return `on ${lines.length === 1 ? 'line' : 'lines'} ${lines.slice(0, LINES_IN_REASON).join(', ')}${more}`;
}
