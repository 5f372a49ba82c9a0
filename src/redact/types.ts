import type { PersonalKind } from '../base/index.ts';

/** A masked secret. Offsets count UTF-16 units of the input; findings are sorted and never overlap. */
export interface Finding {
  kind: string;
  start: number;
  end: number;
  /** The same for the same secret under the same key. Absent without a key. */
  fingerprint?: string;
}

export interface Redaction {
  text: string;
  findings: Finding[];
}

export type Redactor = (text: string) => Redaction;

export interface RedactionRules {
  /** RE2 syntax. Capture group 1, if there is one, is what is masked. */
  patterns?: readonly { kind: string; pattern: string }[];
  /** Exact values, also found in their JSON-escaped and URL-encoded spelling. */
  values?: readonly string[];
  /** Fingerprints of false alarms. */
  allow?: readonly string[];
  personal?: readonly PersonalKind[];
}

export interface Range {
  start: number;
  end: number;
}

/** What one detector saw. Sightings may overlap. */
export interface Sighting extends Range {
  kind: string;
  /** The secret without the escaping of its context, where that differs from the text. */
  secret?: string;
}

/** The secrets in a collection or table, and where it ends. */
export interface Group {
  sightings: Sighting[];
  end: number;
}

export type Detector = (text: string) => Sighting[];
