import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { pathWithin, withNearbyFiles } from '../../code/index.ts';
import type { AgentCall } from '../../guard/index.ts';
import { assessAgentCall, effectsOfToolCall, rankOf } from '../../guard/index.ts';
import type { BeforeTool } from './events.ts';
import type { Hook } from './hook.ts';
import { exposureOf } from './plain-grep.ts';
import { isFilterableSearch } from './searches.ts';

export type Objection = Awaited<ReturnType<typeof assessAgentCall>>;

/**
 * Checks whether Docket has no opinion on a call. That is true of most calls and needs no store, since they are
 * recorded later from the transcript.
 */
export async function isOrdinaryCall(hook: Hook, event: BeforeTool): Promise<boolean> {
  const hasPlaceholder = JSON.stringify(event.call.input ?? '').includes('REDACTED');
  return !hasPlaceholder && !(await objectionTo(hook, event, { omitsReasons: true }));
}

/** A stub redactor. Rating a call shows no file content, so it needs neither keys nor real redaction. */
const redactorFor = async () => () => ({ text: '', findings: [] });

/** Rates a call, and returns the rating if it is risky enough for Docket to step in. */
export async function objectionTo(hook: Hook, { call, canReplace }: BeforeTool, { omitsReasons = false } = {}) {
  const isFiltered = canReplace && isFilterableSearch(call, hook.agent);
  const mayShow = isFiltered ? () => false : exposureOf(call.command, hook.project.root);
  const rated = await withNearbyFiles(hook, { ...hook, redactorFor }, (files) =>
    assessAgentCall(hook, call, { files, folder: hook.folder, mayShow, omitsReasons }),
  );
  const { level, score, tags } = rated.assessment;
  if (rankOf(level) < rankOf('confirm_sensitive') && !tags.includes('discards-work')) return undefined;
  const isRaisedByRule = score < 6;
  return level === 'block' || isRaisedByRule || !(await isHousekeeping(hook, call)) ? rated : undefined;
}

/** Checks whether a call only controls the agent itself, or writes the agent's own plans and notes. */
async function isHousekeeping({ agent, folder }: Hook, { name, input, command }: AgentCall): Promise<boolean> {
  if (agent.ownTools?.test(name)) return true;
  if (command !== undefined) return false;
  const { writes, runs } = await effectsOfToolCall(name, input);
  const isOwnNote = (path: string) => agent.ownNotes?.test(pathWithin(homedir(), resolve(folder, path)) ?? '');
  return !runs && writes.length > 0 && writes.every(isOwnNote);
}
