import type * as z from 'zod';
import type { Page, RunOperation } from '../base/index.ts';
import type { PackComparison } from './compare.ts';
import * as operations from './operations.ts';
import type { ExportedPack, Pack, PackSummary } from './pack-store.ts';
import type { PackServices } from './services.ts';

/**
 * Reads context packs, which are immutable, verifiable exports of sessions. A pack may be named by the start of its id
 * or hash, or as `last`.
 */
export interface PacksApi {
  /**
   * Returns a pack with its whole document.
   *
   * @example
   * const { document } = await client.packs.get('last');
   */
  get(id: string): Promise<Pack>;
  /**
   * Lists packs without their documents, newest first. `limit` defaults to 50.
   *
   * @example
   * const { items } = await client.packs.list({ sessionId: 'last' });
   */
  list(filter?: z.input<typeof operations.packs.input>): Promise<Page<PackSummary>>;
  /**
   * Compares the messages, sources and packets of two packs.
   *
   * @example
   * const before = await client.sessions.export('last');
   * await client.sessions.append('last', [{ role: 'user', content: 'One more question.' }]);
   * const after = await client.sessions.export('last');
   * const comparison = await client.packs.diff(before.id, after.id);
   */
  diff(from: string, to: string): Promise<PackComparison>;
}

/** The method of `client.sessions` that creates packs. */
export interface SessionExportApi {
  /**
   * Exports a session as a context pack. By default the pack has the whole session; `since`, `until` and `last` select
   * a part. If an identical pack exists, that pack is returned.
   *
   * @example
   * const { id, document } = await client.sessions.export('last');
   */
  export(id: string, part?: Omit<z.input<typeof operations.exportPack.input>, 'id'>): Promise<ExportedPack>;
}

export const packsApi = (run: RunOperation<PackServices>): PacksApi => ({
  get: (id) => run(operations.getPack, { id }),
  list: (filter = {}) => run(operations.packs, filter),
  diff: (from, to) => run(operations.diffPacks, { from, to }),
});

export const sessionExportApi = (run: RunOperation<PackServices>): SessionExportApi => ({
  export: (id, part) => run(operations.exportPack, { ...part, id }),
});
