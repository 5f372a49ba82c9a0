import { DocketError, type RunOperation, sum } from '../../base/index.ts';
import {
  buildWithSources,
  type Candidate,
  type ContextServices,
  type Offer,
  type Packet,
  type Source,
  type SourceRequest,
  type TaskInput,
} from '../../context/index.ts';
import { type Claim, claimOfCandidate, offerClaims } from '../claims.ts';
import type { SourceFile } from '../source-file.ts';
import { linesThatFit, tokensOf } from './first-part.ts';
import { describeClaims, exclusionsOf, offerNotice } from './notices.ts';
import type { SentLines } from './sent-lines.ts';

/** A client that receives one packet after another, such as an agent on a connection. */
export interface PacketReader {
  sent: SentLines;
  /** Sends lines even if the reader has already received them. */
  resend: boolean;
  /** Once this is aborted the packet will not arrive, so its lines are not remembered as sent. */
  signal: AbortSignal;
  /** The texts that tell this reader how to ask for lines again, and for what did not fit. */
  advice: {
    resend: string;
    rest(next: { path: string; startLine: number; endLine: number } | undefined, tokens: number): string;
  };
}

const MAX_ATTEMPTS = 4;
const MARGIN_TOKENS = 10;
/** The list of files in a notice may take this share of the budget. */
const NOTICE_SHARE = 0.1;
const NOTICE_FRAME_TOKENS = 90;

/**
 * Builds a packet that lists, and does not repeat, the lines that the reader already has. Required code that is too
 * large is cut to its first part. Both happen before the budget is filled, so the saved tokens go to new code and the
 * ledger records exactly what was sent.
 */
export async function buildInParts(
  run: RunOperation<ContextServices>,
  task: TaskInput,
  reader: PacketReader,
): Promise<Packet> {
  let reserved = 0;
  for (let attempt = 1; ; attempt++) {
    const trimmer = new OfferTrimmer(reader, reserved);
    try {
      const packet = await buildWithSources(run, task, (source) => trimmer.wrap(source));
      if (!reader.signal.aborted) trimmer.remember(packet);
      return packet;
    } catch (error) {
      // The tokens that other sources require, such as memory blocks, are known only after a build has exceeded the
      // budget. The next attempt reserves room for them.
      const needed = error instanceof DocketError && error.details?.needed;
      const { requiredTokens } = trimmer;
      if (typeof needed !== 'number' || requiredTokens <= 0 || attempt === MAX_ATTEMPTS) throw error;
      reserved = needed - requiredTokens + attempt * MARGIN_TOKENS;
    }
  }
}

/** Rewrites the code source's offers for one packet. */
class OfferTrimmer {
  /** The tokens that the rewritten offers require, including the room kept for an over-budget notice. */
  requiredTokens = 0;
  readonly #reader: PacketReader;
  readonly #reserved: number;
  readonly #files = new Map<string, { key: string; lines: () => readonly (string | undefined)[] }>();

  /** `reserved` is the part of the budget that required code must leave to the rest of the packet. */
  constructor(reader: PacketReader, reserved: number) {
    this.#reader = reader;
    this.#reserved = reserved;
  }

  wrap(source: Source): Source {
    if (source.name !== 'code') return source;
    return {
      ...source,
      offer: async (given) => {
        const offers = [await source.offer(given)].flat();
        // The redactor is fetched again, because the source may have found a docket.yaml with more masking rules, which
        // must apply to these lines too.
        const request = { ...given, redact: await given.tighten([]) };
        return this.#cutToBudget(this.#withoutSent(offers, request), request);
      },
    };
  }

  remember({ items, parts }: Packet): void {
    for (const { path = '', startLine: start, endLine: end, part } of items) {
      const file = this.#files.get(path);
      if (!file || start === undefined || end === undefined) continue;
      const lines = file.lines();
      const shown = lines.slice(start - 1, end).filter((line) => line !== undefined);
      // Lines count as sent only if the packet has their exact text, because a pointer or a signature can name a range
      // of lines without showing it.
      if (parts[part]?.body === shown.join('\n')) this.#reader.sent.add(file.key, lines, { start, end });
    }
  }

  #withoutSent(offers: readonly Offer[], request: SourceRequest): Offer[] {
    const { task, redact, countTokens } = request;
    const { sent, resend, advice } = this.#reader;
    const repeated: Claim[] = [];
    const rewritten = offers.map((offer) =>
      rewrite(offer, request, (candidate, claim) => {
        if (!claim) return [candidate];
        const [key, lines] = [`${task.project}\0${claim.file.path}`, () => claim.file.maskedLines(redact)];
        this.#files.set(claim.file.path, { key, lines });
        const { fresh, known } = resend ? { fresh: [], known: [] } : sent.divide(key, lines, claim);
        repeated.push(...known.map((range) => ({ ...claim, ...range })));
        return known.length === 0 ? [candidate] : fresh.map((range) => ({ ...claim, ...range }));
      }),
    );
    const excluded = exclusionsOf(
      repeated,
      'already_sent',
      'the reader was sent these lines, and they have not changed',
    );
    const notice = { places: describeClaims(repeated), advice: advice.resend, excluded };
    return [offerNotice('already-sent', notice, task.maxTokens * NOTICE_SHARE, countTokens), ...rewritten];
  }

  #cutToBudget(offers: Offer[], request: SourceRequest): Offer[] {
    const { task, redact, countTokens } = request;
    const required = offers.flatMap(({ candidates }) => candidates.filter((candidate) => candidate.required));
    const sizes = new Map(required.map((candidate) => [candidate, tokensOf(candidate, countTokens)]));
    const total = sum(sizes.values(), (size) => size);
    this.requiredTokens = Math.min(total, task.maxTokens - this.#reserved);
    if (total === this.requiredTokens) return offers;

    const noticeRoom = required.length > 2 ? task.maxTokens * NOTICE_SHARE : 0;
    let room = this.requiredTokens - noticeRoom - NOTICE_FRAME_TOKENS;
    const rest: Claim[] = [];
    const displaced: Claim[] = [];
    const headings: string[] = [];
    const rewritten = offers.map((offer) =>
      rewrite(offer, request, (candidate, claim) => {
        const [size, left] = [sizes.get(candidate), room];
        // Optional code is dropped, since it could fill the space with fragments of the lines that were cut.
        if (size === undefined && claim) displaced.push(claim);
        if (size === undefined) return claim ? [] : [candidate];
        room -= size;
        if (room >= 0 || candidate.kind === 'notice') return [candidate];
        const lines = claim?.file.maskedLines(redact).slice(claim.start - 1, claim.end) ?? candidate.text.split('\n');
        const count = linesThatFit(candidate, lines, left, countTokens);
        if (claim) rest.push({ ...claim, start: claim.start + count });
        else headings.push(count > 0 ? `the rest of ${candidate.heading}` : candidate.heading);
        if (count === 0) return [];
        return [
          claim ? { ...claim, end: claim.start + count - 1 } : { ...candidate, text: lines.slice(0, count).join('\n') },
        ];
      }),
    );
    const [first] = rest;
    const next = first && { path: first.file.path, startLine: first.start, endLine: first.end };
    const advice = this.#reader.advice.rest(next, total + this.#reserved + NOTICE_FRAME_TOKENS);
    const excluded = exclusionsOf([...rest, ...displaced], 'budget', 'what the task names took the whole budget');
    const notice = { places: [...headings, ...describeClaims(rest)], advice, excluded };
    return [...rewritten, offerNotice('over-budget', notice, noticeRoom, countTokens)];
  }
}

/**
 * Replaces each candidate of an offer with what `replace` returns: itself, other candidates, or claims for some of its
 * lines.
 */
function rewrite(
  offer: Offer,
  { redact }: SourceRequest,
  replace: (candidate: Candidate, claim: Claim | undefined) => (Candidate | Claim)[],
): Offer {
  const claims: Claim[] = [];
  const others: Candidate[] = [];
  const notes = new Map<SourceFile, string[]>();
  let isChanged = false;
  for (const candidate of offer.candidates) {
    const claim = claimOfCandidate(candidate);
    if (claim) notes.set(claim.file, [...(candidate.notes ?? [])]);
    const replacements = replace(candidate, claim);
    isChanged ||= replacements.length !== 1 || replacements[0] !== candidate;
    for (const replacement of replacements) {
      if ('file' in replacement) claims.push(replacement);
      else if (claim) claims.push(claim);
      else others.push(replacement);
    }
  }
  if (!isChanged) return offer;
  if (notes.size === 0) return { ...offer, candidates: others };
  const offered = offerClaims(claims, redact, notes);
  return { ...offer, ...offered, candidates: [...offered.candidates, ...others] };
}
