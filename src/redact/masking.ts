import { KIND } from './kinds.ts';
import { blankOut, findPlaceholders, placeholderFor, replaceRanges } from './placeholders.ts';
import { mergeOverlaps, subtract, toWholeCharacters, widenToLines } from './ranges.ts';
import type { Detection, Detector, Finding, Redaction } from './types.ts';

export interface MaskingRules {
  /** The detectors, most specific first. */
  detectors: readonly Detector[];
  /** Checks whether this masker could have written a placeholder. Any other placeholder is scanned as ordinary text. */
  couldWrite: (placeholder: Finding) => boolean;
  fingerprintOf?: (secret: string) => string;
  allowed?: ReadonlySet<string>;
}

const EXACT_ROUNDS = 4;
const LINE_ROUNDS = 2;

/**
 * Masks the secrets in a text. Masking one secret can uncover the next, so the output is scanned again until it is
 * clean, which makes redaction idempotent whatever the detectors do. A contrived chain would take one round per link,
 * so after a few rounds whole lines are masked, and finally everything that is left.
 */
export function mask(input: string, rules: MaskingRules): Redaction {
  let text = input;
  let findings: Finding[] = [];
  for (let round = 0; ; round++) {
    const fresh = scan(text, rules, round);
    if (fresh.length === 0) return { text, findings };
    findings = addFindings(findings, fresh);
    text = replaceRanges(input, findings, placeholderFor);
    if (round >= EXACT_ROUNDS + LINE_ROUNDS) return { text, findings };
  }
}

function scan(text: string, { detectors, couldWrite, fingerprintOf, allowed }: MaskingRules, round: number): Finding[] {
  const placeholders = findPlaceholders(text).filter(couldWrite);
  const visible = blankOut(text, placeholders);
  const detections = detectors.flatMap((detect) => detect(visible));
  if (detections.length === 0) return [];

  const toFinding = ({ kind, start, end, secret }: Detection): Finding =>
    fingerprintOf
      ? { kind, start, end, fingerprint: fingerprintOf(secret ?? text.slice(start, end)) }
      : { kind, start, end };
  const findings = subtract(mergeOverlaps(detections.map((one) => toWholeCharacters(text, one))), placeholders)
    .map(toFinding)
    .filter(({ fingerprint = '' }) => !allowed?.has(fingerprint));
  if (round < EXACT_ROUNDS || findings.length === 0) return findings;

  const everything = [{ kind: KIND.secret, start: 0, end: text.length }];
  const widened = round < EXACT_ROUNDS + LINE_ROUNDS ? widenToLines(text, findings) : everything;
  return subtract(widened, placeholders).map(toFinding);
}

/** Merges findings from the masked text into the earlier findings, converting their offsets to those of the input. */
function addFindings(earlier: readonly Finding[], fresh: readonly Finding[]): Finding[] {
  const all: Finding[] = [];
  let index = 0;
  let growth = 0;
  for (const finding of fresh) {
    for (let old = earlier[index]; old && old.start + growth < finding.start; old = earlier[++index]) {
      all.push(old);
      growth += placeholderFor(old).length - (old.end - old.start);
    }
    all.push({ ...finding, start: finding.start - growth, end: finding.end - growth });
  }
  return all.concat(earlier.slice(index));
}
