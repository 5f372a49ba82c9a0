import { posix } from 'node:path';
import { firstLine, formatNumber, messageOf, prefixBetween } from '../../base/index.ts';
import type { Candidate, Exclusion, Offer } from '../../context/index.ts';
import type { Workspace } from '../workspace.ts';
import type { FoundCommit } from './find-commits.ts';
import { type LoggedCommit, readCommits } from './log.ts';

const MOST_COMMITS = 5;
const COMMITS_TO_READ = 20;
const LEAST_SHARE_OF_BEST = 0.15;
const LONGEST_MESSAGE = 1500;
const MOST_PATHS = 8;
const SWEEP = 40;

/**
 * Turns the best commits into `history` items. A commit that changes a forbidden or localOnly file is left out
 * entirely.
 */
export async function offerCommits(workspace: Workspace, found: readonly FoundCommit[]): Promise<Offer> {
  const { project, rules } = workspace;
  const prefix = prefixBetween(project.repository ?? project.root, project.root);
  const ids = found.slice(0, COMMITS_TO_READ).map(({ id }) => id);
  const commits = await readCommits(project.root, ids).catch((error) => {
    workspace.notes.push(`No commit is shown. Git said: ${firstLine(messageOf(error), 200)}`);
    return [];
  });
  const logged = new Map(commits.map((commit) => [commit.id, commit]));
  const candidates: Candidate[] = [];
  const excluded: Exclusion[] = [];
  let bestWeight = 0;
  for (const { id, weight, reasons } of found) {
    const commit = logged.get(id);
    const paths = commit?.paths.map((path) => posix.relative(`/${prefix}`, `/${path}`)) ?? [];
    const bars = new Set(paths.map((path) => rules.bars(path)));
    const visible = paths.filter((path) => !path.startsWith('../') && !workspace.barring(path));
    const leaveOut = (reason: string, detail: string) => excluded.push({ kind: 'history', id, reason, detail });
    // A message may describe the content of its files, so it is as private as they are.
    if (bars.has('forbidden')) leaveOut('forbidden_path', 'the commit changes a forbidden path');
    else if (bars.has('localOnly')) leaveOut('local_only', 'the commit changes a path that config marks localOnly');
    else if (paths.length > 0 && visible.length === 0) leaveOut('scope', 'the commit changes no file in scope');
    else if (commit && commit.paths.length > SWEEP && candidates.length > 0)
      leaveOut('low_relevance', 'the commit changes too many files to explain this one');
    else if (!commit || candidates.length === MOST_COMMITS || weight < bestWeight * LEAST_SHARE_OF_BEST) {
      leaveOut('low_relevance', `a packet shows the best ${MOST_COMMITS} commits at most, and no weak match`);
    } else {
      // A bulk commit, such as the first, wrote many lines but explains none, so it does not set the bar for others.
      if (commit.paths.length <= MOST_PATHS) bestWeight ||= weight;
      candidates.push({
        kind: 'history',
        trust: 'agent',
        heading: `${id.slice(0, 10)} ${dayOf(commit.seconds)} ${commit.author}`,
        text: describe(commit, visible, workspace),
        score: weight / (found[0]?.weight || 1),
        reason: reasons.join('; '),
        localOnly: paths.some(rules.isLocalOnly),
        origin: { id },
      });
    }
  }
  return { section: 'code.history', candidates, excluded };
}

function describe({ message }: LoggedCommit, paths: readonly string[], { request }: Workspace): string {
  // The message is masked before it is truncated, since half a secret would not be recognised.
  const { text } = request.redact(message.replace(/\n+^(?:signed-off|co-authored|reviewed|acked)-by:.*$/gim, ''));
  const cut = text.length > LONGEST_MESSAGE ? text.slice(0, LONGEST_MESSAGE).replace(/\s*\S*$/, '') : text;
  const rest = text.length - cut.length;
  const more = paths.length > MOST_PATHS ? ` and ${formatNumber(paths.length - MOST_PATHS)} more` : '';
  return [
    rest > 0 ? `${cut} [${formatNumber(rest)} more characters]` : cut,
    ...(paths.length > 0 ? [`Files: ${paths.slice(0, MOST_PATHS).join(', ')}${more}`] : []),
  ].join('\n\n');
}

/** Formats a time as YYYY-MM-DD in UTC. Returns an empty string for a time outside the range of Date. */
const dayOf = (seconds: number): string => (new Date(seconds * 1000).toJSON() ?? '').slice(0, 10);
