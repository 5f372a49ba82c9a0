import type { Caller, Project, ProjectConfig, Trust } from '../base/index.ts';
import type { Redactor } from '../redact/index.ts';
import type { Exclusion, Folded, ItemOrigin, PacketItem, Part } from './packet.ts';
import type { Task } from './task.ts';

export interface SourceRequest {
  task: Task;
  caller: Caller;
  /**
   * The time of the build, in milliseconds since 1970. Use it in place of the system clock, so that equal builds give
   * equal packets.
   */
  now: number;
  /**
   * Masks secrets. The compiler redacts every candidate, so a source needs this only to scan a whole text before it
   * cuts that into pieces.
   */
  redact: Redactor;
  countTokens(text: string): number;
  /** The caller sends the conversation itself, so a session's latest turns are not wanted. @internal */
  hasHistory?: boolean;
  /** @internal */
  project: Project | undefined;
  /** The identity of the project of the task's session. @internal */
  sessionProject?: string | undefined;
  /**
   * Adds the project configs that a source has found to the policy in force, and returns the resulting redactor.
   * @internal
   */
  tighten(configs: readonly { config: ProjectConfig }[]): Promise<Redactor>;
}

/** Returns the caller and the policy under which a source may send texts to an embedder. */
export const semanticUseOf = ({ caller, task, redact }: SourceRequest) => ({
  caller,
  privacy: task.privacy,
  taskType: task.type,
  redact,
});

export interface Candidate {
  kind: string;
  heading: string;
  text: string;
  /** The candidate's relevance, from 0 to 1. */
  score: number;
  /** The share of each kind of signal in the score, which the receipt shows. */
  signals?: PacketItem['signals'];
  reason: string;
  /** How far the text can be trusted. The default is `external`. */
  trust?: Trust;
  /** The language name that follows the opening code fence. */
  language?: string;
  /** A required candidate gets its tokens first, and the build fails if it does not fit. */
  required?: boolean;
  /** A localOnly candidate is included only if the task allows localOnly content. */
  localOnly?: boolean;
  origin?: ItemOrigin;
  /** The task asked for this candidate, so the user is told if it is left out. @internal */
  named?: boolean;
  /** Notes for the receipt, which are shown only if the candidate is included. */
  notes?: readonly string[];
  /** The role of the candidate's part. The default is `user`. @internal */
  role?: Part['role'];
  /** The names by which `lineage.impact` finds the packet, each as `kind:id`, such as `ticket:4711`. */
  references?: readonly string[];
  /**
   * The members of a group are shown together, sorted by `position`. Groups are sorted by `order`, or else best first.
   */
  group?: { key: string; position: number; order?: number };
  /** The candidate is quoted under this name, and its group shares one heading. @internal */
  speaker?: string;
  /** These candidates are included only together with this one, and come after it. @internal */
  followers?: readonly Candidate[];
  /** @internal */
  tool?: Part['tool'];
  /** @internal */
  replay?: Part['replay'];
  /**
   * Once a candidate that `covers` a name is included, those that are `coveredBy` that name are skipped as repeats.
   * @internal
   */
  covers?: string;
  /** @internal */
  coveredBy?: string;
}

export interface Offer {
  /** The candidates, best first. */
  candidates: Candidate[];
  /** The candidates that the source itself ruled out. The receipt lists a few for each reason, and counts the rest. */
  excluded?: Exclusion[];
  /** A candidate is included only if all candidates before it are. @internal */
  unbroken?: boolean;
  /** The section that the candidates go in. The default is the source's name. @internal */
  section?: string;
  /** Merges chosen members of a group whose positions are consecutive into one candidate. */
  merge?(run: readonly Candidate[]): Candidate;
  /** Checks whether a file is localOnly, for a task that allows such files. @internal */
  isLocalOnly?(path: string): boolean;
  /** Notes for the receipt. */
  notes?: string[];
  /** The task's significant words that occur nowhere in the source. @internal */
  unmatched?: string[];
  /**
   * Today's date for the user. The packet states it if it includes one of these candidates, because they have dates.
   * @internal
   */
  today?: string;
  /** Describes how much of a long conversation was compacted. @internal */
  folded?: Folded | undefined;
  /** The most tokens that the section may take, however much of the budget is left. @internal */
  maxTokens?: number | undefined;
  /** The section's share of the budget, relative to the others. The default is 20, and the code section has 60. */
  share?: number;
}

export interface PathVerdict {
  /** A fixed reason code, as on a receipt. */
  reason: string;
  detail: string;
}

/** Offers ranked candidates for a task. The compiler redacts them, fits them to the budget and records them. */
export interface Source {
  /** The source's name, in lower-case words with hyphens. It becomes the heading of the source's section. */
  readonly name: string;
  offer(request: SourceRequest): Promise<Offer | Offer[]>;
  /**
   * Set this if the source sends text to another service. It is then asked last, with all the redaction rules that the
   * other sources found.
   */
  readonly needsFinalPolicy?: boolean;
  /** Returns why the source would leave out a path today, or `offered` if it would offer the path. @internal */
  explain?(request: SourceRequest, path: string): Promise<PathVerdict | 'offered' | undefined>;
}
