import { o200k, plural, sum } from '../../base/index.ts';
import { draftPacket, type Source, staysLocal } from '../../context/index.ts';
import { lostProjectNotes } from '../../lineage/index.ts';
import { countWaitingFacts, standingMemory } from '../../memory/index.ts';
import { type SessionSummary, summaryCandidate, summaryLines, timelineOf } from '../../sessions/index.ts';
import { type EventOrigin, type HookAnswer, NO_OPINION } from './events.ts';
import type { Hook } from './hook.ts';
import { inject, markedAsTold } from './inject.ts';
import { type HookWithStore, withStore } from './with-store.ts';

const DIGEST_TOKENS = 1000;
/** Blocks are always in. Where they are long, the digest grows so that this much is left for the rest. */
const LEAST_BESIDE_BLOCKS = 700;
/** The most tokens for each session's summary, from the last session back. */
const SUMMARY_TOKENS = [300, 150, 100];

const INTRODUCTION =
  'Docket remembers this from earlier work. Its `search_memory` and `session_timeline` tools find more.';

/** Tells a session that starts, or has been compacted, what memory holds and what the last sessions did. */
export async function digest(given: Hook, event: EventOrigin): Promise<HookAnswer> {
  if (staysLocal(given.project)) {
    const text = "Docket adds no memory to this session, because the project's docket.yaml keeps it on this machine.";
    return { kind: 'warning', text };
  }
  return withStore(given, event, buildDigest);
}

async function buildDigest(hook: HookWithStore): Promise<HookAnswer> {
  const { config, ledger, caller, project } = hook;
  const { waiting, sessions } = await ledger.read(caller.profile, async (view) => ({
    waiting: config.features.memory ? await countWaitingFacts(view) : 0,
    sessions: (await timelineOf(view, caller, { project: project.root, limit: SUMMARY_TOKENS.length })).items,
  }));
  const summaries = sessions.map((summary, at) =>
    summaryCandidate(shortened(summary, SUMMARY_TOKENS[at] ?? 0), 'one of the last sessions in this project'),
  );
  const request = { caller, project, now: ledger.clock() };
  const memory = config.features.memory ? await standingMemory(ledger, config, request) : [];
  const blocks = memory.flatMap(({ candidates }) => candidates).filter(({ required }) => required);
  const offers = [...memory, { section: 'recalled', candidates: summaries, share: 20 }];
  const source: Source = {
    name: 'digest',
    offer: async () => offers.map((offer) => ({ ...offer, candidates: offer.candidates.map(markedAsTold) })),
  };
  const review = `${plural(waiting, 'fact waits', 'facts wait')} for the user's review, with \`docket memory review\`.`;
  const draft = await draftPacket({ config, ledger, sources: [source, lostProjectNotes(ledger)] }, caller, {
    summary: 'The start of a session',
    instructions: waiting > 0 ? `${INTRODUCTION} ${review}` : INTRODUCTION,
    project: project.root,
    privacy: 'remote_allowed',
    maxTokens: Math.max(DIGEST_TOKENS, LEAST_BESIDE_BLOCKS + sum(blocks, ({ text }) => o200k.count(text))),
  });
  const { notes } = draft.receipt;
  if (draft.items.length + waiting > 0) return inject(await draft.record(), notes.join(' ') || undefined);
  return notes.length > 0 ? { kind: 'warning', text: notes.join(' ') } : NO_OPINION;
}

/** Drops the least telling lines of a summary until it fits. A decision goes last. */
function shortened(summary: SessionSummary, most: number): SessionSummary {
  const cuts: Partial<SessionSummary>[] = [
    { changed: summary.changed.slice(0, 8) },
    { outcome: null },
    { asked: summary.asked.slice(0, 1) },
    { open: summary.open.slice(0, 2), changed: summary.changed.slice(0, 3) },
    { decided: summary.decided.slice(-3) },
    { decided: summary.decided.slice(-1), open: summary.open.slice(0, 1) },
  ];
  const rest = { ...summary };
  for (const cut of cuts) {
    if (o200k.count(summaryLines(rest).join('\n')) <= most) break;
    Object.assign(rest, cut);
  }
  return rest;
}
