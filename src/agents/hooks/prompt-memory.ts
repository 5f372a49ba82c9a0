import { o200k } from '../../base/index.ts';
import {
  bothEnds,
  type Candidate,
  draftPacket,
  isLocalOnlyProject,
  type Source,
  servedPackets,
} from '../../context/index.ts';
import { memorySource } from '../../memory/index.ts';
import { sessionSource, spokenText } from '../../sessions/index.ts';
import { clearMatcher } from './clear-matches.ts';
import { type EventOrigin, type HookAnswer, NO_OPINION } from './events.ts';
import type { Hook } from './hook.ts';
import { inject, injectedReference, markAsInjected } from './inject.ts';
import { type HookWithStore, withStore } from './with-store.ts';

const MEMORY_TOKENS = 600;
const MAX_ITEMS = 5;
/**
 * The sections that are added to a prompt. Blocks are left out because they came with the digest, and recent turns
 * because the agent already has them.
 */
const SECTIONS = ['working', 'memory', 'recalled'];

/** Adds the memory items and earlier messages that clearly match a prompt. Each is added only once per session. */
export async function promptMemory(given: Hook, event: EventOrigin & { prompt: string }): Promise<HookAnswer> {
  const promptText = spokenText({ role: 'user', content: event.prompt }).trim();
  if (promptText === '' || isLocalOnlyProject(given.project)) return NO_OPINION;
  return withStore(given, event, async (hook) => {
    const { config, ledger, caller, project } = hook;
    // The prompt is masked before it is shortened, since half of a secret might not be recognised.
    const summary = bothEnds((await ledger.servicesOf(caller.profile)).redact(promptText).text);
    // The search is lexical only, because loading an embedder would delay every prompt.
    const memory = config.features.memory ? [memorySource(ledger, config, undefined)] : [];
    const sources = [...memory, sessionSource(ledger, undefined)].map((source) => narrowed(hook, source));
    const draft = await draftPacket({ config, ledger, sources }, caller, {
      summary,
      project: project.root,
      privacy: 'remote_allowed',
      maxTokens: MEMORY_TOKENS + o200k.count(summary),
      maxItems: MAX_ITEMS,
    });
    return draft.items.length > 0 ? inject(await draft.record()) : NO_OPINION;
  });
}

const narrowed = ({ ledger, caller }: HookWithStore, source: Source): Source => ({
  name: source.name,
  async offer(request) {
    const matchesClearly = clearMatcher(request.task.summary);
    const isWanted = (one: Candidate) => one.origin?.sessionId !== caller.sessionId && matchesClearly(one);
    const offers = [await source.offer(request)]
      .flat()
      .filter(({ section = '' }) => SECTIONS.includes(section))
      .map((offer) => ({ ...offer, candidates: offer.candidates.filter(isWanted) }));
    const references = offers.flatMap(({ candidates }) => candidates.map(injectedReference));
    const injected = await ledger.read(caller.profile, (view) => servedPackets(view, caller).holding(references));
    // Passages are not merged, because that would lose their references and a clear match makes sense on its own.
    return offers.map(({ merge: _, candidates, ...offer }) => ({
      ...offer,
      candidates: candidates.filter((one) => !injected.has(injectedReference(one))).map(markAsInjected),
    }));
  },
});
