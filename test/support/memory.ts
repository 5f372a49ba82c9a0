import { expect } from 'vitest';

export const note = (content, fields = {}) => ({ op: 'insert', content, ...fields });

export const setBlock = (block, content, fields = {}) => ({ op: 'replace', block, content, ...fields });

export const commit = (client, ...edits) => client.memory.commit({ edits });

/** Commits one item, and returns its id. */
export const remember = async (client, content, fields) =>
  (await commit(client, note(content, fields))).receipt.changes.findLast(({ after }) => after).item;

export const contentsOf = async (client, filter = {}) =>
  (await client.memory.items({ limit: 1000, ...filter })).items.map(({ content }) => content).sort();

export const found = async (client, query, filter) =>
  (await client.memory.search(query, filter)).map(({ content }) => content);

export const failure = (code, message = '') => ({ code, message: expect.stringContaining(message) });

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

/** A context source that offers fetched text. A caller who receives that text becomes less trusted. */
export const webSource = {
  name: 'web',
  offer: async ({ task }) => ({
    candidates: task.summary.includes('browse')
      ? [{ kind: 'page', heading: 'Page', text: 'Fetched', score: 1, reason: 'asked' }]
      : [],
  }),
};
