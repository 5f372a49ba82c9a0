import type { PersonalKind } from '../base/index.ts';

/** A masked secret. Offsets count UTF-16 code units of the input. Findings are sorted and never overlap. */
export interface Finding {
  kind: string;
  start: number;
  end: number;
  /** A keyed hash, which is equal for the same secret under the same key. It is absent if the redactor has no key. */
  fingerprint?: string;
}

export interface Redaction {
  text: string;
  findings: Finding[];
}

export type Redactor = (text: string) => Redaction;

export interface RedactionRules {
  /** Patterns in RE2 syntax. If a pattern has a capture group, only group 1 is masked. */
  patterns?: readonly { kind: string; pattern: string }[];
  /** Exact values to mask, including their JSON-escaped and URL-encoded forms. */
  values?: readonly string[];
  /** The fingerprints of false alarms, which are left unmasked. */
  allow?: readonly string[];
  personal?: readonly PersonalKind[];
}

export interface TextRange {
  start: number;
  end: number;
}

/** A possible secret that one detector found. Unlike findings, detections may overlap. */
export interface Detection extends TextRange {
  kind: string;
  /** The secret without the escaping of its context, where that differs from the text. */
  secret?: string;
}

/** The secrets in a collection or table, and the offset where it ends. */
export interface DetectionGroup {
  detections: Detection[];
  end: number;
}

export type Detector = (text: string) => Detection[];
