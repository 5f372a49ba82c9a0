import { groupBy, increment, sum } from '../base/index.ts';
import type { Format, Frame } from './format.ts';
import { formatOf } from './formats.ts';
import type { TaskPlan } from './resolve-task.ts';
import { SECTIONS_WITHOUT_ITEMS, type Section } from './sections.ts';
import type { Candidate } from './source.ts';

export interface Cost {
  tokens: number;
  items: number;
}

/** Tracks which of one section's candidates are chosen, and estimates what adding another would cost. */
export class Selection {
  readonly section: Section;
  /** The candidates that the policy allows, best first. */
  readonly candidates: readonly Candidate[];
  readonly chosen = new Set<Candidate>();
  readonly #count: (text: string) => number;
  readonly #format: Format;
  readonly #places = new Set<string>();
  readonly #sizes = new Map<Candidate, { body: number; frame: number }>();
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
    this.#count = (text) => counter.count(redact(text).text);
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
    const frames =
      1 - [-1, 1].filter((step) => this.section.offer.merge && this.#places.has(placeOf(candidate, step))).length;
    const heading = this.chosen.size === 0 ? this.#frameSize(this.#format.section(this.section)) : 0;
    const { shared } = this.#format.estimate(candidate);
    const opening = !shared || this.#groups.get(group?.key) ? 0 : this.#frameSize(shared);
    const following = sum(
      followers.map((follower) => this.sizeOf(follower)),
      (other) => other.body + other.frame,
    );
    return {
      tokens: size.body + frames * size.frame + heading + opening + following,
      items: SECTIONS_WITHOUT_ITEMS.has(this.section.name) ? 0 : frames + followers.length,
    };
  }

  sizeOf(candidate: Candidate): { body: number; frame: number } {
    let size = this.#sizes.get(candidate);
    if (!size) {
      const body = this.#count(`${this.#format.encode(candidate.text)}\n`);
      size = { body, frame: this.#frameSize(this.#format.estimate(candidate).own) };
      this.#sizes.set(candidate, size);
    }
    return size;
  }

  isCovered({ coveredBy }: Candidate): boolean {
    return coveredBy !== undefined && this.#covered.has(coveredBy);
  }

  add(candidate: Candidate): void {
    this.chosen.add(candidate);
    for (const { covers } of withFollowers(candidate)) this.#covered.add(covers);
    increment(this.#groups, candidate.group?.key);
    if (candidate.group) this.#places.add(placeOf(candidate, 0));
  }

  remove(candidate: Candidate): void {
    this.chosen.delete(candidate);
    for (const { covers } of withFollowers(candidate)) this.#covered.delete(covers);
    increment(this.#groups, candidate.group?.key, -1);
    this.#places.delete(placeOf(candidate, 0));
  }

  /** Returns the limit that keeps a candidate out, given the tokens and items that the finished packet has left. */
  obstacleFor(candidate: Candidate, left: Cost): 'item_limit' | 'budget' {
    // Without an item limit the reason can only be the budget, so nothing has to be counted.
    if (left.items === Number.POSITIVE_INFINITY) return 'budget';
    const isJoined = [-1, 1].some((step) => this.section.offer.merge && this.#places.has(placeOf(candidate, step)));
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

  #runsOf(members: Candidate[]): Candidate[][] {
    const runs: Candidate[][] = [];
    for (const member of members) {
      if (this.#places.has(placeOf(member, -1))) runs.at(-1)?.push(member);
      else runs.push([member]);
    }
    return runs;
  }
}

const placeOf = ({ group }: Candidate, step: number): string => (group ? `${group.position + step} ${group.key}` : '');

const withFollowers = (candidate: Candidate): Candidate[] => [candidate, ...(candidate.followers ?? [])];
