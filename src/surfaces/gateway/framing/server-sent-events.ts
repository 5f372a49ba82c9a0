import { StringDecoder } from 'node:string_decoder';
import { tryParseJson } from '../../../base/index.ts';
import { assertEventFits, type Framing, type WireEvent } from './framing.ts';

const END_OF_EVENT = /(?:\r\n|\n|\r(?!\n))(?:\r\n|\n|\r(?!\n|$))/g;
const DATA_LINE = /^\ufeff?data: ?(.*)$/s;
const NAME_LINE = /^event:/m;

const linesOf = (raw: string): string[] => raw.split(/(?<=\n|\r(?!\n))/);

const eventOf = (raw: string): WireEvent => ({
  original: raw,
  data: linesOf(raw)
    .flatMap((line) => DATA_LINE.exec(line.replace(/[\r\n]+$/, ''))?.[1] ?? [])
    .join('\n'),
  rewrite: (data) => withData(raw, data),
});

/**
 * Splits a stream of server-sent events. Libraries return an event's fields but not its bytes, which must be forwarded
 * unchanged.
 */
export class ServerSentEvents implements Framing {
  readonly #decoder = new StringDecoder();
  #pieces: string[] = [];
  #length = 0;
  /** The last characters received, which may be the start of the blank line that ends an event. */
  #tail = '';

  push(chunk: Buffer): WireEvent[] {
    const text = this.#tail + this.#decoder.write(chunk);
    const events: WireEvent[] = [];
    let done = 0;
    for (const { index, 0: ending } of text.matchAll(END_OF_EVENT)) {
      events.push(eventOf(this.#pieces.join('') + text.slice(done, index + ending.length)));
      [this.#pieces, this.#length, done] = [[], 0, index + ending.length];
    }
    const kept = Math.max(done, text.length - 3);
    this.#pieces.push(text.slice(done, kept));
    this.#tail = text.slice(kept);
    this.#length += kept - done;
    assertEventFits(this.#length);
    return events;
  }

  end(): WireEvent[] {
    const rest = this.#pieces.join('') + this.#tail + this.#decoder.end();
    return rest === '' ? [] : [eventOf(rest)];
  }
}

/**
 * Replaces an event's data, and keeps its other lines and line endings. An `event:` line is updated to the new data's
 * `type`.
 */
function withData(raw: string, data: string): string {
  const { type } = NAME_LINE.test(raw) ? Object(tryParseJson(data)) : { type: undefined };
  const fresh = data.split('\n');
  const replaced = (line: string, value: string) => line.replace(/(?<=^\ufeff?\w+: ?)(?! )[^\r\n]*/, () => value);
  return linesOf(raw)
    .map((line) => {
      if (DATA_LINE.test(line)) return replaced(line, fresh.shift() ?? '');
      return NAME_LINE.test(line) && /^[\w.]+$/.test(type ?? '') ? replaced(line, type) : line;
    })
    .join('');
}
