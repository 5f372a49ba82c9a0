import { type Config, dayWithWeekday, shortenQuery, splitWords, termsOfWord } from '../base/index.ts';
import {
  type Candidate,
  type Exclusion,
  type Offer,
  type Source,
  type SourceRequest,
  semanticUseOf,
} from '../context/index.ts';
import type { Ledger, View } from '../ledger/index.ts';
import { excerptOf, type LocalTime, readQuestion, type Semantic, withRelatedWords } from '../search/index.ts';
import { withZone } from '../sessions/index.ts';
import { prepareRecall, rankedByMeaning } from './by-meaning.ts';
import { candidateOf, headingsOf, originOf } from './candidates.ts';
import { hasEnded, type LiveRevision } from './model.ts';
import { type ItemMatch, ranked, unfitBecause } from './recall.ts';
import type { RetrievedMemory } from './retrieve.ts';
import { retrieveWithInherited } from './retrieve-inherited.ts';
import { GLOBAL, projectNamespace, taskNamespace } from './settings.ts';
import { blocksOffer, pinnedOffer } from './standing-memory.ts';

/** The usual number of matches to consider. Lower matches are mostly noise, so only a large budget takes more. */
const USUAL_CANDIDATES = 50;
const TOKENS_PER_CANDIDATE = 160;
/** An item with more characters than this is shown only as its matching passages. */
const MAX_WHOLE_LENGTH = 4000;
const MAX_PASSAGES = 3;
const SCORE_OF_SELECTED = 0.5;
/** A fact that has ended ranks below a current one, unless the question is about the past. */
const ENDED_FACTOR = 0.5;

const EXCLUSION_DETAILS: Record<string, string> = {
  expired: 'its time is up',
  low_confidence: 'its confidence is under 0.3',
  quarantined: 'its commit waits for review',
  superseded: 'a newer item has taken its place',
};

export function memorySource(ledger: Ledger, config: Config, semantic: Semantic | undefined): Source {
  return {
    name: 'memory',
    needsFinalPolicy: semantic !== undefined,
    async offer(request) {
      const { task, caller, now, project } = request;
      if (!task.memory) return [];
      const { profile } = caller;
      const text = shortenQuery([task.summary, task.target, ...task.files].filter(Boolean).join('\n'));
      const scopes = namespacesOf(request, ledger);
      const limit = Math.max(USUAL_CANDIDATES, Math.ceil(task.maxTokens / TOKENS_PER_CANDIDATE));
      const [{ asked, models, own, inherited, overridden }, zone] = await withZone(
        ledger,
        profile,
        text,
        async (zone) => {
          const asked = await readQuestion(text, { now, zone, inProject: project !== undefined });
          const models = asked.subject.length > 0 ? await semantic?.modelsFor(semanticUseOf(request)) : undefined;
          const widen =
            models && (await prepareRecall(ledger, config, models, { profile, query: asked.query, scopes }));
          const wanted = { now, zone, question: withRelatedWords(asked), scopes, limit, widen };
          return { asked, models, ...(await retrieveWithInherited(ledger, config, profile, wanted)) };
        },
      );
      const moment = { now, zone };
      const all = [own, ...inherited];
      const found = all.flatMap((holdings) => holdings.matches);
      const matches = models ? await rankedByMeaning(models, asked.query, found) : ranked(found);
      const pinned = pinnedOffer(all, overridden, { ...request, ...moment }, config);
      const shown = new Set(pinned.candidates.map(({ origin }) => origin?.id));
      const items = itemOffers(all, matches, {
        ...request,
        ...moment,
        shown,
        overridden,
        isAboutPast: asked.isAboutPast,
      });
      const today = dayWithWeekday(now, moment.zone);
      return [
        blocksOffer([...inherited, own], request, config),
        ...[pinned, ...items].map((offer) => ({ ...offer, today })),
      ];
    },
  };
}

/** Lists the namespaces that a task reads, from the narrowest to the widest. */
const namespacesOf = ({ task, project }: SourceRequest, { projects }: Pick<View, 'projects'>): string[] => [
  taskNamespace(task.id),
  ...(project ? projects.identitiesOf(project.root).map(projectNamespace) : []),
  GLOBAL,
];

interface OfferRequest extends SourceRequest, LocalTime {
  /** The ids of the items that are offered as pinned. */
  shown: Set<string | undefined>;
  /** The inherited items that the profile overrides. */
  overridden: Set<LiveRevision>;
  isAboutPast: boolean;
}

type ScoredItem = Pick<ItemMatch, 'profile' | 'revision'> &
  Pick<Candidate, 'score' | 'reason' | 'signals'> & { hits?: ItemMatch['hits'] };

function itemOffers(all: RetrievedMemory[], matches: ItemMatch[], request: OfferRequest): Offer[] {
  const { now, task, shown, overridden } = request;
  const exclusionReason = (revision: LiveRevision) =>
    overridden.has(revision) ? 'superseded' : unfitBecause(revision.value, now);
  const isFresh = ({ revision }: ScoredItem) =>
    !exclusionReason(revision) && !shown.has(revision.target) && shown.add(revision.target);
  const matchOf = new Map(matches.map((match) => [match.revision.target, match]));

  const working = all
    .flatMap(({ profile, working }) =>
      working.map((revision): ScoredItem => {
        const { namespace } = revision.value;
        const { hits, parts, score = 0 } = matchOf.get(revision.target) ?? {};
        const nearness = namespace === taskNamespace(task.id) ? 2 : namespace === GLOBAL ? 0 : 1;
        const reason = `working memory of ${['the profile', 'this project', 'this task'][nearness]}`;
        return { profile, revision, hits, score: (nearness + 0.1 + 0.9 * score) / 3, signals: parts, reason };
      }),
    )
    .filter(isFresh);

  const best = Math.max(...all.flatMap((holdings) => holdings.matches.map(({ score }) => score)));
  const reasonOf = reasonsFor(task.summary);
  const retrieved = [
    ...matches.map((match): ScoredItem => {
      const factor = hasEnded(match.revision.value, now) && !request.isAboutPast ? ENDED_FACTOR : 1;
      return { ...match, score: match.score * factor, signals: match.parts, reason: reasonOf(match) };
    }),
    ...all.flatMap(({ past }) =>
      past.map(
        ({ profile, revision, score }): ScoredItem => ({
          profile,
          revision,
          score: best > 0 ? score / best : SCORE_OF_SELECTED,
          reason: 'a fact that matches took its place',
        }),
      ),
    ),
    ...all.flatMap(({ profile, selected }) =>
      selected
        .filter(({ value }) => request.isAboutPast || !hasEnded(value, now))
        .map(
          (revision): ScoredItem => ({
            profile,
            revision,
            score: SCORE_OF_SELECTED,
            reason: 'the question asks for its time, or about the user',
          }),
        ),
    ),
  ].filter(isFresh);

  const exclusion = ({ profile, revision }: ItemMatch, reason: string | undefined): Exclusion[] =>
    reason ? [{ kind: 'memory', ...originOf(revision, profile), reason, detail: EXCLUSION_DETAILS[reason] ?? '' }] : [];
  const excluded = [
    ...matches.flatMap((match) => exclusion(match, exclusionReason(match.revision))),
    ...all
      .flatMap(({ withheld }) => withheld)
      .flatMap((one) =>
        exclusion(
          one,
          one.revision.fromSeq === null ? 'quarantined' : shown.has(one.revision.target) ? undefined : 'superseded',
        ),
      ),
  ];
  const candidatesOf = (entries: ScoredItem[], beside: LiveRevision[] = []): Candidate[] => {
    const headingOf = headingsOf([...beside, ...entries.map(({ revision }) => revision)], request);
    return entries
      .sort((a, b) => b.score - a.score)
      .map(({ profile, revision, hits, score, reason, signals }) => ({
        ...candidateOf(revision, profile, textOf(revision, hits, request)),
        heading: headingOf(revision),
        score,
        signals,
        reason: profile === request.caller.profile ? reason : `${reason}; inherited from ${profile}`,
      }));
  };
  return [
    { section: 'working', candidates: candidatesOf(working) },
    {
      section: 'memory',
      candidates: candidatesOf(
        retrieved,
        all.flatMap(({ pinned }) => pinned),
      ),
      excluded,
    },
  ];
}

function reasonsFor(summary: string): (match: ItemMatch) => string {
  const wordOf = new Map(
    splitWords(shortenQuery(summary)).flatMap((word) => termsOfWord(word).map((term) => [term, word])),
  );
  return ({ hits, age, byOldWording }) => {
    const words = new Set(hits[0]?.terms.map((term) => wordOf.get(term) ?? term));
    const found = words.size > 0 ? `matches ${[...words].slice(0, 4).join(', ')}` : 'is close in meaning';
    if (byOldWording) return `took the place of a fact that ${found}`;
    return age < 0.995 ? `${found}; ×${age.toFixed(2)} for its age` : found;
  };
}

const textOf = (
  { value: { content } }: LiveRevision,
  hits: ItemMatch['hits'] | undefined,
  { redact }: SourceRequest,
): string =>
  hits && content.length > MAX_WHOLE_LENGTH ? excerptOf(content, hits.slice(0, MAX_PASSAGES), redact) : content;
