import { posix } from 'node:path';
import { compareText, formatNumber, increment, splitWords, sum } from '../../base/index.ts';
import { type Exclusion, formatOf, type Offer, type SourceRequest } from '../../context/index.ts';
import { offerClaims } from '../claims.ts';
import { offerGaps } from '../gaps.ts';
import { ProjectIndex } from '../graph/project.ts';
import type { NamedCode } from '../named/named-code.ts';
import type { OpenProject } from '../open-project.ts';
import { parseQuery } from '../query/query.ts';
import { readWording } from '../query/wording.ts';
import { mentionCounter, parseCentralFiles } from './central-files.ts';
import { findEntryPoints } from './entry-points.ts';
import { renderIntroduction } from './introduction.ts';
import { isManifest } from './manifests.ts';
import { overviewTopic } from './overview.ts';
import { MapPage } from './page.ts';
import { depthOf, isInSupportFolder, productFiles } from './product-files.ts';
import { rankSymbols } from './rank-symbols.ts';
import { findReExports } from './re-exports.ts';
import { findReadme } from './readme.ts';
import { renderSignatures } from './signatures.ts';
import { weighFilesForTask } from './task-relevance.ts';

/** The headings of the map's section and of the task take about this many tokens. */
const HEADINGS = 34;
/** The map's share of the budget when the task also asks for the file tree, which takes the rest. */
const SHARE_BESIDE_OUTLINE = 0.74;
/** The map's budget when the packet holds every file in full, where the map is only a guide to them. */
const BUDGET_BESIDE_ALL = 8000;
const MAX_TO_PARSE_FIRST = 60;

const UNPARSED = { reason: 'file_limit', detail: 'the map parsed only files whose names are mentioned more often' };
const NOT_SHOWN = { reason: 'budget', detail: 'symbols that are used more took the budget of the map' };

/** Offers a map of the project that fits the task's budget and favours the parts that the task is about. */
export async function mapProject(project: OpenProject, named: NamedCode): Promise<Offer[]> {
  const { workspace } = project;
  const { request, index, rules } = workspace;
  const { task } = request;
  const paths = index.files.map(({ path }) => path);
  const files = productFiles(paths);
  const budget = budgetOf(request, named);

  const topic = overviewTopic(task.summary) ?? task.summary;
  const query = parseQuery(readWording(topic, { type: task.type, namesCode: false }), topic, index);
  const taskRelevance = await weighFilesForTask(project, query, named, files);

  const sizeOf = packageSizes(files);
  const manifests = paths
    .filter((path) => isManifest(path) && !isInSupportFolder(path) && (depthOf(path) === 0 || sizeOf(path) > 0))
    .sort((a, b) => sizeOf(b) - sizeOf(a) || Number(isBuildScript(a)) - Number(isBuildScript(b)) || compareText(a, b));
  const entryPoints = findEntryPoints(workspace, files, manifests).sort(
    (a, b) => sizeOf(packageOf(b.path, manifests)) - sizeOf(packageOf(a.path, manifests)),
  );
  const entryPaths = entryPoints.map(({ path }) => path);

  const readme = findReadme(paths);
  const mentionsOf = mentionCounter(workspace, files);
  const layout = new ProjectIndex(workspace);
  const libraries = entryPoints.flatMap(({ path, role }) => (role === 'library' ? path : []));
  const reExports = await findReExports(workspace, libraries.slice(0, MAX_TO_PARSE_FIRST), layout);
  const reExported = files.filter((path) => reExports.wholeFiles.has(path));
  const first = [taskRelevance?.paths ?? [], entryPaths, reExported].flatMap((some) =>
    some.slice(0, MAX_TO_PARSE_FIRST),
  );
  const parsed = await parseCentralFiles(workspace, files, { first, budget, mentionsOf });
  const isPartial = parsed.length < files.length;
  const ranked = rankSymbols(parsed, {
    layout,
    reExported: reExports.wholeFiles,
    entryPoints: new Set(entryPaths),
    mentionsOf: isPartial ? mentionsOf : undefined,
    readmeWords: new Set(splitWords((readme && workspace.open(readme)?.text) ?? '')),
    taskRelevance,
  });

  const page = new MapPage(request, budget);
  const candidates = [
    ...renderIntroduction(
      workspace,
      { readme, files, manifests, entryPoints, reExports, hasTopic: taskRelevance !== undefined },
      page,
    ),
    ...renderSignatures(ranked, page),
  ];

  const shownPaths = new Set(candidates.map(({ origin }) => origin?.path));
  const read = new Set(parsed.map(({ file }) => file.path));
  const leftOut = (some: Iterable<string>, why: typeof NOT_SHOWN): Exclusion[] =>
    [...some].filter((path) => !shownPaths.has(path)).map((path) => ({ kind: 'map', path, ...why }));
  const excluded = [
    ...leftOut(new Set([...ranked.map(({ code }) => code.file.path), ...manifests]), NOT_SHOWN),
    ...leftOut(
      files.filter((path) => !read.has(path)),
      UNPARSED,
    ),
  ];
  const notes = [
    ...(isPartial
      ? [
          `The map was drawn from the ${formatNumber(parsed.length)} most mentioned of ${formatNumber(files.length)} source files.`,
        ]
      : []),
    ...(files.length === 0
      ? ['The map has no signatures, because no file in scope is in a language that Docket parses.']
      : []),
  ];
  return [
    { section: 'code.map', candidates, excluded, notes, isLocalOnly: rules.isLocalOnly },
    offerGaps(query, false),
  ];
}

/** Returns the tokens left for the map after the task and the code that it names. */
function budgetOf({ task, redact, countTokens }: SourceRequest, named: NamedCode): number {
  if (task.all) return BUDGET_BESIDE_ALL;
  const format = formatOf(task);
  const required = [...named.patches, ...offerClaims(named.claims, redact).candidates].filter((one) => one.required);
  const taken = sum(required, (candidate) => {
    const { prefix, suffix } = format.estimate(candidate).own;
    return countTokens(prefix + candidate.text + suffix);
  });
  const left =
    task.maxTokens - HEADINGS - countTokens(format.packet.prefix + task.summary + format.packet.suffix) - taken;
  return task.tree ? left * SHARE_BESIDE_OUTLINE : left;
}

const isBuildScript = (path: string): boolean => /(?:^|\/)(?:Makefile|requirements\.txt)$/.test(path);

/** Returns a function that counts the source files in and below a manifest's folder. */
function packageSizes(files: readonly string[]): (manifest: string) => number {
  const counts = new Map([['.', files.length]]);
  for (const path of files) for (const { index } of path.matchAll(/\//g)) increment(counts, path.slice(0, index));
  return (manifest) => counts.get(posix.dirname(manifest)) ?? 0;
}

/** Finds the manifest of the smallest package that contains a path. The manifests must be sorted largest first. */
const packageOf = (path: string, manifests: readonly string[]): string =>
  manifests.findLast((manifest) => path.startsWith(`${posix.dirname(manifest)}/`)) ?? '';
