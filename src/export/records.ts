// Each page is read in its own transaction, so that an export uses constant memory and does not block the store.
import { keysApi } from '../access/index.ts';
import { type Caller, DocketError, operationRunner, type Page, type RunOperation } from '../base/index.ts';
import { contextApi, readManifest } from '../context/index.ts';
import { documentsApi, storedPassages } from '../documents/index.ts';
import { guardApi } from '../guard/index.ts';
import { ledgerApi, type View } from '../ledger/index.ts';
import { memoryApi, storedDrafts } from '../memory/index.ts';
import { packsApi } from '../packs/index.ts';
import { sessionsApi } from '../sessions/index.ts';
import { historyApi, type WorkflowServices } from '../workflows/index.ts';
import type { PartName } from './parts.ts';

type Records = AsyncIterable<object>;

/** The number of records in a page. It is small because one text can be 1 MiB. */
const PAGE_SIZE = 50;

async function* allItems<Item>(read: (page: { limit: number; cursor: string | null }) => Promise<Page<Item>>) {
  let cursor: string | null = null;
  do {
    const page: Page<Item> = await read({ limit: PAGE_SIZE, cursor });
    yield* page.items;
    cursor = page.nextCursor;
  } while (cursor);
}

/** Ignores the error for a record that was erased, before or during the export, and rethrows any other error. */
const ignoreErased = (error: unknown): undefined => {
  if (error instanceof DocketError && error.code === 'erased') return undefined;
  throw error;
};

async function* readEach(summaries: AsyncIterable<{ id: string }>, read: (id: string) => Promise<object>): Records {
  for await (const { id } of summaries) {
    const whole = await read(id).catch(ignoreErased);
    if (whole) yield whole;
  }
}

/**
 * Reads a packet in its stored form, which omits the parts that it shares with its parent. Otherwise a long
 * conversation would be exported once for each turn.
 */
async function packetAsStored(view: View, id: string): Promise<object> {
  const { version: _, parts, task, ...packet } = await readManifest(view, id);
  const textOf = await view.payloads.get([task.summary, ...parts.map(({ body }) => body)]);
  return {
    ...packet,
    task: { ...task, summary: textOf(task.summary) },
    parts: parts.map((part) => ({ ...part, body: textOf(part.body) })),
  };
}

/** Returns a function for each part of an export, which reads that part's records. */
export function recordReaders(services: WorkflowServices, caller: Caller): Record<PartName, () => Records> {
  // The export as a whole has been authorised and recorded, so its individual reads skip both steps.
  const run: RunOperation<WorkflowServices> = operationRunner(services, () => caller, {
    admit: async (_, __, input) => input,
    witness: async () => {},
  });
  const read = <Result>(work: (view: View) => Promise<Result>) => services.ledger.read(caller.profile, work);
  const [sessions, packs, memory, documents] = [sessionsApi(run), packsApi(run), memoryApi(run), documentsApi(run)];
  const [context, history, guard] = [contextApi(run), historyApi(run), guardApi(run)];
  return {
    sessions: () => allItems(sessions.list),
    async *messages() {
      const ended = (error: unknown) => ignoreErased(error) ?? { items: [], nextCursor: null };
      for await (const { id } of allItems(sessions.list))
        yield* allItems((page) => sessions.messages(id, page).catch(ended));
    },
    async *blocks() {
      yield* (await memory.blocks()).filter(({ content }) => content !== '');
    },
    items: () => allItems(memory.items),
    async *commits() {
      for (const status of ['committed', 'quarantined', 'rejected'] as const)
        yield* readEach(
          allItems((page) => memory.log({ ...page, status })),
          memory.show,
        );
    },
    async *drafts() {
      yield* await read(storedDrafts);
    },
    async *documents() {
      for (const removed of [false, true]) yield* allItems((page) => documents.list({ ...page, removed }));
    },
    passages: () => allItems(({ limit, cursor }) => read((view) => storedPassages(view, Number(cursor), limit))),
    async *folders() {
      yield* await documents.folders();
    },
    packets: () =>
      readEach(allItems(context.list), async (id) => ({
        ...(await read((view) => packetAsStored(view, id))),
        calls: await context.calls(id),
      })),
    packs: () => readEach(allItems(packs.list), packs.get),
    runs: () => readEach(allItems(history.list), history.get),
    approvals: () => allItems(guard.approvals),
    grants: () => allItems(guard.grants),
    patterns: () => allItems(guard.patterns),
    keys: () => allItems(keysApi(run).list),
    async *texts() {
      const last = await read((view) => view.payloads.lastId());
      for (let first = 1; first <= last; first += PAGE_SIZE) {
        const ids = Array.from({ length: Math.min(PAGE_SIZE, last - first + 1) }, (_, at) => first + at);
        const textOf = await read((view) => view.payloads.get(ids));
        yield* ids.map((id) => ({ id, text: textOf(id) }));
      }
    },
    async *ledger() {
      for await (const line of await ledgerApi(run).export()) yield JSON.parse(line);
    },
  };
}
