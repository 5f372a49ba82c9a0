import { ApiError, request } from './request.ts';

/** The server writes each event as a line with its name and a line of JSON. */
const EVENT = /^event: (\w+)\ndata: ([^\n]*)$/;

/** Settles when the run's result has come. */
export async function stream(
  path: string,
  body: object,
  { onText, signal }: { onText(text: string): void; signal: AbortSignal },
): Promise<void> {
  const response = await request('POST', path, { body, signal, accept: 'text/event-stream' });
  let isComplete = false;
  let unfinished = '';
  const write = (chunk: string) => {
    const events = (unfinished + chunk).split('\n\n');
    unfinished = events.pop() ?? '';
    for (const event of events) {
      const [, name, data = ''] = EVENT.exec(event) ?? [];
      if (name === 'error') throw new ApiError(JSON.parse(data));
      if (name === 'text') onText(JSON.parse(data).text);
      if (name === 'result') isComplete = true;
    }
  };
  await response.body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }));
  if (!isComplete) throw new ApiError({ code: 'unreachable', detail: 'The reply broke off', hint: 'Send it again.' });
}
