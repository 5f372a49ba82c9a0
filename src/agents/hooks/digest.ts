import { o200k, plural, sum } from '../../base/index.ts';
import { draftPacket, isLocalOnlyProject, type Offer, type Source } from '../../context/index.ts';
import { lostProjectNotes } from '../../lineage/index.ts';
import { countWaitingFacts, standingMemory } from '../../memory/index.ts';
import { standingRules, summaryCandidate, timelineOf } from '../../sessions/index.ts';
import { type EventOrigin, type HookAnswer, NO_OPINION } from './events.ts';
import { fitSummaries } from './fit-summaries.ts';
import type { Hook } from './hook.ts';
import { inject, markAsInjected } from './inject.ts';
import { type HookWithStore, withStore } from './with-store.ts';

const DIGEST_TOKENS = 1000;
/**
 * The tokens that the digest always has for content other than blocks. Blocks are always included, so the digest grows
 * if they are long.
 */
const MIN_TOKENS_BESIDE_BLOCKS = 700;
const RECENT_SESSIONS = 3;
const RULE_TOKENS = 250;
/** Rules and summaries together get at least this many tokens, and more if the facts leave room. */
const MIN_SESSION_TOKENS = 550;
/** The approximate tokens of the introduction and headings, and of each fact's own heading. */
const FRAME_TOKENS = { digest: 150, fact: 10 };

const INTRODUCTION =
  'Docket remembers this from earlier work. Its `search_memory` and `session_timeline` tools find more.';

/** Builds the digest for a new or compacted session: what memory holds, and what the last sessions did. */
export async function digest(given: Hook, event: EventOrigin): Promise<HookAnswer> {
  if (isLocalOnlyProject(given.project)) {
    const text = "Docket adds no memory to this session, because the project's docket.yaml keeps it on this machine.";
    return { kind: 'warning', text };
  }
  return withStore(given, event, buildDigest);
}

async function buildDigest(hook: HookWithStore): Promise<HookAnswer> {
  const { config, ledger, caller, project } = hook;
  const waiting = config.features.memory ? await ledger.read(caller.profile, countWaitingFacts) : 0;
  const held = (await readMemory(hook)).flatMap(({ candidates }) => candidates);
  const blockTokens = sum(held, ({ text, required }) => (required ? o200k.count(text) : 0));
  const maxTokens = Math.max(DIGEST_TOKENS, MIN_TOKENS_BESIDE_BLOCKS + blockTokens);
  // The source reads its texts during the build, because only then does the build notice that one was erased meanwhile.
  const source: Source = { name: 'digest', offer: () => offersWithin(hook, maxTokens) };
  const review = `${plural(waiting, 'fact waits', 'facts wait')} for the user's review, with \`docket memory review\`.`;
  const draft = await draftPacket({ config, ledger, sources: [source, lostProjectNotes(ledger)] }, caller, {
    summary: 'The start of a session',
    instructions: waiting > 0 ? `${INTRODUCTION} ${review}` : INTRODUCTION,
    project: project.root,
    privacy: 'remote_allowed',
    maxTokens,
  });
  const { notes } = draft.receipt;
  if (draft.items.length + waiting > 0) return inject(await draft.record(), notes.join(' ') || undefined);
  return notes.length > 0 ? { kind: 'warning', text: notes.join(' ') } : NO_OPINION;
}

const readMemory = async ({ config, ledger, caller, project }: HookWithStore): Promise<Offer[]> =>
  config.features.memory ? standingMemory(ledger, config, { caller, project, now: ledger.clock() }) : [];

/** Offers the standing memory, and as much about the last sessions as the budget then has room for. */
async function offersWithin(hook: HookWithStore, maxTokens: number): Promise<Offer[]> {
  const { ledger, caller, project } = hook;
  const { sessions, rules } = await ledger.readTogether(caller.profile, async (view) => ({
    sessions: (await timelineOf(view, caller, { project: project.root, limit: RECENT_SESSIONS })).items,
    rules: await standingRules(view, project.root, RULE_TOKENS),
  }));
  const memory = await readMemory(hook);
  const held = memory.flatMap(({ candidates }) => candidates);
  let spare = maxTokens - FRAME_TOKENS.digest;
  for (const { text } of held) if (spare > MIN_SESSION_TOKENS) spare -= o200k.count(text) + FRAME_TOKENS.fact;
  const room = Math.max(spare, MIN_SESSION_TOKENS) - o200k.count(rules?.candidate.text ?? '');

  const isNoRule = (line: string) => !rules?.sentences.includes(line.replaceAll('’', "'"));
  const trimmed = sessions.map((summary, at) => ({
    ...summary,
    decided: summary.decided.filter(isNoRule),
    // Only the newest session keeps its open items, because a later session may have finished those of an older one.
    // The older session's last reply is dropped with them, since it would repeat them.
    ...(at > 0 && summary.open.length > 0 && { open: [], outcome: null }),
  }));
  const summaries = fitSummaries(trimmed, room).map((summary) =>
    summaryCandidate(summary, 'one of the last sessions in this project'),
  );
  const recalled = [...(rules ? [rules.candidate] : []), ...summaries];
  const offers = [...memory, { section: 'recalled', candidates: recalled, share: 20 }];
  return offers.map((offer) => ({ ...offer, candidates: offer.candidates.map(markAsInjected) }));
}
