import { createHash } from 'node:crypto';

const noise = (seed, length) =>
  createHash('shake256', { outputLength: length * 2 })
    .update(seed)
    .digest('base64')
    .replace(/\W/g, '')
    .slice(0, length);

/** Returns a made-up token. It is assembled at run time, so that no file contains one. */
export const githubToken = (seed = 'one') => ['gh', 'p_', noise(seed, 36)].join('');

export const password = (seed = 'one') => `${noise(seed, 14)}7q`;

export function privateKey(lineCount) {
  const lines = Array.from({ length: lineCount }, (_, line) => noise(`line ${line}`, 64));
  const mark = (word) => `-----${word} ${['PRIVATE', 'KEY'].join(' ')}-----`;
  return { lines, pem: [mark('BEGIN'), ...lines, mark('END')].join('\n') };
}
