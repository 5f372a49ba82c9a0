import { posix } from 'node:path';
import { firstLine, formatNumber, messageOf, prefixBetween } from '../../base/index.ts';
import type { Candidate, Exclusion, Offer } from '../../context/index.ts';
import type { Workspace } from '../workspace.ts';
import type { FoundCommit } from './find-commits.ts';
import { type LoggedCommit, readCommits } from './log.ts';

const MAX_COMMITS_SHOWN = 5;
const COMMITS_TO_READ = 20;
const MIN_SHARE_OF_BEST = 0.15;
const MAX_MESSAGE_LENGTH = 1500;
const MAX_PATHS = 8;
const BULK_CHANGE_FILES = 40;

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
    const causes = new Set(paths.map((path) => rules.blockingCause(path)));
    const visible = paths.filter((path) => !path.startsWith('../') && !workspace.blockingCause(path));
    const leaveOut = (reason: string, detail: string) => excluded.push({ kind: 'history', id, reason, detail });
    // A message may describe the content of its files, so it is as private as they are.
    if (causes.has('forbidden')) leaveOut('forbidden_path', 'the commit changes a forbidden path');
    else if (causes.has('localOnly')) leaveOut('local_only', 'the commit changes a path that config marks localOnly');
    else if (paths.length > 0 && visible.length === 0) leaveOut('scope', 'the commit changes no file in scope');
    else if (commit && commit.paths.length > BULK_CHANGE_FILES && candidates.length > 0)
      leaveOut('low_relevance', 'the commit changes too many files to explain this one');
    else if (!commit || candidates.length === MAX_COMMITS_SHOWN || weight < bestWeight * MIN_SHARE_OF_BEST) {
      leaveOut('low_relevance', `a packet shows the best ${MAX_COMMITS_SHOWN} commits at most, and no weak match`);
    } else {
      // A bulk commit, such as the first, wrote many lines but explains none, so it does not set the bar for others.
      if (commit.paths.length <= MAX_PATHS) bestWeight ||= weight;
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
  const cut = text.length > MAX_MESSAGE_LENGTH ? text.slice(0, MAX_MESSAGE_LENGTH).replace(/\s*\S*$/, '') : text;
  const rest = text.length - cut.length;
  const more = paths.length > MAX_PATHS ? ` and ${formatNumber(paths.length - MAX_PATHS)} more` : '';
  return [
    rest > 0 ? `${cut} [${formatNumber(rest)} more characters]` : cut,
    ...(paths.length > 0 ? [`Files: ${paths.slice(0, MAX_PATHS).join(', ')}${more}`] : []),
  ].join('\n\n');
}

/** Formats a time as YYYY-MM-DD in UTC. Returns an empty string for a time outside the range of Date. */
const dayOf = (seconds: number): string => (new Date(seconds * 1000).toJSON() ?? '').slice(0, 10);
