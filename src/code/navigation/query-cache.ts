import { Lru } from '../../base/index.ts';
import type { Redactor } from '../../redact/index.ts';
import type { CodeIndex } from '../search/code-index.ts';
import type { Workspace } from '../workspace.ts';

const QUERIES_PER_INDEX = 16;

/**
 * Returns a function that keeps the answers to recent queries, so that later pages cost little. An index is replaced
 * when a file or a path rule changes, and a redactor when a masking rule does, so an answer is never stale.
 */
export function queryCache<Answer>() {
  const byIndex = new WeakMap<CodeIndex, WeakMap<Redactor, Lru<Answer>>>();
  return async ({ index, request }: Workspace, query: string, compute: () => Promise<Answer>): Promise<Answer> => {
    const byRedactor = byIndex.get(index) ?? new WeakMap<Redactor, Lru<Answer>>();
    const answers = byRedactor.get(request.redact) ?? new Lru<Answer>(QUERIES_PER_INDEX);
    byIndex.set(index, byRedactor.set(request.redact, answers));
    return answers.get(query) ?? answers.set(query, await compute(), 1);
  };
}
