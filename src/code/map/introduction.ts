import { posix } from 'node:path';
import { type Candidate, oneLine } from '../../context/index.ts';
import type { Workspace } from '../workspace.ts';
import type { EntryPoint } from './entry-points.ts';
import { describeFolders } from './folders.ts';
import { digestOf } from './manifests.ts';
import type { Entry, MapPage } from './page.ts';
import type { ReExports } from './re-exports.ts';
import { openingOf } from './readme.ts';

interface Landmarks {
  readme: string | undefined;
  /** The product's source files. */
  files: readonly string[];
  /** The map is focused on a task, so it gives less room to the project as a whole. */
  isLeaning: boolean;
  /** The manifests, most important first. The entry points are in the same order. */
  manifests: readonly string[];
  entryPoints: readonly EntryPoint[];
  reExports: ReExports;
}

/** The folder list is left out if it would get fewer tokens than this, which are better spent on signatures. */
const SMALLEST_OUTLINE = 50;
const SMALLEST_MANIFEST = 40;

/**
 * Renders what a reader needs before any signature: the README's opening, the manifests, the entry points and the
 * folders. Each part's allowance grows more slowly than the budget, so a large map is mostly signatures.
 */
export function drawIntroduction(
  workspace: Workspace,
  { readme, files, manifests, entryPoints, reExports, isLeaning }: Landmarks,
  page: MapPage,
): Candidate[] {
  const { index, request, rules } = workspace;
  const paths = index.files.map(({ path }) => path);
  const unit = Math.max(page.room, 0) ** 0.7 * (isLeaning ? 0.7 : 1);
  const candidates: Candidate[] = [];
  const draw = (
    entry: Entry,
    lines: readonly string[],
    most: number,
    reason: string,
    listed: readonly string[] = [],
  ) => {
    const kept = page.takeOpening(lines, entry, most);
    const localOnly = request.task.local && listed.some(rules.isLocalOnly);
    if (kept.length > 0) candidates.push({ ...page.candidate(entry, kept, { reason }), localOnly });
  };
  // A file is redacted whole before it is truncated, which could separate a secret from the name that identifies it.
  const textOf = (path: string): string => request.redact(workspace.open(path)?.text ?? '').text;

  if (readme) draw({ heading: readme, path: readme }, openingOf(textOf(readme)), 1.3 * unit, "the README's opening");

  const floor = page.room - Math.max(0.9 * unit, SMALLEST_MANIFEST + 5);
  for (const path of manifests) {
    const left = page.room - floor;
    if (left < SMALLEST_MANIFEST) break;
    const most = posix.dirname(path) === '.' ? left : Math.min(left, 0.4 * unit);
    draw({ heading: path, path }, digestOf(path, textOf(path)), most, 'the telling parts of a manifest');
  }

  const entries = entryPoints.map(({ path, role }) => `${oneLine(path)} (${role})`);
  const entryPaths = entryPoints.map(({ path }) => path);
  draw(
    { heading: 'Entry points' },
    entries,
    20 + 0.2 * unit,
    'where programs start and what libraries export',
    entryPaths,
  );

  const exportsFloor = page.room - (20 + 0.4 * unit);
  for (const [path, names] of reExports.names) {
    const line = oneLine(`re-exports ${names.join(', ')}`);
    draw({ heading: path, path }, [line], page.room - exportsFloor, 'what an entry point re-exports');
  }

  if (!request.task.tree && 0.7 * unit >= SMALLEST_OUTLINE && paths.length > 0) {
    const visible = paths.filter((path) => !path.startsWith('.'));
    draw(
      { heading: 'Folders, with counts of files' },
      describeFolders(visible, files),
      unit,
      'the largest folders',
      paths,
    );
  }
  return candidates;
}
