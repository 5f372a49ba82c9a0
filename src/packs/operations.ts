import * as z from 'zod';
import { nameSchema, operationFactory, pageQueryShape, pageSchema, periodShape } from '../base/index.ts';
import { sessionRow } from '../sessions/index.ts';
import { comparePacks, packComparisonSchema } from './compare.ts';
import { exportedPackSchema, exportSession, listPacks, packSchema, packSummarySchema, readPack } from './pack-store.ts';
import type { PackServices } from './services.ts';

const operation = operationFactory<PackServices>();

export const exportPack = operation({
  name: 'sessions.export',
  summary: 'Exports a session as a context pack. If an identical pack exists, that pack is returned.',
  role: 'agent',
  reveals: true,
  input: z.strictObject({
    id: nameSchema,
    ...periodShape,
    last: z.int().positive().optional().describe('Limits the pack to this many of the latest messages'),
  }),
  output: exportedPackSchema,
  async handle({ ledger, outbox }, caller, { id, ...extent }) {
    const pack = await ledger.write(caller, async (journal) =>
      ledger.store.dialect.withSmallCache(journal.db, async () =>
        exportSession(journal, outbox, await sessionRow(journal, id), extent, caller.role),
      ),
    );
    outbox.nudge();
    return pack;
  },
});

export const getPack = operation({
  name: 'packs.get',
  summary: 'Returns a context pack, given its id or its hash.',
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: z.strictObject({ id: nameSchema }),
  output: packSchema,
  handle: ({ ledger }, caller, { id }) => ledger.read(caller.profile, (view) => readPack(view, caller.role, id)),
});

export const packs = operation({
  name: 'packs.list',
  summary: 'Lists context packs, newest first.',
  role: 'agent',
  readOnly: true,
  input: z.strictObject({
    sessionId: nameSchema.optional(),
    hash: z
      .string()
      .toLowerCase()
      .regex(/^[0-9a-f]{1,64}$/, 'must be the start of a hash')
      .optional(),
    ...periodShape,
    ...pageQueryShape,
  }),
  output: pageSchema(packSummarySchema),
  handle: ({ ledger }, { profile }, { sessionId, ...filter }) =>
    ledger.read(profile, async (view) =>
      listPacks(view, { ...filter, sessionId: sessionId && (await sessionRow(view, sessionId)).id }),
    ),
});

export const diffPacks = operation({
  name: 'packs.diff',
  summary: 'Compares two context packs.',
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: z.strictObject({ from: nameSchema, to: nameSchema }),
  output: packComparisonSchema,
  handle: ({ ledger }, { profile, role }, { from, to }) =>
    ledger.read(profile, async (view) =>
      comparePacks((await readPack(view, role, from)).document, (await readPack(view, role, to)).document),
    ),
});

export const PACK_OPERATIONS = [exportPack, getPack, packs, diffPacks];
