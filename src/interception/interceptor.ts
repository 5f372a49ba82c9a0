import { type Caller, DocketError, firstLine, isCloudModel, Lru, lowestTrust, sum } from '../base/index.ts';
import type { ProjectFiles } from '../code/index.ts';
import { type Destination, startCallSpan } from '../context/index.ts';
import type { ModelServices } from '../models/index.ts';
import { asksForTitle } from '../sessions/index.ts';
import { assertAllowed, assertMayLeave, describeGap, type Gap, gapOf, signedBodyMustChange } from './admission.ts';
import { compacted } from './compacting.ts';
import { inspectCall } from './known-call.ts';
import { type BarredPaths, barredPathsOf, fileNamerOf, type Policy, type Settings } from './policy.ts';
import { aiSdk } from './protocols/ai-sdk.ts';
import type { ProviderThread, Route } from './protocols/protocol.ts';
import { adopt } from './records/adopt.ts';
import { RecentPackets } from './records/adopted-packet.ts';
import type { Adopted, Thread } from './records/adoption.ts';
import { barredAmong, noteBarredCall } from './records/barred-calls.ts';
import { lastCallsOf, locate } from './records/conversations.ts';
import { type AddedMemory, memoryFor, questionIn } from './records/memory.ts';
import { type Recording, settingOf } from './records/turn.ts';
import { InterceptedReply } from './reply/intercepted-reply.ts';
import { Review } from './reply/review.ts';
import { RequestCompactor } from './request/compact-request.ts';
import { isContinued, type ReadRequest, RequestReader } from './request/read-request.ts';
import { writeRequest } from './request/write-request.ts';
import { type HeldSecret, KnownSecrets } from './secrets/known-secrets.ts';
import { projectReaderOf } from './secrets/project-reader.ts';
import { Restorer } from './secrets/restorer.ts';

export interface InterceptorOptions {
  /** The name of the surface, which is recorded as the task type of its packets. */
  taskType: string;
  settings: Settings;
  files?: ProjectFiles | undefined;
  /**
   * Whether memory is chosen once per session, which preserves the provider's prompt cache, or again for each request.
   */
  memoryPer: 'session' | 'request';
  /** Whether later packets can recall the messages. */
  indexed: boolean;
}

/** A request that a client has built and that is about to be sent to a model. */
export interface OutgoingRequest {
  route: Route;
  /** Returns the request's JSON. If this fails in observe mode, the request is still recorded and forwarded. */
  readBody(): Promise<Buffer> | Buffer;
  destination: Omit<Destination, 'modelId'> & { modelId?: string };
  /** The id or name of the session, if the client has given one. */
  session?: string | undefined;
  /** Whether the client has signed the body, so that it cannot be changed. */
  isSigned?: boolean;
  /**
   * The provider API keys that are sent with the request. They are removed from recorded errors, which may quote them.
   */
  keys?: readonly string[];
}

export interface AdmittedRequest<Carried> {
  /** The body to send, or undefined if the request must be forwarded unchanged. */
  body: Buffer | undefined;
  packetId: string;
  sessionId: string | null;
  /** A summary for the surface's log. It contains none of the request's content. */
  report: {
    masked?: string[];
    withheld?: number;
    wouldMask?: string[];
    wouldWithhold?: boolean;
    unenforced?: string[];
  };
  reply: InterceptedReply<Carried>;
}

const MOST_RESTORED = 10_000;
/** The headings around added memory take about this many tokens. */
const FRAME_TOKENS = 30;

/** Applies policy to requests that clients have built, and to their replies, for any protocol and any surface. */
export class Interceptor {
  readonly #services: ModelServices;
  readonly #options: InterceptorOptions;
  readonly #barred: BarredPaths;
  readonly #reader = new RequestReader();
  readonly #compactor = new RequestCompactor();
  readonly #recentPackets = new RecentPackets();
  /**
   * The secrets that were restored into tool calls, by profile and file. A client may drop the tool result that a
   * secret came from but resend the call that it was restored into, which must still be masked.
   */
  readonly #restored = new Lru<HeldSecret[]>(MOST_RESTORED);

  constructor(services: ModelServices, options: InterceptorOptions) {
    this.#services = services;
    this.#options = options;
    this.#barred = barredPathsOf(services, options.files);
  }

  /** Masks or refuses a request, and records it on the ledger. Nothing may be sent before this method has returned. */
  async admit<Carried>(caller: Caller, request: OutgoingRequest): Promise<AdmittedRequest<Carried>> {
    const { settings, files, taskType, indexed } = this.#options;
    const { observe, metadataOnly } = settings;
    const { route, isSigned } = request;
    const kit = await this.#services.ledger.kitOf(caller.profile);
    const recording = { config: this.#services.config, kit, metadataOnly };
    const project = files?.project.root;
    const policy = {
      settings,
      redact: (files ?? kit).redact,
      barred: this.#barred,
      barredFiles: files && (() => [...files.barred('forbidden'), ...files.barred('localOnly')]),
      nameOf: fileNamerOf(project),
    };

    const read = await this.#read(caller, request, policy, recording);
    const destination = destinationOf(request, read, policy);
    const gap = gapOf(route, read, settings);
    if (!observe) assertAllowed(read, gap, settings);
    assertMayLeave(files, destination);

    const isTurn = route.kind === 'turn';
    const thread = { turns: read.turns, ...placeOf(request, read.thread), isContinued: isContinued(read.thread) };
    const isOwnHistory = isTurn && !route.history;
    const { maxTokens } = settings;
    // A history that the provider stores is not in the request, so it cannot be compacted here.
    const compacts =
      settings.compact &&
      maxTokens !== undefined &&
      isOwnHistory &&
      !thread.isContinued &&
      read.pieces.some(({ isItem }) => isItem);
    const compacting = {
      services: this.#services,
      caller,
      compactor: this.#compactor,
      protocol: route.protocol,
      project,
    };
    const shortened = compacts
      ? await compacted(read, thread, { ...compacting, settings: { ...settings, maxTokens } })
      : undefined;
    const sent = shortened
      ? await this.#read(caller, { ...request, readBody: () => shortened.body }, policy, recording)
      : read;
    const memory = shortened ? shortened.memory : isOwnHistory ? await this.#memoryFor(caller, thread) : undefined;
    const leading = (shortened ? memory?.standing : memory?.text) ?? '';
    const withMemory = ({ turns }: ReadRequest) =>
      leading ? [settingOf(recording, 'memory', leading, memory?.trust), ...turns] : turns;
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
      inSession: isTurn && read.pieces.length > 0 && (thread.name !== undefined || !isForTitle(read)),
      indexed,
      project,
      maxTokens: observe || !isTurn ? undefined : settings.maxTokens,
      memoryId: memory?.id,
      unscanned: read.unscanned,
      withheld: read.withheld.map((part) => ({
        ...part,
        path: part.path && policy.redact(policy.nameOf(part.path)).text,
      })),
      unenforced: gap?.rules,
      notes: notesOf(settings, gap),
    });
    for (const id of read.thread ? read.openBarredCalls : [])
      await noteBarredCall(this.#services.ledger, caller.profile, id);
    const api = route.protocol === aiSdk ? destination.host : route.protocol.name;
    const span = startCallSpan(adopted.call, destination, api, adopted.sessionId);
    const kinds = [...new Set(read.secrets.map(({ kind }) => kind))];
    const withheld = read.withheld.length;
    const applied = observe
      ? { wouldMask: kinds, wouldWithhold: withheld > 0 }
      : { ...(kinds.length > 0 && { masked: kinds }), ...(withheld > 0 && { withheld }) };
    return {
      body: observe || isSigned ? undefined : body,
      packetId: adopted.packetId,
      sessionId: adopted.sessionId,
      report: { ...applied, ...(gap && { unenforced: gap.rules }) },
      reply: new InterceptedReply(route.protocol, this.#reviewOf(caller, adopted, read, policy), span, (problem) =>
        (request.keys ?? []).reduce((rest, key) => rest.replaceAll(key, '[REDACTED:api-key]'), problem),
      ),
    };
  }

  async #read(caller: Caller, request: OutgoingRequest, policy: Policy, recording: Recording): Promise<ReadRequest> {
    const { ledger } = this.#services;
    try {
      return await this.#reader.read(await request.readBody(), {
        route: request.route,
        policy,
        recording,
        restoredInto: (file) => this.#restored.get(`${caller.profile} ${file}`) ?? [],
        earlierCalls: {
          latest: (thread) =>
            ledger.read(caller.profile, async (view) =>
              lastCallsOf(view, await locate(view, { turns: [], ...placeOf(request, thread) })),
            ),
          barredAmong: (ids) => ledger.read(caller.profile, (view) => barredAmong(view, ids)),
        },
      });
    } catch (error) {
      if (!policy.settings.observe || !(error instanceof DocketError) || error.code === 'storage_error') throw error;
      return unreadable(recording);
    }
  }

  async #memoryFor(caller: Caller, thread: Thread): Promise<AddedMemory | undefined> {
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

  #reviewOf(caller: Caller, adopted: Adopted, read: ReadRequest, policy: Policy): Review {
    const services = this.#services;
    const { files } = this.#options;
    const { profile } = caller;
    const readFile = files && projectReaderOf(files, policy.barred, services.config.maxFileBytes);
    return new Review({
      services,
      caller,
      policy,
      files,
      adopted,
      known: read.known,
      restorer: new Restorer(policy.settings.observe ? [] : read.secrets, policy, readFile),
      hasSeenPlaceholder:
        isContinued(read.thread) ||
        read.secrets.length > 0 ||
        adopted.adoption.turns.some(({ redactions }) => redactions.length > 0),
      onCall: async (call, restored) => {
        for (const secret of restored) {
          const key = `${profile} ${secret.files[0]}`;
          const others = this.#restored.get(key)?.filter(({ value }) => value !== secret.value) ?? [];
          this.#restored.set(key, [...others, secret], others.length + 1);
        }
        if (read.thread && (await inspectCall(policy, call)).withheld)
          await noteBarredCall(services.ledger, profile, call.id);
      },
    });
  }
}

/** An agent asks for a conversation's title in a separate request, which should not be listed as another session. */
const isForTitle = ({ turns }: ReadRequest): boolean =>
  turns.some(({ message }) => message?.role === 'system' && asksForTitle(message));

const placeOf = ({ session }: OutgoingRequest, { previousResponse, conversation }: ProviderThread = {}) => ({
  name: session ?? (conversation && `conversation ${conversation}`),
  previousResponse,
});

function destinationOf(
  { destination, route }: OutgoingRequest,
  { model = '' }: ReadRequest,
  policy: Policy,
): Destination {
  const modelId = destination.modelId ?? firstLine(policy.redact(model).text, 100).toWellFormed();
  return {
    ...destination,
    modelId,
    remote: destination.remote || isCloudModel(modelId),
    observed: policy.settings.observe,
    generates: route.kind === 'turn',
  };
}

const notesOf = ({ observe, metadataOnly }: Settings, gap: Gap | undefined): string[] =>
  [
    observe && 'Observe mode: the request went out as it came. What is masked or withheld here was not so there.',
    metadataOnly && 'Only metadata is kept. The tokens are those of the text that went out.',
    gap && describeGap(gap),
  ].filter((note) => typeof note === 'string');

/** Returns the empty request that observe mode records in place of one that could not be read. */
const unreadable = (recording: Recording): ReadRequest => ({
  body: Buffer.alloc(0),
  pieces: [],
  turns: [settingOf(recording, 'parameters', '')],
  secrets: [],
  known: new KnownSecrets(),
  withheld: [],
  unscanned: 1,
  binaries: 0,
  openBarredCalls: [],
  thread: undefined,
  hidesReply: undefined,
  model: undefined,
});
