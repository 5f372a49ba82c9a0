import type { RestrictedFile } from '../../code/index.ts';
import type { RiskFinding, RiskVerdict } from './verdicts.ts';

/** What the rater knows about the place where an action would run. */
export interface RatingContext {
  /**
   * The project's absolute path. Without it, relative paths count as inside the project and absolute ones as outside.
   */
  project: string | undefined;
  /** The working directory of the action, if it is not the project's root. */
  folder?: string;
  /** Skips rating code that the action only writes into a file. Code that it also runs is still rated. */
  skipsWrittenCode?: boolean;
  /**
   * Skips the reasons, for a caller that wants only the level. They need the secret detector, which is slow to load.
   */
  omitsReasons?: boolean;
  /**
   * If set, a runtime that loads a file with `--env-file` for a program of the project does not count as reading it.
   */
  allowsEnvFiles?: boolean;
  /** If set, a request to the loopback address does not count as sending data or changing a server. */
  allowsLoopback?: boolean;
  /** Access to the current state of the files. Without it, the worst case is assumed. */
  disk?: {
    exists(absolutePath: string): boolean;
    /** Checks whether a folder holds only files that git ignores, and no restricted file. */
    isDisposable(absolutePath: string): boolean;
  };
  /** Queries that only git can answer. Without them, the rater guesses from the names. */
  repository?: {
    /** Checks whether writing to a path, or copying `source` there, overwrites content that git could not restore. */
    holdsUnsavedFile(absolutePath: string, source?: string): Promise<boolean>;
    /** Checks whether `git checkout NAME` in that folder would read the name as a path. */
    isPathToGit(name: string, folder: string): Promise<boolean>;
  };
  /**
   * If any finding reaches this score, discards work or touches a forbidden path, milder findings are left out of the
   * reasons.
   */
  explainsFrom?: number;
  home: string;
  /**
   * Checks a path against the user's and the project's rules, and Docket's own files. Well-known secret files are
   * forbidden without a rule.
   */
  isForbidden(absolutePath: string): boolean;
  /** Lists the project's restricted files, which a recursive read or a wildcard must not reach without approval. */
  restrictedFiles?(): readonly RestrictedFile[];
  /** The commands that config allows, such as `npm test`, or `npx vitest run *` with any further literal arguments. */
  allowedCommands: readonly string[];
}

export interface Risk {
  /** The score, from 0 to 10. */
  score: number;
  tags: string[];
  /** The reasons for the score, worst first. */
  reasons: string[];
}

/** Work is counted in characters processed rather than in time, so that every machine gives up at the same point. */
const WORK_BUDGET = 3_000_000;

/** The state of the analysis of one action: its findings, the files that it touches, and the remaining work budget. */
export class RiskAnalysis {
  findings: RiskFinding[] = [];
  readonly reads = new Set<string>();
  /** The subset of `reads` that read a file's content, and do not just list it. */
  readonly opens = new Set<string>();
  readonly writes = new Set<string>();
  /** The content that the action has written to files, by absolute path. */
  readonly contents = new Map<string, string>();
  /** Whether the action has unpacked a download, after which any file may have come from it. */
  hasUnpackedDownload = false;
  readonly context: RatingContext;
  /** Whether some part was too long or too deeply nested to analyse. */
  isIncomplete = false;
  #workLeft = WORK_BUDGET;

  constructor(context: RatingContext) {
    this.context = context;
  }

  note(subject: string, verdict: RiskVerdict, path?: string, condition?: RiskFinding['condition']): void {
    this.findings.push({ ...verdict, subject, path, condition });
  }

  /** Runs `work`, and lets `revise` change or drop the findings that it adds. */
  async withRevisedFindings(
    work: () => Promise<unknown>,
    revise: (found: RiskFinding[]) => RiskFinding[],
  ): Promise<void> {
    const earlier = this.findings;
    this.findings = [];
    await work();
    for (const finding of revise(this.findings)) earlier.push(finding);
    this.findings = earlier;
  }

  /** Deducts from the work budget. Returns false once the budget is exhausted. */
  spend(work: number): boolean {
    this.#workLeft -= work;
    if (this.#workLeft < 0) this.isIncomplete = true;
    return this.#workLeft >= 0;
  }

  resetBudget(): void {
    this.#workLeft = WORK_BUDGET;
  }

  async toRisk(): Promise<Risk> {
    const ranked: RiskFinding[] = [];
    for (const finding of this.findings.toSorted((a, b) => b.score - a.score))
      if (!finding.condition || (await finding.condition())) ranked.push(finding);
    const score = ranked[0]?.score ?? 0;
    const relevant = score < 2 ? ranked.slice(0, 1) : ranked.filter((finding) => finding.score >= 2);
    const { explainsFrom = 0, omitsReasons } = this.context;
    const severe = relevant.filter(
      ({ score, tags }) => score >= explainsFrom || tags.includes('discards-work') || tags.includes('forbidden-path'),
    );
    const reasons = omitsReasons
      ? []
      : (await import('./reasons.ts')).reasonsFor(severe.length > 0 ? severe : relevant);
    return { score, tags: [...new Set(relevant.flatMap((finding) => finding.tags))], reasons };
  }
}
