import type { Claim } from '../claims.ts';
import { T } from '../tune.ts';
import type { Workspace } from '../workspace.ts';
import type { Query } from './query.ts';
import { type OpenedFile, rankChunks } from './rank-chunks.ts';
import { rankFiles } from './rank-files.ts';

/** Ranks files by the index, then reads only the best and ranks their chunks. */
export async function retrieve(workspace: Workspace, query: Query): Promise<Claim[]> {
  const scale = Math.max(1, workspace.request.task.maxTokens / 16_000);
  const opened: OpenedFile[] = [];
  for (const ranked of rankFiles(query, workspace.index).slice(0, T.files * scale)) {
    const file = workspace.open(ranked.path);
    // Parsing is the slow step, and line windows serve the files that will hardly get in.
    if (file) opened.push({ ...ranked, file, symbols: opened.length < T.parsed * scale ? await file.symbols() : [] });
  }
  return rankChunks(query, opened);
}
