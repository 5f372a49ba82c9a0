import { redact } from '../../redact/index.ts';
import type { Finding } from './assessment.ts';
import { replaceMarks } from './values.ts';
import { CHANGES } from './verdicts.ts';

const MOST_REASONS = 8;
const LONGEST_QUOTE = 80;

export function reasonsFor(findings: readonly Finding[]): string[] {
  // Next to a more severe finding, it would be misleading to say that the change can be undone.
  const telling = findings.filter(({ does, score }) => does !== CHANGES.does || score === findings[0]?.score);
  const reasons = new Set(telling.slice(0, MOST_REASONS * 4).map(sentenceOf));
  return reasons.size > 0 ? [...reasons].slice(0, MOST_REASONS) : ['Nothing in it has an effect.'];
}

const sentenceOf = ({ subject, does, path }: Finding): string =>
  `${quote(subject)} ${does}${path === undefined ? '' : `: ${quote(path)}`}.`;

/**
 * Prepares text for a reason. Reasons are stored and shown to approvers, so secrets and control characters are removed.
 */
function quote(text: string): string {
  const shown = replaceMarks(redact(text.slice(0, 2000)).text, '…').replace(/[\p{C}\uFFFD…]+/gu, '…');
  return (shown.length > LONGEST_QUOTE ? `${shown.slice(0, LONGEST_QUOTE)}…` : shown).toWellFormed();
}
