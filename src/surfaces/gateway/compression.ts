import type { IncomingHttpHeaders } from 'node:http';
import { pipeline, type Readable, Transform } from 'node:stream';
import zlib from 'node:zlib';
import { Decompress } from 'fzstd';
import { DocketError } from '../../base/index.ts';
import { tooLarge } from '../http/limits.ts';

/**
 * Creates a zstd decoder that fails as soon as its output exceeds `maxBytes`. Codex compresses requests with zstd,
 * which Node 20 does not support.
 */
function createZstdDecompress(maxBytes: number): Transform {
  let bytes = 0;
  const decoder = new Decompress((chunk) => {
    bytes += chunk.length;
    if (bytes > maxBytes) throw tooLarge(maxBytes);
    stream.push(Buffer.from(chunk));
  });
  const feed = (chunk: Uint8Array, isLast: boolean, done: (error?: Error) => void) => {
    try {
      decoder.push(chunk, isLast);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
  const stream = new Transform({
    transform: (chunk, _, done) => feed(chunk, false, done),
    flush: (done) => feed(new Uint8Array(), true, done),
  });
  return stream;
}

const DECODERS = new Map<string, (maxBytes: number) => Transform>([
  ['gzip', () => zlib.createUnzip()],
  ['deflate', () => zlib.createUnzip()],
  ['br', () => zlib.createBrotliDecompress()],
  ['zstd', createZstdDecompress],
]);

const encodingOf = (headers: IncomingHttpHeaders): string =>
  String(headers['content-encoding'] ?? '')
    .trim()
    .toLowerCase()
    .replace('identity', '');

export async function decodedBody(headers: IncomingHttpHeaders, body: Buffer, maxBytes: number): Promise<Buffer> {
  if (encodingOf(headers) === '') return body;
  const decoder = DECODERS.get(encodingOf(headers))?.(maxBytes);
  if (!decoder) {
    throw new DocketError('invalid_input', 'The body has an encoding that cannot be scanned', {
      hint: `Use ${[...DECODERS.keys()].join(', ')} or none.`,
    });
  }
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of decoder.end(body)) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw tooLarge(maxBytes);
      chunks.push(chunk);
    }
  } catch (error) {
    if (error instanceof DocketError) throw error;
    throw new DocketError('invalid_input', 'The body does not match its Content-Encoding header');
  }
  return Buffer.concat(chunks);
}

/** Decompresses a reply. Some servers compress it even though they were asked not to. */
export function decodedStream(headers: IncomingHttpHeaders, body: Readable): Readable {
  if (encodingOf(headers) === '') return body;
  const decoder = DECODERS.get(encodingOf(headers))?.(Number.POSITIVE_INFINITY);
  if (decoder) return pipeline(body, decoder, () => {});
  body.on('error', () => {}).destroy();
  throw new DocketError('model_error', 'The upstream answered in an encoding that cannot be read');
}
