import {
  type Caller,
  DocketError,
  hmac,
  isoTime,
  type Live,
  newId,
  once,
  resolveModel,
  shortId,
} from '../base/index.ts';
import { type FileScope, openProjectFiles, type ProjectFiles } from '../code/index.ts';
import { buildPacket, type Packet, readPacket, type Source, type TaskFields } from '../context/index.ts';
import { type Assessment, authorize, type Decision, type Request, rankOf, watchConfidence } from '../guard/index.ts';
import { pastThoughts, type Reply, type Sending, send } from '../models/index.ts';
import type { Redactor } from '../redact/index.ts';
import { sessionRow } from '../sessions/index.ts';
import type { RunRecord } from './history/record.ts';
import { agentFor, type WorkflowServices } from './services.ts';

export interface Consultation {
  packet: Packet;
  reply: Reply;
}

interface Consulting extends Sending {
  /** In place of the usual ones. */
  sources?: readonly Source[] | undefined;
  /** Hears of the packet even if the call then fails. */
  onPacket?: (packet: Packet) => void;
  /** Names the call, so that a resumed run keeps its reply even if the packet would now be another. */
  step?: string;
}

export interface Opening extends FileScope {
  kind: string;
  project: string | undefined;
  live: Live;
  /** What the run that this one resumes had done. */
  done?: Record<string, unknown> | undefined;
  /** The approvals that the run that this one resumes had asked for. */
  earlierApprovals?: readonly string[] | undefined;
}

export const notShown = (): DocketError =>
  new DocketError('conflict', 'It changed after the diff was shown, or was no part of it, so it was not written', {
    hint: 'Run the command again for a new diff.',
  });

/** One use of a workflow: the callers that it acts for, and the record of what it does. */
export class Run {
  readonly services: WorkflowServices;
  readonly live: Live;
  readonly record: RunRecord;
  readonly done: Record<string, unknown>;
  /** If it carries out a diff that was shown: the digests of those writes. It may make no other, and ask no model. */
  shown: readonly string[] | undefined;
  /** Whoever started it, and may be asked to confirm. */
  asker: Caller;
  /** Who is served its packets and proposes its commits. */
  agent: Caller;
  /** The project as it is now. */
  readonly openFiles: () => Promise<ProjectFiles>;
  /** The project as it was at the start, so that no step can loosen the policy for the next. */
  readonly files: () => Promise<ProjectFiles | undefined>;
  readonly #earlierApprovals: Opening['earlierApprovals'];

  constructor(
    services: WorkflowServices,
    asker: Caller,
    { kind, project, live, done = {}, earlierApprovals, ...scope }: Opening,
  ) {
    const { actor, role, surface, requestId, metadata, sessionId, profile } = asker;
    this.services = services;
    this.asker = asker;
    this.agent = agentFor(asker, kind);
    this.live = live;
    this.done = done;
    this.#earlierApprovals = earlierApprovals;
    this.shown = done.shown as string[] | undefined;
    this.openFiles = async () => {
      if (project === undefined)
        throw new DocketError('invalid_input', 'This needs a project', { hint: "Give the project's folder." });
      return openProjectFiles(services, await services.ledger.kitOf(profile), project, scope);
    };
    this.files = once(async () => (project === undefined ? undefined : this.openFiles()));
    this.record = {
      id: newId(),
      kind,
      mode: null,
      status: 'running',
      prompt: '',
      originalPrompt: '',
      sessionId,
      outputs: {},
      escalated: false,
      escalationReason: null,
      verdict: null,
      models: {},
      packets: [],
      risk: null,
      decisions: [],
      error: null,
      resumes: null,
      caller: { actor, role, surface, requestId, metadata },
      startedAt: isoTime(services.ledger.clock()),
      finishedAt: null,
      milliseconds: null,
    };
  }

  async requireFiles(): Promise<ProjectFiles> {
    return (await this.files()) ?? this.openFiles();
  }

  /** By the profile's rules and the project's. */
  async redactor(): Promise<Redactor> {
    const { redact } =
      (await this.files().catch(() => undefined)) ?? (await this.services.ledger.kitOf(this.asker.profile));
    return redact;
  }

  /** Files all that follows under a session. */
  async joinSession(reference: string, { evenIfClosed = false } = {}): Promise<string> {
    const { id, closed_at: closedAt } = await this.services.ledger.read(this.asker.profile, (view) =>
      sessionRow(view, reference),
    );
    if (closedAt !== null && !evenIfClosed)
      throw new DocketError('conflict', `Session ${shortId(id)} is closed`, { hint: 'Start a new one.' });
    if (this.asker.sessionId && this.asker.sessionId !== id)
      throw new DocketError('invalid_input', "That is another session than the caller's");
    this.asker = { ...this.asker, sessionId: id };
    this.agent = { ...this.agent, sessionId: id };
    this.record.sessionId = id;
    return id;
  }

  /** A step that is not done again when the run is resumed. Its result must survive JSON and redaction. */
  async once<Result>(name: string, step: () => Promise<Result>): Promise<Result> {
    if (!Object.hasOwn(this.done, name)) this.done[name] = (await step()) ?? null;
    return this.done[name] as Result;
  }

  noteShown(digest: string): void {
    this.done.shown ??= [];
    (this.done.shown as string[]).push(digest);
  }

  /** For work that goes on once the diff that was shown is written. */
  goBeyondShown(): void {
    this.shown = undefined;
    this.done.shown = undefined;
  }

  /** Builds a packet for the role's model, and sends it. A resumed run does not send the same packet twice. */
  async consult(
    role: string,
    task: TaskFields,
    { sources, onPacket, step, ...sending }: Consulting = {},
  ): Promise<Consultation> {
    const { services, agent, record } = this;
    this.assertGoing();
    const model = resolveModel(role, services.config);
    record.models[role] = model.name;
    const repeat = async (name: string) => {
      const reply = this.done[name] as Reply;
      const packet = await services.ledger.read(agent.profile, (view) => readPacket(view, reply.packetId));
      onPacket?.(packet);
      return { packet, reply };
    };
    if (step !== undefined && Object.hasOwn(this.done, step)) return repeat(step);

    const packet = await buildPacket({ ...services, sources: sources ?? services.sources }, agent, {
      ...task,
      model: role,
    });
    record.packets.push(packet.id);
    const name = step ?? `${role} ${packet.hash}`;
    if (Object.hasOwn(this.done, name)) return repeat(name);
    if (this.shown) throw notShown();
    onPacket?.(packet);
    const stream = sending.onText && pastThoughts(sending.onText);
    const options = {
      ...sending,
      onText: stream?.onText,
      signal: this.live.signal,
      authorize: (request: Request) => this.authorize(request),
    };
    const reply = await this.once(name, () => send(services, agent, packet, model, options));
    stream?.end();
    return { packet, reply };
  }

  async authorize(request: Omit<Request, 'files' | 'runId'>): Promise<Decision> {
    this.assertGoing();
    const whole = {
      ...request,
      files: await this.files(),
      runId: this.record.id,
      earlierApprovals: this.#earlierApprovals,
    };
    return authorize(this.services, this.asker, whole, this.live, (decision) => {
      this.record.decisions.push(decision);
      this.noteRisk(decision);
    });
  }

  noteRisk({ score, level, tags, reasons }: Assessment): void {
    const { risk } = this.record;
    if (!risk || (rankOf(level) - rankOf(risk.level) || score - risk.score) > 0)
      this.record.risk = { score, level, tags, reasons };
  }

  noteConfidence(confidence: number): Promise<void> {
    const trigger = { action: this.record.prompt, runId: this.record.id };
    return this.services.ledger.write(this.asker, (journal) => watchConfidence(journal, trigger, confidence));
  }

  /** Keyed, since the text may hold a secret. */
  async digestOf(text: string): Promise<string> {
    return hmac((await this.services.ledger.kitOf(this.asker.profile)).sealKey, `digest ${text}`).toString('hex');
  }

  assertGoing(): void {
    if (this.live.signal?.aborted) throw new DocketError('cancelled', 'The run was cancelled');
  }
}
