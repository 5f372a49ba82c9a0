import { Lru } from '../../base/index.ts';
import type { Redactor } from '../../redact/index.ts';
import type { CodeIndex } from '../search/code-index.ts';
import type { Workspace } from '../workspace.ts';

const QUERIES_PER_INDEX = 16;

/**
 * Returns a function that caches the results of recent queries, so that later pages are cheap. The cache is keyed by
 * index and redactor, which are replaced whenever a file or a rule changes, so a result is never stale.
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
