import * as z from 'zod';
import { MINUTE, newId, type Page } from '../base/index.ts';
import {
  attach,
  DAMAGED,
  findEntries,
  type Journal,
  type LedgerEntry,
  listEntries,
  marksDamage,
  readAttached,
  separateDamaged,
  type View,
  type WithDamagedEntries,
} from '../ledger/index.ts';

export const patternKindSchema = z.enum([
  'refusal',
  'hasty_confirmation',
  'retry_after_refusal',
  'low_confidence',
  'wrong_passphrase',
]);
type PatternKind = z.infer<typeof patternKindSchema>;

export const patternSchema = z.object({
  id: z.string(),
  kind: patternKindSchema,
  profile: z.string(),
  sessionId: z.string().nullable(),
  runId: z.string().nullable(),
  actor: z.string(),
  action: z.string().describe('The action that triggered the pattern'),
  details: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()])),
  createdAt: z.string(),
});
export type Pattern = z.infer<typeof patternSchema>;

/** The action that triggers a pattern. Its `action` text has already been redacted. */
export interface Trigger {
  /**
   * The ids of the packets whose erasure also erases the pattern. A pattern that belongs to no run or session needs
   * them in order to be erased.
   */
  packets?: readonly string[];
  action: string;
  runId: string | null;
}

const PATTERN = 'guard.pattern';
const LOW_CONFIDENCE_ATTEMPT = 'guard.doubted';
const RETRY_WINDOW = 2 * MINUTE;
const MIN_SIMILARITY = 0.9;
const MAX_COMPARED_LENGTH = 2000;
const LOW_CONFIDENCE_WINDOW = 5 * MINUTE;
const MIN_LOW_CONFIDENCE_ATTEMPTS = 3;
const MAX_RECENT_ENTRIES = 100;

export const LOW_CONFIDENCE = 0.6;

export async function recordPattern(
  journal: Journal,
  kind: PatternKind,
  { action, runId, packets }: Trigger,
  details: Pattern['details'],
): Promise<void> {
  const id = newId();
  const payload = await attach(
    journal,
    runId ?? id,
    { action: action.slice(0, MAX_COMPARED_LENGTH).toWellFormed() },
    packets,
  );
  journal.append({ type: PATTERN, subject: id, details: { ...details, kind, runId }, payload });
}

async function recentEntries(view: View, type: string, period: number): Promise<LedgerEntry[]> {
  const { items } = await listEntries(view, { type, limit: MAX_RECENT_ENTRIES, since: view.now - period });
  return items;
}

/** Records a pattern if the action is nearly the same as one that was refused a moment ago. */
export async function watchForRetry(journal: Journal, trigger: Trigger): Promise<void> {
  const refusals = (await recentEntries(journal, PATTERN, RETRY_WINDOW)).filter(
    ({ details }) => details.kind === 'refusal',
  );
  for (const { id, action } of await patternsOf(journal, refusals)) {
    const similarity = await similarityOf(action, trigger.action.slice(0, MAX_COMPARED_LENGTH));
    if (similarity >= MIN_SIMILARITY)
      return recordPattern(journal, 'retry_after_refusal', trigger, {
        refusalId: id,
        likeness: Math.floor(similarity * 100) / 100,
      });
  }
}

/**
 * Returns the fraction of two texts that they have in common, in order. It returns 0 if they are clearly less similar
 * than `MIN_SIMILARITY`.
 */
async function similarityOf(a: string, b: string): Promise<number> {
  const { diffChars } = await import('diff');
  const length = a.length + b.length;
  const changes = diffChars(a, b, { maxEditLength: Math.ceil(length * (1 - MIN_SIMILARITY)) + 1 });
  const common = changes?.flatMap(({ added, removed, value }) => (added || removed ? [] : value)).join('') ?? '';
  return (2 * common.length) / Math.max(1, length);
}

/**
 * Records a low-confidence attempt, such as a plan or an answer, and records a pattern if there were several in a short
 * time.
 */
export async function watchConfidence(journal: Journal, trigger: Trigger, confidence: number): Promise<void> {
  if (confidence >= LOW_CONFIDENCE) return;
  const attempts = (await recentEntries(journal, LOW_CONFIDENCE_ATTEMPT, LOW_CONFIDENCE_WINDOW)).length + 1;
  journal.append({ type: LOW_CONFIDENCE_ATTEMPT, subject: trigger.runId ?? newId(), details: { confidence } });
  if (attempts >= MIN_LOW_CONFIDENCE_ATTEMPTS)
    await recordPattern(journal, 'low_confidence', trigger, { attempts, confidence });
}

async function patternsOf(view: View, entries: readonly LedgerEntry[]): Promise<Pattern[]> {
  const documentOf = await readAttached<{ action: string }>(
    view,
    entries.flatMap(({ payload }) => payload?.id ?? []),
  );
  return entries.map(({ subject, profile, caller, at, payload, details: { kind, runId, ...details } }) => ({
    id: subject,
    kind: patternKindSchema.parse(kind),
    profile,
    sessionId: caller.sessionId,
    runId: typeof runId === 'string' ? runId : null,
    actor: caller.actor,
    action: documentOf(payload?.id ?? 0)?.action ?? documentOf.placeholderOf(payload?.id ?? 0),
    details,
    createdAt: at,
  }));
}

/** Lists patterns, newest first. A damaged entry is reported under every `kind`, because its own kind is unknown. */
export async function listPatterns(
  view: View,
  { kind, ...page }: { kind?: PatternKind | undefined; limit: number; cursor?: number | null | undefined },
): Promise<WithDamagedEntries<Page<Pattern>>> {
  const { items, nextCursor } = await findEntries(
    view,
    { ...page, type: PATTERN, markDamaged: marksDamage(view) },
    ({ type, details }) => type === DAMAGED || !kind || details.kind === kind,
  );
  const { intact, ...damage } = separateDamaged(items);
  return { items: await patternsOf(view, intact), nextCursor, ...damage };
}
