import { once } from 'node:events';
import type { OutgoingHttpHeaders } from 'node:http';
import type { Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { DocketError, messageOf } from '../../base/index.ts';
import type { InterceptedReply } from '../../interception/index.ts';
import type { RequestState } from '../http/observation.ts';
import type { Framing, WireEvent } from './framing/framing.ts';
import { JsonLines } from './framing/json-lines.ts';
import { ServerSentEvents } from './framing/server-sent-events.ts';
import type { UpstreamReply } from './upstream.ts';

export type WireReply = InterceptedReply<WireEvent['original']>;

/** The part of Node's `ServerResponse` that the gateway uses, so that it can also run on a thread without the socket. */
export interface RelayResponse extends Writable {
  setHeader(name: string, value: string): unknown;
  writeHead(status: number, headers: OutgoingHttpHeaders): RelayResponse;
  flushHeaders(): void;
}

/** A first line of JSON that is longer than this is treated as a whole reply, and not as the start of a stream. */
const MAX_FIRST_LINE_LENGTH = 256 * 1024;

interface ForwardContext {
  upstream: UpstreamReply;
  reply: WireReply;
  response: RelayResponse;
  signal: AbortSignal;
  logged: Partial<RequestState>;
  /**
   * Whether the request was a turn of a conversation. Its reply is then JSON or a stream, whatever its content type.
   */
  isTurn: boolean;
}

/** Forwards the reply to a request that has no body, such as a list of models. Nothing is recorded for it. */
export async function forwardUnrecorded(upstream: UpstreamReply, response: RelayResponse): Promise<void> {
  const { status, headers, body } = upstream;
  if (status < 300) return pipeline(body, response.writeHead(status, headers));
  const error = withoutKey(upstream, await buffer(body));
  response.writeHead(status, headers).end(error);
}

/** Latin-1 maps each byte to one character, so the rest of the error is unchanged whatever its encoding. */
const withoutKey = ({ hideKey }: UpstreamReply, error: string | Uint8Array): Buffer =>
  Buffer.from(hideKey(Buffer.from(error).toString('latin1')), 'latin1');

/** Reviews the upstream's reply and forwards it to the client. */
export async function forwardReply(context: ForwardContext): Promise<void> {
  const { upstream, reply, response, logged, isTurn } = context;
  const { status, headers } = upstream;
  const chunks = upstream.body[Symbol.asyncIterator]();
  const next = (): Promise<Buffer | undefined> =>
    chunks.next().then(
      ({ value }) => value,
      (cause) => {
        if (reply.isFinished && !context.signal.aborted) return undefined;
        throw new DocketError('model_error', `The upstream's reply broke off: ${messageOf(cause)}`);
      },
    );

  try {
    const type = String(headers['content-type']).toLowerCase();
    const stated = status < 300 || type.includes('event-stream') ? await framingOfType(type) : undefined;
    if (stated) return await forwardStream(context, stated, next);
    const start: Buffer[] = [];
    const framing = isTurn && status < 300 ? await sniffFraming(start, next) : undefined;
    if (framing) return await forwardStream(context, framing, async () => start.shift() ?? next());

    for (let chunk = await next(); chunk; chunk = await next()) start.push(chunk);
    const bytes = Buffer.concat(start);
    const json =
      isTurn || type.includes('json') || bytes[0] === '{'.charCodeAt(0) ? bytes.toString().replace(/^\ufeff/, '') : '';
    const passed = await reply.whole(json, status < 300 ? undefined : String(status));
    const reviewed = passed === json ? bytes : Buffer.from(passed);
    if (reply.hasFailed) logged.code = 'model_error';
    const body = reply.hasFailed ? withoutKey(upstream, reviewed) : reviewed;
    response.writeHead(status, { ...headers, 'content-length': body.length }).end(body);
  } finally {
    await chunks.return?.();
  }
}

async function framingOfType(type: string): Promise<Framing | undefined> {
  if (type.includes('text/event-stream')) return new ServerSentEvents();
  if (/ndjson|jsonl/.test(type)) return new JsonLines();
  return type.includes('amazon.eventstream') ? awsEventStream() : undefined;
}

const awsEventStream = async (): Promise<Framing> =>
  new (await import('./framing/aws-event-stream.ts')).AwsEventStream();

/**
 * Detects a stream from its first bytes, which are added to `start`. Some servers, such as the one that Codex signs in
 * to, stream without the matching content type.
 */
async function sniffFraming(start: Buffer[], next: () => Promise<Buffer | undefined>): Promise<Framing | undefined> {
  for (let chunk = await next(); chunk; chunk = await next()) {
    start.push(chunk);
    const text = Buffer.concat(start).toString().trimStart();
    if (text.startsWith('\0')) return awsEventStream();
    if (/^\{.*\}\r?\n/.test(text)) return /^\{.*"done":\s*(false|true)/.test(text) ? new JsonLines() : undefined;
    if (/^[{[]/.test(text) && (text.includes('\n') || text.length > MAX_FIRST_LINE_LENGTH)) return undefined;
    if (/^[^{[]/.test(text)) return /^[a-z:]/.test(text) ? new ServerSentEvents() : undefined;
  }
  return undefined;
}

async function forwardStream(
  { upstream, reply, response, signal, logged }: ForwardContext,
  framing: Framing,
  next: () => Promise<Buffer | undefined>,
): Promise<void> {
  response.writeHead(upstream.status, upstream.headers).flushHeaders();
  const write = async (events: WireEvent['original'][]) => {
    if (reply.hasFailed) logged.code = 'model_error';
    const isError = reply.hasFailed || upstream.status >= 300;
    for (const event of events)
      if (!response.write(isError ? withoutKey(upstream, event) : event)) await once(response, 'drain', { signal });
  };
  for (let chunk = await next(); chunk; chunk = await next())
    for (const event of framing.push(chunk)) await write(await reply.take(event));
  for (const event of framing.end()) await write(await reply.take(event));
  await write(await reply.end());
  response.end();
}
