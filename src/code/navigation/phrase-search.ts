import { compareText } from '../../base/index.ts';
import { innermostAt } from '../outline/symbol.ts';
import { roleOf } from '../ranking/file-role.ts';
import type { Workspace } from '../workspace.ts';
import type { CodeHit } from './hit.ts';

/**
 * Finds every line that contains the exact query, ignoring case. Such a line, as for an error message, is the best hit.
 */
export async function findPhrase(workspace: Workspace, query: string): Promise<CodeHit[]> {
  const word = query.replace(/^(["'`])(.+)\1$/, '$2');
  const phrase = word.toLowerCase();
  const isAside = (path: string): number => Number(roleOf(path) !== 'source');
  const paths = workspace.graph.filesMentioning(word).sort((a, b) => isAside(a) - isAside(b) || compareText(a, b));
  const hits: CodeHit[] = [];
  for (const path of paths) {
    const file = workspace.open(path);
    if (!file?.text.toLowerCase().includes(phrase)) continue;
    for (const [at, text] of file.maskedLines(workspace.request.redact).entries()) {
      if (!text?.toLowerCase().includes(phrase)) continue;
      const line = at + 1;
      const symbol = innermostAt(await file.symbols(), line);
      hits.push({ file, start: symbol?.start ?? line, end: symbol?.end ?? line, line, word, symbol });
    }
  }
  return hits;
}
