import { StringDecoder } from 'node:string_decoder';
import { DocketError } from '../../base/index.ts';

/** One server-sent event as it came, with the blank line that ends it. */
export interface RawEvent {
  raw: string;
  data: string;
}

const END_OF_EVENT = /(?:\r\n|\n|\r(?!\n))(?:\r\n|\n|\r(?!\n|$))/g;
const DATA_LINE = /^\ufeff?data: ?(.*)$/s;
const LONGEST_EVENT = 64 * 1024 * 1024;

const linesOf = (raw: string): string[] => raw.split(/(?<=\n|\r(?!\n))/);

const eventOf = (raw: string): RawEvent => ({
  raw,
  data: linesOf(raw)
    .flatMap((line) => DATA_LINE.exec(line.replace(/[\r\n]+$/, ''))?.[1] ?? [])
    .join('\n'),
});

/** Written here because parsers give an event's fields but not its bytes, and those must pass on unchanged. */
export class EventSplitter {
  readonly #decoder = new StringDecoder();
  #pieces: string[] = [];
  #length = 0;
  /** The end of what has come, where a blank line may have begun. */
  #tail = '';

  push(chunk: Buffer): RawEvent[] {
    const text = this.#tail + this.#decoder.write(chunk);
    const events: RawEvent[] = [];
    let done = 0;
    for (const { index, 0: ending } of text.matchAll(END_OF_EVENT)) {
      events.push(eventOf(this.#pieces.join('') + text.slice(done, index + ending.length)));
      [this.#pieces, this.#length, done] = [[], 0, index + ending.length];
    }
    const kept = Math.max(done, text.length - 3);
    this.#pieces.push(text.slice(done, kept));
    this.#tail = text.slice(kept);
    this.#length += kept - done;
    if (this.#length > LONGEST_EVENT)
      throw new DocketError('model_error', 'An event of the reply is larger than 64 MiB');
    return events;
  }

  end(): RawEvent[] {
    const rest = this.#pieces.join('') + this.#tail + this.#decoder.end();
    return rest === '' ? [] : [eventOf(rest)];
  }
}

/** Its other lines and its line endings stay. */
export function withData({ raw }: RawEvent, data: string): string {
  const fresh = data.split('\n');
  return linesOf(raw)
    .map((line) => (DATA_LINE.test(line) ? line.replace(/(?<=data: ?)(?! )[^\r\n]*/, () => fresh.shift() ?? '') : line))
    .join('');
}
