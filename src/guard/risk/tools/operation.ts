import type { PathAccess } from '../path-verdicts.ts';
import type { ReadFilters } from '../read-filters.ts';

/** One thing that a tool call does: run a command, code or SQL, or access a file. */
export type ToolOperation =
  | { kind: 'shell'; command: string | string[]; folder?: string; settings: [string, string][] }
  | { kind: 'file'; access: PathAccess; path: string; content?: string; filters?: ReadFilters }
  | { kind: 'code'; code: string; language?: string; isInline?: boolean }
  | { kind: 'sql'; statement: string }
  /** A script whose calls could not all be read. Any of its strings may be a path or a command. */
  | { kind: 'unread'; strings: string[] };
