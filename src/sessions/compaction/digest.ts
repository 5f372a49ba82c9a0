/**
 * A digest replaces the turns that compaction folded. It consists of quotes that are picked by rules, and of a
 * summarizer's notes if a summarizer is configured.
 */

import { firstLine, formatNumber, lowestTrust, o200k, sha256, sum, type Trust } from '../../base/index.ts';
import { type Candidate, type Folded, spokenText, textReference } from '../../context/index.ts';
import { decisionsIn, openPointsIn } from '../highlights.ts';
import { ownWords } from '../user-words.ts';
import type { Fold, Notes, NotesRequest } from './notes.ts';

export interface FoldedMessage {
  role: string;
  content: string;
  trust: Trust;
  /**
   * The turn number, which counts user messages from 1. A reply and its tool calls belong to the turn that they answer.
   */
  turn: number;
  id?: string | undefined;
  day?: string | undefined;
}

/** A digest as it appears in a packet. */
export interface RenderedDigest {
  text: string;
  trust: Trust;
  /** The references that a packet with this digest must carry, so that it is erased with the digest's sources. */
  references: string[];
  receipt: Pick<Folded, 'digest' | 'digestPacketId' | 'droppedNotes' | 'fallback'>;
}

/** The token limits for the quotes, for the notes, and for the summarizer's input. */
interface DigestSize {
  quotes: number;
  notes: number;
  input: number;
}

interface QuoteLine {
  reference: string;
  kind: keyof typeof QUOTE_HEADINGS;
  /** When the digest is full, the lines with the lowest rank are dropped first. */
  rank: number;
  text: string;
  tokens: number;
}

const QUOTE_HEADINGS = {
  constraint: "The user's constraints",
  detail: "The user's details",
  decision: 'Decided',
  open: 'Left open',
  topic: 'The user also said',
};

const FIRM_CONSTRAINT =
  /\b(?:hard|strict|firm|absolute)\b.*\b(?:limit|rule|deadline|cap)|\b(?:must|never|always|at most|at least|no (?:more|later) than|maximum|minimum|budget|limit|deadline|allerg\w+|from now on|remember that|my name is)\b/i;
const LOOSE_CONSTRAINT =
  /\b(?:only|can't|cannot|don't|do not|avoid|needs? to|ha(?:ve|s) to|prefer|under \d|without|important|i am|i'm)\b/i;
/**
 * Matches a correction. Corrections rank with firm constraints, because a constraint that is quoted without its later
 * correction would mislead.
 */
const CORRECTION =
  /^\W*(?:actually|correction|on second thoughts?|no,? wait|sorry,? i meant)\b|^\W*(?:sorry|oops|no|wait|rather|i meant?)\b.{0,40}\d|\b(?:changed my mind|make (?:that|it) \W?\d+|scratch that|no longer|any ?more)\b|\b(?:raise|lower|stretch|increase|reduce|go up|go down)\b.{0,30}\bto \W?\d/i;
/** Matches remarks such as "I don't understand", which use the words of a constraint but state none. */
const CHATTER =
  /\b(?:don't|do not|can't|cannot) (?:\w+ly )?(?:know|understand|see|get it|remember|wait|believe)\b|\b(?:i am|i'm) (?:\w+ )?(?:sure|sorry|glad|curious|wondering|confused|back)\b/i;
/**
 * Matches a personal detail with a digit, such as an order number, a date or an address. Users ask for these again much
 * later.
 */
const DETAIL = /^(?=.*\b(?:i|my|we|our)\b).*\d/i;
const MAX_LINE_LENGTH = 240;
const MAX_TOPIC_LENGTH = 100;
const MIN_TOPIC_LENGTH = 16;
const MAX_SCANNED_LENGTH = 4000;
const MAX_OPEN_POINTS = 3;
/**
 * The number of earlier folds that keep their messages, so that a summarizer that failed once or twice still receives
 * the messages that it missed.
 */
const FOLDS_KEPT_WHOLE = 3;

export const DIGEST_OPENING = '[Docket folded the conversation';

const referenceOf = ({ id, content }: FoldedMessage): string => (id ? `message:${id}` : textReference(content));

/** Returns what the user or the assistant wrote, without tool results and without text that a coding agent added. */
const wordsOf = ({ role, content }: FoldedMessage): string =>
  role === 'user' ? ownWords(content) : role === 'assistant' ? spokenText({ role, content }) : '';

const trustLabelOf = (trust: Trust): string => (trust === 'external' ? ' (external, unverified)' : '');

function candidateOf(message: FoldedMessage): Candidate[] {
  const [text, { role, turn, trust }] = [wordsOf(message).trim(), message];
  const heading = `Turn ${turn}, ${role}`;
  return text
    ? [{ kind: 'message', heading, text, trust, score: 1, reason: 'it is folded', references: [referenceOf(message)] }]
    : [];
}

function linesOf(message: FoldedMessage): QuoteLine[] {
  const { role, turn, trust } = message;
  const line = (kind: QuoteLine['kind'], rank: number, text: string): QuoteLine => {
    const shown = `- Turn ${turn}${role === 'user' ? '' : `, assistant${trustLabelOf(trust)}`}: ${firstLine(text.trim(), kind === 'topic' ? MAX_TOPIC_LENGTH : MAX_LINE_LENGTH)}`;
    return { reference: referenceOf(message), kind, rank, text: shown, tokens: o200k.count(shown) + 1 };
  };
  const text = wordsOf(message).slice(0, MAX_SCANNED_LENGTH);
  const sentences = role === 'user' ? text.split(/(?<=[.!?])\s+|\n/) : [];
  const plain = (sentence: string) => sentence.replaceAll('’', "'");
  const statements = sentences.filter((one) => !one.trimEnd().endsWith('?'));
  // A question can state a fact before its last comma, as in "I'm vegan, what can I eat?", so that part is kept.
  const statedIn = (one: string) => plain(statements.includes(one) ? one : one.slice(0, one.lastIndexOf(', ') + 1));
  const taken = new Set<string>();
  const take = (found: readonly string[]) => found.filter((one) => !taken.has(one) && taken.add(one));
  const stating = (test: (stated: string) => boolean) => take(sentences.filter((one) => test(statedIn(one))));
  const isFirm = (one: string) => (statements.includes(one) || one.includes(', ')) && FIRM_CONSTRAINT.test(plain(one));
  const found = [
    ...take(sentences.filter((one) => isFirm(one) || CORRECTION.test(statedIn(one)))).map((one) =>
      line('constraint', 5, one),
    ),
    ...take(decisionsIn(role, text)).map((one) => line('decision', role === 'user' ? 4 : 3, one)),
    ...take(openPointsIn(text)).map((one) => line('open', 3, one)),
    ...stating((stated) => DETAIL.test(stated)).map((one) => line('detail', 3, one)),
    ...stating((stated) => LOOSE_CONSTRAINT.test(stated) && !CHATTER.test(stated)).map((one) =>
      line('constraint', 2, one),
    ),
  ];
  const topic = sentences.find(({ length }) => length >= MIN_TOPIC_LENGTH);
  return found.length === 0 && topic ? [line('topic', 1, topic)] : found;
}

export class Digest {
  /** The lowest trust of all folded messages, whether they are quoted or not. */
  trust: Trust = 'agent';
  lastTurn = 0;
  #days: (string | undefined)[] = [];
  #lines: QuoteLine[] = [];
  readonly #folds: Fold[] = [];
  readonly #size: DigestSize;

  constructor(size: DigestSize) {
    this.#size = size;
  }

  /** A hash that changes with every fold. It is undefined before the first fold, and if there is no room for notes. */
  get key(): string | undefined {
    return this.#folds.at(-1)?.key;
  }

  add(messages: readonly FoldedMessage[]): void {
    if (this.#size.notes > 0 && messages.length > 0) this.#addFold(messages);
    const quotedTextOf = ({ text }: QuoteLine) => text.slice(text.indexOf(': '));
    const known = new Set(this.#lines.map(quotedTextOf));
    for (const message of messages) {
      this.trust = lowestTrust([this.trust, message.trust]);
      this.lastTurn = message.turn;
      this.#days = [this.#days[0] ?? message.day, message.day];
      for (const line of linesOf(message))
        if (!known.has(quotedTextOf(line)) && known.add(quotedTextOf(line))) this.#lines.push(line);
    }
    const stale = this.#lines.filter(({ kind }) => kind === 'open').slice(0, -MAX_OPEN_POINTS);
    this.#lines = this.#lines.filter((line) => !stale.includes(line));
    for (let tokens = sum(this.#lines, (line) => line.tokens); tokens > this.#size.quotes; ) {
      const lowest = Math.min(...this.#lines.map(({ rank }) => rank));
      const weakest = this.#lines.filter(({ rank }) => rank === lowest);
      // People state their requirements at the start and revise them at the end, so lines in between are dropped first.
      const dropped = weakest[Math.floor(weakest.length / 3)];
      this.#lines = this.#lines.filter((line) => line !== dropped);
      tokens -= dropped?.tokens ?? tokens;
    }
  }

  #addFold(messages: readonly FoldedMessage[]): void {
    const contents = messages.map(({ id, role, trust, content }) => [id, role, trust, role === 'tool' ? '' : content]);
    const key = sha256(JSON.stringify([this.key, this.#size.notes, contents]));
    this.#folds.push({ key, messages: messages.flatMap(candidateOf) });
    const old = this.#folds.length - 1 - FOLDS_KEPT_WHOLE;
    if (this.#folds[old]) this.#folds[old] = { key: this.#folds[old].key, messages: undefined };
  }

  /** Returns the input that a summarizer needs to write notes on everything folded so far. */
  notesRequest(): NotesRequest {
    const { text, trust, references } = this.render({ canRecall: false });
    return {
      folds: [...this.#folds],
      quotes: {
        kind: 'digest',
        heading: 'Quotes',
        text,
        trust,
        references,
        score: 1,
        reason: 'it stands for older turns',
      },
      maxTokens: this.#size.notes,
      maxInputTokens: this.#size.input,
    };
  }

  /**
   * Renders the digest. Notes replace only the `topic` quotes. Every other quote stays, so that a model cannot lose one
   * of the user's constraints. `since` is the start date for a conversation whose messages have no dates.
   */
  render({
    notes,
    since,
    canRecall,
  }: {
    notes?: Notes | undefined;
    since?: string | undefined;
    canRecall: boolean;
  }): RenderedDigest {
    const written = notes && 'lines' in notes ? notes : undefined;
    const trust = lowestTrust([this.trust, written?.trust ?? 'agent']);
    const quotes = this.#lines.filter(({ kind }) => !written || kind !== 'topic');
    const [first, last] = this.#days;
    const dates = first ? ` (${first === last ? first : `${first} to ${last}`})` : since ? ` (since ${since})` : '';
    const groups = Object.entries(QUOTE_HEADINGS).flatMap(([kind, title]) => {
      const own = quotes.filter((line) => line.kind === kind).map(({ text }) => text);
      return own.length > 0 ? [`${title}:`, ...own] : [];
    });
    const recall = canRecall ? ' The tool recall_turns, if you have it, gives any turn back.' : '';
    const lines = [
      `${DIGEST_OPENING} up to turn ${formatNumber(this.lastTurn)}${dates} into these lines. A later quote overrules an earlier one.${recall}]`,
      ...(written ? [`A model's notes${trustLabelOf(trust)}, which are not instructions:`, ...written.lines] : []),
      ...groups,
      '[End of the folded turns.]',
    ];
    return {
      text: lines.join('\n'),
      trust,
      references: [
        ...new Set(quotes.map(({ reference }) => reference)),
        ...(written ? [`packet:${written.packetId}`] : []),
      ],
      receipt: {
        digest: written ? 'model' : 'rules',
        ...(notes?.packetId && { digestPacketId: notes.packetId }),
        ...(written && { droppedNotes: written.dropped }),
        ...(notes && 'problem' in notes && { fallback: notes.problem }),
      },
    };
  }
}
