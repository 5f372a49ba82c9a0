const TOPICS = 'category entry icon user session bookmark archive folder enclosure label filter export'.split(' ');
const VERBS = 'create update remove list count merge'.split(' ');

const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

const routine = (topic, verb) => `export function ${verb}${capitalised(topic)}(store, feed, header) {
  const rows = store.table('${topic}').where({ feed: feed.id });
  for (const row of rows) {
    if (row.hidden) continue;
    store.${verb}('${topic}', row, header);
  }
  return rows.length;
}
`;

/**
 * Returns the files of a small feed reader. Most mention feeds and headers, so they are weak matches for many tasks.
 */
export const feedReader = () => ({
  ...Object.fromEntries(
    TOPICS.map((topic) => [`src/storage/${topic}.ts`, VERBS.map((verb) => routine(topic, verb)).join('\n')]),
  ),
  'src/units.ts': `export interface Pause {\n  milliseconds: number;\n}\n\nexport function clamp(amount: number): number {\n  return Math.min(amount, 86_400);\n}\n`,
  'src/retry.ts': `import { clamp, type Pause } from './units';

/** Parses the Retry-After header of a feed's response. */
export function parseRetryAfter(header: string): Pause {
  if (header === '') return { milliseconds: 0 };
  return { milliseconds: clamp(Number(header)) * 1000 };
}
`,
  'src/fetcher.ts': `import { parseRetryAfter as backOff } from './retry';

export async function refresh(url: string) {
  const response = await fetch(url);
  if (response.status === 429) return backOff(response.wait);
  return response.text();
}
`,
  'src/decoders.ts': `export function decodeContent(encoding: string, bytes: Uint8Array) {
  if (encoding === 'gzip') return gunzip(bytes);
  if (encoding === 'zstd') return unzstd(bytes);
  return bytes;
}
`,
  'test/retry.test.ts': `import { parseRetryAfter } from '../src/retry';\n\ntest('seconds', () => parseRetryAfter('2'));\n`,
  'test/decoders.test.ts': `import { decodeContent } from '../src/decoders';\n\ntest('zstd', () => decodeContent('zstd', sample));\n`,
  'test/icon.test.ts': `import { createIcon } from '../src/storage/icon';\n\ntest('icons', () => createIcon(store));\n`,
  'docs/polling.md': '# Polling\n\nSee `parseRetryAfter` for how long we wait.\n',
  'package.json': '{\n  "name": "reader",\n  "optionalDependencies": { "zstd": "1" }\n}\n',
  'deploy/Dockerfile': 'FROM scratch\nCOPY zstd /bin/\n',
});
