import { type Caller, DocketError, formatNumber, type Page } from '../../base/index.ts';
import {
  buildPacket,
  type ContextServices,
  type Offer,
  oneLine,
  type Source,
  type TaskFields,
} from '../../context/index.ts';
import type { OpenProject, ProjectOpener } from '../open-project.ts';
import type { RecordedPageFields } from './results.ts';

export interface CodeServices extends ContextServices {
  openCode: ProjectOpener;
}

export interface PageQuery {
  limit: number;
  cursor?: number | null | undefined;
}

/** A page of results that is not yet on the ledger. All of its text is already masked, except the notes. */
export interface DraftPage<Result> {
  result: Result;
  /** The page as text. Control characters get escaped, so that no entry can become two lines. */
  lines: string[];
  /** The unmasked paths of the files that the page mentions. */
  paths: string[];
  notes: string[];
  unmatched?: string[];
}

/** The page's limit already bounds its size, so its packet gets a budget that is large enough never to cut it. */
const PAGE_BUDGET = 10_000_000;
/** Ranking reads as many files as the budget can use, so the project is opened with the default budget. */
const RANKING_BUDGET = 8000;

/**
 * Opens the task's project under its policy, calls `draft` to build a page, and records it on the ledger as a packet.
 */
export async function recordPage<Result>(
  { openCode, config, ledger }: CodeServices,
  caller: Caller,
  { section, ...task }: TaskFields & { section: string },
  draft: (project: OpenProject) => Promise<DraftPage<Result>>,
): Promise<Result & RecordedPageFields> {
  let result: Result | undefined;
  const offerPage = async (project: OpenProject): Promise<Offer> => {
    const { rules, request } = project.workspace;
    const page = await draft(project);
    result = page.result;
    const paths = [...new Set(page.paths)];
    const candidate = {
      kind: section,
      trust: 'agent',
      heading: '',
      text: [...page.lines, ...page.notes.map((note) => request.redact(note).text)].map(oneLine).join('\n'),
      score: 1,
      reason: 'the page that was asked for',
      required: true,
      localOnly: request.task.local && paths.some(rules.isLocalOnly),
      references: paths.map((path) => `file:${path}`),
    } as const;
    const { notes, unmatched = [] } = page;
    return { candidates: [candidate], excluded: project.workspace.exclusions(), notes, unmatched };
  };
  const source: Source = {
    name: section,
    offer: async (request) =>
      request.project
        ? openCode({ ...request, task: { ...request.task, maxTokens: RANKING_BUDGET } }, request.project, offerPage)
        : [],
  };
  const fields = { ...task, maxTokens: PAGE_BUDGET, maxItems: 1, memory: false, recall: false };
  const { id, text, receipt } = await buildPacket({ config, ledger, sources: [source] }, caller, fields);
  if (result === undefined) throw new DocketError('internal_error', 'The packet was built without its page');
  return { ...result, notes: receipt.notes, packetId: id, text };
}

/**
 * Takes a page from the items found so far. If more items exist, `found` must include at least one beyond the page,
 * which shows that there is a next page.
 */
export function pageOf<Item>(found: readonly Item[], { limit, cursor }: PageQuery): Page<Item> {
  const start = cursor ?? 0;
  if (start > 0 && start >= found.length) {
    throw new DocketError('invalid_input', `The cursor ${start} is past the last of ${found.length} results`, {
      hint: 'The files may have changed. Start again without a cursor.',
    });
  }
  const end = start + limit;
  return { items: found.slice(start, end), nextCursor: found.length > end ? String(end) : null };
}

/** Returns the line that says which results a page shows and how to get more. A single page needs no such line. */
export function describePosition({ items, nextCursor }: Page<unknown>, { cursor }: PageQuery): string[] {
  if (!cursor && !nextCursor) return [];
  const range = `${formatNumber((cursor ?? 0) + 1)} to ${formatNumber((cursor ?? 0) + items.length)}`;
  return [`Shown: ${range}. ${nextCursor ? `For more, repeat with cursor "${nextCursor}".` : 'There are no more.'}`];
}
