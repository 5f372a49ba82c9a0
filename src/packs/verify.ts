import {
  assertNotTooDeep,
  canonicalJson,
  DocketError,
  isRecord,
  isWellFormed,
  parseJson,
  plural,
  shortId,
} from '../base/index.ts';
import { checkPeriod, commitsTo, fingerprintOf, isPeriodHeader, proofProblems } from '../ledger/index.ts';
import { hashOfFields } from '../sessions/index.ts';
import { countsOf, hashOfContent, PACK_ENTRY, type PackDocument, packDocumentSchema } from './document.ts';

export interface Verification {
  ok: boolean;
  /** One sentence for each change that was detected. */
  problems: string[];
  /** The fingerprint of the public key in the file. It identifies the signer only if you know who owns that key. */
  signer: string | null;
  /** A one-line description of the file's content. */
  summary: string;
}

export interface VerificationOptions {
  /** The expected signer: a fingerprint or a public key, in hex. */
  key?: string | undefined;
}

const MAX_PROBLEMS = 20;

/**
 * Verifies a context pack without a store. Accepts the document, or its text as JSON or YAML. By default any signer is
 * accepted; pass `key` to require a particular one.
 *
 * @example
 * import { readFile } from 'node:fs/promises';
 * import { verifyPack } from 'docket-context';
 *
 * const { ok, problems } = await verifyPack(await readFile('pack.json', 'utf8'));
 */
export async function verifyPack(pack: unknown, options: VerificationOptions = {}): Promise<Verification> {
  const document = typeof pack === 'string' ? await parsePack(pack) : pack;
  if (isRecord(document) && 'root' in document && 'signature' in document) {
    throw new DocketError('invalid_input', 'That is a checkpoint, which is checked against its store', {
      hint: 'Run: docket ledger verify --checkpoint FILE',
    });
  }
  if (!isRecord(document) || !('messages' in document || 'proof' in document)) throw notAPack();
  assertNotTooDeep(document, 'context pack');
  const parsed = packDocumentSchema.safeParse(document);
  if (!parsed.success) {
    const problems = parsed.error.issues.map(
      ({ path, message }) => `${path.join('.') || 'The pack'} does not fit the format: ${message}`,
    );
    return verification(problems, undefined, 'context pack', options);
  }
  // The original document is hashed, and not the parsed one, so that an added field counts as a change.
  const given = document as PackDocument;
  const problems = [
    ...contentProblems(given),
    ...(typeof pack === 'string' && hasDuplicateKeys(pack, given) ? ['A key stands twice in one object'] : []),
  ];
  const { counts, partial, session, hash, proof } = given;
  const summary = `${partial ? 'partial ' : ''}context pack ${shortId(hash)} of session ${shortId(session.id)}, ${plural(counts.messages, 'message')}, ${plural(counts.sources, 'source')}, signed ${proof.checkpoint.signedAt}`;
  return verification(problems, proof.checkpoint.publicKey, summary, options);
}

/**
 * Verifies the output of `ledger.export` without a store. By default any signer is accepted; pass `key` to require a
 * particular one.
 *
 * @example
 * import { verifyLedgerExport } from 'docket-context';
 *
 * const { publicKey } = await client.ledger.checkpoint();
 * const { ok, problems } = await verifyLedgerExport(await client.ledger.export(), { key: publicKey });
 */
export async function verifyLedgerExport(
  lines: string | Iterable<string> | AsyncIterable<string>,
  options: VerificationOptions = {},
): Promise<Verification> {
  const { problems, publicKey, entries } = await checkPeriod(typeof lines === 'string' ? lines.split('\n') : lines);
  return verification(problems, publicKey, `ledger export, ${plural(entries, 'entry', 'entries')}`, options);
}

export const isLedgerExport = (start: string): boolean => isPeriodHeader(start.trimStart().split('\n', 1)[0] ?? '');

function verification(
  found: string[],
  publicKey: string | undefined,
  summary: string,
  { key }: VerificationOptions,
): Verification {
  if (key !== undefined && !/^[0-9a-f]{64}$/i.test(key))
    throw new DocketError('invalid_input', 'The key must be a fingerprint or a public key: 64 hex digits');
  const signer = publicKey === undefined ? null : fingerprintOf(publicKey);
  const isExpected = key === undefined || signer === null || [signer, publicKey].includes(key.toLowerCase());
  const problems = [...found, ...(isExpected ? [] : ['It was signed with another key than the one given'])];
  const more = problems.length > MAX_PROBLEMS ? [`There are ${problems.length - MAX_PROBLEMS} more`] : [];
  return { ok: problems.length === 0, problems: [...problems.slice(0, MAX_PROBLEMS), ...more], signer, summary };
}

function contentProblems({ hash, generatedAt: _, proof, ...content }: PackDocument): string[] {
  if (!isWellFormed([content, proof])) return ['A text was changed: it holds half a character'];
  const { session, messages, packets, counts } = content;
  const changed = (name: string, part: Record<string, unknown>) =>
    hashOfFields(part) === part.hash ? [] : [`${name} was changed`];
  const problems = [
    ...changed('The session', session),
    ...messages.flatMap((message, at) => {
      const sources = message.usedSources.flatMap((source, index) =>
        changed(`Source ${index + 1} of message ${message.seq}`, source),
      );
      const expected = (messages[at - 1]?.seq ?? (content.partial ? Math.max(message.seq - 1, 0) : 0)) + 1;
      const order = message.seq === expected ? [] : [`Message ${message.seq} stands where message ${expected} should`];
      return [...(sources.length > 0 ? sources : changed(`Message ${message.seq}`, message)), ...order];
    }),
    ...packets.flatMap((packet) => changed(`Packet ${shortId(packet.id)}`, packet)),
    ...(canonicalJson(countsOf(content)) === canonicalJson(counts)
      ? []
      : ['The counts are not those of the messages, sources and packets that are there']),
  ];
  if (problems.length === 0 && hashOfContent(content) !== hash)
    problems.push("The pack's hash is not that of its content");
  const { type, profile } = proof.entry;
  if (type !== PACK_ENTRY || profile !== proof.checkpoint.profile || !commitsTo(proof, hash))
    problems.push("The ledger entry does not commit to the pack's hash");
  if (profile !== content.profile) problems.push('The ledger entry is of another profile than the pack');
  return [...problems, ...proofProblems(proof)];
}

const notAPack = () =>
  new DocketError('invalid_input', 'That is not a context pack in JSON or YAML', {
    hint: 'A pack in Markdown is for reading, and cannot be verified.',
  });

async function parsePack(given: string): Promise<unknown> {
  const text = given.replace(/^\ufeff/, '');
  if (/^\s*\{/.test(text)) return parseJson(text, 'context pack');
  const { parseDocument } = await import('yaml');
  const document = parseDocument(text, { prettyErrors: false });
  return document.errors.length > 0 ? undefined : document.toJS();
}

/**
 * Detects duplicate keys in JSON. They could deceive: JSON.parse keeps the last one, while a person reads the first.
 */
function hasDuplicateKeys(text: string, value: unknown): boolean {
  const keysIn = (json: string): number => {
    let keys = 0;
    for (const [, colon] of json.replace(/\\./g, '').matchAll(/"[^"]*"\s*(:?)/g)) keys += colon?.length ?? 0;
    return keys;
  };
  return /^\s*\{/.test(text) && keysIn(text) !== keysIn(JSON.stringify(value));
}
