/** One part of a shell word, before expansion. */
export type WordPart =
  | { kind: 'text'; text: string; quoted: boolean }
  | { kind: 'variable'; name: string; operator: string; operand: ShellWord; quoted: boolean }
  | { kind: 'substitution'; script: string; quoted: boolean }
  | { kind: 'process'; script: string; direction: string };

export type ShellWord = WordPart[];

export interface Redirect {
  /**
   * The operator, with its file descriptor if any. A here-document is represented as `<<<` with its body as the target.
   */
  operator: string;
  target: ShellWord;
}

/** A script, reduced to what determines its effects. All branches of a condition are assumed to run, in order. */
export type ShellStep =
  | { kind: 'command'; words: ShellWord[]; redirects: Redirect[] }
  | { kind: 'sequence' | 'subshell' | 'pipeline'; steps: ShellStep[] }
  | { kind: 'redirected'; body: ShellStep; redirects: Redirect[] }
  | { kind: 'loop'; variable: string; values: ShellWord[]; body: ShellStep }
  | { kind: 'function'; name: string; body: ShellStep; forks: boolean }
  /** Words that are expanded but not run, as in a test. */
  | { kind: 'expansion'; words: ShellWord[] };
