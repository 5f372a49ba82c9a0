import { existsSync } from 'node:fs';
import * as z from 'zod';
import {
  type Caller,
  DocketError,
  type Live,
  nameSchema,
  openProject,
  operationFactory,
  type RunOperation,
  splitLiveOptions,
  workTreesOf,
} from '../../base/index.ts';
import { pathWithin } from '../../code/index.ts';
import {
  AGENTS,
  findTranscripts,
  projectSchema,
  type Transcript,
  titleSchema,
  transcriptsInBytes,
  transcriptsInFile,
  transcriptsInText,
  transcriptsOfSession,
} from '../../sessions/index.ts';
import type { WorkflowServices } from '../services.ts';
import { type ImportedSession, type ImportOptions, importedSessionSchema, importTranscripts } from './import.ts';

const operation = operationFactory<WorkflowServices>();

const agentSchema = z.enum(AGENTS);
const pathSchema = z.string().min(1, 'must not be empty');
const importOptionsSchema = z.strictObject({ title: titleSchema.optional(), project: projectSchema.optional() });

async function importNamed(
  services: WorkflowServices,
  caller: Caller,
  transcripts: Iterable<Transcript>,
  { name, ...fields }: ImportOptions & { name: string },
  live: Live,
): Promise<ImportedSession[]> {
  const sessions = await importTranscripts(services, caller, transcripts, fields, live);
  if (sessions.length > 0) return sessions;
  throw new DocketError('invalid_input', `${name} holds no messages`, {
    hint: "An agent's empty messages are not imported, and neither are those of a session that was erased.",
  });
}

function assertOnThisMachine({ key }: Caller): void {
  if (key) throw new DocketError('forbidden', "A caller with a key cannot read the server's files");
}

export const importText = operation({
  name: 'sessions.import',
  summary: "Creates a session for each conversation in a message list, an agent's transcript or a data export.",
  role: 'system',
  input: importOptionsSchema.extend({
    text: z.string(),
    name: z.string().default('import').describe('The name of the text in error messages'),
  }),
  output: z.array(importedSessionSchema),
  handle: (services, caller, { text, ...fields }, live) =>
    importNamed(services, caller, transcriptsInText(text, fields.name), fields, live),
});

// The operations below read files on this machine, so they have no HTTP route.

const importFile = operation({
  name: 'sessions.importFile',
  summary: 'Imports a file, which may also be compressed or a database.',
  role: 'system',
  input: importOptionsSchema.extend({
    file: z.union([pathSchema, z.instanceof(Uint8Array)]),
    name: z.string().optional(),
  }),
  output: z.array(importedSessionSchema),
  async handle(services, caller, { file, name = typeof file === 'string' ? file : 'import', ...fields }, live) {
    assertOnThisMachine(caller);
    const transcripts = await (typeof file === 'string'
      ? transcriptsInFile(file)
      : transcriptsInBytes(Buffer.from(file), name));
    return importNamed(services, caller, transcripts, { ...fields, name }, live);
  },
});

const importProject = operation({
  name: 'sessions.importProject',
  summary: 'Imports every session of a project that the coding agents on this machine have stored.',
  role: 'system',
  input: z.strictObject({
    project: projectSchema,
    agents: z.array(agentSchema).default([...AGENTS]),
    env: z.record(z.string(), z.string().optional()).optional(),
  }),
  output: z.object({ sessions: z.array(importedSessionSchema), unreadable: z.array(z.string()) }),
  async handle(services, caller, { project, agents, env = process.env }, live) {
    assertOnThisMachine(caller);
    const { root } = await openProject(project);
    const { projects } = services.ledger;
    const identities = projects.identitiesOf(root);
    // The identities include the project's former paths, under which the agents stored earlier sessions.
    const folders = [root, ...workTreesOf(root), ...identities];
    const unreadable: string[] = [];
    const transcripts = findTranscripts({
      folders,
      isOwn: (folder) =>
        existsSync(folder)
          ? identities.includes(projects.identityOf(folder))
          : folders.some((own) => pathWithin(own, folder) !== undefined),
      agents,
      env,
      onUnreadable: ({ message }) => unreadable.push(message),
    });
    return { sessions: await importTranscripts(services, caller, transcripts, { project: root }, live), unreadable };
  },
});

const record = operation({
  name: 'sessions.record',
  summary: "Adds the new turns of a coding agent's session.",
  role: 'agent',
  input: z
    .strictObject({
      agent: agentSchema,
      sessionId: nameSchema,
      path: pathSchema.optional(),
      messages: z.unknown().optional(),
      project: projectSchema.optional(),
    })
    .refine(
      ({ path, messages }) => (path === undefined) !== (messages === undefined),
      'give either a path or messages',
    ),
  output: z.object({ sessionId: z.string().nullable(), added: z.int() }),
  async handle(services, caller, { project, ...session }) {
    assertOnThisMachine(caller);
    const sessions = await importTranscripts(services, caller, await transcriptsOfSession(session), { project });
    return { sessionId: sessions.at(-1)?.id ?? null, added: sessions.reduce((all, { added }) => all + added, 0) };
  },
});

type Options<Of extends { input: z.ZodType }, Given extends string> = Omit<z.input<Of['input']>, Given> &
  Pick<Live, 'signal' | 'onProgress'>;

/**
 * Imports conversations from other programs. A transcript with a conversation id always maps to the same session, so
 * importing it again adds only the new messages.
 */
export interface TranscriptsApi {
  /**
   * Imports a message list, an agent's transcript or the conversations.json of a data export. The format is detected.
   *
   * @example
   * const messages = [{ role: 'user', content: 'Where is my order?' }];
   * const [session] = await client.sessions.import(JSON.stringify(messages), { title: 'Support chat' });
   */
  import(text: string, options?: Options<typeof importText, 'text'>): Promise<ImportedSession[]>;
  /**
   * Imports the same formats as `import` from a path or from bytes, and also zip and zstd files. OpenCode's database
   * needs a path.
   *
   * @example
   * const sessions = await client.sessions.importFile('transcript.jsonl', { project: '.' });
   */
  importFile(file: string | Uint8Array, options?: Options<typeof importFile, 'file'>): Promise<ImportedSession[]>;
  /**
   * Imports a project's past sessions from the coding agents' own folders. `agents` defaults to all supported agents.
   * Their folders are located with `env`, which defaults to `process.env`.
   *
   * @example
   * const { sessions, unreadable } = await client.sessions.importProject('.', { agents: ['claude-code'] });
   */
  importProject(
    project: string,
    options?: Options<typeof importProject, 'project'>,
  ): Promise<z.output<typeof importProject.output>>;
  /**
   * Records the new turns of a running agent. The returned `sessionId` is null until the transcript has a message.
   *
   * @example
   * const { sessionId, added } = await client.sessions.record({
   *   agent: 'claude-code',
   *   sessionId: 'session-1',
   *   path: 'transcript.jsonl',
   *   project: '.',
   * });
   */
  record(session: z.input<typeof record.input>): Promise<z.output<typeof record.output>>;
}

export const transcriptsApi = (run: RunOperation<WorkflowServices>): TranscriptsApi => ({
  import: (text, options) => run(importText, ...splitLiveOptions({ ...options, text })),
  importFile: (file, options) =>
    run(importFile, ...splitLiveOptions({ ...options, file: file as z.input<typeof importFile.input>['file'] })),
  importProject: (project, options) => run(importProject, ...splitLiveOptions({ ...options, project })),
  record: (session) => run(record, session),
});
