import type { Claim } from '../claims.ts';
import type { Workspace } from '../workspace.ts';
import type { Query } from './query.ts';
import { type OpenedFile, rankChunks } from './rank-chunks.ts';
import { rankFiles } from './rank-files.ts';

const FILES_TO_READ = 50;
const FILES_TO_PARSE = 20;
/** A larger budget than this reads more files, in proportion. */
const USUAL_BUDGET = 16_000;

/** Ranks files by the index, then reads only the best and ranks their chunks. */
export async function retrieve(workspace: Workspace, query: Query): Promise<Claim[]> {
  const scale = Math.max(1, workspace.request.task.maxTokens / USUAL_BUDGET);
  const opened: OpenedFile[] = [];
  for (const ranked of rankFiles(query, workspace.index).slice(0, FILES_TO_READ * scale)) {
    const file = workspace.open(ranked.path);
    if (!file) continue;
    // Parsing is the slow step, and line windows serve the files that will hardly get in.
    const isWorthParsing = opened.length < FILES_TO_PARSE * scale * ranked.weight ** 2;
    opened.push({ ...ranked, file, chunks: isWorthParsing ? await file.chunks() : file.windows() });
  }
  return rankChunks(query, opened);
}
