import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { isAbsolute } from 'node:path';
import { pipeline } from 'node:stream/promises';
import {
  type Caller,
  type Config,
  DocketError,
  firstLine,
  Lru,
  nameSchema,
  plural,
  toDocketError,
  validate,
} from '../../base/index.ts';
import { type ProjectFiles, pathWithin } from '../../code/index.ts';
import type { Core } from '../../core.ts';
import { pathMatcher } from '../../guard/index.ts';
import {
  type Adopted,
  adopt,
  barredAmong,
  type HeldSecret,
  KnownSecrets,
  lastCallsOf,
  locate,
  memoryFor,
  noteBarredCall,
  Restorer,
  settingOf,
} from '../../models/index.ts';
import { decoded, headerOf } from '../http/gatekeeper.ts';
import { readBody } from '../http/limits.ts';
import type { Visit } from '../http/observation.ts';
import { type Dialect, dialectOf } from './dialects.ts';
import { knownCall } from './known-call.ts';
import { beginWith, type Ending, passOn, refuse } from './pass-on.ts';
import type { Policy } from './read-piece.ts';
import { type EarlierCalls, type ProviderThread, type ReadRequest, RequestReader } from './read-request.ts';
import { Recordings } from './recordings.ts';
import { ReplyReader } from './reply-reader.ts';
import { Review } from './review.ts';
import { callUpstream, decodedBody, decodedStream } from './upstream.ts';
import { writeRequest } from './write-request.ts';

export interface Target {
  /** What the ledger calls it. */
  name: string;
  base: URL;
  /** With the base's own path before it, and the query. */
  path: string;
  remote: boolean;
  headers: OutgoingHttpHeaders;
}

export interface Passage {
  request: IncomingMessage;
  response: ServerResponse;
  visit: Visit;
  caller: Caller;
  target: Target;
}

const MOST_RESTORED = 10_000;

/** Takes a provider's request, makes it a packet, and passes it on. */
export class Gateway {
  readonly #core: Core;
  readonly #files: ProjectFiles | undefined;
  readonly #reader = new RequestReader();
  readonly #bars: Policy['bars'];
  readonly #recordings: Recordings | undefined;
  /** By profile and call. A client may drop the result that a secret came from, and keep the call that it went into. */
  readonly #restored = new Lru<HeldSecret[]>(MOST_RESTORED);

  /** `isAlone` says that every request of a conversation comes to this process. */
  constructor(core: Core, { files, isAlone }: { files?: ProjectFiles | undefined; isAlone: boolean }) {
    this.#recordings = isAlone ? new Recordings() : undefined;
    this.#core = core;
    this.#files = files;
    const [isForbidden, isLocalOnly] = [pathMatcher(core, files, 'forbidden'), pathMatcher(core, files, 'localOnly')];
    this.#bars = (path) =>
      isForbidden(path) ? 'a forbidden path' : isLocalOnly(path) ? 'marked localOnly' : undefined;
  }

  async relay(passage: Passage): Promise<void> {
    const { request, response, visit, caller, target } = passage;
    const { server, gateway } = this.#core.config;
    const given = await readBody(request, server.maxBodyBytes);
    const send = (body: Buffer, encoding?: string) =>
      callUpstream(
        target.base,
        target.path,
        request.method ?? 'GET',
        encoding ? { ...target.headers, 'content-encoding': encoding } : target.headers,
        body,
        visit.signal,
      );
    if (given.length === 0) {
      const reply = await send(given);
      return pipeline(decodedStream(reply), beginWith(response, reply));
    }

    const dialect = dialectOf(target.path.split('?')[0] ?? '');
    const policy = await this.#policyFor(caller);
    await this.#recordings?.settled();
    const { read, body, adopted } = await this.#admit(passage, given, dialect, policy);
    const filesOf = (id: string) => [read.calls.get(id)?.reads ?? [], read.calls.get(id)?.writes ?? []].flat();
    const restorer = new Restorer(gateway.observe ? [] : read.secrets, gateway, { of: filesOf, nameOf: policy.nameOf });
    const review = new Review({
      core: this.#core,
      caller,
      adopted,
      files: this.#files,
      restorer,
      redact: policy.redact,
      known: read.known,
      stopsBlocked: gateway.stopBlocked && !gateway.observe,
      note: async (call, restored) => {
        if (restored.length > 0) this.#restored.set(`${caller.profile} ${call.id}`, restored, restored.length);
        if (dialect.history === 'input' && (await knownCall(policy.bars, call)).withheld)
          await noteBarredCall(this.#core.ledger, caller.profile, call.id);
      },
    });
    const reader = new ReplyReader(dialect, review);
    response.setHeader('docket-packet', adopted.packetId);
    if (adopted.sessionId) response.setHeader('docket-session', adopted.sessionId);

    const ending = await (gateway.observe ? send(given, request.headers['content-encoding']) : send(body))
      .then((reply) => passOn(reply, reader, response, visit.signal))
      .catch(
        (error): Ending => ({
          problem: toDocketError(error).message,
          finish: () => visit.signal.aborted || refuse(request, response, visit, error),
        }),
      );
    const { problem, finish } = ending;
    // A client may hang up once it has the last event.
    const isWhole = problem === undefined || (visit.signal.aborted && reader.facts.isFinished && !reader.facts.problem);
    const status = isWhole ? 'answered' : visit.signal.aborted ? 'cancelled' : 'failed';
    await this.#finishAndRecord(finish, () =>
      review.conclude(reader, status, isWhole ? undefined : withoutKey(problem, target)),
    );
  }

  /**
   * The next request finds its session, and the calls that it answers, by this record. If it comes to this
   * process it can wait for it, so the client need not.
   */
  async #finishAndRecord(finish: () => void, record: () => Promise<void>): Promise<void> {
    if (!this.#recordings) return record().then(finish);
    finish();
    return this.#recordings.add(record);
  }

  async #policyFor({ profile }: Caller): Promise<Policy> {
    const { config, ledger } = this.#core;
    const kit = await ledger.kitOf(profile);
    const root = this.#files?.project.root;
    const nameOf = (path: string) => (root && isAbsolute(path) && pathWithin(root, path)) || path;
    return {
      recording: { config, kit, metadataOnly: config.gateway.metadataOnly },
      redact: (this.#files ?? kit).redact,
      bars: this.#bars,
      nameOf,
      restoredInto: (callId) => this.#restored.get(`${profile} ${callId}`) ?? [],
    };
  }

  async #admit(
    { request, visit, caller, target }: Passage,
    given: Buffer,
    dialect: Dialect,
    policy: Policy,
  ): Promise<{ read: ReadRequest; body: Buffer; adopted: Adopted }> {
    const core = this.#core;
    const { observe, maxTokens, memory: addsMemory, memoryTokens, metadataOnly } = core.config.gateway;
    const header = decoded(headerOf(request, 'docket-session'));
    const name = header === undefined ? undefined : validate(nameSchema, header, { what: 'Docket-Session' });
    const placeOf = ({ previousResponse, conversation }: ProviderThread) => ({
      name: name ?? (conversation && `conversation ${conversation}`),
      previousResponse,
    });
    const earlierCalls: EarlierCalls = {
      latest: (thread) =>
        core.ledger.read(caller.profile, async (view) =>
          lastCallsOf(view, await locate(view, { turns: [], ...placeOf(thread) })),
        ),
      barredAmong: (ids) => core.ledger.read(caller.profile, (view) => barredAmong(view, ids)),
    };
    let bytes = given;
    let read: ReadRequest;
    try {
      bytes = await decodedBody(request, given, core.config.server.maxBodyBytes);
      read = await this.#reader.read(bytes, dialect, policy, earlierCalls);
    } catch (error) {
      if (!observe || !(error instanceof DocketError) || error.code === 'storage_error') throw error;
      read = unreadable(policy);
    }
    if (observe) {
      visit.wouldMask = [...new Set(read.secrets.map(({ kind }) => kind))];
      visit.wouldWithhold = read.withholds;
    } else assertAllowed(read, core.config.gateway);

    const thread = { turns: read.turns, ...placeOf(read.thread) };
    const project = this.#files?.project.root;
    const query = read.turns.findLast(({ said }) => said?.role === 'user')?.said?.content ?? '';
    const memory =
      addsMemory && dialect.isTurn
        ? await memoryFor(core, caller, thread, { maxTokens: memoryTokens, project, once: true, query })
        : undefined;
    const adopted = await adopt(core, caller, {
      name: thread.name,
      previousResponse: thread.previousResponse,
      turns: memory?.text
        ? [settingOf(policy.recording, 'memory', memory.text, memory.trust), ...read.turns]
        : read.turns,
      recording: policy.recording,
      taskType: 'gateway',
      destination: {
        model: target.name,
        modelId: firstLine(read.model ?? '', 100).toWellFormed(),
        host: target.base.host,
        remote: target.remote,
      },
      inSession: dialect.isTurn && read.pieces.length > 0,
      indexed: addsMemory,
      project,
      maxTokens: observe || !dialect.isTurn ? undefined : maxTokens,
      memoryId: memory?.id,
      unscanned: read.unscanned,
      notes: [
        ...(observe
          ? ['Observe mode: the request went out as it came. What is masked or withheld here was not so there.']
          : []),
        ...(metadataOnly ? ['Only metadata is kept. The tokens are those of the text that went out.'] : []),
      ],
    });
    return { read, adopted, body: writeRequest(bytes, read, dialect, memory?.text ?? '') };
  }
}

/** What is recorded, when only observing, of a request that would be refused. */
const unreadable = ({ recording }: Policy): ReadRequest => ({
  pieces: [],
  turns: [settingOf(recording, 'parameters', '')],
  calls: new Map(),
  secrets: [],
  known: new KnownSecrets(),
  unscanned: 1,
  binaries: 0,
  withholds: false,
  isBackground: false,
  thread: { previousResponse: undefined, conversation: undefined },
  model: undefined,
});

function assertAllowed({ binaries, isBackground }: ReadRequest, { binary, stopBlocked }: Config['gateway']): void {
  if (binaries > 0 && binary === 'refuse') {
    const parts = plural(binaries, 'image or other binary part', 'images or other binary parts');
    throw new DocketError('forbidden', `The request has ${parts}, which config refuses`);
  }
  if (isBackground && stopBlocked) {
    throw new DocketError('forbidden', 'The guard would not see the reply to a background request', {
      hint: 'Leave out background, or turn off stopBlocked.',
    });
  }
}

/** A provider's error may quote the key. */
function withoutKey(text: string | undefined, { headers }: Target): string | undefined {
  const keys = [headers.authorization, headers['x-api-key'], headers['api-key']].flatMap((header) =>
    String(header ?? '')
      .split(' ')
      .filter((word) => word.length >= 8),
  );
  return keys.reduce((rest, key) => rest?.replaceAll(key, '[REDACTED:api-key]'), text);
}
