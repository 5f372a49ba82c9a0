import { posix } from 'node:path';
import { type Candidate, oneLine } from '../../context/index.ts';
import type { Workspace } from '../workspace.ts';
import type { EntryPoint } from './entry-points.ts';
import { describeFolders } from './folders.ts';
import { summariseManifest } from './manifests.ts';
import type { MapEntry, MapPage } from './page.ts';
import type { ReExports } from './re-exports.ts';
import { openingOf } from './readme.ts';

interface IntroductionInput {
  readme: string | undefined;
  /** The product's source files. */
  files: readonly string[];
  /** The map is focused on a task, so it gives less room to the project as a whole. */
  hasTopic: boolean;
  /** The manifests, most important first. The entry points are in the same order. */
  manifests: readonly string[];
  entryPoints: readonly EntryPoint[];
  reExports: ReExports;
}

/** The folder list is left out if it would get fewer tokens than this, which are better spent on signatures. */
const MIN_OUTLINE_TOKENS = 50;
const MIN_MANIFEST_TOKENS = 40;

/**
 * Renders what a reader needs before any signature: the README's opening, the manifests, the entry points and the
 * folders. Each part's allowance grows more slowly than the budget, so a large map is mostly signatures.
 */
export function renderIntroduction(
  workspace: Workspace,
  { readme, files, manifests, entryPoints, reExports, hasTopic }: IntroductionInput,
  page: MapPage,
): Candidate[] {
  const { index, request, rules } = workspace;
  const paths = index.files.map(({ path }) => path);
  const unit = Math.max(page.room, 0) ** 0.7 * (hasTopic ? 0.7 : 1);
  const candidates: Candidate[] = [];
  const render = (
    entry: MapEntry,
    lines: readonly string[],
    maxTokens: number,
    reason: string,
    listed: readonly string[] = [],
  ) => {
    const kept = page.takeOpening(lines, entry, maxTokens);
    const localOnly = request.task.local && listed.some(rules.isLocalOnly);
    if (kept.length > 0) candidates.push({ ...page.candidate(entry, kept, { reason }), localOnly });
  };
  // A file is redacted whole before it is truncated, which could separate a secret from the name that identifies it.
  const textOf = (path: string): string => request.redact(workspace.open(path)?.text ?? '').text;

  if (readme) render({ heading: readme, path: readme }, openingOf(textOf(readme)), 1.3 * unit, "the README's opening");

  const floor = page.room - Math.max(0.9 * unit, MIN_MANIFEST_TOKENS + 5);
  for (const path of manifests) {
    const left = page.room - floor;
    if (left < MIN_MANIFEST_TOKENS) break;
    const maxTokens = posix.dirname(path) === '.' ? left : Math.min(left, 0.4 * unit);
    render(
      { heading: path, path },
      summariseManifest(path, textOf(path)),
      maxTokens,
      'the telling parts of a manifest',
    );
  }

  const entries = entryPoints.map(({ path, role }) => `${oneLine(path)} (${role})`);
  const entryPaths = entryPoints.map(({ path }) => path);
  render(
    { heading: 'Entry points' },
    entries,
    20 + 0.2 * unit,
    'where programs start and what libraries export',
    entryPaths,
  );

  const exportsFloor = page.room - (20 + 0.4 * unit);
  for (const [path, names] of reExports.names) {
    const line = oneLine(`re-exports ${names.join(', ')}`);
    render({ heading: path, path }, [line], page.room - exportsFloor, 'what an entry point re-exports');
  }

  if (!request.task.tree && 0.7 * unit >= MIN_OUTLINE_TOKENS && paths.length > 0) {
    const visible = paths.filter((path) => !path.startsWith('.'));
    render(
      { heading: 'Folders, with counts of files' },
      describeFolders(visible, files),
      unit,
      'the largest folders',
      paths,
    );
  }
  return candidates;
}
