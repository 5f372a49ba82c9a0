import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod';
import { type Caller, DocketError, type Live, plural } from '../../base/index.ts';
import {
  describeSession,
  projectSchema,
  recordTranscript,
  sessionSchema,
  type Transcript,
} from '../../sessions/index.ts';
import type { WorkflowServices } from '../services.ts';
import { toolPolicies } from './tool-policy.ts';

export const importedSessionSchema = sessionSchema.extend({
  added: z.int().describe('The number of messages that this import added'),
  notes: z.array(z.string()).describe('Notes on anything that could not be read'),
});
export type ImportedSession = z.infer<typeof importedSessionSchema>;

export interface ImportOptions {
  title?: string | undefined;
  project?: string | undefined;
}

const MAX_LISTED_LINES = 5;

/** Records each transcript, and returns the sessions that they belong to, without duplicates. */
export async function importTranscripts(
  services: Pick<WorkflowServices, 'config' | 'folders' | 'ledger'>,
  caller: Caller,
  transcripts: Iterable<Transcript> | AsyncIterable<Transcript>,
  { title, project: given }: ImportOptions,
  { signal, onProgress }: Live = {},
): Promise<ImportedSession[]> {
  const { ledger } = services;
  const policyAt = toolPolicies(services, await ledger.servicesOf(caller.profile));
  const sessions = new Map<string, ImportedSession>();
  for await (const transcript of transcripts) {
    if (signal?.aborted)
      throw new DocketError('cancelled', 'The import was stopped', { hint: 'Run it again to add the rest.' });
    // A caller with an API key may use only registered projects, so the folder in its transcript is ignored.
    const folder = caller.key ? undefined : projectSchema.safeParse(transcript.folder).data;
    const project = given === undefined ? folder : existsSync(given) ? resolve(given) : given;
    const policy = policyAt({ project, folder });
    const { session, added, brokenLines } = await recordTranscript(services, caller, transcript, {
      title,
      project,
      policy,
    });
    if (!session) continue;
    const earlier = sessions.get(session.id);
    sessions.set(session.id, {
      ...(await ledger.read(caller.profile, (view) => describeSession(view, session))),
      added: (earlier?.added ?? 0) + added,
      notes: [...(earlier?.notes ?? []), ...(brokenLines.length > 0 ? [describeBroken(brokenLines)] : [])],
    });
    if (added > 0) onProgress?.(`Read ${plural(sessions.size, 'session')}`);
  }
  return [...sessions.values()];
}

const describeBroken = (lines: readonly number[]): string =>
  `Skipped ${plural(lines.length, 'line')} that did not hold JSON: ${lines.slice(0, MAX_LISTED_LINES).join(', ')}${lines.length > MAX_LISTED_LINES ? ', …' : ''}.`;
