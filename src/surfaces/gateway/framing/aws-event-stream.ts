import { EventStreamCodec, type MessageHeaders } from '@smithy/eventstream-codec';
import { DocketError, messageOf, tryParseJson } from '../../../base/index.ts';
import { assertEventFits, type Framing, type WireEvent } from './framing.ts';

const LENGTH_BYTES = 4;

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

function decode(frame: Buffer): { headers: MessageHeaders; payload: string } {
  try {
    const { headers, body } = codec.decode(frame);
    return { headers, payload: Buffer.from(body).toString() };
  } catch (cause) {
    throw new DocketError('model_error', `The upstream's event stream is damaged: ${messageOf(cause)}`);
  }
}

/**
 * Converts a frame to an event. `invoke` wraps the model's own event in a `chunk`. A Converse event becomes an object
 * with its type as the key.
 */
function eventOf(frame: Buffer): WireEvent {
  const { headers, payload } = decode(frame);
  const type = headers[':event-type']?.value;
  const framed = (name: string, body: unknown) =>
    codec.encode({
      headers: { ...headers, ':event-type': { type: 'string', value: name } },
      body: Buffer.from(JSON.stringify(body)),
    });
  if (type === 'chunk') {
    return {
      original: frame,
      data: Buffer.from(String(Object(tryParseJson(payload)).bytes), 'base64').toString(),
      rewrite: (data) => framed(type, { bytes: Buffer.from(data).toString('base64') }),
    };
  }
  return {
    original: frame,
    // A frame without an event type carries an exception, so it is reported under the key `error`.
    data: `{${JSON.stringify(type ?? 'error')}:${payload || '{}'}}`,
    rewrite(data) {
      const [[name, body] = ['', {}]] = Object.entries(JSON.parse(data));
      return framed(name, body);
    },
  };
}

/** Splits Bedrock's stream into its binary frames, each of which starts with its length. */
export class AwsEventStream implements Framing {
  #unfinished: Buffer = Buffer.alloc(0);

  push(chunk: Buffer): WireEvent[] {
    const events: WireEvent[] = [];
    let bytes = Buffer.concat([this.#unfinished, chunk]);
    while (bytes.length >= LENGTH_BYTES) {
      const length = bytes.readUInt32BE();
      assertEventFits(length);
      if (length > bytes.length) break;
      events.push(eventOf(bytes.subarray(0, length)));
      bytes = bytes.subarray(length);
    }
    this.#unfinished = bytes;
    return events;
  }

  end(): WireEvent[] {
    if (this.#unfinished.length === 0) return [];
    throw new DocketError('model_error', "The upstream's reply broke off within an event");
  }
}
