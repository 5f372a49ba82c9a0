/**
 * This file turns a memory item into a packet's candidate, headed by its time, its author and a mark if it is outdated.
 */
import { firstLine, groupBy, isoTime, localDateOf, type TimeZone, toWallTime } from '../base/index.ts';
import type { Candidate } from '../context/index.ts';
import type { LocalTime } from '../search/index.ts';
import { echoReference } from './commits/echoes.ts';
import { blockNameOf, hasEnded, type LiveRevision, type MemoryValue } from './model.ts';

export function originOf({ target, version, commitId, value }: LiveRevision, profile: string) {
  return { id: blockNameOf(target) ?? target, profile, commitId, version, ...(value.tier && { tier: value.tier }) };
}

export function candidateOf(
  revision: LiveRevision,
  profile: string,
  text: string,
): Omit<Candidate, 'heading' | 'score' | 'reason'> {
  const { trust, commitId } = revision.value.provenance;
  return {
    kind: 'memory',
    text,
    trust,
    origin: originOf(revision, profile),
    references: [`memory:${revision.target}`, `commit:${commitId}`, echoReference(text)],
  };
}

const timeOf = ({ validFrom, updatedAt }: MemoryValue): number => validFrom ?? updatedAt;

function validityOf(value: MemoryValue, { now, zone }: LocalTime): string {
  const from = localDateOf(timeOf(value), zone);
  if (value.validUntil == null) return timeOf(value) > now ? `from ${from}` : from;
  const until = localDateOf(value.validUntil, zone);
  return `${hasEnded(value, now) ? 'outdated, held ' : ''}${from < until ? `${from} ` : ''}until ${until}`;
}

/**
 * Returns a function that builds the heading of each of these items. Items from the same day also show their time, so
 * that a model can see which is later.
 */
export function headingsOf(revisions: readonly LiveRevision[], moment: LocalTime): (revision: LiveRevision) => string {
  const hours = new Map<LiveRevision, string>();
  for (const sameDay of groupBy(revisions, ({ value }) => localDateOf(timeOf(value), moment.zone)).values())
    for (const [revision, hour] of timeLabelsOf(sameDay, moment.zone)) hours.set(revision, hour);
  return (revision) => {
    const { title, key, provenance } = revision.value;
    const { actor, trust } = provenance;
    const author = actor === trust ? actor : `${actor} (${trust})`;
    const label = firstLine(title ?? key ?? '', 80);
    return [validityOf(revision.value, moment), author, label, hours.get(revision)].filter(Boolean).join(' · ');
  };
}

/**
 * Builds the time labels for one day's items. Items from different commits in the same minute are numbered. Items that
 * one commit wrote together have no order.
 */
function timeLabelsOf(sameDay: readonly LiveRevision[], zone: TimeZone): [LiveRevision, string][] {
  const inOrder = sameDay.toSorted((a, b) => timeOf(a.value) - timeOf(b.value) || a.id - b.id);
  const momentOf = ({ value }: LiveRevision) =>
    `${timeOf(value)} ${value.provenance.commitId} ${value.provenance.derivedFrom[0]}`;
  if (new Set(inOrder.map(momentOf)).size < 2) return [];
  const minutes = groupBy(inOrder, ({ value }) => isoTime(toWallTime(timeOf(value), zone)).slice(11, 16));
  return [...minutes].flatMap(([minute, own]) => {
    const moments = [...groupBy(own, momentOf).values()];
    return moments.flatMap((members, at) =>
      members.map((revision): [LiveRevision, string] => [
        revision,
        moments.length > 1 ? `${minute} #${at + 1}` : minute,
      ]),
    );
  });
}
