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
import {
  type Assessment,
  type AuthorizationRequest,
  authorize,
  type Decision,
  rankOf,
  watchConfidence,
} from '../guard/index.ts';
import { type Reply, type SendOptions, send, thoughtFilter } from '../models/index.ts';
import type { Redactor } from '../redact/index.ts';
import { sessionRow } from '../sessions/index.ts';
import type { RunRecord } from './history/record.ts';
import { agentFor, type WorkflowServices } from './services.ts';

export interface ModelExchange {
  packet: Packet;
  reply: Reply;
}

interface ModelCallOptions extends SendOptions {
  /** Sources to use instead of the configured ones. */
  sources?: readonly Source[] | undefined;
  /** Called with the packet before it is sent, so that the caller has it even if the call fails. */
  onPacket?: (packet: Packet) => void;
  /** A name for the call. A resumed run reuses the reply with that name, even if the packet would now be different. */
  step?: string;
}

export interface RunOptions extends FileScope {
  kind: string;
  project: string | undefined;
  live: Live;
  /** The finished steps of the run that this one resumes. */
  done?: Record<string, unknown> | undefined;
  /** The approvals that the resumed run had requested. */
  earlierApprovals?: readonly string[] | undefined;
}

export const notPreviewedError = (): DocketError =>
  new DocketError('conflict', 'It changed after the diff was shown, or was no part of it, so it was not written', {
    hint: 'Run the command again for a new diff.',
  });

/** One execution of a workflow. It holds the callers that the workflow acts as, and the record of what it does. */
export class WorkflowRun {
  readonly services: WorkflowServices;
  readonly live: Live;
  readonly record: RunRecord;
  readonly done: Record<string, unknown>;
  /**
   * The digests of the previewed writes, if this run applies a diff that was shown earlier. The run may then make no
   * other write, and may not call a model.
   */
  previewedWrites: readonly string[] | undefined;
  /** The caller who started the run, and who may be asked to confirm actions. */
  requester: Caller;
  /** The agent caller that receives the run's packets and proposes its commits. */
  agent: Caller;
  /** Opens the project in its current state. */
  readonly openFiles: () => Promise<ProjectFiles>;
  /** Returns the project as it was when first opened, so that no step can loosen the policy for a later one. */
  readonly files: () => Promise<ProjectFiles | undefined>;
  readonly #earlierApprovals: RunOptions['earlierApprovals'];

  constructor(
    services: WorkflowServices,
    requester: Caller,
    { kind, project, live, done = {}, earlierApprovals, ...scope }: RunOptions,
  ) {
    const { actor, role, surface, requestId, metadata, sessionId, profile } = requester;
    this.services = services;
    this.requester = requester;
    this.agent = agentFor(requester, kind);
    this.live = live;
    this.done = done;
    this.#earlierApprovals = earlierApprovals;
    this.previewedWrites = done.shown as string[] | undefined;
    this.openFiles = async () => {
      if (project === undefined)
        throw new DocketError('invalid_input', 'This needs a project', { hint: "Give the project's folder." });
      return openProjectFiles(services, await services.ledger.servicesOf(profile), project, scope);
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

  /** Returns a redactor with the profile's and the project's rules. */
  async redactor(): Promise<Redactor> {
    const { redact } =
      (await this.files().catch(() => undefined)) ?? (await this.services.ledger.servicesOf(this.requester.profile));
    return redact;
  }

  /** Attaches the rest of the run to a session. */
  async joinSession(reference: string, { evenIfClosed = false } = {}): Promise<string> {
    const { id, closed_at: closedAt } = await this.services.ledger.read(this.requester.profile, (view) =>
      sessionRow(view, reference),
    );
    if (closedAt !== null && !evenIfClosed)
      throw new DocketError('conflict', `Session ${shortId(id)} is closed`, { hint: 'Start a new one.' });
    if (this.requester.sessionId && this.requester.sessionId !== id)
      throw new DocketError('invalid_input', "That session is not the caller's session");
    this.requester = { ...this.requester, sessionId: id };
    this.agent = { ...this.agent, sessionId: id };
    this.record.sessionId = id;
    return id;
  }

  /** Runs a named step once. A resumed run reuses its result, which must therefore survive JSON and redaction. */
  async once<Result>(name: string, step: () => Promise<Result>): Promise<Result> {
    if (!Object.hasOwn(this.done, name)) this.done[name] = (await step()) ?? null;
    return this.done[name] as Result;
  }

  recordPreview(digest: string): void {
    this.done.shown ??= [];
    (this.done.shown as string[]).push(digest);
  }

  /** Lifts the restriction to previewed writes, for work that continues after the previewed diff is written. */
  allowUnpreviewedWork(): void {
    this.previewedWrites = undefined;
    this.done.shown = undefined;
  }

  /** Builds a packet for the role's model, and sends it. A resumed run does not send the same packet twice. */
  async callModel(
    role: string,
    task: TaskFields,
    { sources, onPacket, step, ...sending }: ModelCallOptions = {},
  ): Promise<ModelExchange> {
    const { services, agent, record } = this;
    this.assertNotCancelled();
    const model = resolveModel(role, services.config);
    record.models[role] = model.name;
    const reuseReply = async (name: string) => {
      const reply = this.done[name] as Reply;
      const packet = await services.ledger.read(agent.profile, (view) => readPacket(view, reply.packetId));
      onPacket?.(packet);
      return { packet, reply };
    };
    if (step !== undefined && Object.hasOwn(this.done, step)) return reuseReply(step);

    const packet = await buildPacket({ ...services, sources: sources ?? services.sources }, agent, {
      ...task,
      model: role,
    });
    record.packets.push(packet.id);
    const name = step ?? `${role} ${packet.hash}`;
    if (Object.hasOwn(this.done, name)) return reuseReply(name);
    if (this.previewedWrites) throw notPreviewedError();
    onPacket?.(packet);
    const stream = sending.onText && thoughtFilter(sending.onText);
    const options = {
      ...sending,
      onText: stream?.onText,
      signal: this.live.signal,
      authorize: (request: AuthorizationRequest) => this.authorize(request),
    };
    const reply = await this.once(name, () => send(services, agent, packet, model, options));
    stream?.end();
    return { packet, reply };
  }

  async authorize(request: Omit<AuthorizationRequest, 'files' | 'runId'>): Promise<Decision> {
    this.assertNotCancelled();
    const whole = {
      ...request,
      files: await this.files(),
      runId: this.record.id,
      earlierApprovals: this.#earlierApprovals,
    };
    return authorize(this.services, this.requester, whole, this.live, (decision) => {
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
    return this.services.ledger.write(this.requester, (journal) => watchConfidence(journal, trigger, confidence));
  }

  /** Hashes a text. The hash is keyed, because the text may contain a secret. */
  async digestOf(text: string): Promise<string> {
    return hmac((await this.services.ledger.servicesOf(this.requester.profile)).sealKey, `digest ${text}`).toString(
      'hex',
    );
  }

  assertNotCancelled(): void {
    if (this.live.signal?.aborted) throw new DocketError('cancelled', 'The run was cancelled');
  }
}
