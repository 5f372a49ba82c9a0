import { createParser } from 'eventsource-parser';
import { ApiError, request } from './request.ts';

/** Settles when the run's result has come. */
export async function stream(
  path: string,
  body: object,
  { onText, signal }: { onText(text: string): void; signal: AbortSignal },
): Promise<void> {
  const response = await request('POST', path, { body, signal, accept: 'text/event-stream' });
  let isComplete = false;
  const parser = createParser({
    onEvent({ event, data }) {
      if (event === 'error') throw new ApiError(JSON.parse(data));
      if (event === 'text') onText(JSON.parse(data).text);
      if (event === 'result') isComplete = true;
    },
  });
  await response.body
    ?.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (chunk) => parser.feed(chunk) }));
  if (!isComplete) throw new ApiError({ code: 'unreachable', detail: 'The reply broke off', hint: 'Send it again.' });
}
