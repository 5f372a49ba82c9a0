/** Keeps what matters of the turns that were folded away, in their own words and with no model. */
import { firstLine, formatNumber, lowestTrust, o200k, sum, type Trust } from '../../base/index.ts';
import { ownWords, spokenText } from '../../context/index.ts';
import { decisionsIn, openPointsIn } from '../highlights.ts';

export interface FoldedMessage {
  role: string;
  content: string;
  trust: Trust;
  /** Counts the user's messages from 1. A reply and its tool calls belong to the turn that they answer. */
  turn: number;
  id?: string | undefined;
  day?: string | undefined;
}

interface Line extends Omit<FoldedMessage, 'content' | 'role'> {
  kind: keyof typeof KINDS;
  /** The lines of the lowest rank go first when the digest is full. */
  rank: number;
  text: string;
  tokens: number;
}

const KINDS = {
  constraint: "The user's constraints",
  decision: 'Decided',
  open: 'Left open',
  topic: 'The user also said',
};

const FIRM =
  /\b(?:hard|strict|firm|absolute)\b.*\b(?:limit|rule|deadline|cap)|\b(?:must|never|always|at most|at least|no (?:more|later) than|maximum|minimum|budget|limit|deadline|allerg\w+|from now on|remember that|my name is)\b/i;
const LOOSE =
  /\b(?:only|can't|cannot|don't|do not|avoid|needs? to|ha(?:ve|s) to|prefer|under \d|without|important|i am|i'm)\b/i;
const LONGEST_LINE = 240;
const LONGEST_TOPIC = 100;
const SHORTEST_TOPIC = 16;
const LONGEST_READ = 4000;
const MOST_OPEN = 3;

function linesOf({ role, content, ...origin }: FoldedMessage): Line[] {
  const line = (kind: Line['kind'], rank: number, text: string): Line => {
    const mark = origin.trust === 'external' ? ' (external, unverified)' : '';
    const shown = `- Turn ${origin.turn}${role === 'user' ? '' : `, assistant${mark}`}: ${firstLine(text.trim(), kind === 'topic' ? LONGEST_TOPIC : LONGEST_LINE)}`;
    return { ...origin, kind, rank, text: shown, tokens: o200k.count(shown) + 1 };
  };
  if (role !== 'user' && role !== 'assistant') return [];
  const text = (role === 'user' ? ownWords(content) : spokenText({ role, content })).slice(0, LONGEST_READ);
  const sentences = role === 'user' ? text.split(/(?<=[.!?])\s+|\n/) : [];
  const statements = sentences.filter((one) => !one.trimEnd().endsWith('?') || /, /.test(one));
  const firm = statements.filter((one) => FIRM.test(one));
  const decided = decisionsIn(role, text).filter((one) => !firm.includes(one));
  const loose = statements.filter((one) => LOOSE.test(one) && !firm.includes(one) && !decided.includes(one));
  const found = [
    ...firm.map((one) => line('constraint', 5, one)),
    ...decided.map((one) => line('decision', role === 'user' ? 4 : 3, one)),
    ...openPointsIn(text).map((one) => line('open', 3, one)),
    ...loose.map((one) => line('constraint', 2, one)),
  ];
  const topic = sentences.find(({ length }) => length >= SHORTEST_TOPIC);
  return found.length === 0 && topic ? [line('topic', 1, topic)] : found;
}

export class Digest {
  /** The lowest trust among all that was folded, whether it is quoted or not. */
  trust: Trust = 'agent';
  lastTurn = 0;
  #days: (string | undefined)[] = [];
  #lines: Line[] = [];
  readonly #maxTokens: number;

  constructor(maxTokens: number) {
    this.#maxTokens = maxTokens;
  }

  /** The ids of the messages that it quotes. */
  get quoted(): string[] {
    return [...new Set(this.#lines.flatMap(({ id }) => id ?? []))];
  }

  add(messages: readonly FoldedMessage[]): void {
    const saying = ({ text }: Line) => text.slice(text.indexOf(': '));
    const known = new Set(this.#lines.map(saying));
    for (const message of messages) {
      this.trust = lowestTrust([this.trust, message.trust]);
      this.lastTurn = message.turn;
      this.#days = [this.#days[0] ?? message.day, message.day];
      for (const line of linesOf(message))
        if (!known.has(saying(line)) && known.add(saying(line))) this.#lines.push(line);
    }
    const stale = this.#lines.filter(({ kind }) => kind === 'open').slice(0, -MOST_OPEN);
    this.#lines = this.#lines.filter((line) => !stale.includes(line));
    for (let tokens = sum(this.#lines, (line) => line.tokens); tokens > this.#maxTokens; ) {
      const lowest = Math.min(...this.#lines.map(({ rank }) => rank));
      const weakest = this.#lines.filter(({ rank }) => rank === lowest);
      // People set their terms at the start and revise them last, so the lines in between go first.
      const dropped = weakest[Math.floor(weakest.length / 3)];
      this.#lines = this.#lines.filter((line) => line !== dropped);
      tokens -= dropped?.tokens ?? tokens;
    }
  }

  /** `since` dates a conversation whose messages have no days of their own. */
  text(since?: string): string {
    const [first, last] = this.#days;
    const dates = first ? ` (${first === last ? first : `${first} to ${last}`})` : since ? ` (since ${since})` : '';
    const groups = Object.entries(KINDS).flatMap(([kind, title]) => {
      const own = this.#lines.filter((line) => line.kind === kind).map(({ text }) => text);
      return own.length > 0 ? [`${title}:`, ...own] : [];
    });
    const opening = `[Docket folded the conversation up to turn ${formatNumber(this.lastTurn)}${dates} into these quotes. A later one overrules an earlier one. The tool recall_turns, if you have it, gives any turn back.]`;
    return [opening, ...groups, '[End of the folded turns.]'].join('\n');
  }
}
