import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { type ProjectFiles, pathWithin, withNearbyFiles } from '../../code/index.ts';
import type { AgentCall } from '../../guard/index.ts';
import { assessAgentCall, effectsOfToolCall, rankOf } from '../../guard/index.ts';
import { redact } from '../../redact/index.ts';
import { type BeforeTool, type HookAnswer, NO_OPINION } from './events.ts';
import type { Hook } from './hook.ts';
import { isFilterableSearch } from './searches.ts';

export type Objection = Awaited<ReturnType<typeof assessAgentCall>>;

/** Gives no opinion on most calls, which needs no store. The transcript puts those calls on the record. */
export async function beforeTool(hook: Hook, event: BeforeTool): Promise<HookAnswer> {
  // Rating masks nothing but its own reasons, so it needs none of the profile's keys.
  const nearby = { ...hook, redactorFor: async () => redact };
  const objection = await withNearbyFiles(hook, nearby, (files) => objectionTo(hook, event, files));
  const hasPlaceholder = JSON.stringify(event.call.input ?? '').includes('REDACTED');
  if (!objection && !hasPlaceholder) return NO_OPINION;
  return (await import('./decide.ts')).decide(hook, event, objection);
}

async function objectionTo(hook: Hook, { call, canReplace }: BeforeTool, files: ProjectFiles) {
  const isFiltered = canReplace && isFilterableSearch(call, hook.agent);
  const rated = await assessAgentCall(hook, call, { files, folder: hook.folder, isFiltered });
  const { level, score, tags } = rated.assessment;
  if (rankOf(level) < rankOf('confirm_sensitive') && !tags.includes('discards-work')) return undefined;
  const isRaisedByRule = score < 6;
  return level === 'block' || isRaisedByRule || !(await isHousekeeping(hook, call)) ? rated : undefined;
}

/** Whether a call only steers the agent itself, or writes its own plans and notes. */
async function isHousekeeping({ agent, folder }: Hook, { name, input, command }: AgentCall): Promise<boolean> {
  if (agent.ownTools?.test(name)) return true;
  if (command !== undefined) return false;
  const { writes, runs } = await effectsOfToolCall(name, input);
  const isOwnNote = (path: string) => agent.ownNotes?.test(pathWithin(homedir(), resolve(folder, path)) ?? '');
  return !runs && writes.length > 0 && writes.every(isOwnNote);
}
