/** One part of a shell word, before expansion. */
export type Part =
  | { kind: 'text'; text: string; quoted: boolean }
  | { kind: 'variable'; name: string; operator: string; operand: Word; quoted: boolean }
  | { kind: 'substitution'; script: string; quoted: boolean }
  | { kind: 'process'; script: string; direction: string };

export type Word = Part[];

export interface Redirect {
  /**
   * The operator, with its file descriptor if any. A here-document is represented as `<<<` with its body as the target.
   */
  operator: string;
  target: Word;
}

/** A script, reduced to what determines its effects. All branches of a condition are assumed to run, in order. */
export type Step =
  | { kind: 'command'; words: Word[]; redirects: Redirect[] }
  | { kind: 'sequence' | 'subshell' | 'pipeline'; steps: Step[] }
  | { kind: 'redirected'; body: Step; redirects: Redirect[] }
  | { kind: 'loop'; variable: string; values: Word[]; body: Step }
  | { kind: 'function'; name: string; body: Step; forks: boolean }
  /** Words that are expanded but not run, as in a test. */
  | { kind: 'expansion'; words: Word[] };
