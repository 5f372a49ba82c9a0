import type { ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type * as z from 'zod';
import { type Live, sha256 } from '../../base/index.ts';
import { type AddedDocument, addedSchema } from '../../documents/index.ts';
import {
  type ExportedPack,
  exportedPackSchema,
  type Pack,
  packDocumentSchema,
  packFileName,
  withoutDocument,
} from '../../packs/index.ts';
import type { Problem } from './problems.ts';

export const json = (value: unknown, status = 200, headers: Record<string, string> = {}): Response =>
  new Response(JSON.stringify(value), { status, headers: { 'content-type': 'application/json', ...headers } });

/**
 * The answer of an ordinary operation. It is plain data, because a `Response` would wrap it in a web stream, which takes a
 * tenth of a small request's time.
 */
export interface JsonAnswer {
  isJson: true;
  status: number;
  bytes: Uint8Array;
}

export const jsonAnswer = (value: unknown, status: number): JsonAnswer => ({
  isJson: true,
  status,
  bytes: Buffer.from(JSON.stringify(value) ?? ''),
});

/** Writes an answer directly to the socket. */
export function sendJson(response: ServerResponse, { status, bytes }: JsonAnswer): Response {
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': bytes.length }).end(bytes);
  return RESPONSE_ALREADY_SENT;
}

/** Describes the response of a route that does not simply return its operation's output as JSON. */
interface CustomResponse {
  mediaType: string;
  schema?: z.ZodType;
  /** The statuses that the route can return in addition to its usual one, with their descriptions. */
  statuses?: Record<number, string>;
  answer(result: never, ifNoneMatch: string | undefined): Response | Promise<Response>;
}

const JSON_LINES = 'application/x-ndjson';

function download(
  body: string,
  mediaType: string,
  name: string,
  hash: string,
  ifNoneMatch: string | undefined,
): Response {
  const etag = `"${hash}"`;
  if (ifNoneMatch?.includes(etag)) return new Response(null, { status: 304, headers: { etag } });
  return new Response(body, {
    headers: { 'content-type': mediaType, 'content-disposition': `attachment; filename="${name}"`, etag },
  });
}

export const CUSTOM_RESPONSES: Record<string, CustomResponse> = {
  'sessions.export': {
    mediaType: 'application/json',
    schema: exportedPackSchema.omit({ document: true }),
    statuses: { 200: 'The session is unchanged, so the existing pack is returned' },
    answer: (pack: ExportedPack) =>
      json(withoutDocument(pack), pack.created ? 201 : 200, { location: `/v1/context-packs/${pack.id}` }),
  },
  'documents.add': {
    mediaType: 'application/json',
    schema: addedSchema,
    statuses: { 200: 'The document already has this text' },
    answer: (document: AddedDocument) => json(document, document.created ? 201 : 200),
  },
  'packs.get': {
    mediaType: 'application/json',
    schema: packDocumentSchema,
    statuses: { 304: 'The content matches If-None-Match' },
    answer: ({ document, hash }: Pack, ifNoneMatch) =>
      download(JSON.stringify(document), 'application/json', packFileName(document), hash, ifNoneMatch),
  },
  'memory.export': {
    mediaType: JSON_LINES,
    statuses: { 304: 'The content matches If-None-Match' },
    answer: (lines: string, ifNoneMatch) => download(lines, JSON_LINES, 'memory.jsonl', sha256(lines), ifNoneMatch),
  },
  'lineage.export': {
    mediaType: JSON_LINES,
    answer: (lines: AsyncIterable<string>) =>
      new Response(Readable.toWeb(Readable.from(lines, { objectMode: false })) as ReadableStream, {
        headers: { 'content-type': JSON_LINES, 'content-disposition': 'attachment; filename="export.jsonl"' },
      }),
  },
  'ledger.export': {
    mediaType: JSON_LINES,
    async answer(lines: AsyncGenerator<string>) {
      // The header line is read before the response starts, so that a failure still gets an error status. The header
      // commits to all later lines, so its hash can be the ETag.
      const { value: header = '' } = await lines.next();
      const all = async function* () {
        yield Buffer.from(header);
        for await (const line of lines) yield Buffer.from(line);
      };
      const headers = {
        'content-type': JSON_LINES,
        'content-disposition': 'attachment; filename="ledger.jsonl"',
        etag: `"${sha256(header)}"`,
      };
      return new Response(Readable.toWeb(Readable.from(all())) as ReadableStream, { headers });
    },
  },
};

/**
 * Streams an operation as server-sent events. A failure before the first text becomes a normal error response, and a
 * later failure becomes an `error` event.
 */
export function eventStream(
  start: (onText: Live['onText']) => Promise<unknown>,
  describe: (error: unknown) => Problem,
): Promise<Response> {
  return new Promise((resolve, reject) => {
    const events = new Readable({ read() {} });
    let hasBegun = false;
    const send = (event: string, data: unknown) => {
      if (!hasBegun)
        resolve(
          new Response(Readable.toWeb(events) as ReadableStream, {
            headers: { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' },
          }),
        );
      hasBegun = true;
      events.push(`event: ${event}\ndata: ${JSON.stringify(data)}\n\n`);
    };
    start((text) => send('text', { text }))
      .then(
        (result) => send('result', result),
        (error) => (hasBegun ? send('error', describe(error)) : reject(error)),
      )
      .finally(() => events.push(null));
  });
}
