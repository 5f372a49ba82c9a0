import type * as z from 'zod';
import type { Page, RunOperation } from '../base/index.ts';
import type { PackComparison } from './compare.ts';
import * as operations from './operations.ts';
import type { ExportedPack, Pack, PackSummary } from './pack-store.ts';
import type { PackServices } from './services.ts';

/** Reads context packs. Each method accepts the start of a pack's id or hash, or `last`. */
export interface PacksApi {
  /** Returns a pack with its whole document. */
  get(id: string): Promise<Pack>;
  /** Lists packs without their documents, newest first. */
  list(filter?: z.input<typeof operations.packs.input>): Promise<Page<PackSummary>>;
  /** Compares the messages, sources and packets of two packs. */
  diff(from: string, to: string): Promise<PackComparison>;
}

/** The method of `client.sessions` that creates packs. */
export interface SessionExportApi {
  /** Exports a session, or a part of it, as a context pack. If an identical pack exists, that pack is returned. */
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
