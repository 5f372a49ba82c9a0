import { redact } from '../../redact/index.ts';
import { replaceMarks } from './values.ts';
import { CHANGES, type RiskFinding } from './verdicts.ts';

const MAX_REASONS = 8;
const MAX_QUOTE_LENGTH = 80;

export function reasonsFor(findings: readonly RiskFinding[]): string[] {
  // The reason that a change can be undone is dropped if there is a more severe finding, next to which it would
  // mislead.
  const relevant = findings
    .filter(({ description, score }) => description !== CHANGES.description || score === findings[0]?.score)
    .slice(0, MAX_REASONS * 4);
  const reasons = new Set(relevant.filter((finding) => !isImplied(finding, relevant)).map(sentenceOf));
  return reasons.size > 0 ? [...reasons].slice(0, MAX_REASONS) : ['Nothing in it has an effect.'];
}

/** Checks whether another finding says the same about a path, as "rm deletes in the project: a" implies "rm deletes files". */
const isImplied = ({ subject, score, tags, path }: RiskFinding, findings: readonly RiskFinding[]): boolean =>
  path === undefined &&
  tags.length > 0 &&
  findings.some(
    (other) =>
      other.path !== undefined &&
      other.subject === subject &&
      other.score >= score &&
      tags.every((tag) => other.tags.includes(tag)),
  );

const sentenceOf = ({ subject, description, path }: RiskFinding): string =>
  `${quote(subject)} ${description}${path === undefined ? '' : `: ${quote(path)}`}.`;

/**
 * Prepares text for a reason. Reasons are stored and shown to approvers, so secrets and control characters are removed.
 */
function quote(text: string): string {
  const shown = replaceMarks(redact(text.slice(0, 2000)).text, '…').replace(/[\p{C}\uFFFD…]+/gu, '…');
  return (shown.length > MAX_QUOTE_LENGTH ? `${shown.slice(0, MAX_QUOTE_LENGTH)}…` : shown).toWellFormed();
}
