import { formatNumber } from '../base/index.ts';
import type { Offer } from '../context/index.ts';
import type { Query } from './query/query.ts';

const MAX_WORDS_IN_TEXT = 12;

/**
 * Offers a notice of what the project lacks, so that a model does not mistake the nearest code for an answer. The
 * notice lists the missing words of the task's first line, and the receipt lists those of the whole task.
 */
export function offerGaps({ keywords, wording }: Query, isMiss: boolean, isInSession = false): Offer {
  const unmatched = keywords.filter(({ files }) => files === 0);
  const named = unmatched.filter(({ inTitle }) => inTitle || isMiss).map(({ word }) => word.toLowerCase().slice(0, 80));
  const more = named.length > MAX_WORDS_IN_TEXT ? ` and ${formatNumber(named.length - MAX_WORDS_IN_TEXT)} more` : '';
  const incidental = keywords
    .filter(({ files, isIncidental }) => isMiss && files > 0 && isIncidental)
    .slice(0, MAX_WORDS_IN_TEXT);
  const sentences = [
    ...(named.length > 0 ? [`No file in scope mentions: ${named.slice(0, MAX_WORDS_IN_TEXT).join(', ')}${more}.`] : []),
    ...(incidental.length > 0
      ? [`No source file mentions: ${incidental.map(({ word }) => word.toLowerCase()).join(', ')}.`]
      : []),
    ...(isMiss
      ? ['No code matches the task well. The project may not have what it asks about, or may use other words for it.']
      : []),
  ];
  const notice = { kind: 'notice', trust: 'agent', heading: '', text: sentences.join('\n'), score: 1 } as const;
  // A message in a conversation is often not about the project at all, and then it needs no notice.
  const isSmallTalk = isMiss && (keywords.length === 0 || (isInSession && !wording.isQuestion));
  return {
    section: 'code.gaps',
    candidates: sentences.length > 0 && !isSmallTalk ? [{ ...notice, reason: 'what the project lacks' }] : [],
    unmatched: unmatched.map(({ word }) => word.toLowerCase()),
    notes: isMiss ? sentences : [],
  };
}
