import * as z from 'zod';
import {
  type Caller,
  type Live,
  lowestTrust,
  nameSchema,
  operationFactory,
  type Page,
  pageQueryShape,
  pageSchema,
  type RunOperation,
  splitLiveOptions,
  toPage,
} from '../base/index.ts';
import { openProjectFiles } from '../code/index.ts';
import { readParent, servedPackets } from '../context/index.ts';
import { damagedEntriesShape, damageShape, markingDamage, type WithDamagedEntries } from '../ledger/index.ts';
import { newestFirst } from '../store/index.ts';
import {
  type Approval,
  approvalSchema,
  approvalsOf,
  approve,
  deny,
  describeApproval,
  expireApprovals,
  openApproval,
} from './approvals.ts';
import { type ActionIntent, assess } from './assess.ts';
import { type Assessment, assessmentSchema } from './assessment-schema.ts';
import { authorize, type Decision, decisionSchema, type GuardServices } from './authorize.ts';
import {
  createGrant,
  describeGrant,
  expireGrants,
  type Grant,
  grantSchema,
  grantsOf,
  newGrantSchema,
  revokeGrant,
} from './grants.ts';
import { assertPassphrase, hasPassphrase, setPassphrase } from './passphrase.ts';
import { listPatterns, type Pattern, patternKindSchema, patternSchema, watchConfidence } from './patterns.ts';
import { type Action, actionSchema } from './risk/index.ts';

const operation = operationFactory<GuardServices>();

const byId = z.strictObject({ id: nameSchema });
const passphraseSchema = z.string().max(1000);

const intentSchema = z.strictObject({
  action: actionSchema,
  project: z.string().min(1, 'must not be empty').optional(),
  packetId: nameSchema.optional().describe('The packet that led to the action'),
});

/**
 * Builds the intent for an action. An agent's trust includes the packets that it was served, even if it names no
 * packet.
 */
async function intentOf(
  services: GuardServices,
  caller: Caller,
  { action, project, packetId }: z.output<typeof intentSchema>,
): Promise<ActionIntent> {
  const { ledger } = services;
  const trust = await ledger.read(caller.profile, async (view) =>
    lowestTrust([
      packetId ? (await readParent(view, packetId)).trust : 'owner',
      caller.role === 'agent' ? await servedPackets(view, caller).packetTrust() : 'owner',
    ]),
  );
  return {
    action,
    trust,
    files:
      project === undefined
        ? undefined
        : await openProjectFiles(services, await ledger.servicesOf(caller.profile), project),
  };
}

const assessOne = operation({
  name: 'guard.assess',
  summary: 'Rates an action. It runs nothing and records nothing.',
  role: 'agent',
  readOnly: true,
  input: intentSchema,
  output: assessmentSchema,
  async handle(services, caller, input) {
    const assessment = await assess(services, await intentOf(services, caller, input));
    const { redact } = await services.ledger.servicesOf(caller.profile);
    return { ...assessment, reasons: assessment.reasons.map((reason) => redact(reason).text) };
  },
});

const authorizeOne = operation({
  name: 'guard.authorize',
  summary: 'Decides on an action that the caller will carry out, and fails unless the action is allowed.',
  role: 'agent',
  input: intentSchema.extend({ confidence: z.number().min(0).max(1).optional() }),
  output: decisionSchema,
  async handle(services, caller, { confidence, ...input }, live) {
    const decisions: Decision[] = [];
    try {
      return await authorize(
        services,
        caller,
        { ...(await intentOf(services, caller, input)), confidence },
        live,
        (decision) => decisions.push(decision),
      );
    } finally {
      const action = decisions[0]?.action;
      if (action !== undefined && confidence !== undefined)
        await services.ledger.write(caller, (journal) => watchConfidence(journal, { action, runId: null }, confidence));
    }
  },
});

const grant = operation({
  name: 'guard.grant',
  summary: 'Allows a scope of actions for a time and a number of uses.',
  role: 'owner',
  input: newGrantSchema,
  output: grantSchema,
  async handle({ ledger }, caller, input) {
    if (input.level === 'verify') await assertPassphrase(ledger, caller, input.passphrase);
    return ledger.write(caller, (journal) => createGrant(journal, input));
  },
});

const grants = operation({
  name: 'guard.grants',
  summary: 'Lists grants, newest first.',
  role: 'system',
  readOnly: true,
  input: z.strictObject({ status: grantSchema.shape.status.optional(), ...pageQueryShape }),
  output: pageSchema(grantSchema),
  handle: ({ ledger }, caller, { status, limit, cursor }) =>
    ledger.write(caller, async (journal) => {
      await expireGrants(journal);
      const query = newestFirst(grantsOf(journal), { limit, cursor });
      const { items, nextCursor } = toPage(
        await (status ? query.where('status', '=', status) : query).execute(),
        limit,
      );
      return { items: items.map(describeGrant), nextCursor };
    }),
});

const revoke = operation({
  name: 'guard.revokeGrant',
  summary: 'Revokes a grant.',
  role: 'owner',
  input: byId,
  output: grantSchema,
  handle: ({ ledger }, caller, { id }) => ledger.write(caller, (journal) => revokeGrant(journal, id)),
});

const approvals = operation({
  name: 'guard.approvals',
  summary: 'Lists approvals, newest first.',
  role: 'system',
  readOnly: true,
  input: z.strictObject({
    status: approvalSchema.shape.status.optional(),
    id: nameSchema.optional().describe('Lists only this approval, without starting its pause'),
    ...pageQueryShape,
    ...damageShape,
  }),
  output: pageSchema(approvalSchema),
  handle: ({ ledger }, caller, { status, id, limit, cursor, markDamaged }) =>
    ledger.write(caller, async (journal) => {
      await expireApprovals(journal);
      const view = markingDamage(journal, { markDamaged });
      const query = newestFirst(id ? approvalsOf(journal).where('id', '=', id) : approvalsOf(journal), {
        limit,
        cursor,
      });
      const { items, nextCursor } = toPage(
        await (status ? query.where('status', '=', status) : query).execute(),
        limit,
      );
      return { items: await Promise.all(items.map((row) => describeApproval(view, row))), nextCursor };
    }),
});

const approval = operation({
  name: 'guard.approval',
  summary: 'Returns an approval. For an owner, this starts its pause.',
  role: 'system',
  readOnly: true,
  input: byId,
  output: approvalSchema,
  handle: ({ ledger }, caller, { id }) =>
    ledger.write(caller, async (journal) => describeApproval(journal, await openApproval(journal, id))),
});

const approveOne = operation({
  name: 'guard.approve',
  summary: 'Approves one action, for one use.',
  role: 'owner',
  input: byId.extend({ passphrase: passphraseSchema.optional() }),
  output: approvalSchema,
  handle: ({ ledger }, caller, { id, passphrase }) => approve(ledger, caller, id, passphrase),
});

const denyOne = operation({
  name: 'guard.deny',
  summary: 'Denies an action that is waiting for approval.',
  role: 'owner',
  input: byId,
  output: approvalSchema,
  handle: ({ ledger }, caller, { id }) => deny(ledger, caller, id),
});

const passphraseState = z.object({ isSet: z.boolean() });

const changePassphrase = operation({
  name: 'guard.setPassphrase',
  summary: 'Sets the passphrase for the level verify. Changing it requires the current one.',
  role: 'owner',
  input: z.strictObject({
    passphrase: passphraseSchema.min(8, 'must have at least 8 characters'),
    current: passphraseSchema.optional(),
  }),
  output: passphraseState,
  handle: ({ ledger }, caller, { passphrase, current }) =>
    setPassphrase(ledger, caller, passphrase, current).then(() => ({ isSet: true })),
});

const passphrase = operation({
  name: 'guard.passphrase',
  summary: 'Reports whether a passphrase is set.',
  role: 'owner',
  input: z.strictObject({}),
  output: passphraseState,
  handle: async ({ ledger }, { profile }) => ({ isSet: await hasPassphrase(ledger, profile) }),
});

const patterns = operation({
  name: 'guard.patterns',
  summary: 'Lists the patterns that were observed, newest first.',
  role: 'system',
  readOnly: true,
  input: z.strictObject({ kind: patternKindSchema.optional(), ...pageQueryShape, ...damageShape }),
  output: pageSchema(patternSchema).extend(damagedEntriesShape),
  handle: ({ ledger }, { profile }, { markDamaged, ...filter }) =>
    ledger.read(profile, (view) => listPatterns(markingDamage(view, { markDamaged }), filter)),
});

/** Rates commands, file writes and tool calls, and manages the approvals and grants that allow them. */
export interface GuardApi {
  /**
   * Rates the risk of an action. Nothing is run or recorded.
   *
   * @example
   * const { level, reasons } = await client.guard.assess({ kind: 'shell', command: 'git push --force' });
   */
  assess(action: Action, options?: Omit<z.input<typeof intentSchema>, 'action'>): Promise<Assessment>;
  /**
   * Asks for permission for an action that you carry out yourself. Fails with `approval_required`, `forbidden` or
   * `blocked` unless it is allowed.
   *
   * @example
   * await client.guard.authorize({ kind: 'file', operation: 'read', path: 'src/cookie.ts' }, { project: '.' });
   */
  authorize(action: Action, options?: Omit<z.input<typeof authorizeOne.input>, 'action'> & Live): Promise<Decision>;
  /**
   * Allows a scope of actions. By default a grant covers the level `confirm`, for 300 seconds and one use.
   *
   * @example
   * const { id } = await client.guard.grant({ scope: 'op:shell', seconds: 600, uses: 5 });
   */
  grant(input: z.input<typeof newGrantSchema>): Promise<Grant>;
  /**
   * Lists grants, newest first. `limit` defaults to 50.
   *
   * @example
   * const { items } = await client.guard.grants({ status: 'active' });
   */
  grants(filter?: z.input<typeof grants.input>): Promise<Page<Grant>>;
  /**
   * Revokes a grant. A grant that is no longer active is returned unchanged.
   *
   * @example
   * const { id } = await client.guard.grant({ scope: 'op:shell' });
   * await client.guard.revokeGrant(id);
   */
  revokeGrant(id: string): Promise<Grant>;
  /**
   * Lists approvals, newest first. `limit` defaults to 50.
   *
   * @example
   * const { items } = await client.guard.approvals({ status: 'pending' });
   */
  approvals(filter?: z.input<typeof approvals.input>): Promise<Page<Approval>>;
  /**
   * Returns an approval. If the caller is an owner, this starts the pause that must pass before a risky action can be
   * approved. `id` may be `last`, which `approve` and `deny` do not accept.
   *
   * @example
   * const { description, pauseSeconds } = await client.guard.approval('last');
   */
  approval(id: string): Promise<Approval>;
  /**
   * Approves one action, for one use. The level `verify` needs the passphrase.
   *
   * @example
   * const { id, description } = await client.guard.approval('last');
   * // Show the description to a person, and continue if they agree.
   * await client.guard.approve(id);
   */
  approve(id: string, options?: { passphrase?: string | undefined }): Promise<Approval>;
  /**
   * Denies a pending action, or withdraws an approval that has not been used.
   *
   * @example
   * const { items } = await client.guard.approvals({ status: 'pending' });
   * for (const { id } of items) await client.guard.deny(id);
   */
  deny(id: string): Promise<Approval>;
  /**
   * Reports whether a passphrase is set.
   *
   * @example
   * const { isSet } = await client.guard.passphrase();
   */
  passphrase(): Promise<{ isSet: boolean }>;
  /**
   * Sets the passphrase for the level `verify`. It needs at least 8 characters, and changing it requires the `current`
   * one.
   *
   * @example
   * await client.guard.setPassphrase(process.env.APPROVAL_PASSPHRASE ?? '');
   */
  setPassphrase(passphrase: string, options?: { current?: string | undefined }): Promise<{ isSet: boolean }>;
  /**
   * Lists the patterns that the guard observed, such as repeated low confidence, newest first. `limit` defaults to 50.
   *
   * @example
   * const { items } = await client.guard.patterns({ kind: 'low_confidence' });
   */
  patterns(filter?: z.input<typeof patterns.input>): Promise<WithDamagedEntries<Page<Pattern>>>;
}

export const guardApi = (run: RunOperation<GuardServices>): GuardApi => ({
  assess: (action, options) => run(assessOne, { ...options, action }),
  authorize: (action, options) => run(authorizeOne, ...splitLiveOptions({ ...options, action })),
  grant: (input) => run(grant, input),
  grants: (filter = {}) => run(grants, filter),
  revokeGrant: (id) => run(revoke, { id }),
  approvals: (filter = {}) => run(approvals, filter),
  approval: (id) => run(approval, { id }),
  approve: (id, options) => run(approveOne, { ...options, id }),
  deny: (id) => run(denyOne, { id }),
  passphrase: () => run(passphrase, {}),
  setPassphrase: (text, options) => run(changePassphrase, { ...options, passphrase: text }),
  patterns: (filter = {}) => run(patterns, filter),
});

export const GUARD_OPERATIONS = [
  assessOne,
  authorizeOne,
  grant,
  grants,
  revoke,
  approvals,
  approval,
  approveOne,
  denyOne,
  changePassphrase,
  passphrase,
  patterns,
];
