import * as z from 'zod';
import { nameSchema, operationsOver, pageQueryShape, pageSchema, periodShape } from '../../base/index.ts';
import type { Services } from '../services.ts';
import { sessionRow } from '../session-store.ts';
import { comparePacks, packComparisonSchema } from './compare.ts';
import { listPacks, packSchema, packSummarySchema, readPack } from './pack-store.ts';

const operation = operationsOver<Services>();

export const getPack = operation({
  name: 'packs.get',
  summary: 'Gives a context pack, by its id or its hash.',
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

export const PACK_OPERATIONS = [getPack, packs, diffPacks];
