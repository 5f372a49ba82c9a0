import type * as z from 'zod';
import type { Page, RunOperation } from '../base/index.ts';
import type { Commit, CommitSummary } from './commits/commit.ts';
import type { Draft } from './commits/drafts.ts';
import type { MemoryEdit } from './edits.ts';
import type { MemoryItem } from './model.ts';
import * as operations from './operations.ts';
import type { Blame, MemoryBlock, MemoryMatch } from './reading.ts';
import type { ImportResult } from './transfer/import.ts';

/** A point in the history of memory: a commit's id, or a time. */
type Point = string | Date;

/**
 * Reads and changes memory. A block is in every packet, and an item is retrieved when it is relevant. Memory changes
 * only by commits. An id may also be given as a unique prefix.
 */
export interface MemoryApi {
  /**
   * Applies edits as one commit, so that either all of them apply or none does. Check `status`, because an agent's
   * commit usually waits for review.
   *
   * @example
   * const { status } = await client.memory.commit({
   *   message: 'Note the package manager',
   *   edits: [{ op: 'insert', content: 'The team uses pnpm', key: 'package-manager' }],
   * });
   */
  commit(input: { message?: string; edits: readonly MemoryEdit[] }): Promise<Commit>;
  /**
   * Opens a draft, which collects edits over several calls. Its edits survive a restart, and do not affect memory until
   * `finish`.
   *
   * @example
   * const draft = await client.memory.begin({ message: 'Onboarding answers' });
   */
  begin(input?: { message?: string }): Promise<Draft>;
  /**
   * Adds edits to a draft.
   *
   * @example
   * const draft = await client.memory.begin();
   * await client.memory.stage(draft.id, [{ op: 'insert', content: 'The user is vegetarian' }]);
   */
  stage(id: string, edits: readonly MemoryEdit[]): Promise<Draft>;
  /**
   * Applies a draft's edits as one commit. Check `status`, as for `commit`.
   *
   * @example
   * const draft = await client.memory.begin();
   * await client.memory.stage(draft.id, [{ op: 'insert', content: 'The user is vegetarian' }]);
   * const { status } = await client.memory.finish(draft.id);
   */
  finish(id: string): Promise<Commit>;
  /**
   * Discards a draft and its edits.
   *
   * @example
   * const draft = await client.memory.begin();
   * await client.memory.cancel(draft.id);
   */
  cancel(id: string): Promise<Draft>;
  /**
   * Lists open drafts. An owner gets all of them, and other callers get their own.
   *
   * @example
   * const drafts = await client.memory.drafts();
   */
  drafts(): Promise<Draft[]>;
  /**
   * Applies a commit that is waiting for review, exactly as it was proposed. Only an owner may do this.
   *
   * @example
   * const [waiting] = (await client.memory.log({ status: 'quarantined' })).items;
   * if (waiting) await client.memory.promote(waiting.id);
   */
  promote(id: string): Promise<Commit>;
  /**
   * Rejects a commit that is waiting for review. Only an owner may do this.
   *
   * @example
   * const [waiting] = (await client.memory.log({ status: 'quarantined' })).items;
   * if (waiting) await client.memory.reject(waiting.id);
   */
  reject(id: string): Promise<Commit>;
  /**
   * Undoes one commit by making a new one, and keeps later commits. With `dryRun`, it only returns the commit that it
   * would make.
   *
   * @example
   * const { id } = await client.memory.commit({ edits: [{ op: 'insert', content: 'The team uses yarn' }] });
   * await client.memory.rollback(id);
   */
  rollback(id: string, options?: { dryRun?: boolean }): Promise<Commit>;
  /**
   * Restores all memory to its state at a commit or a time, by making a new commit. With `dryRun`, it only returns the
   * commit that it would make.
   *
   * @example
   * const yesterday = new Date(Date.now() - 24 * 60 * 60 * 1000);
   * const preview = await client.memory.restore({ to: yesterday, dryRun: true });
   */
  restore(options: { to: Point; dryRun?: boolean }): Promise<Commit>;
  /**
   * Lists commits, newest first. `status` defaults to `committed`, and `quarantined` lists those that wait for review.
   * `limit` defaults to 50.
   *
   * @example
   * const { items } = await client.memory.log({ status: 'quarantined' });
   */
  log(filter?: z.input<typeof operations.log.input>): Promise<Page<CommitSummary>>;
  /**
   * Returns a commit with its diff.
   *
   * @example
   * const [latest] = (await client.memory.log({ limit: 1 })).items;
   * if (latest) console.log(await client.memory.show(latest.id));
   */
  show(id: string): Promise<Commit>;
  /**
   * Shows which commit wrote each line of a block or an item, and lists its versions. `target` is a block's name or an
   * item's id.
   *
   * @example
   * const { lines, history } = await client.memory.blame('human');
   */
  blame(target: string): Promise<Blame>;
  /**
   * Returns one block. By default it returns the current content; `asOf` selects an earlier commit or time.
   *
   * @example
   * const { content } = await client.memory.block('human');
   */
  block(name: string, options?: { asOf?: Point }): Promise<MemoryBlock>;
  /**
   * Returns every block, in the order in which they appear in a packet. By default it returns the current content;
   * `asOf` selects an earlier commit or time.
   *
   * @example
   * for (const { name, content } of await client.memory.blocks()) console.log(name, content);
   */
  blocks(options?: { asOf?: Point }): Promise<MemoryBlock[]>;
  /**
   * Returns one item. By default it returns the current version; `asOf` selects an earlier commit or time.
   *
   * @example
   * const [match] = await client.memory.search('lives in Porto');
   * if (match) console.log((await client.memory.item(match.id)).provenance);
   */
  item(id: string, options?: { asOf?: Point }): Promise<MemoryItem>;
  /**
   * Lists the profile's own items, most recently written first. `limit` defaults to 50.
   *
   * @example
   * const { items, nextCursor } = await client.memory.items({ tier: 'archival' });
   */
  items(filter?: z.input<typeof operations.items.input>): Promise<Page<MemoryItem>>;
  /**
   * Finds the items that best match a query. By default it returns up to 10, and leaves out superseded, expired and
   * low-confidence items.
   *
   * @example
   * const matches = await client.memory.search('Where does the user live?', { limit: 3 });
   */
  search(query: string, filter?: Omit<z.input<typeof operations.search.input>, 'query'>): Promise<MemoryMatch[]>;
  /**
   * Fills the block `human` from the text of a USER.md file, if that text has changed.
   *
   * @example
   * await client.memory.init('Name: Ana\nPrefers short answers with code examples.');
   */
  init(content: string): Promise<Commit>;
  /**
   * Returns all memory, with its history, as JSON Lines that `import` accepts.
   *
   * @example
   * import { writeFile } from 'node:fs/promises';
   *
   * await writeFile('memory.jsonl', await client.memory.export());
   */
  export(): Promise<string>;
  /**
   * Imports Docket's export, Markdown notes, a mem0 export or the MCP memory server's file. By default the format is
   * detected. Entries that are already in memory are skipped.
   *
   * @example
   * const notes = '- Releases go out on Tuesdays\n- The staging database is reset nightly';
   * const { commits, skipped } = await client.memory.import(notes, { format: 'markdown' });
   */
  import(text: string, options?: Omit<z.input<typeof operations.importAll.input>, 'text'>): Promise<ImportResult>;
}

export const memoryApi = (run: RunOperation<operations.Services>): MemoryApi => ({
  commit: (input) => run(operations.commit, input),
  begin: (input = {}) => run(operations.begin, input),
  stage: (id, edits) => run(operations.stage, { id, edits }),
  finish: (id) => run(operations.finish, { id }),
  cancel: (id) => run(operations.cancel, { id }),
  drafts: () => run(operations.listDrafts, {}),
  promote: (id) => run(operations.promote, { id }),
  reject: (id) => run(operations.reject, { id }),
  rollback: (id, options) => run(operations.rollback, { ...options, id }),
  restore: (options) => run(operations.restore, options),
  log: (filter = {}) => run(operations.log, filter),
  show: (id) => run(operations.show, { id }),
  blame: (target) => run(operations.blame, { target }),
  block: (name, options) => run(operations.block, { ...options, name }),
  blocks: (options = {}) => run(operations.blocks, options),
  item: (id, options) => run(operations.item, { ...options, id }),
  items: (filter = {}) => run(operations.items, filter),
  search: (query, filter) => run(operations.search, { ...filter, query }),
  init: (content) => run(operations.init, { content }),
  export: () => run(operations.exportAll, {}),
  import: (text, options) => run(operations.importAll, { ...options, text }),
});
