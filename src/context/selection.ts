import { groupBy } from '../base/index.ts';
import { frame, sectionHeading } from './markdown.ts';
import type { Plan } from './resolve-task.ts';
import type { Section } from './sections.ts';
import type { Candidate } from './source.ts';

export interface Cost {
  tokens: number;
  items: number;
}

/** What has been chosen of one section's candidates, and an estimate of what one more would cost. */
export class Selection {
  readonly section: Section;
  /** Those that policy admits, best first. */
  readonly candidates: readonly Candidate[];
  readonly chosen = new Set<Candidate>();
  /** Candidates that would have fitted but for the item limit. */
  readonly overItemLimit = new Set<Candidate>();
  readonly #count: (text: string) => number;
  readonly #places = new Set<string>();
  readonly #sizes = new Map<Candidate, { body: number; frame: number }>();

  constructor(section: Section, candidates: readonly Candidate[], { counter, redact }: Plan) {
    this.section = section;
    this.candidates = candidates;
    this.#count = (text) => counter.count(redact(text).text);
  }

  /** A candidate beside a chosen one shares its frame, and one between two saves a frame. */
  costOf(candidate: Candidate): Cost {
    const size = this.sizeOf(candidate);
    const frames = 1 - [-1, 1].filter((step) => this.#places.has(placeOf(candidate, step))).length;
    const heading = this.chosen.size === 0 ? this.#count(sectionHeading(this.section)) : 0;
    return { tokens: size.body + frames * size.frame + heading, items: frames };
  }

  sizeOf(candidate: Candidate): { body: number; frame: number } {
    let size = this.#sizes.get(candidate);
    if (!size) {
      const { prefix, suffix } = frame(candidate.heading, candidate.language, '');
      size = {
        body: this.#count(`${candidate.text}\n`),
        frame: this.#count(prefix) + this.#count(suffix.trimStart()),
      };
      this.#sizes.set(candidate, size);
    }
    return size;
  }

  add(candidate: Candidate): void {
    this.chosen.add(candidate);
    if (candidate.group) this.#places.add(placeOf(candidate, 0));
  }

  remove(candidate: Candidate): void {
    this.chosen.delete(candidate);
    this.#places.delete(placeOf(candidate, 0));
  }

  /** What was chosen, in the order of the text: groups by their best member, and neighbours merged. */
  arranged(): Candidate[] {
    const { merge } = this.section.offer;
    const ranked = this.candidates.filter((candidate) => this.chosen.has(candidate));
    return [...groupBy(ranked, (candidate) => candidate.group?.key ?? candidate).values()].flatMap((members) => {
      members.sort((a, b) => (a.group?.position ?? 0) - (b.group?.position ?? 0));
      return merge && members[0]?.group ? this.#runsOf(members).map(merge) : members;
    });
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
