import { firstLine, levelSchema } from '../base/index.ts';
import {
  attachedInSession,
  marksDamage,
  readAttached,
  readEntries,
  separateDamaged,
  type View,
} from '../ledger/index.ts';
import { DECIDED, type Decision, decisionSchema, MAX_ACTION_LENGTH } from './authorize.ts';

/** Reads the decisions that were made for a session between two ledger entries, oldest first. */
export async function decisionsOfSession(
  view: View,
  sessionId: string,
  { after, through }: { after: number; through: number },
) {
  const seqs = (await attachedInSession(view, sessionId)).filter((seq) => seq > after && seq <= through);
  const { intact, damagedEntries = [] } = separateDamaged(await readEntries(view, seqs, marksDamage(view)));
  const entries = intact.filter(({ type }) => type === DECIDED);
  const documentOf = await readAttached<Pick<Decision, 'action' | 'reasons'>>(
    view,
    entries.flatMap(({ payload }) => payload?.id ?? []),
  );
  const decisions = entries.map(({ seq, at, payload, details: { level, outcome, approvalId } }) => {
    const { action = documentOf.placeholderOf(payload?.id ?? 0), reasons = [] } = documentOf(payload?.id ?? 0) ?? {};
    return {
      seq,
      at,
      action: firstLine(action, MAX_ACTION_LENGTH),
      reasons,
      level: levelSchema.parse(level),
      outcome: decisionSchema.shape.outcome.parse(outcome),
      ...(typeof approvalId === 'string' && { approvalId }),
    };
  });
  return { decisions, damagedEntries };
}
