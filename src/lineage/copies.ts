/**
 * Finds the copies that Docket made of a text and that no reference points to, because they were shortened or their
 * whitespace was changed.
 */
import { groupBy, tryParseJson } from '../base/index.ts';
import { bothEnds, normalizeSummary, spokenText } from '../context/index.ts';
import type { Attachments, View } from '../ledger/index.ts';
import { type MessageRow, readMessages } from '../sessions/index.ts';
import { entriesOfType } from './entries.ts';

/** A text with fewer characters than this could appear inside another by chance, so it does not count as a quote. */
const MIN_QUOTE_LENGTH = 12;

const collapseWhitespace = (text: string): string => text.normalize('NFC').replace(/\s+/g, ' ').trim();

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [collapseWhitespace(value)];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** Returns every form that a message can take as the task of a packet, in a chat, the gateway or a hook. */
export function taskSummariesOf(text: string): string[] {
  const spoken = spokenText({ role: 'user', content: text }).trim();
  return [text, bothEnds(text), spoken, bothEnds(spoken)].map(normalizeSummary).filter(Boolean);
}

interface Label {
  subject: string;
  payload: number;
}

/** Finds the titles, runs and guard decisions that quote a message of their own session. */
export async function quotesOf(
  view: View,
  rows: readonly MessageRow[],
  labels: readonly Label[],
  runs: readonly Attachments[],
): Promise<Set<Label | Attachments>> {
  const found = new Set<Label | Attachments>();
  for (const [sessionId, own] of groupBy(rows, (row) => row.session_id)) {
    const messages = await readMessages(view, own);
    const texts = messages.flatMap((message) => [message.content, spokenText(message)]).map(collapseWhitespace);
    const calls = messages.flatMap(({ toolCalls }) => toolCalls.map((call) => call.arguments));
    const quotes = [...texts, ...calls.flatMap((json) => stringsIn(tryParseJson(json) ?? json))].filter(
      ({ length }) => length >= MIN_QUOTE_LENGTH,
    );
    const titles = labels.filter(({ subject }) => subject === sessionId);
    const ownRuns = runs.filter(({ sessions }) => sessions.includes(sessionId));
    const textOf = await view.payloads.get([
      ...titles.map((one) => one.payload),
      ...ownRuns.flatMap((run) => run.payloads),
    ]);
    for (const label of titles) {
      const title = collapseWhitespace(textOf(label.payload).replace(/(…|\.{3})$/, ''));
      const isIn = (text: string) => (title.length < MIN_QUOTE_LENGTH ? text.startsWith(title) : text.includes(title));
      if (title !== '' && texts.some(isIn)) found.add(label);
    }
    for (const run of ownRuns) {
      const strings = run.payloads.flatMap((id) => stringsIn(tryParseJson(textOf(id))));
      if (strings.some((text) => quotes.some((quote) => text.includes(quote)))) found.add(run);
    }
  }
  return found;
}

/**
 * Adds every run that resumes, or was resumed by, one of the given runs. A resumed run repeats the earlier run's prompt
 * and results, so the whole chain must be erased together.
 */
export async function withResumptions(view: View, runs: Iterable<string>): Promise<Set<string>> {
  const all = new Set(runs);
  if (all.size === 0) return all;
  const links = (await entriesOfType(view, 'run.started')).flatMap(({ subject, details: { resumes } }) =>
    typeof resumes === 'string' ? [[subject, resumes] as const, [resumes, subject] as const] : [],
  );
  const neighbours = groupBy(links, ([from]) => from);
  for (const id of all) for (const [, other] of neighbours.get(id) ?? []) all.add(other);
  return all;
}
