/**
 * This file guesses the effect of a command, task or call from the words in its name, for when nothing else is known
 * about it.
 */
import { setOf } from './values.ts';
import { DESTROYS, type RiskVerdict, verdict } from './verdicts.ts';

const READ_ONLY_VERBS = setOf(`
  list ls get show view describe inspect info status search find check help version versions about current which whence
  whoami why tree depends deps outdated doctor diff log logs dir du completion completions man explain
`);
const DESTRUCTIVE_VERBS = setOf(`
  drop dropall destroy purge reset wipe erase nuke truncate flush flushall prune delete del remove rm uninstall teardown
  terminate obliterate expunge forget discard shred rmi undefine undeploy unpublish autoremove
`);
const DESTROYS_BY_NAME = verdict(6, 'deletes or resets something, by its name', 'deletes');
const RELEASES_BY_NAME = verdict(6, 'deploys or publishes something, by its name', 'remote-change');
const TEST_FILE = /[._](test|spec)\.\w+$/;
const EMPTIES_DATABASE = /\b(db|database|ecto|schema|migrate) (drop|reset|purge|wipe|truncate|fresh|refresh|load)\b/;

export const wordsIn = (name: string): string[] =>
  (name.match(/[A-Z]*[a-z\d]+|[A-Z]+/g) ?? []).map((word) => word.toLowerCase());

/** Checks for a verb that only reads. Compounds such as `ls-remote` and `item-list` count too. */
export const isReadOnlyVerb = (word: string): boolean =>
  READ_ONLY_VERBS.has(word) || /^(list|ls)-|-(list|ls)$/.test(word);

/**
 * Distinguishes names such as `ecto.drop`, `--purge` or `dropAll` from harmless ones. Words after `test` are ignored,
 * since they only name what is tested.
 */
export function judgeNames(names: string[]): RiskVerdict[] {
  const words = wordsIn(names.join(' ').slice(0, 500));
  if (EMPTIES_DATABASE.test(words.join(' '))) return [DESTROYS];
  if (TEST_FILE.test(names[0] ?? '')) return [];
  const testAt = words.findIndex((word) => /(test|spec|^jest|^mocha|^playwright)s?$/.test(word) && word !== 'latest');
  if (testAt >= 0) words.length = testAt;
  if (words.some((word) => DESTRUCTIVE_VERBS.has(word))) return [DESTROYS_BY_NAME];
  const releases = words.includes('deploy') || words.includes('publish') || words[0] === 'release';
  return releases ? [RELEASES_BY_NAME] : [];
}

/** Returns the words of a command that could be verbs: its long options, and its first operands that are not paths. */
export const verbsAmong = (words: string[]): string[] => [
  ...words.filter((word) => /^[a-z][\w:.-]*$/i.test(word) && !/\.(\w{1,3}|json|yaml|html)$/.test(word)).slice(0, 4),
  ...words.filter((word) => /^--(?!no-|rm$)[a-z-]+$/.test(word)),
];
