import { choicesOf, findSimilarNames, formatList, namesIn } from '../named/find-definitions.ts';
import { describeUnmatched, emptyScope } from '../named/unmatched-scope.ts';
import type { OpenProject } from '../open-project.ts';
import type { Workspace } from '../workspace.ts';
import type { CodeHit } from './hit.ts';
import { describeLines, excerptOf, maskSymbol } from './masking.ts';
import { isName, NameSearch } from './name-search.ts';
import { findPhrase } from './phrase-search.ts';
import { queryCache } from './query-cache.ts';
import { type RankedHits, searchByRanking } from './ranked-search.ts';
import { type DraftPage, describePosition, type PageQuery, pageOf } from './record-page.ts';
import type { RecordedPageFields, SearchHit, SearchResults } from './results.ts';

const nameSearches = queryCache<NameSearch>();
const rankedSearches = queryCache<RankedHits>();

/** Builds a page of hits for the task's summary, which is the query with its secrets masked. */
export async function draftSearch(
  project: OpenProject,
  paging: PageQuery,
): Promise<DraftPage<Omit<SearchResults, keyof RecordedPageFields>>> {
  const { index, request } = project.workspace;
  const { task, redact } = request;
  if (index.files.length === 0 && task.include.length > 0) throw emptyScope(project.workspace, task.include);
  const { hits, unmatched, notes } = await findHits(project, task.summary, (paging.cursor ?? 0) + paging.limit + 1);
  const page = pageOf(hits, paging);
  const items = page.items.map(
    ({ file, start, end, symbol, line, word }): SearchHit => ({
      path: redact(file.path).text,
      startLine: start,
      endLine: end,
      symbol: maskSymbol(file, symbol, redact),
      line,
      text: excerptOf(file, { start: line, end: line }, redact, word),
    }),
  );
  return {
    result: { ...page, items, unmatched: [...unmatched] },
    lines: [...items.map(describeHit), ...describePosition(page, paging)],
    paths: page.items.map(({ file }) => file.path),
    notes: [
      ...(hits.length === 0 ? ['No code matches the query.', ...describeUnsearched(project.workspace)] : []),
      ...(unmatched.length > 0 ? [`No file in scope mentions: ${unmatched.join(', ')}.`] : []),
      ...describeUnmatched(project.workspace, task.include),
      ...notes,
    ],
    unmatched,
  };
}

function describeUnsearched(workspace: Workspace): string[] {
  const paths = workspace.exclusions().flatMap(({ path, reason }) => (reason === 'too_large' ? (path ?? []) : []));
  return paths.length > 0 ? [`Not searched, being larger than maxFileBytes: ${formatList(paths)}.`] : [];
}

async function findHits(project: OpenProject, query: string, count: number): Promise<RankedHits> {
  const { workspace } = project;
  const alternatives = query.split(/\\?\|/).map((one) => one.trim());
  if (alternatives.length > 1 && alternatives.every(isName)) {
    const found: RankedHits[] = [];
    for (const name of new Set(alternatives)) found.push(await findHits(project, name, count));
    // The names' hits are interleaved, so that the first page has the definition of each.
    const turns = found.flatMap(({ hits }) => hits.map((hit, turn) => ({ hit, turn }))).sort((a, b) => a.turn - b.turn);
    return {
      hits: turns.map(({ hit }) => hit),
      unmatched: found.flatMap(({ unmatched }) => unmatched),
      notes: found.flatMap(({ notes }) => notes),
    };
  }
  if (isName(query)) {
    const search = await nameSearches(workspace, query, async () => new NameSearch(query, workspace));
    const hits = await search.first(count, workspace);
    if (hits.length > 0) return { hits, unmatched: [], notes: [] };
  }
  // A name that is on no line may still be a file's name, or consist of words that occur in the project.
  return rankedSearches(workspace, query, async () => {
    const literal = isName(query) ? [] : await findPhrase(workspace, query);
    const { hits, ...rest } = await searchByRanking(project, query);
    const isNew = ({ file, start, end }: CodeHit) =>
      !literal.some((hit) => hit.file === file && start <= hit.line && hit.line <= end);
    const ranked = { ...rest, hits: [...literal, ...hits.filter(isNew)] };
    const isUnknownName = ranked.hits.length === 0 && isName(query);
    const near = isUnknownName ? choicesOf(await findSimilarNames(workspace, namesIn(query))) : [];
    return near.length > 0 ? { ...ranked, notes: [`Did you mean ${formatList(near)}?`] } : ranked;
  });
}

function describeHit({ path, startLine, endLine, symbol, line, text }: SearchHit): string {
  const place = `${path}:${describeLines(startLine, endLine)}${symbol ? ` ${symbol}` : ''}`;
  return `${place} | ${startLine === endLine ? '' : `${line}: `}${text}`;
}
