import type { Caller, Project, ProjectConfig, Trust } from '../base/index.ts';
import type { Redactor } from '../redact/index.ts';
import type { Exclusion, Folded, ItemOrigin, PacketItem, Part } from './packet.ts';
import type { Task } from './task.ts';

export interface SourceRequest {
  task: Task;
  caller: Caller;
  /** Milliseconds since 1970. A source that reads another clock makes packets differ. */
  now: number;
  /** The compiler redacts every candidate. A source needs this only to scan a text whole before it cuts it. */
  redact: Redactor;
  countTokens(text: string): number;
  /** The caller sends the conversation itself, so a session's latest turns are not wanted. @internal */
  hasHistory?: boolean;
  /** @internal */
  project: Project | undefined;
  /** Adds configs that a source met to the policy in force, and gives the redactor that follows. @internal */
  tighten(configs: readonly { config: ProjectConfig }[]): Promise<Redactor>;
}

/** The rules under which a source may show texts to an embedder. */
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
  /** From 0 to 1. */
  score: number;
  /** What each kind of signal adds to the score, for the receipt. */
  signals?: PacketItem['signals'];
  reason: string;
  /** `external` if left out. */
  trust?: Trust;
  /** The fence's info string. */
  language?: string;
  /** It gets its tokens first, and the build fails if it cannot fit. */
  required?: boolean;
  /** It gets in only where the task allows localOnly content. */
  localOnly?: boolean;
  origin?: ItemOrigin;
  /** The task asked for it, so the user is told if it is left out. @internal */
  named?: boolean;
  /** Notes for the receipt, which apply only if the candidate gets in. */
  notes?: readonly string[];
  /** `user` if left out. @internal */
  role?: Part['role'];
  /** The names by which `lineage.impact` finds the packet, each as `kind:id`, such as `ticket:4711`. */
  references?: readonly string[];
  /** Members of a group stand together, in order of position. Groups stand by `order`, or else best first. */
  group?: { key: string; position: number; order?: number };
  /** It is quoted under this name, and the group shares the heading. @internal */
  speaker?: string;
  /** They get in with it or not at all, and stand after it. @internal */
  followers?: readonly Candidate[];
  /** @internal */
  tool?: Part['tool'];
  /** @internal */
  replay?: Part['replay'];
  /** Once a candidate that `covers` a name is in, those `coveredBy` it would only repeat it. @internal */
  covers?: string;
  /** @internal */
  coveredBy?: string;
}

export interface Offer {
  /** Best first. */
  candidates: Candidate[];
  /** What the source itself ruled out. The receipt lists a few for each reason, and counts the rest. */
  excluded?: Exclusion[];
  /** No candidate gets in unless all before it did. @internal */
  unbroken?: boolean;
  /** The source's name if left out. @internal */
  section?: string;
  /** Makes one candidate of chosen members of a group whose positions follow each other. */
  merge?(run: readonly Candidate[]): Candidate;
  /** Tells localOnly files from others, where the task lets both in. @internal */
  isLocalOnly?(path: string): boolean;
  /** Notes for the receipt. */
  notes?: string[];
  /** The task's telling words that the source does not have at all. @internal */
  unmatched?: string[];
  /** The user's date, which the packet states if it shows one of these candidates, since they are dated. @internal */
  today?: string;
  /** What was folded of a long conversation. @internal */
  folded?: Folded | undefined;
  /** The most tokens that the section may take, however much of the budget is left. @internal */
  maxTokens?: number | undefined;
  /** Replaces the section's usual claim on the budget, which is 20 beside the code's 60. */
  share?: number;
}

export interface PathVerdict {
  /** A fixed word, as on a receipt. */
  reason: string;
  detail: string;
}

/** Offers ranked candidates for a task. The compiler redacts them, fits them to the budget and records them. */
export interface Source {
  /** Lower-case words with hyphens. It is the heading of the source's section. */
  readonly name: string;
  offer(request: SourceRequest): Promise<Offer | Offer[]>;
  /** It sends text away, so it is asked last, with the rules that the others met. */
  readonly needsFinalPolicy?: boolean;
  /** Says why the source would leave out a path today, or that it would offer it. @internal */
  explain?(request: SourceRequest, path: string): Promise<PathVerdict | 'offered' | undefined>;
}
