import type { BarredFile } from '../../code/index.ts';
import type { Verdict } from './verdicts.ts';

export interface Surroundings {
  /** The absolute working folder. Without it relative paths count as inside and absolute ones as outside. */
  project: string | undefined;
  /** Where the action starts, if not in the project's own folder. */
  folder?: string;
  /** Code that the action only writes into a file is not rated. Code that it also runs still is. */
  skipsWrittenCode?: boolean;
  /** Reasons need the secret detector, which is slow to load. A caller that wants only the level can do without. */
  omitsReasons?: boolean;
  /** A runtime that loads a file with `--env-file` for a program of the project does not count as reading it. */
  allowsEnvFiles?: boolean;
  /** A request to this machine's loopback address does not count as sending data or changing a server. */
  allowsLoopback?: boolean;
  /** What a caller knows of the files as they are now. Without it, the worst case is rated. */
  disk?: {
    exists(absolutePath: string): boolean;
    /** Whether a folder holds only what git ignores, and no barred file. */
    isDisposable(absolutePath: string): boolean;
  };
  /** Answers that only git can give about the project. Without them, names are judged by their spelling. */
  repository?: {
    /** Whether writing there, or copying `source` there, meets a file whose content git could not bring back. */
    holdsUnsavedFile(absolutePath: string, source?: string): Promise<boolean>;
    /** Whether `git checkout NAME` in that folder would take the name for a path. */
    isPathToGit(name: string, folder: string): Promise<boolean>;
  };
  /** If any finding has this score, discards work or meets a forbidden path, the milder findings give no reason. */
  explainsFrom?: number;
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
  /** The finding counts only if this turns out true. It is asked once the whole action has been read. */
  condition?: () => Promise<boolean>;
}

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

  note(subject: string, verdict: Verdict, path?: string, condition?: Finding['condition']): void {
    this.findings.push({ ...verdict, subject, path, condition });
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

  async toRisk(): Promise<Risk> {
    const ranked: Finding[] = [];
    for (const finding of this.findings.toSorted((a, b) => b.score - a.score))
      if (!finding.condition || (await finding.condition())) ranked.push(finding);
    const score = ranked[0]?.score ?? 0;
    const telling = score < 2 ? ranked.slice(0, 1) : ranked.filter((finding) => finding.score >= 2);
    const { explainsFrom = 0, omitsReasons } = this.surroundings;
    const grave = telling.filter(
      ({ score, tags }) => score >= explainsFrom || tags.includes('discards-work') || tags.includes('forbidden-path'),
    );
    const reasons = omitsReasons ? [] : (await import('./reasons.ts')).reasonsFor(grave.length > 0 ? grave : telling);
    return { score, tags: [...new Set(telling.flatMap((finding) => finding.tags))], reasons };
  }
}
