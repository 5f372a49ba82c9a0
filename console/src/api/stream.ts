import { EventSourceParserStream } from 'eventsource-parser/stream';
import { ApiError, request } from './request.ts';

/** Posts a request whose reply streams, passes each piece of text to `onText`, and returns the run's final result. */
export async function stream<Result>(
  path: string,
  body: object,
  { onText, signal }: { onText(text: string): void; signal: AbortSignal },
): Promise<Result> {
  const response = await request('POST', path, { body, signal, accept: 'text/event-stream' });
  let result: Result | undefined;
  const write = ({ event, data }: { event?: string; data: string }) => {
    if (event === 'error') throw new ApiError(JSON.parse(data));
    if (event === 'text') onText(JSON.parse(data).text);
    if (event === 'result') result = JSON.parse(data);
  };
  await response.body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .pipeTo(new WritableStream({ write }));
  if (result) return result;
  throw new ApiError({ code: 'unreachable', detail: 'The reply broke off', hint: 'Send it again.' });
}
