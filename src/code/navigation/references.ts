import { formatNumber, globMatcher, groupBy, type PathMatcher, plural } from '../../base/index.ts';
import { withinProject } from '../files/within-project.ts';
import { describeUnmatched, emptyScope } from '../named/unmatched-scope.ts';
import type { Workspace } from '../workspace.ts';
import { describeOtherPaths, findSites, type ReferenceSites } from './find-sites.ts';
import { describeLines, excerptOf, maskName, maskSymbol } from './masking.ts';
import { queryCache } from './query-cache.ts';
import { type DraftPage, describePosition, type PageQuery, pageOf } from './record-page.ts';
import type { CodeReference, RecordedPageFields, References } from './results.ts';

interface PathScope {
  include?: string[] | undefined;
  exclude?: string[] | undefined;
}

const resolved = queryCache<ReferenceSites>();

/** Builds a page of the references to the task's target. */
export async function draftReferences(
  workspace: Workspace,
  query: PageQuery & PathScope,
): Promise<DraftPage<Omit<References, keyof RecordedPageFields>>> {
  const { task, redact } = workspace.request;
  const target = task.target ?? '';
  const isInScope = scopeMatcher(query, workspace);
  const found = await resolved(workspace, target, () => findSites(workspace, target));
  const { name } = found.definitions[0].symbol;
  const sites = found.sites.filter(({ file }) => isInScope(file.path));
  const otherPaths = found.otherPaths.filter(isInScope);
  const page = pageOf(sites, query);

  const items = page.items.map(
    ({ file, line, certain, relation, enclosing }): CodeReference => ({
      path: redact(file.path).text,
      line,
      text: excerptOf(file, { start: line, end: line }, redact, name),
      certain,
      relation,
      symbol: maskSymbol(file, enclosing, redact),
    }),
  );
  const definitions = found.definitions.map(({ file, symbol }) => ({
    path: redact(file.path).text,
    startLine: symbol.start,
    endLine: symbol.end,
    symbol: maskName(symbol.qualifiedName, file, symbol, redact),
  }));
  const totalCertain = sites.filter(({ certain }) => certain).length;
  const outside = found.sites.length - sites.length;
  return {
    result: { ...page, items, total: sites.length, totalCertain, definitions },
    lines: [
      ...definitions.map(
        (each) => `${each.symbol} is defined at ${each.path}:${describeLines(each.startLine, each.endLine)}`,
      ),
      `${plural(sites.length, 'reference')} in ${plural(new Set(sites.map(({ file }) => file.path)).size, 'file')}: ` +
        `${formatNumber(totalCertain)} certain, ${formatNumber(sites.length - totalCertain)} by name only.`,
      ...[...groupBy(items, headingOf)].flatMap(([heading, group]) => [heading, ...group.map(describeReference)]),
      ...describePosition(page, query),
    ],
    paths: [...[...found.definitions, ...page.items].map(({ file }) => file.path), ...otherPaths],
    notes: [
      ...(outside > 0 ? [`${plural(outside, 'more is', 'more are')} outside the given paths.`] : []),
      ...describeUnmatched(workspace, query.include ?? []),
      ...describeOtherPaths(otherPaths, name),
      ...found.notes,
    ],
  };
}

/**
 * Builds a filter for the results. The search itself is not scoped, because it needs definitions and imports from
 * anywhere.
 */
function scopeMatcher({ include = [], exclude = [] }: PathScope, workspace: Workspace): PathMatcher {
  const { project, index } = workspace;
  const matcherOf = (patterns: string[]) => globMatcher(patterns.map((each) => withinProject(each, project.root)));
  const [isIncluded, isExcluded] = [matcherOf(include), matcherOf(exclude)];
  if (include.length > 0 && !index.files.some(({ path }) => isIncluded(path))) throw emptyScope(workspace, include);
  return (path) => (include.length === 0 || isIncluded(path)) && !isExcluded(path);
}

function headingOf({ certain, relation }: CodeReference): string {
  if (certain) return 'Certain:';
  return relation === 'mention' ? 'By name only, in code that Docket does not parse:' : 'By name only:';
}

const describeReference = ({ path, line, symbol, relation, text }: CodeReference): string =>
  `${path}:${line}${symbol ? ` ${symbol}` : ''}${relation === 'override' ? ' (override)' : ''} | ${text}`;
