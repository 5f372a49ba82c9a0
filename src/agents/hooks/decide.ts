import { resolve } from 'node:path';
import { DocketError, newId, shortId } from '../../base/index.ts';
import { withNearbyFiles } from '../../code/index.ts';
import { authorize, type Decision } from '../../guard/index.ts';
import {
  fileNamerOf,
  pathRestrictionsOf,
  projectReaderOf,
  recordOutcomes,
  SecretRestorer,
} from '../../interception/index.ts';
import { type Objection, objectionTo } from './before-tool.ts';
import { type BeforeTool, type HookAnswer, NO_OPINION } from './events.ts';
import type { Hook } from './hook.ts';
import { redactorsOf } from './redactors.ts';
import { type HookWithStore, withStore } from './with-store.ts';

const MAX_REASONS = 3;

/**
 * Decides the hook's answer for a tool call that the guard objects to or that contains a placeholder. The outcome is
 * recorded on the ledger first.
 */
export const decide = (given: Hook, event: BeforeTool): Promise<HookAnswer> =>
  withStore(given, event, async (hook) => {
    const objection = await objectionTo(hook, event);
    // Placeholders are restored before the guard is asked, so that a call that is denied over a placeholder does not
    // use up an approval.
    const restored = objection?.assessment.level === 'block' ? NO_OPINION : await restore(hook, event);
    if (restored.kind === 'deny' || !objection) return restored;
    const ruling = await askGuard(hook, event, objection);
    if (ruling.kind === 'none') return restored;
    return ruling.kind === 'ask' && restored.kind === 'input' ? { ...ruling, input: restored.input } : ruling;
  });

async function askGuard(hook: HookWithStore, { canAsk }: BeforeTool, objection: Objection): Promise<HookAnswer> {
  const { files } = objection;
  const redact = await redactorsOf(await hook.ledger.servicesOf(hook.caller.profile))(files?.configs ?? []);
  const request = { ...objection, files: files && { ...files, redact }, exactly: hook.folder, isAskedByAgent: canAsk };
  let decision: Decision | undefined;
  try {
    await authorize(hook, hook.caller, request, { grantSecret: hook.options.env.DOCKET_GRANT_SECRET }, (made) => {
      decision = made;
    });
    return NO_OPINION;
  } catch (error) {
    if (!decision || !(error instanceof DocketError)) throw error;
    const kind = decision.outcome === 'waiting' && canAsk ? 'ask' : 'deny';
    return { kind, reason: explain(hook, decision) };
  }
}

function explain(
  { options: { home, profile } }: Hook,
  { outcome, level, tags, reasons, approvalId }: Decision,
): string {
  // The last reason is always included, because it names any rule that raised the level.
  const why = [...new Set([...reasons.slice(0, MAX_REASONS), ...reasons.slice(-1)])].join(' ');
  if (outcome === 'refused') {
    const advice = tags.includes('forbidden-path')
      ? 'Leave that path out, as with --exclude for a search. If the task needs it, ask the user.'
      : 'Do not try it in another form. Go on without it, or ask the user to do it.';
    return `Docket denied this call, and it did not run. ${why} ${advice}`;
  }
  if (!approvalId) return `Docket rates this call as ${level}. ${why}`;
  const flags = `${home ? ` --home ${JSON.stringify(home)}` : ''}${profile === 'default' ? '' : ` --profile ${JSON.stringify(profile)}`}`;
  return [
    `Docket denied this call for now, and it did not run. It needs the user's approval (${level}). ${why}`,
    `Ask the user to run this in their own terminal: docket approvals approve ${shortId(approvalId)}${flags}`,
    'Then repeat exactly the same call. Do not run that command yourself, and do not try the call in another form.',
  ].join('\n');
}

/**
 * Restores placeholders in a call's input. A hook keeps no secrets between calls, so a value is restored only if the
 * target file contains it now.
 */
async function restore(hook: HookWithStore, { call, canReplace }: BeforeTool): Promise<HookAnswer> {
  const { config, ledger, caller, project, folder } = hook;
  const json = JSON.stringify(call.input ?? {});
  const nearby = { ...hook, redactorFor: redactorsOf(await ledger.servicesOf(caller.profile)) };
  const nameOf = (path: string) => fileNamerOf(project.root)(resolve(folder, path));
  const restored = await withNearbyFiles(hook, nearby, (files) => {
    const reader = projectReaderOf(files, pathRestrictionsOf(hook, files), config.maxFileBytes);
    return new SecretRestorer([], { settings: config.gateway, redact: files.redact, nameOf }, reader).inCall(
      call.name,
      json,
    );
  });
  const isChanged = restored.arguments !== json;
  if (isChanged && !canReplace) {
    const reason = `${hook.agent.title} does not let Docket put the secret back for its REDACTED placeholder. Edit around the secret, with a text that holds no placeholder.`;
    return { kind: 'deny', reason: `Docket denied this call, and it did not run. ${reason}` };
  }
  if (restored.outcomes.length > 0)
    await ledger.write(caller, async (journal) => recordOutcomes(journal, newId(), restored.outcomes));
  if (restored.stop) return { kind: 'deny', reason: `Docket denied this call, and it did not run. ${restored.stop}` };
  return isChanged ? { kind: 'input', input: JSON.parse(restored.arguments) } : NO_OPINION;
}
