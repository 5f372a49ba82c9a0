import { deflateRawSync, inflateRawSync } from 'node:zlib';

/** This byte marks a compressed payload. No UTF-8 text starts with it. */
const MARK = Buffer.of(0xff);

/** A text is stored compressed only if that saves this many bytes, since every read must then inflate it. */
const MIN_SAVING = 100;
const MIN_LENGTH = 160;

/**
 * The preset dictionary for deflate, with strings that manifests and entries often repeat. It is part of the stored
 * format: if it changes, stored payloads cannot be read.
 */
const dictionary = Buffer.from(
  [
    '{"name":null,"toolCalls":[{"id":"call_","name":"","arguments":"{\\"path\\":\\""}],"toolCallId":null,',
    '"toolCalls":[],"toolCallId":null,"usedSources":[{"id":"","type":"packet","hash":""}]}',
    '{"text":{"id":,"commitment":""},"toolCalls":[],"problem":null}',
    '{"kind":"code","path":"src/","startLine":,"endLine":,"score":0.,"reason":"',
    '{"version":1,"taskType":"gateway","privacy":"remote_allowed","policy":{"remoteAllowed":true,"redactions":0},',
    '"hash":"","parentId":null,"taskId":"gateway","trust":"agent","tokens":,"parts":[',
    '{"role":"tool","kind":"message","trust":"external","section":"recent","tool":{"id":"","name":""},"prefix":"## result of ',
    '{"role":"assistant","kind":"message","trust":"agent","section":"recent","prefix":"## assistant\\n```\\n","suffix":"\\n```\\n\\n","body":},',
    '{"role":"user","kind":"message","trust":"agent","section":"recent","prefix":"## user\\n```\\n","suffix":"\\n```\\n\\n","body":}],',
    '"items":[],"receipt":{"tokenizer":"o200k_base","estimated":false,"margin":null,"sections":[',
    '{"name":"parameters","tokens":,"items":0},{"name":"instructions","tokens":,"items":0},{"name":"recent","tokens":,"items":0}],',
    '"excluded":[],"leftOut":{},"redactions":[],"localOnly":false,"adopted":true,"unscanned":0,"notes":[]},',
    '"task":{"id":"gateway","type":"gateway","summary":,"privacy":"remote_allowed","maxTokens":,"sessionId":"","model":""},"continues":true}',
    '"role":"owner","sessionId":null,"surface":"library"},"privacy":"local_only","type":"memory.committed","type":"session.created",',
    '"details":{"items":0,"privacy":"remote_allowed","redactions":0,"sessionId":"","taskType":"gateway","tokens":,"trust":"agent"},',
    '"details":{"host":"","model":"","modelId":"","observed":false,"packetId":"","redactions":0,"remote":false,"taskType":"gateway"},',
    '"details":{"digest":"","first":,"messages":2},"payload":null,"policy":"',
    '","type":"packet.built","version":1}","type":"model.called","version":1}',
    '","type":"session.appended","version":1}","type":"model.answered","version":1}',
    '{"at":"20Z","caller":{"actor":"gateway","metadata":{},"requestId":"","role":"agent","sessionId":null,"surface":"gateway"},',
    '"details":{"inputTokens":,"milliseconds":,"model":"","outputTokens":,"packetId":"","totalTokens":},',
    '"payload":{"commitment":"","id":},"policy":"","profile":"default","seq":,"subject":"',
  ].join(''),
);

// Short texts use small buffers, because the default ones take longer to set up than a short text takes to compress.
const FOR_SHORT = { dictionary, windowBits: 13, memLevel: 5, chunkSize: 2048 };
const FOR_LONG = { dictionary, level: 3 };
const MAX_SHORT_LENGTH = 4096;

/** Compresses a payload for storage, if that is worthwhile. Hashes are always computed from the original text. */
export function compress(text: Buffer): Buffer {
  if (text.length < MIN_LENGTH) return text;
  const deflated = deflateRawSync(text, text.length <= MAX_SHORT_LENGTH ? FOR_SHORT : FOR_LONG);
  return deflated.length + MIN_SAVING <= text.length ? Buffer.concat([MARK, deflated]) : text;
}

/** Reverses `compress`. Damaged bytes are returned unchanged, and then fail the check of their hash. */
export function decompress(stored: Buffer): Buffer {
  if (stored[0] !== MARK[0]) return stored;
  try {
    return inflateRawSync(stored.subarray(1), { dictionary, chunkSize: Math.max(1024, stored.length * 4) });
  } catch {
    return stored;
  }
}
