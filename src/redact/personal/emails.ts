import { behind, eachMatch, isAt, matchAt, raw, sticky } from '../patterns.ts';
import type { Detection } from '../types.ts';

/**
 * The characters that count as letters. Many writing systems use combining marks for vowels, and some need joiners
 * inside a word.
 */
const LETTER = raw`\p{L}\p{M}\p{Join_Control}`;
const DOMAIN = new RegExp(
  raw`@(?:[${LETTER}\p{Nd}-]{1,63}\.){1,8}(?:[xX][nN]--[A-Za-z\d-]{1,59}|[${LETTER}]{2,24})`,
  'gu',
);
const MAILBOX = behind(raw`(?<!\\)([${LETTER}\p{Nd}._%+-]{1,64})`, 'u');
const IMAGE_SCALE = /^@\dx\./;
const REMOTE_PATH = sticky(raw`:[\w~/]`);

export function findEmails(text: string): Detection[] {
  const detections: Detection[] = [];
  eachMatch(DOMAIN, text, ({ 0: domain, index: at }) => {
    const mailbox = matchAt(MAILBOX, text, at)?.[1];
    const end = at + domain.length;
    if (!mailbox || IMAGE_SCALE.test(domain) || (mailbox === 'git' && isAt(REMOTE_PATH, text, end))) return;
    detections.push({ kind: 'email', start: at - mailbox.length, end });
  });
  return detections;
}
