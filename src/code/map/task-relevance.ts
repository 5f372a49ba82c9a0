import { largest } from '../../base/index.ts';
import type { NamedCode } from '../named/named-code.ts';
import type { OpenProject } from '../open-project.ts';
import type { LineRange } from '../outline/symbol.ts';
import type { Query } from '../query/query.ts';
import { retrieve } from '../ranking/retrieve.ts';

/** How relevant each part of a project is to a task. */
export interface TaskRelevance {
  /** The files that are relevant to the task, most relevant first. */
  paths: string[];
  /** Returns the relevance of some lines, from 0 to 1. */
  relevanceOf(path: string, lines: LineRange): number;
}

const MIN_PATH_WORD_LENGTH = 3;
/** A word that is in more than this share of the paths names the project, and not a part of it. */
const MAX_SHARE_OF_PATHS = 0.4;

/** Weighs files by the search's ranking, by the task's words in their paths, and by whether the task names them. */
export async function weighFilesForTask(
  project: OpenProject,
  query: Query,
  named: NamedCode,
  files: readonly string[],
): Promise<TaskRelevance | undefined> {
  const eligible = new Set(files);
  const found = query.keywords.some((word) => word.files > 0) ? (await retrieve(project, query)).files : [];
  const ranked = new Map(
    found.filter(({ opened }) => eligible.has(opened.file.path)).map((file) => [file.opened.file.path, file]),
  );
  const best = largest(ranked.values(), ({ chance }) => chance);
  const weights = new Map([...ranked].map(([path, { chance }]) => [path, Math.sqrt(chance / best)]));
  const raise = (path: string, weight: number) => weights.set(path, Math.max(weights.get(path) ?? 0, weight));

  // The index has only whole words, so this substring match is what finds authentication.ts for "auth".
  const words = query.keywords
    .map(({ word }) => word.toLowerCase())
    .filter(({ length }) => length >= MIN_PATH_WORD_LENGTH);
  for (const word of words) {
    const paths = files.filter((path) => path.toLowerCase().includes(word));
    if (paths.length <= Math.max(1, files.length * MAX_SHARE_OF_PATHS))
      for (const path of paths) raise(path, 0.7 / words.length);
  }
  for (const { file } of [...named.subjects, ...named.changed]) if (eligible.has(file.path)) raise(file.path, 0.5);
  if (weights.size === 0) return undefined;

  return {
    paths: [...weights].sort(([, a], [, b]) => b - a).map(([path]) => path),
    relevanceOf(path, { start, end }) {
      const chunks = ranked.get(path)?.chunks ?? [];
      const own = chunks.filter(({ match: { chunk } }) => chunk.start <= end && start <= chunk.end);
      const share = largest(own, ({ chance }) => chance) / (largest(chunks, ({ chance }) => chance) || 1);
      return (weights.get(path) ?? 0) * (0.5 + 0.5 * Math.sqrt(share));
    },
  };
}
