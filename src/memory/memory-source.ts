import { type Config, firstLine, isoDate, queryIn, splitWords, termsOfWord } from '../base/index.ts';
import {
  type Candidate,
  type Exclusion,
  type Offer,
  type Source,
  type SourceRequest,
  semanticUseOf,
} from '../context/index.ts';
import type { Ledger, View } from '../ledger/index.ts';
import { excerptOf, type Semantic, type Widen } from '../search/index.ts';
import { prepareRecall, rankedByMeaning } from './by-meaning.ts';
import { echoReference } from './commits/echoes.ts';
import { liveItems, withheldItems } from './indexing.ts';
import { blockNameOf, blockTarget, hasValue, type LiveRevision } from './model.ts';
import { overridden, type Recalled, ranked, readLineage, recallEnough, recallFrom, unfitBecause } from './recall.ts';
import { hydrate, namespaceColumns, revisionsOf } from './revisions.ts';
import { blocksIn, GLOBAL, projectNamespace, taskNamespace } from './settings.ts';

/** What one profile has for a task. */
interface Holdings {
  profile: string;
  blocks: LiveRevision[];
  working: LiveRevision[];
  matches: Recalled[];
  withheld: Recalled[];
  overridden: Set<LiveRevision>;
}

/** Further down, matches are noise. Only a large budget looks further. */
const USUAL_CANDIDATES = 50;
const TOKENS_PER_CANDIDATE = 160;
const MOST_WORKING_ITEMS = 100;
const MOST_WITHHELD = 10;
/** A longer item is shown as its passages that match. */
const LONGEST_WHOLE = 4000;
const MOST_PASSAGES = 3;

const WHY_OUT: Record<string, string> = {
  expired: 'its time is up',
  low_confidence: 'its confidence is under 0.3',
  quarantined: 'its commit waits for review',
  superseded: 'a newer item has its key',
};

export function memorySource(ledger: Ledger, config: Config, semantic: Semantic | undefined): Source {
  return {
    name: 'memory',
    needsFinalPolicy: semantic !== undefined,
    async offer(request) {
      if (!request.task.memory) return [];
      const { profile } = request.caller;
      const query = queryOf(request);
      const models = await semantic?.modelsFor(semanticUseOf(request));
      const widen =
        models &&
        (await prepareRecall(ledger, config, models, { profile, query, scopes: namespacesOf(request, ledger) }));
      const { own, inherited } = await readLineage<Holdings>(ledger, config, profile, (view, above) =>
        holdingsOf(view, request, config, above, widen),
      );
      const all = [own, ...inherited];
      const found = all.flatMap((holdings) => holdings.matches);
      const matches = models ? await rankedByMeaning(models, query, found) : ranked(found);
      return [blocksOffer([...inherited, own], request, config), ...itemOffers(all, matches, own.overridden, request)];
    },
  };
}

const queryOf = ({ task }: SourceRequest): string =>
  [task.summary, task.target, ...task.files].filter(Boolean).join('\n');

/** From the narrowest to the widest. */
const namespacesOf = ({ task, project }: SourceRequest, { projects }: Pick<View, 'projects'>): string[] => [
  taskNamespace(task.id),
  ...(project ? projects.identitiesOf(project.root).map(projectNamespace) : []),
  GLOBAL,
];

async function holdingsOf(
  view: View,
  request: SourceRequest,
  config: Config,
  above: Holdings[],
  widen: Widen | undefined,
): Promise<Holdings> {
  const { task } = request;
  const scopes = namespacesOf(request, view);
  const query = queryOf(request);
  const limit = Math.max(USUAL_CANDIDATES, Math.ceil(task.maxTokens / TOKENS_PER_CANDIDATE));
  const live = async (tier: string, namespace: string): Promise<LiveRevision[]> => {
    const rows = revisionsOf(view)
      .where('live', '=', tier)
      .where('namespace', 'in', namespaceColumns(namespace))
      .where((row) => row.or([row('expires_at', 'is', null), row('expires_at', '>', view.now)]));
    return (await hydrate(view, await rows.orderBy('id', 'desc').limit(MOST_WORKING_ITEMS).execute())).filter(hasValue);
  };
  const working: LiveRevision[] = [];
  for (const namespace of scopes) working.push(...(await live('working', namespace)));
  const fromAbove = above.flatMap((holdings) => [
    ...holdings.working,
    ...holdings.matches.map(({ revision }) => revision),
  ]);
  return {
    profile: view.profile,
    blocks: await live('block', GLOBAL),
    working,
    matches: await recallEnough(liveItems(view), query, { scopes, limit, widen }, config),
    withheld: await recallFrom(withheldItems(view), query, { scopes, limit: MOST_WITHHELD }, config),
    overridden: await overridden(view, fromAbove),
  };
}

/** Nothing here depends on the task, so that the start of every packet is the same bytes. */
export function blocksOffer(
  all: Pick<Holdings, 'profile' | 'blocks'>[],
  { caller }: Pick<SourceRequest, 'caller'>,
  config: Config,
): Offer {
  const candidates = blocksIn(config).flatMap(({ name }) =>
    all.flatMap(({ profile, blocks }) =>
      blocks
        .filter(({ target }) => target === blockTarget(name))
        .map(
          (revision): Candidate => ({
            ...candidateOf(revision, profile, revision.value.content),
            kind: 'block',
            role: 'system',
            heading: name,
            score: 1,
            required: true,
            reason: profile === caller.profile ? 'a block is always in' : `a block inherited from ${profile}`,
          }),
        ),
    ),
  );
  return { section: 'blocks', candidates };
}

function itemOffers(
  all: Holdings[],
  matches: Recalled[],
  overridden: Set<LiveRevision>,
  request: SourceRequest,
): Offer[] {
  const { now, caller, task } = request;
  const whyOut = (revision: LiveRevision) =>
    overridden.has(revision) ? 'superseded' : unfitBecause(revision.value, now);
  const inheritance = (profile: string) => (profile === caller.profile ? '' : `; inherited from ${profile}`);
  const wordOf = new Map(
    splitWords(queryIn(task.summary)).flatMap((word) => termsOfWord(word).map((term) => [term, word])),
  );

  const matchOf = new Map(matches.map((match) => [match.revision.target, match]));
  const working = all
    .flatMap(({ profile, working }) =>
      working.filter((revision) => !whyOut(revision)).map((revision) => ({ profile, revision })),
    )
    .map(({ profile, revision }): Candidate => {
      const { namespace } = revision.value;
      const match = matchOf.get(revision.target);
      const nearness = namespace === taskNamespace(task.id) ? 2 : namespace === GLOBAL ? 0 : 1;
      return {
        ...candidateOf(revision, profile, match ? textOf(match, request) : revision.value.content),
        score: (nearness + 0.1 + 0.9 * (match?.score ?? 0)) / 3,
        signals: match?.parts,
        reason: `working memory of ${['the profile', 'this project', 'this task'][nearness]}${inheritance(profile)}`,
      };
    })
    .sort((a, b) => b.score - a.score);

  const inWorking = new Set(working.map(({ origin }) => origin?.id));
  const retrieved = matches
    .filter(({ revision }) => !whyOut(revision) && !inWorking.has(revision.target))
    .map((match): Candidate => {
      const { profile, revision, hits, age, score, parts } = match;
      const words = new Set(hits[0]?.terms.map((term) => wordOf.get(term) ?? term));
      const aged = age < 0.995 ? `; ×${age.toFixed(2)} for its age` : '';
      const found = words.size > 0 ? `matches ${[...words].slice(0, 4).join(', ')}` : 'is close in meaning';
      const reason = `${found}${aged}${inheritance(profile)}`;
      return { ...candidateOf(revision, profile, textOf(match, request)), score, reason, signals: parts };
    });

  const exclusion = ({ profile, revision }: Recalled, reason: string | undefined): Exclusion[] =>
    reason ? [{ kind: 'memory', ...originOf(revision, profile), reason, detail: WHY_OUT[reason] ?? '' }] : [];
  const excluded = [
    ...matches.flatMap((match) => exclusion(match, whyOut(match.revision))),
    ...all
      .flatMap(({ withheld }) => withheld)
      .flatMap((one) => exclusion(one, one.revision.fromSeq === null ? 'quarantined' : 'superseded')),
  ];
  return [
    { section: 'working', candidates: working },
    { section: 'memory', candidates: retrieved, excluded },
  ];
}

const textOf = ({ revision: { value }, hits }: Recalled, { redact }: SourceRequest): string =>
  value.content.length > LONGEST_WHOLE ? excerptOf(value.content, hits.slice(0, MOST_PASSAGES), redact) : value.content;

function originOf({ target, version, commitId, value }: LiveRevision, profile: string) {
  return { id: blockNameOf(target) ?? target, profile, commitId, version, ...(value.tier && { tier: value.tier }) };
}

export function candidateOf(
  revision: LiveRevision,
  profile: string,
  text: string,
): Omit<Candidate, 'score' | 'reason'> {
  const { updatedAt, title, key, provenance } = revision.value;
  const { actor, trust } = provenance;
  const label = title ?? key;
  return {
    kind: 'memory',
    heading: [
      isoDate(updatedAt),
      actor === trust ? actor : `${actor} (${trust})`,
      ...(label ? [firstLine(label, 80)] : []),
    ].join(' · '),
    text,
    trust,
    origin: originOf(revision, profile),
    references: [`memory:${revision.target}`, `commit:${provenance.commitId}`, echoReference(text)],
  };
}
