import * as z from 'zod';
import { type Caller, canonicalJson, DocketError, firstLine, hmac, type Live, newId, shortId } from '../base/index.ts';
import { attach, type Journal, type Ledger } from '../ledger/index.ts';
import {
  approve,
  deny,
  describeApproval,
  findDenial,
  openApproval,
  type RatedAction,
  requestApproval,
  useApproval,
} from './approvals.ts';
import { type ActionIntent, assess, type GuardEnvironment, operationsOf, rankOf, toolOf } from './assess.ts';
import { type Assessment, assessmentSchema } from './assessment-schema.ts';
import { useGrant } from './grants.ts';
import { recordPattern, watchForRetry } from './patterns.ts';

export interface GuardServices extends GuardEnvironment {
  ledger: Ledger;
}

export interface AuthorizationRequest extends ActionIntent {
  /** What a person needs to see besides the action to know what will happen, such as a diff. */
  preview?: string | undefined;
  /** Any other text that an approval must be bound to, such as a file's whole content. */
  exactly?: string | undefined;
  confidence?: number | undefined;
  runId?: string | undefined;
  /** The approvals that the run asked for before it was resumed. An action that was denied there is not queued again. */
  earlierApprovals?: readonly string[] | undefined;
  /** The action's rating, if the caller already has it. */
  assessment?: Assessment | undefined;
  /** Set if a coding agent asks its user itself, so that a decision to wait creates no approval in Docket. */
  isAskedByAgent?: boolean | undefined;
}

export const decisionSchema = assessmentSchema.extend({
  id: z.string(),
  action: z.string().describe('A short form of the action'),
  outcome: z.enum(['allowed', 'waiting', 'refused']),
  basis: z.enum(['level', 'approval', 'grant', 'unenforced']),
  approvalId: z.string().nullable(),
  grantId: z.string().nullable(),
});
export type Decision = z.infer<typeof decisionSchema>;

type Ruling = Pick<Decision, 'outcome' | 'basis'> & Partial<Pick<Decision, 'approvalId' | 'grantId'>>;

export const MAX_ACTION_LENGTH = 300;
export const DECIDED = 'guard.decided';

/**
 * Decides on an action and records the decision on the ledger. Throws unless the action is allowed. `onDecision` is
 * called with every decision.
 */
export async function authorize(
  services: GuardServices,
  caller: Caller,
  request: AuthorizationRequest,
  live: Live,
  onDecision?: (decision: Decision) => void,
): Promise<Decision> {
  const { ledger } = services;
  const rated = await ratedActionOf(services, caller, request);
  const decide = async (rule: (journal: Journal) => Promise<Ruling>) => {
    const decision = await ledger.write(caller, async (journal) => record(journal, rated, await rule(journal)));
    onDecision?.(decision);
    return decision;
  };
  const ruling = (journal: Journal) => ruleOn(journal, services, request, rated, live.grantSecret);

  let decision = await decide(async (journal) => {
    await watchForRetry(journal, rated);
    return ruling(journal);
  });
  const { approvalId } = decision;
  if (decision.outcome === 'waiting' && approvalId && live.confirm && caller.role === 'owner') {
    const answer = await live.confirm(
      await ledger.write(caller, async (journal) => describeApproval(journal, await openApproval(journal, approvalId))),
    );
    if (live.signal?.aborted) throw new DocketError('cancelled', 'It was cancelled');
    if (answer) await approve(ledger, caller, approvalId, answer === true ? undefined : answer.passphrase);
    else await deny(ledger, caller, approvalId);
    decision = await decide(answer ? ruling : async () => ({ outcome: 'refused', basis: 'approval', approvalId }));
  }
  if (decision.outcome === 'allowed') return decision;
  throw refusalOf(decision, request);
}

async function ruleOn(
  journal: Journal,
  { config }: GuardServices,
  request: AuthorizationRequest,
  rated: RatedAction,
  grantSecret: string | undefined,
): Promise<Ruling> {
  const { level } = rated;
  if (level === 'block') return { outcome: 'refused', basis: 'level' };
  if (rankOf(level) < rankOf('confirm')) return { outcome: 'allowed', basis: 'level' };
  if (!config.guard.enforce) return { outcome: 'allowed', basis: 'unenforced' };
  const approvalId = await useApproval(journal, rated);
  if (approvalId) return { outcome: 'allowed', basis: 'approval', approvalId };
  const grantId = await useGrant(journal, request, level, grantSecret);
  if (grantId) return { outcome: 'allowed', basis: 'grant', grantId };
  const deniedId = await findDenial(journal, rated, request.earlierApprovals ?? []);
  if (deniedId) return { outcome: 'refused', basis: 'approval', approvalId: deniedId };
  if (request.isAskedByAgent) return { outcome: 'waiting', basis: 'level' };
  return { outcome: 'waiting', basis: 'level', approvalId: (await requestApproval(journal, config, rated)).id };
}

async function record(
  journal: Journal,
  rated: RatedAction,
  { outcome, basis, approvalId = null, grantId = null }: Ruling,
): Promise<Decision> {
  const { score, level, tags, reasons, action, runId, hash } = rated;
  const id = newId();
  const payload = await attach(journal, runId ?? id, { action, reasons });
  journal.append({
    type: DECIDED,
    subject: id,
    details: { outcome, basis, score, level, tags: tags.join(' '), hash, approvalId, grantId, runId },
    payload,
  });
  if (level === 'block')
    await recordPattern(journal, 'refusal', rated, { decisionId: id, code: 'blocked', why: 'level' });
  return {
    id,
    action: firstLine(action, MAX_ACTION_LENGTH),
    score,
    level,
    tags,
    reasons,
    outcome,
    basis,
    approvalId,
    grantId,
  };
}

async function ratedActionOf(
  services: GuardServices,
  { profile, actor, role }: Caller,
  request: AuthorizationRequest,
): Promise<RatedAction> {
  const { action, files, preview, confidence, runId = null } = request;
  const profileServices = await services.ledger.servicesOf(profile);
  const mask = (text: string) => (files ?? profileServices).redact(text).text;
  const assessment = request.assessment ?? (await assess(services, request));
  const project = files?.project.root;
  // The action is serialised with `JSON.stringify` first, because that escapes lone surrogates, which canonical JSON
  // cannot represent.
  const exact = canonicalJson([
    JSON.stringify([action, request.exactly]),
    project ?? null,
    toolOf(request) ?? null,
    actor,
    role,
  ]);
  const whole = preview ?? (action.kind === 'file' ? action.content : undefined);
  return {
    ...assessment,
    reasons: assessment.reasons.map(mask),
    hash: hmac(profileServices.sealKey, `action ${exact}`).toString('hex'),
    action: mask(describeAction(action)),
    description: [
      `${action.kind === 'shell' ? 'run: ' : ''}${describeAction(action)}`,
      project && `in ${project}`,
      whole,
    ]
      .filter((text) => text !== undefined)
      .map(mask)
      .join('\n'),
    confidence,
    runId,
  };
}

function describeAction(action: AuthorizationRequest['action']): string {
  switch (action.kind) {
    case 'shell':
      return action.command;
    case 'file':
      return `${action.operation} ${action.path}`;
    case 'tool':
      return `${action.name} ${JSON.stringify(action.arguments ?? {})}`;
    case 'code':
      return action.code;
    case 'remote':
      return `send a packet to ${action.model} at ${action.host}`;
  }
}

function refusalOf(
  { id, action, outcome, level, score, reasons, approvalId }: Decision,
  request: AuthorizationRequest,
): DocketError {
  const details = { decisionId: id, approvalId, level, score, reasons };
  const why = reasons.slice(0, 3).join(' ');
  if (level === 'block') {
    return new DocketError('blocked', `The guard blocks "${action}". ${why}`, {
      hint: 'No approval or grant can allow this. A narrower action within the project would be allowed; `docket guard assess` rates one. If you mean this one, do it yourself.',
      details,
    });
  }
  const tool = toolOf(request);
  const grant = `docket grants add ${tool ? `tool:${tool}` : `op:${operationsOf(request).at(-1)}`} --level ${level}`;
  if (outcome === 'refused')
    return new DocketError('forbidden', `The owner denied "${action}". ${why}`, {
      hint: `It would be allowed with an approval, or after: ${grant}`,
      details,
    });
  return new DocketError('approval_required', `"${action}" needs the owner's approval (${level}). ${why}`, {
    hint: `Run: docket approvals approve ${shortId(approvalId ?? '')}\nOr allow similar actions for a while: ${grant}`,
    details,
  });
}
