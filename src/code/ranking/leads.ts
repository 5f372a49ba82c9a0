import { sum } from '../../base/index.ts';
import type { Claim } from '../claims.ts';
import { holds } from '../outline/symbol.ts';
import { placesIn } from '../query/places.ts';
import { importanceOf, type Query } from '../query/query.ts';
import type { MeasuredChunk } from './measure-chunks.ts';
import type { RankedFile, Ranking } from './retrieve.ts';

/** Lines that a search found. A lead becomes a claim if it is worth its tokens. */
export interface Lead extends Omit<Claim, 'score' | 'priority'> {
  /** The chance that the task needs these lines. */
  chance: number;
  /** The chance that the task needs their file. */
  fileChance: number;
  /** How closely the lines match the task's words. `linked` lines were found through the graph, and need not match. */
  match: 'none' | 'weak' | 'strong' | 'linked';
}

const WORDS_IN_REASON = 4;

/** Where a task gives a model, as in "like zstd", the lines that mention it are this many times as likely. */
const ODDS_OF_A_MENTION = 12;

export function leadsOf(ranking: Ranking): Lead[] {
  const names = ranking.query.wording.everyMentionOf.map((name) => name.toLowerCase());
  const leads = chunkLeads(ranking);
  if (names.length === 0) return leads;
  const weighted = leads.map((lead) => {
    const text = lead.file.lines
      .slice(lead.start - 1, lead.end)
      .join('\n')
      .toLowerCase();
    return names.some((name) => text.includes(name)) ? { ...lead, chance: lead.chance * ODDS_OF_A_MENTION } : lead;
  });
  const total = sum(weighted, ({ chance }) => chance);
  return weighted.map((lead) => ({ ...lead, chance: lead.chance / total }));
}

const chunkLeads = ({ query, files }: Ranking): Lead[] =>
  files.flatMap((ranked) =>
    ranked.chunks.map(({ match, chance }) => ({
      file: ranked.opened.file,
      start: match.chunk.start,
      end: match.chunk.end,
      symbols: match.chunk.symbols.map(({ qualifiedName }) => qualifiedName),
      reason: reasonFor(match, ranked, query),
      chance,
      fileChance: ranked.chance,
      match: closenessOf(match, ranked, query),
    })),
  );

function closenessOf({ counts, name }: MeasuredChunk, { opened }: RankedFile, { telling }: Query): Lead['match'] {
  const terms = new Set([...counts.keys()].map(({ term }) => term));
  const found = telling.filter(({ term }) => terms.has(term)).length;
  if (found === 0) return opened.signals.nameInTask === 1 ? 'weak' : 'none';
  const isNamed = name.coverage >= 0.5 || opened.signals.nameInTask === 1;
  return found >= telling.length * (isNamed ? 0.3 : 0.6) ? 'strong' : 'weak';
}

function reasonFor({ chunk, counts }: MeasuredChunk, { opened }: RankedFile, query: Query): string {
  const placed = placesIn(opened.file.path, query.places).find(({ line }) => line && holds(chunk, line));
  const defined = chunk.symbols.find(({ name }) => query.identifiers.has(name));
  const terms = [...counts.keys()].sort((a, b) => importanceOf(b) - importanceOf(a));
  const words = [...new Set(terms.map(({ word }) => word.slice(0, 40)))].slice(0, WORDS_IN_REASON);
  return [
    placed && `holds line ${placed.line}, which the task names`,
    defined && `defines ${defined.name}`,
    words.length > 0
      ? `matches ${words.join(', ')}`
      : `${chunk.imports > 0 ? 'imports' : 'part'} of a file that matches`,
    opened.signals.placed + opened.signals.isNamed > 0 && 'the task names its file',
    opened.signals.votes > 0.5 && 'similar commits changed its file',
  ]
    .filter(Boolean)
    .join('; ');
}
