import { type Caller, DocketError, lowestTrust, sum } from '../base/index.ts';
import type { ProjectFiles } from '../code/index.ts';
import { startCallSpan } from '../context/index.ts';
import type { ModelServices } from '../models/index.ts';
import { hideApiKey } from '../redact/index.ts';
import { asksForTitle } from '../sessions/index.ts';
import {
  type AdmissionReport,
  assertAllowed,
  assertRemoteAllowed,
  receiptNotesOf,
  reportOf,
  signedBodyMustChange,
  unenforcedRulesOf,
} from './admission.ts';
import { type CompactedRequest, compactRequest } from './compacting.ts';
import { inspectCall } from './inspect-call.ts';
import { destinationOf, type OutgoingRequest, threadKeysOf } from './outgoing-request.ts';
import {
  fileNamerOf,
  type InterceptionPolicy,
  type InterceptionSettings,
  type PathRestrictions,
  pathRestrictionsOf,
} from './policy.ts';
import { aiSdk } from './protocols/ai-sdk.ts';
import type { ProviderRoute } from './protocols/protocol.ts';
import { adopt } from './records/adopt.ts';
import { RecentPackets } from './records/adopted-packet.ts';
import type { Adopted, RequestThread } from './records/adoption.ts';
import { findConversation, lastCallsOf } from './records/conversations.ts';
import { type AddedMemory, memoryFor, questionIn } from './records/memory.ts';
import { recordRestrictedCall, restrictedAmong } from './records/restricted-calls.ts';
import { type RecordingOptions, settingTurnOf } from './records/turn.ts';
import { InterceptedReply } from './reply/intercepted-reply.ts';
import { ReplyReview } from './reply/review.ts';
import { RequestCompactor } from './request/compact-request.ts';
import { isContinued, RequestReader, unreadableRequest } from './request/read-request.ts';
import type { ReadRequest } from './request/types.ts';
import { writeRequest } from './request/write-request.ts';
import { projectReaderOf } from './secrets/project-reader.ts';
import { RestoredSecrets } from './secrets/restored-secrets.ts';
import { SecretRestorer } from './secrets/restorer.ts';

export interface InterceptorOptions {
  /** The name of the surface, which is recorded as the task type of its packets. */
  taskType: string;
  settings: InterceptionSettings;
  files?: ProjectFiles | undefined;
  /**
   * Whether memory is chosen once per session, which preserves the provider's prompt cache, or again for each request.
   */
  memoryPer: 'session' | 'request';
  /** Whether later packets can recall the messages. */
  indexed: boolean;
}

export interface AdmittedRequest<Carried> {
  /** The body to send, or undefined if the request must be forwarded unchanged. */
  body: Buffer | undefined;
  packetId: string;
  sessionId: string | null;
  report: AdmissionReport;
  reply: InterceptedReply<Carried>;
}

/** The headings around added memory take about this many tokens. */
const FRAME_TOKENS = 30;

/** Applies policy to requests that clients have built, and to their replies, for any protocol and any surface. */
export class Interceptor {
  readonly #services: ModelServices;
  readonly #options: InterceptorOptions;
  readonly #restrictions: PathRestrictions;
  readonly #reader = new RequestReader();
  readonly #compactor = new RequestCompactor();
  readonly #recentPackets = new RecentPackets();
  readonly #restored = new RestoredSecrets();

  constructor(services: ModelServices, options: InterceptorOptions) {
    this.#services = services;
    this.#options = options;
    this.#restrictions = pathRestrictionsOf(services, options.files);
  }

  /** Masks or refuses a request, and records it on the ledger. Nothing may be sent before this method has returned. */
  async admit<Carried>(caller: Caller, request: OutgoingRequest): Promise<AdmittedRequest<Carried>> {
    const { settings, files, taskType, indexed } = this.#options;
    const { observe, metadataOnly } = settings;
    const { route, isSigned } = request;
    const profileServices = await this.#services.ledger.servicesOf(caller.profile);
    const recording = { config: this.#services.config, profileServices, metadataOnly };
    const project = files?.project.root;
    const policy: InterceptionPolicy = {
      settings,
      redact: (files ?? profileServices).redact,
      restrictionOf: this.#restrictions,
      restrictedFiles: files && (() => [...files.restricted('forbidden'), ...files.restricted('localOnly')]),
      nameOf: fileNamerOf(project),
    };

    const read = await this.#read(caller, request, policy, recording);
    const destination = destinationOf(request, read, policy);
    const unenforced = unenforcedRulesOf(route, read, settings);
    if (!observe) assertAllowed(read, unenforced, settings);
    assertRemoteAllowed(files, destination);

    const isTurn = route.kind === 'turn';
    const thread = { turns: read.turns, ...threadKeysOf(request, read.thread), isContinued: isContinued(read.thread) };
    const isOwnHistory = isTurn && !route.history;
    const shortened = isOwnHistory ? await this.#compact(caller, route, read, thread) : undefined;
    const sent = shortened
      ? await this.#read(caller, { ...request, readBody: () => shortened.body }, policy, recording)
      : read;
    const memory = shortened ? shortened.memory : isOwnHistory ? await this.#memoryFor(caller, thread) : undefined;
    const leading = (shortened ? memory?.standing : memory?.text) ?? '';
    const withMemory = ({ turns }: ReadRequest) =>
      leading ? [settingTurnOf(recording, 'memory', leading, memory?.trust), ...turns] : turns;
    const body = writeRequest(sent, route.protocol, leading);
    if (isSigned && !observe && body !== read.body) throw signedBodyMustChange();

    const adopted = await adopt(this.#services, caller, this.#recentPackets, {
      ...thread,
      turns: withMemory(read),
      compacted: shortened && {
        turns: withMemory(sent),
        folded: shortened.folded,
        references: shortened.digest?.references ?? [],
        trust: lowestTrust([shortened.digest?.trust ?? 'agent', memory?.trust ?? 'agent']),
      },
      recording,
      taskType,
      destination,
      inSession: isTurn && read.pieces.length > 0 && (thread.name !== undefined || !isTitleRequest(read)),
      indexed,
      project,
      maxTokens: observe || !isTurn ? undefined : settings.maxTokens,
      memoryId: memory?.id,
      unscanned: read.unscanned,
      withheld: read.withheld.map((part) => ({
        ...part,
        path: part.path && policy.redact(policy.nameOf(part.path)).text,
      })),
      unenforced: unenforced?.rules,
      notes: receiptNotesOf(settings, unenforced),
    });
    for (const id of read.thread ? read.openRestrictedCalls : [])
      await recordRestrictedCall(this.#services.ledger, caller.profile, id);
    const api = route.protocol === aiSdk ? destination.host : route.protocol.name;
    const span = startCallSpan(adopted.call, destination, api, adopted.sessionId);
    return {
      body: observe || isSigned ? undefined : body,
      packetId: adopted.packetId,
      sessionId: adopted.sessionId,
      report: reportOf(read, observe, unenforced),
      reply: new InterceptedReply(route.protocol, this.#reviewOf(caller, adopted, read, policy), span, (problem) =>
        (request.keys ?? []).reduce(hideApiKey, problem),
      ),
    };
  }

  async #read(
    caller: Caller,
    request: OutgoingRequest,
    policy: InterceptionPolicy,
    recording: RecordingOptions,
  ): Promise<ReadRequest> {
    const { ledger } = this.#services;
    try {
      return await this.#reader.read(await request.readBody(), {
        route: request.route,
        policy,
        recording,
        restoredInto: (file) => this.#restored.inFile(caller.profile, file),
        earlierCalls: {
          latest: (thread) =>
            ledger.read(caller.profile, async (view) =>
              lastCallsOf(view, await findConversation(view, { turns: [], ...threadKeysOf(request, thread) })),
            ),
          restrictedAmong: (ids) => ledger.read(caller.profile, (view) => restrictedAmong(view, ids)),
        },
      });
    } catch (error) {
      if (!policy.settings.observe || !(error instanceof DocketError) || error.code === 'storage_error') throw error;
      return unreadableRequest(recording);
    }
  }

  /** Shortens a request's history to the budget. Returns undefined if compaction is off or does not apply. */
  async #compact(
    caller: Caller,
    { protocol }: ProviderRoute,
    read: ReadRequest,
    thread: RequestThread,
  ): Promise<CompactedRequest | undefined> {
    const { settings, files } = this.#options;
    const { compact, maxTokens } = settings;
    if (!compact || maxTokens === undefined) return undefined;
    // A history that the provider stores is not in the request, so it cannot be compacted here.
    if (thread.isContinued || !read.pieces.some(({ isItem }) => isItem)) return undefined;
    return compactRequest(read, thread, {
      services: this.#services,
      caller,
      compactor: this.#compactor,
      protocol,
      project: files?.project.root,
      settings: { ...settings, maxTokens },
    });
  }

  async #memoryFor(caller: Caller, thread: RequestThread): Promise<AddedMemory | undefined> {
    const { settings, files, memoryPer } = this.#options;
    const { memory, memoryTokens, maxTokens = Number.POSITIVE_INFINITY } = settings;
    const once = memoryPer === 'session';
    const room = once
      ? memoryTokens
      : Math.min(memoryTokens, maxTokens - sum(thread.turns, ({ tokens }) => tokens) - FRAME_TOKENS);
    if (!memory || (!once && room <= FRAME_TOKENS)) return undefined;
    const holds = (text: string) => thread.turns.some(({ message }) => message?.content.includes(text));
    return memoryFor(this.#services, caller, thread, {
      maxTokens: room,
      project: files?.project.root,
      once,
      query: questionIn(thread.turns),
      holds,
    });
  }

  #reviewOf(caller: Caller, adopted: Adopted, read: ReadRequest, policy: InterceptionPolicy): ReplyReview {
    const services = this.#services;
    const { files } = this.#options;
    const { profile } = caller;
    const readFile = files && projectReaderOf(files, policy.restrictionOf, services.config.maxFileBytes);
    return new ReplyReview({
      services,
      caller,
      policy,
      files,
      adopted,
      known: read.known,
      restorer: new SecretRestorer(policy.settings.observe ? [] : read.secrets, policy, readFile),
      hasSeenPlaceholder:
        isContinued(read.thread) ||
        read.secrets.length > 0 ||
        adopted.adoption.turns.some(({ redactions }) => redactions.length > 0),
      onCall: async (call, restored) => {
        for (const secret of restored) this.#restored.add(profile, secret);
        if (read.thread && (await inspectCall(policy, call)).withheld)
          await recordRestrictedCall(services.ledger, profile, call.id);
      },
    });
  }
}

/**
 * Checks whether a request only asks for a conversation's title. Agents send this as a separate request, which should
 * not be listed as another session.
 */
const isTitleRequest = ({ turns }: ReadRequest): boolean =>
  turns.some(({ message }) => message?.role === 'system' && asksForTitle(message));
