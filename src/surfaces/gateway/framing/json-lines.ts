import { StringDecoder } from 'node:string_decoder';
import { assertEventFits, type Framing, type WireEvent } from './framing.ts';

const eventOf = (line: string): WireEvent => ({ original: line, data: line.trim(), rewrite: (data) => `${data}\n` });

/** Splits a stream that has one JSON object on each line, as Ollama's does. */
export class JsonLines implements Framing {
  readonly #decoder = new StringDecoder();
  #unfinished = '';

  push(chunk: Buffer): WireEvent[] {
    const lines = this.#decoder.write(chunk).split('\n');
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop() ?? '';
    assertEventFits(this.#unfinished.length);
    return lines.map((line) => eventOf(`${line}\n`));
  }

  end(): WireEvent[] {
    const rest = this.#unfinished + this.#decoder.end();
    return rest === '' ? [] : [eventOf(rest)];
  }
}
