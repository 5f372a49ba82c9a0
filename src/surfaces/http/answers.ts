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

/** Writes JSON straight to the client. A `Response` would wrap it in a web stream, which costs a tenth of a small request. */
export function sendJson(response: ServerResponse, value: unknown, status: number): Response {
  const body = Buffer.from(JSON.stringify(value) ?? '');
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': body.length }).end(body);
  return RESPONSE_ALREADY_SENT;
}

/** The routes that answer with something other than their operation's output as JSON. */
interface Presentation {
  mediaType: string;
  schema?: z.ZodType;
  /** Besides the route's own. */
  statuses?: Record<number, string>;
  answer(result: never, ifNoneMatch: string | undefined): Response | Promise<Response>;
}

const LINES = 'application/x-ndjson';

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

export const PRESENTATIONS: Record<string, Presentation> = {
  'sessions.export': {
    mediaType: 'application/json',
    schema: exportedPackSchema.omit({ document: true }),
    statuses: { 200: 'The session is unchanged, so this is the pack that existed' },
    answer: (pack: ExportedPack) =>
      json(withoutDocument(pack), pack.created ? 201 : 200, { location: `/v1/context-packs/${pack.id}` }),
  },
  'documents.add': {
    mediaType: 'application/json',
    schema: addedSchema,
    statuses: { 200: 'The document had this text already' },
    answer: (document: AddedDocument) => json(document, document.created ? 201 : 200),
  },
  'packs.get': {
    mediaType: 'application/json',
    schema: packDocumentSchema,
    statuses: { 304: 'It matches If-None-Match' },
    answer: ({ document, hash }: Pack, known) =>
      download(JSON.stringify(document), 'application/json', packFileName(document), hash, known),
  },
  'memory.export': {
    mediaType: LINES,
    statuses: { 304: 'It matches If-None-Match' },
    answer: (lines: string, known) => download(lines, LINES, 'memory.jsonl', sha256(lines), known),
  },
  'lineage.export': {
    mediaType: LINES,
    answer: (lines: AsyncIterable<string>) =>
      new Response(Readable.toWeb(Readable.from(lines, { objectMode: false })) as ReadableStream, {
        headers: { 'content-type': LINES, 'content-disposition': 'attachment; filename="export.jsonl"' },
      }),
  },
  'ledger.export': {
    mediaType: LINES,
    async answer(lines: AsyncGenerator<string>) {
      // Its header is made first, so that a failure there still gets a status. That header commits to all that follows.
      const { value: header = '' } = await lines.next();
      const all = async function* () {
        yield Buffer.from(header);
        for await (const line of lines) yield Buffer.from(line);
      };
      const headers = {
        'content-type': LINES,
        'content-disposition': 'attachment; filename="ledger.jsonl"',
        etag: `"${sha256(header)}"`,
      };
      return new Response(Readable.toWeb(Readable.from(all())) as ReadableStream, { headers });
    },
  },
};

/** Until the first text, a failure is an ordinary answer with its status. After that it is an `error` event. */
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
