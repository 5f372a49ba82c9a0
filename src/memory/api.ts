import type * as z from 'zod';
import type { Page, RunOperation } from '../base/index.ts';
import type { Commit, CommitSummary } from './commits/commit.ts';
import type { Draft } from './commits/drafts.ts';
import type { MemoryEdit } from './edits.ts';
import type { MemoryItem } from './model.ts';
import * as operations from './operations.ts';
import type { Blame, MemoryBlock, MemoryMatch } from './reading.ts';
import type { ImportResult } from './transfer/import.ts';

/** A commit's id, or a time. */
type Point = string | Date;

/** Wherever an id is asked for, a unique prefix of it does as well. */
export interface MemoryApi {
  /** All edits apply, or none. Check `status`: an agent's commit usually waits for review. */
  commit(input: { message?: string; edits: readonly MemoryEdit[] }): Promise<Commit>;
  /** Opens a draft. What is staged in it survives a restart, and is seen by nobody until `finish`. */
  begin(input?: { message?: string }): Promise<Draft>;
  stage(id: string, edits: readonly MemoryEdit[]): Promise<Draft>;
  finish(id: string): Promise<Commit>;
  cancel(id: string): Promise<Draft>;
  drafts(): Promise<Draft[]>;
  promote(id: string): Promise<Commit>;
  reject(id: string): Promise<Commit>;
  /** With `dryRun`, gives the commit that it would make. */
  rollback(id: string, options?: { dryRun?: boolean }): Promise<Commit>;
  restore(options: { to: Point; dryRun?: boolean }): Promise<Commit>;
  /** `status: 'quarantined'` gives the queue for review. */
  log(filter?: z.input<typeof operations.log.input>): Promise<Page<CommitSummary>>;
  show(id: string): Promise<Commit>;
  /** Takes a block's name or an item's id. */
  blame(target: string): Promise<Blame>;
  block(name: string, options?: { asOf?: Point }): Promise<MemoryBlock>;
  blocks(options?: { asOf?: Point }): Promise<MemoryBlock[]>;
  item(id: string, options?: { asOf?: Point }): Promise<MemoryItem>;
  items(filter?: z.input<typeof operations.items.input>): Promise<Page<MemoryItem>>;
  search(query: string, filter?: Omit<z.input<typeof operations.search.input>, 'query'>): Promise<MemoryMatch[]>;
  /** Takes the text of a USER.md. */
  init(content: string): Promise<Commit>;
  export(): Promise<string>;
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
