import { once } from 'node:events';
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { Readable } from 'node:stream';
import { DocketError, messageOf, toDocketError } from '../../base/index.ts';
import { redact } from '../../redact/index.ts';
import type { Visit } from '../http/observation.ts';
import { causeFor } from '../http/problems.ts';
import { refusalOf } from './dialects.ts';
import { EventSplitter } from './events.ts';
import type { ReplyReader } from './reply-reader.ts';
import { decodedStream, passedHeaders } from './upstream.ts';

export interface Ending {
  /** What went wrong, if anything did. */
  problem: string | undefined;
  /** Sends the last bytes. */
  finish(): void;
}

/** A redirect loses its target, or the client would follow it round the gateway with the unmasked request. */
export function beginWith(
  response: ServerResponse,
  { statusCode = 502, headers }: IncomingMessage,
  more: OutgoingHttpHeaders = {},
): ServerResponse {
  const { location: _, ...passed } = passedHeaders(headers);
  return response.writeHead(statusCode, { ...passed, ...more });
}

const brokeOff = (cause: unknown): DocketError =>
  new DocketError('model_error', `The upstream's reply broke off: ${messageOf(cause)}`);

async function* chunksOf(source: Readable): AsyncGenerator<Buffer> {
  try {
    yield* source;
  } catch (cause) {
    throw brokeOff(cause);
  }
}

const allOf = (source: Readable): Promise<Buffer> =>
  new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    source
      .on('data', (chunk) => chunks.push(chunk))
      .on('end', () => resolve(Buffer.concat(chunks)))
      .on('error', (cause) => reject(brokeOff(cause)));
  });

export async function passOn(
  reply: IncomingMessage,
  reader: ReplyReader,
  response: ServerResponse,
  signal: AbortSignal,
): Promise<Ending> {
  const status = reply.statusCode ?? 0;
  const source = decodedStream(reply);
  if (!reply.headers['content-type']?.includes('text/event-stream')) {
    const bytes = await allOf(source);
    const text = reply.headers['content-type']?.includes('json') || bytes[0] === 0x7b ? bytes.toString() : '';
    const passed = await reader.whole(text);
    const body = passed === text ? bytes : Buffer.from(passed);
    return {
      problem: status < 300 ? reader.facts.problem : `${status} ${reader.facts.problem ?? ''}`.trim(),
      finish: () => beginWith(response, reply, { 'content-length': body.length }).end(body),
    };
  }

  beginWith(response, reply).flushHeaders();
  const splitter = new EventSplitter();
  const write = async (text: string) => text === '' || response.write(text) || once(response, 'drain', { signal });
  for await (const chunk of chunksOf(source))
    for (const event of splitter.push(chunk)) await write(await reader.event(event));
  for (const event of splitter.end()) await write(await reader.event(event));
  const rest = await reader.end();
  return {
    problem: reader.facts.problem ?? (reader.facts.isFinished ? undefined : 'The stream ended before the reply did'),
    finish: () => response.end(rest),
  };
}

export function refuse(request: IncomingMessage, response: ServerResponse, visit: Visit, thrown: unknown): void {
  const error = toDocketError(thrown);
  const cause = causeFor(error);
  Object.assign(visit, { code: error.code, cause });
  if (response.writableEnded) return;
  const isAnthropic = request.headers['anthropic-version'] !== undefined || /\/v1\/messages/.test(request.url ?? '');
  const { status, body } = refusalOf(
    cause ? new DocketError(error.code, 'The request could not be recorded or passed on') : error,
    isAnthropic,
  );
  const json = redact(JSON.stringify(body)).text;
  const retryAfter = error.details?.retryAfterSeconds;
  if (!response.headersSent)
    response
      .writeHead(status, {
        'content-type': 'application/json',
        ...(retryAfter ? { 'retry-after': String(retryAfter) } : {}),
      })
      .end(json);
  else if (error.code === 'blocked') response.end(`event: error\ndata: ${json}\n\n`);
  // The upstream broke off, and the client must not take that for the end. What was written goes out first.
  else response.socket?.destroySoon();
}
