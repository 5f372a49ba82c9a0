import type { BarredFile } from '../../code/index.ts';
import { redact } from '../../redact/index.ts';
import { replaceMarks } from './values.ts';
import type { Verdict } from './verdicts.ts';

export interface Surroundings {
  /** The absolute working folder. Without it relative paths count as inside and absolute ones as outside. */
  project: string | undefined;
  /** Where the action starts, if not in the project's own folder. */
  folder?: string;
  /** Code that the action only writes into a file is not rated. Code that it also runs still is. */
  skipsWrittenCode?: boolean;
  home: string;
  /** The user's and the project's rules, and Docket's own files. Well-known stores of secrets need no rule. */
  isForbidden(absolutePath: string): boolean;
  /** The project's files that a reader of whole folders, or a wildcard, must not meet unasked. */
  barredFiles?(): readonly BarredFile[];
  /** Such as `npm test`, or `npx vitest run *` for any further plain arguments. */
  allowedCommands: readonly string[];
}

export interface Risk {
  /** From 0 to 10. */
  score: number;
  tags: string[];
  /** Worst first. */
  reasons: string[];
}

export interface Finding extends Verdict {
  subject: string;
  path?: string;
}

const MOST_REASONS = 8;
const LONGEST_QUOTE = 80;
/** Work is counted in characters handled, not in time, so that every machine gives up at the same point. */
const WORK_ALLOWED = 3_000_000;

/** What has been learnt about one action so far. */
export class Assessment {
  findings: Finding[] = [];
  readonly reads = new Set<string>();
  /** The reads that get at a file's content. */
  readonly opens = new Set<string>();
  readonly writes = new Set<string>();
  /** What the action has put into files, by absolute path. */
  readonly contents = new Map<string, string>();
  /** Whether it has unpacked a download, after which any file may have come from there. */
  hasUnpackedDownload = false;
  readonly surroundings: Surroundings;
  /** Whether some part was too long or too deep to follow. */
  isCutShort = false;
  #workLeft = WORK_ALLOWED;

  constructor(surroundings: Surroundings) {
    this.surroundings = surroundings;
  }

  note(subject: string, verdict: Verdict, path?: string): void {
    this.findings.push({ ...verdict, subject, path });
  }

  /** Lets `revise` change or drop what `work` finds. */
  async revising(work: () => Promise<unknown>, revise: (found: Finding[]) => Finding[]): Promise<void> {
    const earlier = this.findings;
    this.findings = [];
    await work();
    for (const finding of revise(this.findings)) earlier.push(finding);
    this.findings = earlier;
  }

  /** Whether there was enough left. */
  spend(work: number): boolean {
    this.#workLeft -= work;
    if (this.#workLeft < 0) this.isCutShort = true;
    return this.#workLeft >= 0;
  }

  renewAllowance(): void {
    this.#workLeft = WORK_ALLOWED;
  }

  toRisk(): Risk {
    const ranked = this.findings.toSorted((a, b) => b.score - a.score);
    const score = ranked[0]?.score ?? 0;
    const telling = score < 2 ? ranked.slice(0, 1) : ranked.filter((finding) => finding.score >= 2);
    const reasons = new Set(telling.slice(0, MOST_REASONS * 4).map(sentenceOf));
    return {
      score,
      tags: [...new Set(telling.flatMap((finding) => finding.tags))],
      reasons: reasons.size > 0 ? [...reasons].slice(0, MOST_REASONS) : ['Nothing in it has an effect.'],
    };
  }
}

const sentenceOf = ({ subject, does, path }: Finding): string =>
  `${quote(subject)} ${does}${path === undefined ? '' : `: ${quote(path)}`}.`;

/** Reasons are stored and shown to whoever approves, so they carry no secret and nothing that steers a terminal. */
function quote(text: string): string {
  const shown = replaceMarks(redact(text.slice(0, 2000)).text, '…').replace(/[\p{C}\uFFFD…]+/gu, '…');
  return (shown.length > LONGEST_QUOTE ? `${shown.slice(0, LONGEST_QUOTE)}…` : shown).toWellFormed();
}
