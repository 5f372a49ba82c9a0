import * as z from 'zod';
import {
  type Caller,
  type Folders,
  nameSchema,
  operationFactory,
  type Page,
  pageQueryShape,
  pageSchema,
  type RunOperation,
} from '../base/index.ts';
import {
  damagedEntriesShape,
  damageShape,
  type Ledger,
  markingDamage,
  type WithDamagedEntries,
} from '../ledger/index.ts';
import type { Redaction } from '../redact/index.ts';
import { buildPacket, type ContextServices } from './build.ts';
import { callSchema, type ModelCall, readCalls } from './calls.ts';
import { assertMayClone, cloneProject } from './clone.ts';
import { comparePackets, comparisonSchema, type PacketComparison } from './compare.ts';
import { isGitUrl } from './git-url.ts';
import { listPackets } from './list-packets.ts';
import { type Packet, type PacketSummary, packetSchema, packetSummarySchema } from './packet.ts';
import { readPacketFor } from './packet-store.ts';
import { projectPolicy } from './resolve-task.ts';
import type { Source } from './source.ts';
import { type TaskInput, taskInputSchema } from './task.ts';
import { type Explanation, explainPath, explanationSchema } from './why.ts';

type Services = ContextServices & { folders: Folders };

const operation = operationFactory<Services>();

const readFor = (ledger: Ledger, caller: Caller, id: string): Promise<Packet> =>
  ledger.read(caller.profile, (view) => readPacketFor(view, caller, id));

const build = operation({
  name: 'context.build',
  summary: 'Builds a packet for a task, and puts it on the ledger.',
  role: 'agent',
  input: taskInputSchema,
  output: packetSchema,
  async handle(services, caller, task) {
    if (task.project === undefined || !isGitUrl(task.project)) return buildPacket(services, caller, task);
    assertMayClone(caller);
    const { folder, note } = await cloneProject(task.project, services.folders.cache, services.config);
    const origin: Source = { name: 'code', offer: async () => ({ candidates: [], notes: [note] }) };
    return buildPacket({ ...services, sources: [origin, ...services.sources] }, caller, { ...task, project: folder });
  },
});

const get = operation({
  name: 'context.get',
  summary: 'Returns a packet exactly as it was built.',
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: z.strictObject({ id: nameSchema }),
  output: packetSchema,
  handle: ({ ledger }, caller, { id }) => readFor(ledger, caller, id),
});

const list = operation({
  name: 'context.list',
  summary: 'Lists packets, newest first.',
  role: 'agent',
  readOnly: true,
  input: z.strictObject({
    taskId: nameSchema.optional(),
    taskType: nameSchema.optional(),
    sessionId: nameSchema.optional(),
    query: z.string().max(1000).optional().describe("Words that the task's text must all have, or the start of an id"),
    contents: z
      .boolean()
      .optional()
      .describe('Also finds the packets in which one part, such as a message, an item or a file, has all the words'),
    ...pageQueryShape,
    ...damageShape,
  }),
  output: pageSchema(packetSummarySchema).extend(damagedEntriesShape),
  handle: ({ ledger }, caller, filter) =>
    ledger.read(caller.profile, (view) => listPackets(markingDamage(view, filter), caller, filter)),
});

const calls = operation({
  name: 'context.calls',
  summary: 'Lists the model calls that a packet went out in, with their replies.',
  role: 'system',
  readOnly: true,
  input: z.strictObject({ id: nameSchema }),
  output: z.array(callSchema),
  handle: ({ ledger }, caller, { id }) =>
    ledger.read(caller.profile, async (view) => readCalls(view, [(await readPacketFor(view, caller, id)).id])),
});

const why = operation({
  name: 'context.why',
  summary: 'Explains why a path is in or out of a packet.',
  role: 'agent',
  readOnly: true,
  input: z.strictObject({ id: nameSchema, path: z.string().min(1, 'must not be empty') }),
  output: explanationSchema,
  async handle({ ledger, sources }, caller, { id, path }) {
    const packet = await readFor(ledger, caller, id);
    return explainPath(packet, path, {
      sources,
      caller,
      profileServices: await ledger.servicesOf(caller.profile),
      now: ledger.clock(),
    });
  },
});

const diff = operation({
  name: 'context.diff',
  summary: 'Compares two packets.',
  role: 'agent',
  readOnly: true,
  reveals: true,
  input: z.strictObject({ from: nameSchema, to: nameSchema }),
  output: comparisonSchema,
  handle: async ({ ledger }, caller, { from, to }) =>
    comparePackets(await readFor(ledger, caller, from), await readFor(ledger, caller, to)),
});

const redact = operation({
  name: 'context.redact',
  summary: "Masks secrets with the profile's key and rules. Nothing is stored.",
  // An agent may not call this, because it could test guesses against a secret's fingerprint without leaving a trace.
  role: 'system',
  input: z.strictObject({ text: z.string(), project: z.string().min(1).optional() }),
  output: z.object({
    text: z.string(),
    findings: z.array(z.object({ kind: z.string(), start: z.int(), end: z.int(), fingerprint: z.string().optional() })),
  }),
  async handle({ ledger }, { profile }, { text, project }) {
    return (await projectPolicy(project, await ledger.servicesOf(profile))).redact(text);
  },
});

/**
 * Builds and inspects packets. A packet is the redacted input of one model call. A packet's id may also be given as a
 * unique prefix, or as `last`.
 */
export interface ContextApi {
  /**
   * Builds a packet for a task, and records it on the ledger. By default the budget is 8,000 tokens, the format is
   * Markdown, the privacy is `local_only`, and memory and documents are included. Code is included only with `project`.
   *
   * @example
   * const packet = await client.context.build({ summary: 'Empty cookies are dropped', project: '.', maxTokens: 4000 });
   * console.log(packet.text);
   */
  build(task: TaskInput): Promise<Packet>;
  /**
   * Returns a packet exactly as it was built, even if its files have changed since.
   *
   * @example
   * const { text, receipt } = await client.context.get('last');
   */
  get(id: string): Promise<Packet>;
  /**
   * Lists packets, newest first. `limit` defaults to 50.
   *
   * @example
   * const { items } = await client.context.list({ query: 'cookies', limit: 10 });
   */
  list(filter?: z.input<typeof list.input>): Promise<WithDamagedEntries<Page<PacketSummary>>>;
  /**
   * Lists the model calls that sent a packet, oldest first, with their replies.
   *
   * @example
   * const calls = await client.context.calls('last');
   */
  calls(id: string): Promise<ModelCall[]>;
  /**
   * Explains why a file is in a packet, or why it was left out.
   *
   * @example
   * const explanation = await client.context.why('last', 'src/cookie.ts');
   */
  why(id: string, path: string): Promise<Explanation>;
  /**
   * Compares the settings and items of two packets.
   *
   * @example
   * const task = { summary: 'Empty cookies are dropped', project: '.' };
   * const small = await client.context.build({ ...task, maxTokens: 1000 });
   * const large = await client.context.build({ ...task, maxTokens: 8000 });
   * const comparison = await client.context.diff(small.id, large.id);
   */
  diff(from: string, to: string): Promise<PacketComparison>;
  /**
   * Masks the secrets in a text as a packet would, with the profile's key and the rules in config. With `project`, that
   * project's rules apply too. Nothing is stored.
   *
   * @example
   * const { text, findings } = await client.context.redact(`DATABASE_URL=${process.env.DATABASE_URL}`);
   */
  redact(text: string, options?: { project?: string }): Promise<Redaction>;
}

export const contextApi = (run: RunOperation<Services>): ContextApi => ({
  build: (task) => run(build, task),
  get: (id) => run(get, { id }),
  list: (filter = {}) => run(list, filter),
  calls: (id) => run(calls, { id }),
  why: (id, path) => run(why, { id, path }),
  diff: (from, to) => run(diff, { from, to }),
  redact: (text, options) => run(redact, { ...options, text }),
});

/** Runs `context.build`, with all its checks, over sources that `adapt` has wrapped. */
export const buildWithSources = (
  run: RunOperation<ContextServices>,
  task: TaskInput,
  adapt: (source: Source) => Source,
): Promise<Packet> =>
  run(
    operation({
      ...build,
      handle: (services, caller, input) =>
        buildPacket({ ...services, sources: services.sources.map(adapt) }, caller, input),
    }),
    task,
  );

export const CONTEXT_OPERATIONS = [build, get, list, calls, why, diff, redact];
