import * as z from 'zod';
import { type Config, nameSchema, operationFactory, pageQueryShape, pageSchema } from '../base/index.ts';
import { damageShape, type Ledger, markingDamage } from '../ledger/index.ts';
import type { Semantic } from '../search/index.ts';
import { commitSchema, commitSummarySchema } from './commits/commit.ts';
import * as drafts from './commits/drafts.ts';
import { logOf, showCommit } from './commits/log.ts';
import { planEdits } from './commits/plan-edits.ts';
import * as quarantine from './commits/quarantine.ts';
import { prefetchForCommit } from './commits/read-ahead.ts';
import { submit } from './commits/submit.ts';
import { planRestore, planRollback } from './commits/undo.ts';
import { editsSchema, messageSchema, namespaceSchema } from './edits.ts';
import { valueFilterShape } from './item-filter.ts';
import { itemSchema, tierSchema } from './model.ts';
import * as reading from './reading.ts';
import { searchItems } from './search-items.ts';
import { blockAmong } from './settings.ts';
import { exportMemory } from './transfer/docket-format.ts';
import { formatSchema, importMemory, importResultSchema } from './transfer/import.ts';
import { initFromUserFile } from './transfer/user-file.ts';

export interface Services {
  config: Config;
  ledger: Ledger;
  semantic: Semantic | undefined;
}

const operation = operationFactory<Services>();

const byId = z.strictObject({ id: nameSchema });
const point = z.union([nameSchema, z.date()], "must be a commit's id or a time");
const dryRun = z.boolean().default(false);
const itemFilterShape = { tier: tierSchema.optional(), namespace: namespaceSchema.optional(), ...valueFilterShape };

export const commit = operation({
  name: 'memory.commit',
  summary: 'Applies edits as one commit, or holds them for review.',
  role: 'agent',
  input: z.strictObject({ message: messageSchema.default(''), edits: editsSchema }),
  output: commitSchema,
  handle: ({ ledger, config }, caller, input) =>
    ledger.write(
      caller,
      async (journal) => submit(journal, config, await planEdits(journal, config, input)),
      prefetchForCommit(config, caller, input.message, input.edits),
    ),
});

export const begin = operation({
  name: 'memory.begin',
  summary: 'Opens a draft, to stage edits over several calls.',
  role: 'agent',
  input: z.strictObject({ message: messageSchema.default('') }),
  output: drafts.draftSchema,
  handle: ({ ledger }, caller, { message }) => ledger.write(caller, (journal) => drafts.begin(journal, message)),
});

export const stage = operation({
  name: 'memory.stage',
  summary: 'Adds edits to a draft.',
  role: 'agent',
  input: byId.extend({ edits: editsSchema }),
  output: drafts.draftSchema,
  handle: ({ ledger, config }, caller, { id, edits }) =>
    ledger.write(caller, (journal) => drafts.stage(journal, config, id, edits)),
});

export const finish = operation({
  name: 'memory.finish',
  summary: "Commits a draft's edits.",
  role: 'agent',
  input: byId,
  output: commitSchema,
  handle: ({ ledger, config }, caller, { id }) => ledger.write(caller, (journal) => drafts.finish(journal, config, id)),
});

export const cancel = operation({
  name: 'memory.cancel',
  summary: 'Discards a draft.',
  role: 'agent',
  input: byId,
  output: drafts.draftSchema,
  handle: ({ ledger }, caller, { id }) => ledger.write(caller, (journal) => drafts.cancel(journal, id)),
});

export const listDrafts = operation({
  name: 'memory.drafts',
  summary: "Lists open drafts: for an owner all, and otherwise the caller's.",
  role: 'agent',
  readOnly: true,
  input: z.strictObject({}),
  output: z.array(drafts.draftSchema),
  handle: ({ ledger }, { profile, role, actor }) =>
    ledger.read(profile, (view) => drafts.listDrafts(view, role === 'owner' ? undefined : actor)),
});

export const promote = operation({
  name: 'memory.promote',
  summary: 'Applies a quarantined commit exactly as it was proposed.',
  role: 'owner',
  input: byId,
  output: commitSchema,
  handle: ({ ledger, config }, caller, { id }) =>
    ledger.write(caller, (journal) => quarantine.promote(journal, config, id)),
});

export const reject = operation({
  name: 'memory.reject',
  summary: 'Rejects a quarantined commit.',
  role: 'owner',
  input: byId,
  output: commitSchema,
  handle: ({ ledger }, caller, { id }) => ledger.write(caller, (journal) => quarantine.reject(journal, id)),
});

export const rollback = operation({
  name: 'memory.rollback',
  summary: 'Undoes one commit with a new one, and keeps later ones.',
  role: 'owner',
  input: byId.extend({ dryRun }),
  output: commitSchema,
  handle: ({ ledger, config }, caller, input) =>
    ledger.write(caller, async (journal) => submit(journal, config, await planRollback(journal, input.id), input)),
});

export const restore = operation({
  name: 'memory.restore',
  summary: 'Restores all memory as of a commit or a time, with a new commit.',
  role: 'owner',
  input: z.strictObject({ to: point, dryRun }),
  output: commitSchema,
  handle: ({ ledger, config }, caller, input) =>
    ledger.write(caller, async (journal) => submit(journal, config, await planRestore(journal, input.to), input)),
});

export const log = operation({
  name: 'memory.log',
  summary: 'Lists commits, newest first.',
  role: 'agent',
  readOnly: true,
  input: z.strictObject({
    status: z.enum(['committed', 'quarantined', 'rejected']).default('committed'),
    target: nameSchema.optional(),
    ...pageQueryShape,
    ...damageShape,
  }),
  output: pageSchema(commitSummarySchema),
  handle: ({ ledger, config }, caller, { target, ...filter }) =>
    ledger.read(caller.profile, async (view) =>
      logOf(markingDamage(view, filter), caller, {
        ...filter,
        target: target && (await reading.resolveTarget(view, config, target, { proposed: true })),
      }),
    ),
});

export const show = operation({
  name: 'memory.show',
  summary: 'Returns a commit with its diff.',
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: byId,
  output: commitSchema,
  handle: ({ ledger }, caller, { id }) => ledger.read(caller.profile, (view) => showCommit(view, caller, id)),
});

export const blame = operation({
  name: 'memory.blame',
  summary: 'Shows which commit wrote each line of a block or an item, and lists its versions.',
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: z.strictObject({ target: nameSchema }),
  output: reading.blameSchema,
  handle: ({ ledger, config }, { profile }, { target }) =>
    ledger.read(profile, async (view) => reading.blame(view, await reading.resolveTarget(view, config, target))),
});

export const blocks = operation({
  name: 'memory.blocks',
  summary: 'Returns every block, in the order of a packet.',
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: z.strictObject({ asOf: point.optional(), ...damageShape }),
  output: z.array(reading.blockSchema),
  handle: ({ ledger, config }, { profile }, input) => reading.readBlocks(ledger, config, profile, input),
});

export const block = operation({
  name: 'memory.block',
  summary: 'Returns one block.',
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: z.strictObject({ name: nameSchema, asOf: point.optional() }),
  output: reading.blockSchema,
  handle: async ({ ledger, config }, { profile }, { name, asOf }) =>
    blockAmong(await reading.readBlocks(ledger, config, profile, { asOf }), name),
});

export const item = operation({
  name: 'memory.item',
  summary: 'Returns one item.',
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: byId.extend({ asOf: point.optional() }),
  output: itemSchema,
  handle: ({ ledger, config }, { profile }, { id, asOf }) => reading.readItem(ledger, config, profile, id, asOf),
});

export const items = operation({
  name: 'memory.items',
  summary: "Lists the profile's own items, the last written first.",
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: z.strictObject({ ...itemFilterShape, asOf: point.optional(), ...pageQueryShape, ...damageShape }),
  output: pageSchema(itemSchema),
  handle: ({ ledger }, { profile }, filter) =>
    ledger.read(profile, (view) => reading.listItems(markingDamage(view, filter), filter)),
});

export const search = operation({
  name: 'memory.search',
  summary: 'Finds the items that match any text best.',
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: z.strictObject({
    query: z.string(),
    ...itemFilterShape,
    past: z.boolean().optional().describe('Also the facts that the matches have superseded, each with its validUntil'),
    unfit: z.boolean().optional().describe('Also expired and low-confidence items, which get into no packet'),
    limit: z.int().min(1).max(1000).default(10),
    ...damageShape,
  }),
  output: z.array(reading.matchSchema),
  handle: (services, caller, { query, ...filter }) => searchItems(services, caller, query, filter),
});

export const init = operation({
  name: 'memory.init',
  summary: 'Fills the block human from the text of a USER.md, if that text has changed.',
  role: 'owner',
  input: z.strictObject({ content: z.string() }),
  output: commitSchema,
  handle: ({ ledger, config }, caller, { content }) =>
    ledger.write(caller, (journal) => initFromUserFile(journal, config, content)),
});

export const exportAll = operation({
  name: 'memory.export',
  summary: 'Returns all memory, with its history, as JSON Lines.',
  role: 'owner',
  readOnly: true,
  input: z.strictObject({}),
  output: z.string(),
  handle: ({ ledger }, { profile }) => ledger.read(profile, exportMemory),
});

export const importAll = operation({
  name: 'memory.import',
  summary: "Imports Docket's export, Markdown notes, mem0's export or the MCP memory server's file.",
  role: 'owner',
  input: z.strictObject({
    text: z.string(),
    format: formatSchema.optional(),
    name: z.string().default('import').describe('The name of the text in error messages'),
    user: z.string().optional().describe('For a mem0 export, the user whose memories are imported'),
  }),
  output: importResultSchema,
  handle: ({ ledger, config }, caller, { text, ...options }) =>
    ledger.write(caller, (journal) => importMemory(journal, config, text, options)),
});

export const MEMORY_OPERATIONS = [
  commit,
  begin,
  stage,
  finish,
  cancel,
  listDrafts,
  promote,
  reject,
  rollback,
  restore,
  log,
  show,
  blame,
  blocks,
  block,
  item,
  items,
  search,
  init,
  exportAll,
  importAll,
];
