import * as z from 'zod';
import {
  type Caller,
  type Config,
  DocketError,
  nameSchema,
  operationsOver,
  type Page,
  pageQueryShape,
  pageSchema,
  type Run,
  shortId,
} from '../base/index.ts';
import type { Ledger } from '../ledger/index.ts';
import type { Redaction } from '../redact/index.ts';
import { comparePackets, comparisonSchema, type PacketComparison } from './compare.ts';
import { compile } from './compile.ts';
import { type Packet, type PacketSummary, packetSchema, packetSummarySchema } from './packet.ts';
import { listPackets, readPacket, recordPacket } from './packet-store.ts';
import { planTask, projectPolicy } from './resolve-task.ts';
import type { Source } from './source.ts';
import { type TaskInput, taskInputSchema } from './task.ts';
import { type Explanation, explainPath, explanationSchema } from './why.ts';

interface Services {
  config: Config;
  ledger: Ledger;
  sources: readonly Source[];
}

const operation = operationsOver<Services>();

async function readFor(ledger: Ledger, { profile, role }: Caller, id: string): Promise<Packet> {
  const packet = await ledger.read(profile, (view) => readPacket(view, id));
  if (role !== 'agent' || !packet.task.local) return packet;
  throw new DocketError(
    'forbidden',
    `Packet ${shortId(packet.id)} may hold localOnly content, so an agent cannot read it`,
  );
}

const build = operation({
  name: 'context.build',
  summary: 'Builds a packet for a task, and puts it on the ledger.',
  role: 'agent',
  input: taskInputSchema,
  output: packetSchema,
  async handle({ config, ledger, sources }, caller, input) {
    const plan = await planTask(input, config, caller, await ledger.kitOf(caller.profile));
    const compiled = await compile(plan, sources, caller, ledger.clock());
    return ledger.write(caller, (journal) => recordPacket(journal, compiled, plan.policyHash()));
  },
});

const get = operation({
  name: 'context.get',
  summary: 'Gives a packet exactly as it was built.',
  role: 'agent',
  reveals: true,
  input: z.strictObject({ id: nameSchema }),
  output: packetSchema,
  handle: ({ ledger }, caller, { id }) => readFor(ledger, caller, id),
});

const list = operation({
  name: 'context.list',
  summary: 'Lists packets, newest first.',
  role: 'agent',
  input: z.strictObject({
    taskId: nameSchema.optional(),
    taskType: nameSchema.optional(),
    sessionId: nameSchema.optional(),
    ...pageQueryShape,
  }),
  output: pageSchema(packetSummarySchema),
  handle: ({ ledger }, { profile }, filter) => ledger.read(profile, (view) => listPackets(view, filter)),
});

const why = operation({
  name: 'context.why',
  summary: 'Says why a path is in or out of a packet.',
  role: 'agent',
  input: z.strictObject({ id: nameSchema, path: z.string().min(1, 'must not be empty') }),
  output: explanationSchema,
  async handle({ ledger, sources }, caller, { id, path }) {
    const packet = await readFor(ledger, caller, id);
    return explainPath(packet, path, { sources, caller, kit: await ledger.kitOf(caller.profile), now: ledger.clock() });
  },
});

const diff = operation({
  name: 'context.diff',
  summary: 'Compares two packets.',
  role: 'agent',
  reveals: true,
  input: z.strictObject({ from: nameSchema, to: nameSchema }),
  output: comparisonSchema,
  handle: async ({ ledger }, caller, { from, to }) =>
    comparePackets(await readFor(ledger, caller, from), await readFor(ledger, caller, to)),
});

const redact = operation({
  name: 'context.redact',
  summary: "Masks secrets with the profile's key and rules. Nothing is stored.",
  // An agent could use it to test guesses against a fingerprint without leaving a trace.
  role: 'system',
  input: z.strictObject({ text: z.string(), project: z.string().min(1).optional() }),
  output: z.object({
    text: z.string(),
    findings: z.array(z.object({ kind: z.string(), start: z.int(), end: z.int(), fingerprint: z.string().optional() })),
  }),
  async handle({ ledger }, { profile }, { text, project }) {
    return (await projectPolicy(project, await ledger.kitOf(profile))).redact(text);
  },
});

/** Wherever a packet's id is asked for, a unique prefix of it or `last` does as well. */
export interface ContextApi {
  build(task: TaskInput): Promise<Packet>;
  /** The packet exactly as it was built, whatever has happened to its files. */
  get(id: string): Promise<Packet>;
  /** Newest first. */
  list(filter?: z.input<typeof list.input>): Promise<Page<PacketSummary>>;
  why(id: string, path: string): Promise<Explanation>;
  diff(from: string, to: string): Promise<PacketComparison>;
  /** Masks as a packet would: with the profile's key, the user's rules and the project's. */
  redact(text: string, options?: { project?: string }): Promise<Redaction>;
}

export const contextApi = (run: Run<Services>): ContextApi => ({
  build: (task) => run(build, task),
  get: (id) => run(get, { id }),
  list: (filter = {}) => run(list, filter),
  why: (id, path) => run(why, { id, path }),
  diff: (from, to) => run(diff, { from, to }),
  redact: (text, options) => run(redact, { ...options, text }),
});
