import http, { type IncomingHttpHeaders, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https from 'node:https';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { DocketError, messageOf, systemCodeOf } from '../../base/index.ts';
import { tooLarge } from '../http/limits.ts';

/** They are about one connection or one encoding of the body, or are meant for Docket. */
const NOT_PASSED =
  /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect|host|content-length|content-encoding|accept-encoding|cookie|set-cookie|access-control-.*|docket-.*)$/;

export const passedHeaders = (headers: IncomingHttpHeaders): OutgoingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_PASSED.test(name)));

const DECODERS = new Map<
  string,
  { stream: () => Transform; whole: (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer> }
>([
  ['gzip', { stream: zlib.createUnzip, whole: promisify(zlib.unzip) }],
  ['deflate', { stream: zlib.createUnzip, whole: promisify(zlib.unzip) }],
  ['br', { stream: zlib.createBrotliDecompress, whole: promisify(zlib.brotliDecompress) }],
]);

const encodingOf = ({ headers }: IncomingMessage): string =>
  headers['content-encoding']?.trim().toLowerCase().replace('identity', '') ?? '';

export async function decodedBody(request: IncomingMessage, bytes: Buffer, maxBytes: number): Promise<Buffer> {
  if (encodingOf(request) === '') return bytes;
  const decoder = DECODERS.get(encodingOf(request));
  if (!decoder)
    throw new DocketError('invalid_input', 'The body has an encoding that cannot be scanned', {
      hint: 'Use gzip, deflate, br or none.',
    });
  return decoder.whole(bytes, { maxOutputLength: maxBytes }).catch((error) => {
    throw systemCodeOf(error) === 'ERR_BUFFER_TOO_LARGE'
      ? tooLarge(maxBytes)
      : new DocketError('invalid_input', 'The body is not compressed as its header says');
  });
}

/** Some servers compress although they were asked not to. */
export function decodedStream(reply: IncomingMessage): Readable {
  if (encodingOf(reply) === '') return reply;
  const decoder = DECODERS.get(encodingOf(reply));
  if (decoder) return pipeline(reply, decoder.stream(), () => {});
  reply.destroy();
  throw new DocketError('model_error', 'The upstream answered in an encoding that cannot be read');
}

/** By Node's own client, which follows no redirect and reads no proxy from the environment. */
export function callUpstream(
  base: URL,
  path: string,
  method: string,
  headers: OutgoingHttpHeaders,
  body: Buffer,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const options = {
      method,
      path,
      headers: {
        'accept-encoding': 'identity',
        ...headers,
        ...((body.length > 0 || method === 'POST') && { 'content-length': body.length }),
      },
    };
    signal.throwIfAborted();
    const request = (base.protocol === 'https:' ? https : http)
      .request(base, options, resolve)
      .on('error', (error) =>
        reject(
          new DocketError(
            'model_error',
            `The upstream ${base.host} failed: ${systemCodeOf(error) || messageOf(error)}`,
          ),
        ),
      )
      .end(body);
    // The `signal` option would watch the whole life of the stream, which every call would pay for.
    signal.addEventListener('abort', () => request.destroy(signal.reason));
  });
}
