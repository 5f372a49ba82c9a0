import type { FilePart } from '../agent.ts';

export interface FileChange {
  path: string;
  purposes: (FilePart['purpose'] | 'review of facts')[];
  status: 'created' | 'changed' | 'removed';
  /** A unified diff. Secrets in it are masked, since a settings file may hold keys near the change. */
  diff: string;
}

export interface Installation {
  changes: FileChange[];
  /** What the user must still do, or should know. */
  notes: string[];
}
