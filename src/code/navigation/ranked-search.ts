import { countTerms, formatNumber, largest, sum } from '../../base/index.ts';
import type { OpenProject } from '../open-project.ts';
import { innermostAt } from '../outline/symbol.ts';
import { importanceOf, parseQuery, type Query } from '../query/query.ts';
import { readWording } from '../query/wording.ts';
import { type Lead, leadsOf } from '../ranking/leads.ts';
import { isMiss } from '../ranking/miss.ts';
import { retrieve } from '../ranking/retrieve.ts';
import type { Workspace } from '../workspace.ts';
import type { CodeHit } from './hit.ts';

export interface RankedHits {
  hits: CodeHit[];
  unmatched: string[];
  notes: string[];
}

/** A weakly matching chunk must be at least this likely, relative to the best one. */
const MIN_SHARE_OF_BEST = 0.08;

/** A hit needs more than half of the query's keywords, or this many for a long query. */
const ENOUGH_WORDS = 3;

/** Ranks chunks as for a packet, and keeps those that match well enough to be listed. */
export async function searchByRanking(project: OpenProject, text: string): Promise<RankedHits> {
  const { workspace } = project;
  const query = parseQuery(readWording(text, { type: 'general', namesCode: false }), text, workspace.index);
  const ranking = await retrieve(project, query);
  const isMissed = isMiss(ranking);
  const leads = leadsOf(ranking).filter(
    (lead) => (lead.match === 'strong' || (lead.match === 'weak' && !isMissed)) && hasEnoughWords(lead, query),
  );
  const minChance = largest(leads, ({ chance }) => chance) * MIN_SHARE_OF_BEST;
  const kept = leads.filter(({ match, chance }) => match === 'strong' || chance >= minChance);

  const hits: CodeHit[] = [];
  for (const lead of kept.sort((a, b) => b.chance - a.chance)) {
    const { file, start, end } = lead;
    const best = bestLineOf(lead, query, workspace);
    // A file that matches only by its path is listed once.
    if (!best && (!isInPath(file.path, query) || hits.some((hit) => hit.file === file))) continue;
    const { line, word } = best ?? { line: start, word: '' };
    hits.push({ file, start, end, line, word, symbol: innermostAt(await file.symbols(), line) });
  }
  const unmatched = query.keywords.filter(({ files }) => files === 0).map(({ word }) => word.toLowerCase());
  const [read, matching] = [ranking.files.length, ranking.shortlist.matches.size];
  const notes =
    hits.length > 0 && matching > read
      ? [
          `The best ${read} of ${formatNumber(matching)} files with some of these words were read. A search for one word reads them all.`,
        ]
      : [];
  return { hits, unmatched, notes };
}

const isInPath = (path: string, { keywords }: Query): boolean =>
  keywords.some(({ term }) => countTerms(path).has(term));

/** Whether a chunk and its path contain enough of the keywords. Keywords that no file has count toward the total. */
function hasEnoughWords({ file, start, end }: Lead, { keywords }: Query): boolean {
  const counts = countTerms([file.path, ...file.lines.slice(start - 1, end)].join('\n'));
  const found = keywords.filter(({ term }) => counts.has(term)).length;
  return found >= Math.min(Math.floor(keywords.length / 2) + 1, ENOUGH_WORDS);
}

/** Finds the masked line that contains the most important of the query's words. */
function bestLineOf(
  { file, start, end }: Lead,
  { terms }: Query,
  { request }: Workspace,
): Pick<CodeHit, 'line' | 'word'> | undefined {
  const lines = file.maskedLines(request.redact).slice(start - 1, end);
  let best: { line: number; word: string; weight: number } | undefined;
  for (const [at, text = ''] of lines.entries()) {
    const counts = countTerms(text);
    const found = terms.filter(({ term }) => counts.has(term));
    const weight = sum(found, importanceOf);
    if (found[0] && weight > (best?.weight ?? 0)) best = { line: start + at, word: found[0].word, weight };
  }
  return best;
}
