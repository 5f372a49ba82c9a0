import { groupBy, increment, sum } from '../base/index.ts';
import type { Format, Frame, Framed } from './format.ts';
import { formatOf } from './formats.ts';
import type { TaskPlan } from './resolve-task.ts';
import { SECTIONS_WITHOUT_ITEMS, type Section } from './sections.ts';
import type { Candidate } from './source.ts';

export interface Cost {
  tokens: number;
  items: number;
}

/** The tokens of a candidate's body and of its own frame, and the frame that its group shares. */
interface Size {
  body: number;
  frame: number;
  shared: Frame | undefined;
}

/** Tracks which of one section's candidates are chosen, and estimates what adding another would cost. */
export class Selection {
  readonly section: Section;
  /** The candidates that the policy allows, best first. */
  readonly candidates: readonly Candidate[];
  readonly chosen = new Set<Candidate>();
  readonly #count: (text: string) => number;
  readonly #mask: (text: string) => string;
  readonly #format: Format;
  /** The positions of the chosen members of each group. */
  readonly #places = new Map<string, Set<number>>();
  readonly #redacted = new Map<Candidate, Framed>();
  readonly #sizes = new Map<Candidate, Size>();
  readonly #groups = new Map<string | undefined, number>();
  readonly #covered: Set<string | undefined>;

  /** `covered` holds the `covers` names of the chosen candidates, and is shared by all sections of a packet. */
  constructor(
    section: Section,
    candidates: readonly Candidate[],
    { counter, redact, task }: TaskPlan,
    covered: Set<string | undefined>,
  ) {
    this.section = section;
    this.candidates = candidates;
    this.#count = counter.count;
    this.#mask = (text) => redact(text).text;
    this.#covered = covered;
    this.#format = formatOf(task);
  }

  /**
   * Estimates the cost of adding a candidate. A candidate next to a chosen one shares its frame. A candidate between
   * two chosen ones joins them, which saves a frame.
   */
  costOf(candidate: Candidate): Cost {
    const { group, followers = [] } = candidate;
    const size = this.sizeOf(candidate);
    const frames = 1 - this.#neighboursOf(candidate);
    const heading = this.chosen.size === 0 ? this.#frameSize(this.#format.section(this.section)) : 0;
    const opening = size.shared && !this.#groups.get(group?.key) ? this.#frameSize(size.shared) : 0;
    const following = sum(followers, (follower) => this.sizeOf(follower).body + this.sizeOf(follower).frame);
    return {
      tokens: size.body + frames * size.frame + heading + opening + following,
      items: SECTIONS_WITHOUT_ITEMS.has(this.section.name) ? 0 : frames + followers.length,
    };
  }

  sizeOf(candidate: Candidate): Size {
    let size = this.#sizes.get(candidate);
    if (!size) {
      const framed = this.redacted(candidate);
      const { own, shared } = this.#format.estimate(framed);
      size = { body: this.#count(`${this.#format.encode(framed.text)}\n`), frame: this.#frameSize(own), shared };
      this.#sizes.set(candidate, size);
    }
    return size;
  }

  /** Returns what a format may show of a candidate, with its secrets masked. */
  redacted(candidate: Candidate): Framed {
    const known = this.#redacted.get(candidate);
    if (known) return known;
    const { kind, heading, text, language, speaker, group, origin } = candidate;
    const mask = this.#mask;
    const framed = {
      kind: mask(kind),
      heading: mask(heading),
      text: mask(text),
      language,
      speaker: speaker && mask(speaker),
      group,
      origin: origin?.path ? { ...origin, path: mask(origin.path) } : origin,
    };
    this.#redacted.set(candidate, framed);
    return framed;
  }

  isCovered({ coveredBy }: Candidate): boolean {
    return coveredBy !== undefined && this.#covered.has(coveredBy);
  }

  add(candidate: Candidate): void {
    this.chosen.add(candidate);
    for (const { covers } of withFollowers(candidate)) this.#covered.add(covers);
    increment(this.#groups, candidate.group?.key);
    const { group } = candidate;
    if (group) this.#places.set(group.key, (this.#places.get(group.key) ?? new Set()).add(group.position));
  }

  remove(candidate: Candidate): void {
    this.chosen.delete(candidate);
    for (const { covers } of withFollowers(candidate)) this.#covered.delete(covers);
    increment(this.#groups, candidate.group?.key, -1);
    if (candidate.group) this.#places.get(candidate.group.key)?.delete(candidate.group.position);
  }

  /** Returns the limit that keeps a candidate out, given the tokens and items that the finished packet has left. */
  obstacleFor(candidate: Candidate, left: Cost): 'item_limit' | 'budget' {
    // Without an item limit the reason can only be the budget, so nothing has to be counted.
    if (left.items === Number.POSITIVE_INFINITY) return 'budget';
    const isJoined = this.#neighboursOf(candidate) > 0;
    return !isJoined && left.items <= (candidate.followers?.length ?? 0) ? 'item_limit' : 'budget';
  }

  /**
   * Returns the chosen candidates in the order of the text. Groups are sorted by their best member, and adjacent
   * members are merged.
   */
  arranged(): Candidate[] {
    const { merge } = this.section.offer;
    const ranked = this.candidates.filter((candidate) => this.chosen.has(candidate) && !this.isCovered(candidate));
    return [...groupBy(ranked, (candidate) => candidate.group?.key ?? candidate).values()]
      .sort(([a], [b]) => (a?.group?.order ?? 0) - (b?.group?.order ?? 0))
      .flatMap((members) => {
        members.sort((a, b) => (a.group?.position ?? 0) - (b.group?.position ?? 0));
        return merge && members[0]?.group ? this.#runsOf(members).map(merge) : members.flatMap(withFollowers);
      });
  }

  /** Counts a frame's tokens. A space at the end of the prefix is left out, since it joins the body's first token. */
  #frameSize({ prefix, suffix }: Frame): number {
    return this.#count(prefix.replace(/ $/, '')) + this.#count(suffix.trimStart());
  }

  /** Counts the chosen candidates with which this one would be merged. */
  #neighboursOf(candidate: Candidate): number {
    return this.section.offer.merge
      ? Number(this.#hasChosen(candidate, -1)) + Number(this.#hasChosen(candidate, 1))
      : 0;
  }

  #hasChosen({ group }: Candidate, step: number): boolean {
    return group !== undefined && this.#places.get(group.key)?.has(group.position + step) === true;
  }

  #runsOf(members: Candidate[]): Candidate[][] {
    const runs: Candidate[][] = [];
    for (const member of members) {
      if (this.#hasChosen(member, -1)) runs.at(-1)?.push(member);
      else runs.push([member]);
    }
    return runs;
  }
}

const withFollowers = (candidate: Candidate): Candidate[] => [candidate, ...(candidate.followers ?? [])];
