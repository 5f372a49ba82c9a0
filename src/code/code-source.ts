import {
  type Config,
  type Folders,
  formatNumber,
  memoize,
  once,
  type Project,
  sum,
  termHasher,
} from '../base/index.ts';
import { type Offer, type PathVerdict, type Source, type SourceRequest, semanticUseOf } from '../context/index.ts';
import type { Semantic } from '../search/index.ts';
import { offerClaims } from './claims.ts';
import { leftOut } from './files/left-out.ts';
import { listProject } from './files/listing.ts';
import { readNestedConfigs } from './files/nested-configs.ts';
import { pathRules } from './files/path-rules.ts';
import { walkProject } from './files/walk.ts';
import { claimChanges } from './named/changes.ts';
import { claimTarget } from './named/target.ts';
import { outlineOf } from './named/tree.ts';
import { claimNamedFiles } from './named/whole-files.ts';
import { parseQuery } from './ranking/query.ts';
import { rankByMeaning } from './ranking/rank-by-meaning.ts';
import { softened } from './ranking/rank-chunks.ts';
import { rankFiles } from './ranking/rank-files.ts';
import { retrieve } from './ranking/retrieve.ts';
import { withCodeIndex } from './search/code-index.ts';
import { indexPath, pruneIndexes } from './search/index-folder.ts';
import type { IndexProgress } from './search/refresh.ts';
import { FileCache, Workspace } from './workspace.ts';

export interface CodeSourceOptions {
  config: Config;
  folders: Folders;
  indexKey: Buffer;
  semantic: Semantic | undefined;
  onProgress: ((progress: IndexProgress) => void) | undefined;
}

/** Retrieval ranks below all that a task names. */
const RETRIEVAL_CEILING = 0.9;
const OUTLINE_SHARE = 0.25;
const LONGEST_CODE_QUERY = 50_000;

export function codeSource({ config, folders, indexKey, semantic, onProgress }: CodeSourceOptions): Source {
  const { maxFileBytes } = config;
  const cache = new FileCache();
  const hashTerm = termHasher(indexKey);
  const hashPath = memoize((path: string) => hashTerm(`/${path}`), 200_000);
  const pruneOnce = once(() => pruneIndexes(folders.cache));

  async function inWorkspace<Result>(
    given: SourceRequest,
    project: Project,
    work: (workspace: Workspace) => Promise<Result>,
  ) {
    pruneOnce();
    const { root } = project;
    const entries = await walkProject(project, given.task.roots);
    const nested = await readNestedConfigs(root, entries);
    const request = nested.length > 0 ? { ...given, redact: await given.tighten(nested) } : given;
    const rules = pathRules(request.task, project, nested, config, folders);
    const listing = listProject(project, entries, rules, maxFileBytes);
    const path = indexPath(folders.cache, root, indexKey, maxFileBytes);
    return withCodeIndex(path, listing, { root, maxFileBytes, hashTerm, hashPath, onProgress }, (index, records) =>
      work(new Workspace({ request, project, rules, listing, index, records, cache, maxFileBytes })),
    );
  }

  return {
    name: 'code',
    // The index is closed before any model is waited for.
    offer: async (request) =>
      request.project ? offerCode(await inWorkspace(request, request.project, claimCode), semantic) : [],
    explain: async (request, path) =>
      request.project && inWorkspace(request, request.project, async (workspace) => explain(workspace, path)),
  };
}

async function claimCode(workspace: Workspace) {
  const { task, redact } = workspace.request;
  const changes = task.diff ? await claimChanges(workspace, task.diff) : { patches: [], claims: [] };
  const named = [
    ...claimNamedFiles(workspace),
    ...changes.claims,
    ...(task.target ? await claimTarget(workspace, task.target) : []),
  ];

  const namedTexts = once(() =>
    [...changes.patches, ...offerClaims(named, redact).candidates].filter(({ required }) => required),
  );
  const queryText =
    task.summary ||
    namedTexts()
      .map(({ text }) => text)
      .join('\n')
      .slice(0, LONGEST_CODE_QUERY);
  const query = parseQuery(queryText, task.summary !== '', task.type, workspace.index);
  return { workspace, changes, named, namedTexts, queryText, matches: await retrieve(workspace, query) };
}

async function offerCode(
  { workspace, changes, named, namedTexts, queryText, matches }: Awaited<ReturnType<typeof claimCode>>,
  semantic: Semantic | undefined,
): Promise<Offer[]> {
  const { task, redact, countTokens } = workspace.request;
  // The models were trained on questions. Code that stands in for a summary is none.
  const models = task.summary ? await semantic?.modelsFor(semanticUseOf(workspace.request)) : undefined;
  const ranked = models ? await rankByMeaning(models, task.summary, matches, redact) : matches;
  const retrieved = softened(ranked, named.length > 0 ? RETRIEVAL_CEILING : 1);
  if (task.summary && retrieved.length === 0) workspace.notes.push('No file in scope shares a word with the task.');

  const { isLocalOnly } = workspace.rules;
  const offers: Offer[] = [
    { section: 'diff', candidates: changes.patches, isLocalOnly },
    {
      section: 'code',
      ...offerClaims([...named, ...retrieved], redact),
      excluded: workspace.exclusions(),
      notes: workspace.notes,
      isLocalOnly,
    },
  ];
  if (!task.tree) return offers;
  const taken =
    countTokens(task.summary) + sum(namedTexts(), ({ heading, text }) => countTokens(`${heading}\n${text}`) + 10);
  const budget = (task.maxTokens - taken) * (queryText ? OUTLINE_SHARE : 0.95) - 20;
  const paths = workspace.index.files.map(({ path }) => path);
  return [
    ...offers,
    {
      section: 'tree',
      candidates: [{ ...outlineOf(paths, budget, countTokens), localOnly: task.local && paths.some(isLocalOnly) }],
    },
  ];
}

function explain(workspace: Workspace, path: string): PathVerdict | undefined {
  const { index, request, rules } = workspace;
  const cause = rules.bars(path) ?? workspace.causeOf(path);
  if (cause) return leftOut(path, cause);
  if (!index.files.some((file) => file.path === path)) {
    const isFolder = workspace.entries.some((entry) => entry.path.startsWith(`${path}/`));
    return isFolder ? { reason: 'not_a_file', detail: 'it is a folder; ask about a file in it' } : undefined;
  }
  const { summary, type } = request.task;
  if (!summary) return { reason: 'budget', detail: 'the task does not name it, and other code took the budget' };
  const ranking = rankFiles(parseQuery(summary, true, type, index), index);
  const rank = ranking.findIndex((file) => file.path === path) + 1;
  if (rank === 0) return { reason: 'no_match', detail: 'it has too little in common with the task to be ranked' };
  const place = `it ranks ${formatNumber(rank)} of ${formatNumber(index.files.length)} files`;
  return { reason: 'budget', detail: `${place}, and better matches took the budget` };
}
