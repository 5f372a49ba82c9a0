import { DocketError, groupBy, sum } from '../base/index.ts';
import { type Offer, type PathVerdict, type Source, semanticUseOf } from '../context/index.ts';
import type { Semantic } from '../search/index.ts';
import { type Claim, offerClaims } from './claims.ts';
import { leftOut } from './files/left-out.ts';
import { mapProject } from './map/map-project.ts';
import { wantsMap } from './map/overview.ts';
import { claimNamedCode, type NamedCode, namesCode } from './named/named-code.ts';
import { outlineOf } from './named/tree.ts';
import type { OpenProject, ProjectOpener } from './open-project.ts';
import { rankByMeaning } from './ranking/rank-by-meaning.ts';
import { LOW_RELEVANCE, stopAtRelevance } from './ranking/stopping.ts';
import { type CodeSearchResult, searchCode } from './search-code.ts';
import type { SourceFile } from './source-file.ts';
import type { Workspace } from './workspace.ts';

export interface CodeSourceOptions {
  open: ProjectOpener;
  semantic: Semantic | undefined;
}

interface GatheredCode extends CodeSearchResult {
  workspace: Workspace;
  named: NamedCode;
  /** The notes that go on the receipt for each file that the packet shows. */
  fileNotes: Map<SourceFile, string[]>;
}

/** The highest score of a search result, which keeps results below the code that the task names. */
const SEARCH_CEILING = 0.9;
const OUTLINE_SHARE = 0.25;

/** Creates the source that offers a project's code, diffs, history and file tree for a task. */
export function codeSource({ open, semantic }: CodeSourceOptions): Source {
  return {
    name: 'code',
    // Closing the index before `offerCode` runs means that it is not held open while a semantic model loads.
    offer: async (request) =>
      request.project
        ? offerCode(
            await open(request, request.project, async (project) =>
              gather(project, await claimNamedCode(project.workspace)),
            ),
            semantic,
          )
        : [],
    explain: async (request, path) =>
      request.project && open(request, request.project, (project) => explain(project, path)),
  };
}

async function gather(project: OpenProject, named: NamedCode): Promise<GatheredCode> {
  const { workspace } = project;
  const findings = await find(project, named);
  const fileNotes = new Map<SourceFile, string[]>();
  const whole = new Set(named.subjects.map(({ file }) => file));
  const { all = false } = workspace.request.task;
  for (const { file } of [...named.claims, ...findings.matches, ...findings.neighbours]) {
    if (!fileNotes.has(file)) fileNotes.set(file, await workspace.notesOn(file, all || whole.has(file)));
  }
  return { workspace, named, fileNotes, ...findings };
}

/** Searches the code, or maps the project if the task wants a map. A task for all files needs no search. */
async function find(project: OpenProject, named: NamedCode): Promise<CodeSearchResult> {
  const { task } = project.workspace.request;
  const isMap = wantsMap(task);
  if (!isMap && !task.all) return searchCode(project, named);
  const offers = isMap ? await mapProject(project, named) : [];
  return { matches: [], neighbours: [], mode: 'change', excluded: [], offers };
}

async function offerCode(gathered: GatheredCode, semantic: Semantic | undefined): Promise<Offer[]> {
  const { workspace, named, fileNotes } = gathered;
  const { task, redact } = workspace.request;
  // The semantic models were trained on questions, so they are skipped when the query is code and not a summary.
  const models =
    task.summary && !task.all && !wantsMap(task)
      ? await semantic?.modelsFor(semanticUseOf(workspace.request))
      : undefined;
  const matches = models ? await rankByMeaning(models, task.summary, gathered.matches, redact) : gathered.matches;
  const { claims, excluded } = relevantOf({ ...gathered, matches });

  const { isLocalOnly } = workspace.rules;
  const offers: Offer[] = [
    { section: 'diff', candidates: named.patches, isLocalOnly },
    {
      section: 'code',
      ...offerClaims([...named.claims, ...claims], redact, fileNotes),
      excluded: [...workspace.exclusions(), ...excluded, ...gathered.excluded],
      notes: workspace.notes,
      isLocalOnly,
    },
    ...gathered.offers,
  ];
  return task.tree ? [...offers, offerOutline(workspace, offers)] : offers;
}

function relevantOf({ workspace, named, matches, neighbours, mode }: GatheredCode): ReturnType<typeof stopAtRelevance> {
  const { maxTokens } = workspace.request.task;
  const ceiling = named.claims.length > 0 ? SEARCH_CEILING : 1;
  const { claims, excluded } = stopAtRelevance([...matches, ...neighbours], { mode, maxTokens, ceiling });
  // Lines that another claim shows must not be reported as excluded.
  const shown = groupBy<Claim, string | undefined>([...named.claims, ...claims], ({ file }) => file.path);
  return {
    claims,
    excluded: excluded.filter(
      ({ path, startLine = 0, endLine = 0 }) =>
        !shown.get(path)?.some(({ start, end }) => start <= startLine && endLine <= end),
    ),
  };
}

function offerOutline({ request, index, rules }: Workspace, others: readonly Offer[]): Offer {
  const { task, countTokens } = request;
  const candidates = others.flatMap((offer) => offer.candidates);
  const required = candidates.filter((candidate) => candidate.required);
  const taken =
    countTokens(task.summary) + sum(required, ({ heading, text }) => countTokens(`${heading}\n${text}`) + 10);
  const budget = (task.maxTokens - taken) * (candidates.length > required.length ? OUTLINE_SHARE : 0.95) - 20;
  const paths = index.files.map(({ path }) => path);
  const localOnly = task.local && paths.some(rules.isLocalOnly);
  return { section: 'tree', candidates: [{ ...outlineOf(paths, budget, countTokens), localOnly }] };
}

async function explain(project: OpenProject, path: string): Promise<PathVerdict | 'offered' | undefined> {
  const { workspace } = project;
  const cause = workspace.rules.blockingCause(path) ?? workspace.causeOf(path);
  if (cause) return leftOut(path, cause);
  if (!workspace.index.files.some((file) => file.path === path)) {
    const isFolder = workspace.entries.some((entry) => entry.path.startsWith(`${path}/`));
    return isFolder ? { reason: 'not_a_file', detail: 'it is a folder; ask about a file in it' } : undefined;
  }
  // A DocketError is ignored, because a file that the task named may have been deleted since, and this path must still
  // be explained.
  const named = await claimNamedCode(workspace).catch((error) => {
    if (error instanceof DocketError) return { patches: [], claims: [], subjects: [], changed: [] };
    throw error;
  });
  const gathered = await gather(project, named);
  const { claims, excluded } = relevantOf(gathered);
  const pointers = gathered.offers.flatMap(({ candidates }) => candidates);
  const isOffered =
    [...gathered.named.claims, ...claims].some(({ file }) => file.path === path) ||
    pointers.some(({ origin }) => origin?.path === path);
  if (isOffered) return 'offered';
  if (excluded.some((exclusion) => exclusion.path === path)) return LOW_RELEVANCE;
  const passedOver = [
    ...gathered.excluded,
    ...gathered.offers.flatMap((offer) => (offer.section === 'code.map' && offer.excluded) || []),
  ];
  const unread = passedOver.find((exclusion) => exclusion.path === path);
  if (unread) return { reason: unread.reason, detail: unread.detail ?? '' };
  if (wantsMap(workspace.request.task))
    return { reason: 'no_match', detail: "a map shows only the product's own code" };
  return gathered.matches.length === 0 && namesCode(workspace.request.task)
    ? { reason: 'no_match', detail: 'the task does not name it, and has no words that led to it' }
    : { reason: 'no_match', detail: 'it shares no word with the task' };
}
