import { countTerms, firstLine, groupBy, messageOf, sum } from '../../base/index.ts';
import type { OpenProject } from '../open-project.ts';
import { importanceOf, type Query } from '../query/query.ts';
import type { Focus } from '../related/focus.ts';
import { blameLines, commitsChangingWord, listCommits } from './log.ts';

/** A commit that may explain why or when the code changed. */
export interface FoundCommit {
  id: string;
  weight: number;
  reasons: string[];
}

type CommitEvidence = [id: string, weight: number, reason: string];

const RANGES_TO_BLAME = 3;
const SIMILAR_COMMITS = 20;
const MIN_COVERAGE = 0.45;

/**
 * Finds commits by their messages, by blaming the lines in focus, and by the task's rarest word. Sorts them best first.
 */
export async function findCommits(
  project: OpenProject,
  query: Query,
  focus: Focus | undefined,
): Promise<FoundCommit[]> {
  const { workspace, history } = project;
  const { head } = history;
  if (!head) {
    workspace.notes.push('The project has no git history, so no commit can be shown.');
    return [];
  }
  if (history.isShallow) workspace.notes.push('The clone is shallow, so its older commits were not searched.');
  const searches = [
    byMessage(project, query, focus),
    ...(focus ? [...byLines(project, head, query, focus), byWord(project, head, query, focus)] : []),
  ];
  const found = new Map<string, FoundCommit>();
  for (const outcome of await Promise.allSettled(searches)) {
    if (outcome.status === 'rejected') {
      workspace.notes.push(
        `Part of the history was not searched. Git said: ${firstLine(messageOf(outcome.reason), 200)}`,
      );
    }
    for (const [id, weight, reason] of outcome.status === 'fulfilled' ? outcome.value : []) {
      const commit = found.get(id) ?? { id, weight: 0, reasons: [] };
      found.set(id, { id, weight: commit.weight + weight, reasons: [...new Set([...commit.reasons, reason])] });
    }
  }
  return [...found.values()].sort((a, b) => b.weight - a.weight);
}

async function byMessage(
  { workspace, history }: OpenProject,
  query: Query,
  focus: Focus | undefined,
): Promise<CommitEvidence[]> {
  const fileWeights = new Map(focus?.files.map(({ file, weight }) => [file.key, weight]));
  const similar = history
    .similarTo([...query.terms, ...query.absent])
    .filter(({ coverage }) => coverage >= MIN_COVERAGE)
    .slice(0, SIMILAR_COMMITS);
  if (similar.length === 0) return [];
  const prefixes = similar.map(({ commit }) => commit.key.toString(16).padStart(13, '0'));
  const ids = await listCommits(workspace.project.root, ['--no-walk=unsorted', ...prefixes, '--']);
  return similar.map(({ commit, coverage }, at) => {
    const inFocus = sum(commit.files, (file) => fileWeights.get(file) ?? 0);
    return [ids[at] ?? '', coverage ** 2 * (0.6 + inFocus), 'its message matches the task'];
  });
}

function byLines(
  { workspace, history }: OpenProject,
  head: string,
  query: Query,
  focus: Focus,
): Promise<CommitEvidence[]>[] {
  const importance = new Map(query.terms.map((term) => [term.term, importanceOf(term)]));
  const whole = sum(importance.values(), Number) || 1;
  const weightOfLine = (text: string): number =>
    /\w/.test(text) ? 0.03 + (sum(countTerms(text).keys(), (term) => importance.get(term) ?? 0) / whole) ** 2 : 0;
  const tracked = new Set(workspace.entries.flatMap(({ path, tracked }) => (tracked ? path : [])));
  const ranges = focus.ranges.filter(({ file }) => tracked.has(file.path)).slice(0, RANGES_TO_BLAME);
  return ranges.map(async (focusRange) => {
    const lines = await blameLines(workspace.project.root, head, focusRange.file.path, focusRange);
    const total = sum(lines, ({ text }) => weightOfLine(text)) || 1;
    const share = focusRange.weight / sum(ranges, ({ weight }) => weight);
    // In a shallow clone, lines that are blamed on the oldest commit are dropped, because git blames it for every older
    // line.
    const known = lines.filter(({ isBoundary }) => !(isBoundary && history.isShallow));
    const commits = groupBy(known, ({ id }) => id);
    // A commit that changed only one line still counts, since that line is often the one that is asked about.
    return [...commits].map(([id, own]): CommitEvidence => {
      const written = sum(own, ({ text }) => weightOfLine(text)) / total;
      return [id, share * (Math.sqrt(written) + 0.5 / commits.size), `wrote lines of ${focusRange.file.path}`];
    });
  });
}

async function byWord(
  { workspace, history }: OpenProject,
  head: string,
  query: Query,
  focus: Focus,
): Promise<CommitEvidence[]> {
  const file = focus.ranges[0]?.file;
  const text = file?.text.toLowerCase();
  const [rarest] = query.keywords
    .filter(({ word }) => text?.includes(word.toLowerCase()))
    .sort((a, b) => b.rarity - a.rarity);
  if (!file || !rarest || history.isShallow) return [];
  const oldest = (await commitsChangingWord(workspace.project.root, head, file.path, rarest.word)).at(-1);
  return oldest ? [[oldest, 0.8, `first wrote "${rarest.word}" in ${file.path}`]] : [];
}
