import {
  countContentTerms,
  firstLine,
  groupBy,
  increment,
  localDateOf,
  plural,
  sum,
  type Trust,
} from '../../base/index.ts';
import type { View } from '../../ledger/index.ts';
import { zoneOf } from '../../sessions/index.ts';
import { type Edit, MAX_EDITS } from '../edits.ts';
import { CONVERSATION_TAG, startOf } from '../model.ts';
import { unfitBecause } from '../recall.ts';
import { keyHash, revisionsOf, type StoredValue } from '../revisions.ts';
import { liveStates, type UpkeepPlan } from './tidying.ts';

const MIN_EVENTS = 3;
const MAX_SENTENCES = 8;
const MAX_SENTENCE_LENGTH = 300;

export interface SummaryPlan extends UpkeepPlan {
  /**
   * Each day's edit with the episodes that it summarises, so that a model can replace the picked sentences with a
   * better summary.
   */
  days: { edit: { content: string }; episodes: { id: string; text: string; trust: Trust }[] }[];
}

/**
 * Plans one archival summary for each finished day and namespace that has enough episodes. The episodes stay as they
 * are.
 */
export async function planSummaries(view: View): Promise<SummaryPlan> {
  const zone = await zoneOf(view);
  const today = localDateOf(view.now, zone);
  const episodes = (await liveStates(view, 'episodic')).filter(({ state }) => !unfitBecause(state, view.now));
  const live = new Set(episodes.map(({ row }) => row.target));
  // A summary is deleted once one of its episodes is gone. If enough episodes remain, it is made again below.
  const stale = (await liveStates(view, 'archival')).filter(
    ({ state: { provenance } }) => provenance.role === 'system' && provenance.derivedFrom.some((id) => !live.has(id)),
  );
  const edits: Edit[] = stale.map(({ row }) => ({ op: 'delete', item: row.target }));
  const days: SummaryPlan['days'] = [];
  for (const group of groupBy(
    episodes,
    ({ state }) => `${localDateOf(startOf(state), zone)} ${state.namespace}`,
  ).values()) {
    const start = group[0] ? startOf(group[0].state) : 0;
    const day = localDateOf(start, zone);
    const namespace = group[0]?.state.namespace ?? '';
    if (day >= today || group.length < MIN_EVENTS) continue;
    const key = `summary-${day}`;
    const members = group.slice(0, MAX_EDITS);
    const derivedFrom = members.map(({ row }) => row.target);
    const changedAt = Math.max(...members.map(({ state }) => state.updatedAt));
    if (await wasSummarised(view, keyHash(view.profileServices, namespace, key), derivedFrom, changedAt)) continue;
    const textOf = await view.payloads.get(members.map(({ state }) => state.content));
    const episodes = members.map(({ row, state }) => ({
      id: row.target,
      text: textOf(state.content),
      trust: state.provenance.trust,
    }));
    const content = extract(episodes.map(({ text }) => text));
    const quotesConversation = members.some(
      ({ state }) => state.provenance.role === 'system' && state.provenance.derivedFrom.length > 0,
    );
    const edit = {
      op: 'insert' as const,
      tier: 'archival' as const,
      key,
      title: `Summary of ${day}`,
      tags: quotesConversation ? ['summary', CONVERSATION_TAG] : ['summary'],
      ...(quotesConversation && { validFrom: new Date(start) }),
      namespace,
      content,
      derivedFrom,
    };
    edits.push(edit);
    days.push({ edit, episodes });
  }
  const items = days.flatMap(({ episodes }) => episodes.map(({ id }) => id));
  return { summary: `${plural(days.length, 'day')} to summarise`, items, edits, days };
}

/**
 * Checks whether these episodes were ever summarised, so that a summary that was rejected or deleted does not come
 * back.
 */
async function wasSummarised(view: View, key: number, derivedFrom: string[], changedAt: number): Promise<boolean> {
  const rows = await revisionsOf(view).where('key_hash', '=', key).execute();
  return rows
    .map(({ state }): StoredValue => JSON.parse(state ?? ''))
    .some(
      ({ provenance, updatedAt }) => updatedAt >= changedAt && provenance.derivedFrom.join() === derivedFrom.join(),
    );
}

/**
 * Picks the sentences that best cover the texts, and keeps their order. Each pick lowers the weight of its words, which
 * avoids repeats.
 */
function extract(texts: readonly string[]): string {
  const sentences = [
    ...new Set(texts.flatMap((text) => text.split(/\n|(?<=[.!?])\s|(?<=[。！？])/)).map((part) => part.trim())),
  ]
    .filter(Boolean)
    .map((text) => ({
      text: firstLine(text, MAX_SENTENCE_LENGTH),
      terms: [...countContentTerms(text).keys()],
      isPicked: false,
    }));
  const worth = new Map<string, number>();
  for (const { terms } of sentences) for (const term of terms) increment(worth, term);
  const worthOf = ({ terms }: { terms: string[] }) =>
    sum(terms, (term) => worth.get(term) ?? 0) / Math.sqrt(terms.length + 4);

  for (let left = Math.min(MAX_SENTENCES, Math.ceil(sentences.length / 2)); left > 0; left--) {
    const best = sentences.filter(({ isPicked }) => !isPicked).reduce((a, b) => (worthOf(b) > worthOf(a) ? b : a));
    best.isPicked = true;
    for (const term of best.terms) worth.set(term, (worth.get(term) ?? 0) / 4);
  }
  return sentences.flatMap(({ text, isPicked }) => (isPicked ? `- ${text}` : [])).join('\n');
}
