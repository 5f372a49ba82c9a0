import { formatNumber, plural } from '../base/index.ts';
import type { Exclusion, Offer } from '../context/index.ts';
import { offerClaims } from './claims.ts';
import { offerGaps } from './gaps.ts';
import { MAX_COMMITS } from './history/digest.ts';
import { findCommits } from './history/find-commits.ts';
import { offerCommits } from './history/offer-commits.ts';
import { type NamedCode, namesCode } from './named/named-code.ts';
import type { OpenProject } from './open-project.ts';
import { MAX_TERMS, parseQuery, type Query } from './query/query.ts';
import { readWording } from './query/wording.ts';
import { roleOf } from './ranking/file-role.ts';
import { type Lead, leadsOf } from './ranking/leads.ts';
import { isMiss } from './ranking/miss.ts';
import { type Ranking, retrieve } from './ranking/retrieve.ts';
import type { SelectionMode } from './ranking/stopping.ts';
import { type Focus, type FocusRange, focusOfClaims, focusOfRanking } from './related/focus.ts';
import { findMentions, leadsToMentions, pointToMention } from './related/mentions.ts';
import { pointToNearest, pointToRelated } from './related/point-to-files.ts';
import { offerPointers } from './related/pointers.ts';
import { followStructure, type NeighbourWeights } from './related/structure.ts';
import type { Workspace } from './workspace.ts';

/** What a search finds in addition to the code that the task names. */
export interface CodeSearchResult {
  /** Chunks that match the task's words. */
  matches: Lead[];
  /** The callers, callees and other dependencies of the best matches and of the changed symbols. */
  neighbours: Lead[];
  mode: SelectionMode;
  excluded: Exclusion[];
  /** The packet sections for commits, related files and missing words. */
  offers: Offer[];
}

const MAX_CODE_QUERY_LENGTH = 50_000;
const MATCHES_TO_FOLLOW = 3;
const MIN_WEIGHT_TO_FOLLOW = 0.06;
const CHANGES_TO_FOLLOW = 12;

/**
 * How much neighbouring code each kind of task needs. A question is answered by reading, so it needs more than a change
 * does.
 */
const NEIGHBOUR_WEIGHTS: Record<'change' | 'question' | 'diff', NeighbourWeights> = {
  change: { signature: 0.012, body: 0.02 },
  question: { signature: 0.1, body: 0.25 },
  diff: { signature: 0.1, body: 0.05 },
};

/** Ranks the project's code for the task, and finds the neighbouring code, related files and commits. */
export async function searchCode(project: OpenProject, named: NamedCode): Promise<CodeSearchResult> {
  const { workspace, history } = project;
  const { task } = workspace.request;
  const query = queryFor(workspace, named);
  const hasWords = query.keywords.length > 0 || (!namesCode(task) && task.summary !== '');
  const ranking = await retrieve(project, hasWords ? query : { ...query, terms: [], absent: [] });
  const isMissed = hasWords && task.summary !== '' && isMiss(ranking);
  const isFound = hasWords && !isMissed;
  // A short remark on named code, such as "review this for races", needs little besides that code.
  const kind = query.wording.isQuestion || (namesCode(task) && query.wording.isRequestToRead) ? 'question' : 'change';

  const isBrief = kind === 'question' && (query.wording.isLookup || namesCode(task));

  const subjects = [...named.subjects, ...named.changed];
  const found = isFound ? focusOfRanking(ranking) : undefined;
  // When files are named with no task text, no related files are added.
  const isAlone =
    !hasWords && !task.diff && !task.target && !query.wording.asksForHistory && !task.summary.match(/\btests?\b/i);
  const focus = subjects.length > 0 && !isAlone ? await focusOfClaims(subjects, workspace.index) : found;

  const changed = await focusOfClaims(named.changed, workspace.index);
  const steps = [
    await followStructure(workspace, bestRanges(found), NEIGHBOUR_WEIGHTS[kind]),
    await followStructure(workspace, changedRanges(changed, workspace), NEIGHBOUR_WEIGHTS.diff),
  ];
  // If nothing matched well, show where the words that no source file contains do occur.
  const incidental = query.keywords.flatMap(({ word, isIncidental }) => (isMissed && isIncidental ? word : []));
  const mentions = findMentions(workspace, [...new Set([...query.namesToList, ...incidental])]);
  const { pointers, excluded } = focus
    ? pointToRelated(project, focus, isFound ? ranking : { ...ranking, files: [] }, mentions.map(pointToMention))
    : { pointers: [...mentions.map(pointToMention), ...pointToNearest(ranking)], excluded: [] };
  const offers: Offer[] = [
    {
      section: 'code.related',
      candidates: offerPointers(pointers),
      excluded,
      isLocalOnly: workspace.rules.isLocalOnly,
      // The task asked for every mention, so the list gets more than the usual small share of the budget.
      ...(pointers.some(({ group }) => group === 'Mentions') && { share: 60 }),
    },
    ...(task.summary
      ? [offerGaps(query, isMissed && named.claims.length + named.patches.length === 0, task.sessionId !== null)]
      : []),
  ];
  if (query.wording.asksForHistory) {
    offers.push(await offerCommits(workspace, await findCommits(project, query, focus)));
    if (history.commits.length === MAX_COMMITS) {
      workspace.notes.push(`Only the latest ${formatNumber(MAX_COMMITS)} commit messages were searched.`);
    }
  }
  if (hasWords && ranking.files.length === 0) workspace.notes.push('No file in scope shares a word with the task.');
  if (history.failure)
    workspace.notes.push(`The history was not used, because git could not read it: ${history.failure}`);
  if (query.droppedTerms > 0 && task.summary) {
    workspace.notes.push(
      `The task is long, so its ${MAX_TERMS} most telling terms were searched for, and ${plural(query.droppedTerms, 'other')} not.`,
    );
  }
  return {
    matches: leadsOf(ranking),
    neighbours: [...steps.flatMap(({ leads }) => leads), ...(isFound ? leadsToMentions(workspace, mentions) : [])],
    mode: task.fill ? 'fill' : isMissed ? 'miss' : !hasWords ? 'change' : isBrief ? 'lookup' : kind,
    excluded: [...steps.flatMap((step) => step.excluded), ...unreadFiles(ranking)],
    offers,
  };
}

/**
 * Builds the search query. With `fill` and no words to search for, the named code is the query, which finds similar
 * code.
 */
function queryFor({ request: { task, redact }, index }: Workspace, named: NamedCode): Query {
  const wording = readWording(task.summary, { type: task.type, namesCode: namesCode(task) });
  const query = parseQuery(wording, task.summary, index);
  if (!task.fill || query.keywords.length > 0 || !namesCode(task)) return query;
  const texts = [...named.patches, ...offerClaims(named.claims, redact).candidates].filter(({ required }) => required);
  const body = texts.map(({ text }) => text).join('\n');
  const similar = parseQuery({ ...wording, body: body.slice(0, MAX_CODE_QUERY_LENGTH) }, '', index);
  return { ...similar, keywords: similar.keywords.filter(({ files }) => files > 0) };
}

const isProductCode = ({ file, symbols }: FocusRange): boolean => symbols.length > 0 && roleOf(file.path) === 'source';

const bestRanges = (focus: Focus | undefined): FocusRange[] =>
  (focus?.ranges ?? [])
    .filter((focusRange) => focusRange.weight >= MIN_WEIGHT_TO_FOLLOW && isProductCode(focusRange))
    .slice(0, MATCHES_TO_FOLLOW);

function changedRanges({ ranges }: Focus, { notes }: Workspace): FocusRange[] {
  const all = ranges.filter(isProductCode).sort((a, b) => a.end - a.start - (b.end - b.start));
  if (all.length > CHANGES_TO_FOLLOW) {
    notes.push(
      `Callers and callees were sought for the ${CHANGES_TO_FOLLOW} smallest of ${all.length} changed symbols.`,
    );
  }
  const followed = all.slice(0, CHANGES_TO_FOLLOW);
  return followed.map((focusRange) => ({ ...focusRange, weight: 1 / followed.length }));
}

export const NOT_READ = {
  reason: 'file_limit',
  detail: 'it shares words with the task, but only files that rank higher were read; a larger budget reads more',
};

function unreadFiles({ shortlist, files }: Ranking): Exclusion[] {
  const read = new Set(files.map(({ opened }) => opened.indexed));
  const listed = new Set(shortlist.files.map(({ indexed }) => indexed));
  const { reason, detail } = NOT_READ;
  return [...listed, ...[...shortlist.matches.keys()].filter((file) => !listed.has(file))]
    .filter((file) => !read.has(file))
    .map(({ path }) => ({ kind: 'code', path, reason, detail }));
}
