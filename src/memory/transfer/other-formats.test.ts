import { expect, test } from 'vitest';
import { markdownNotes, mem0Notes } from './other-formats.ts';

test('an underlined heading becomes the title of the notes below it, but a rule after a list is not a heading', () => {
  const text = 'Staging\n=======\n- Port is 80\n---\n- Debug is on\n\nProduction\n---\n\n- Port is 80';
  expect(markdownNotes(text, 'notes.md')).toEqual([
    { title: 'Staging', content: 'Port is 80' },
    { title: 'Staging', content: 'Debug is on' },
    { title: 'Production', content: 'Port is 80' },
  ]);
});

test("imports mem0's JavaScript export one user at a time, with its dates", () => {
  const [createdAt, updatedAt] = ['2025-01-02T03:04:05.000Z', '2025-02-03T00:00:00.000Z'];
  const results = [
    { memory: 'Likes tea', userId: 'ana', createdAt, updatedAt },
    { memory: 'Likes mate', userId: 'bo', user_id: null, createdAt },
    { memory: 'Likes milk', metadata: { userId: 'cy' } },
  ];
  const read = (user?: string) => mem0Notes(JSON.stringify({ results }), 'mem0.json', user);
  expect(read).toThrow('holds the memories of 3 users');
  expect(read('ana')).toMatchObject([
    { content: 'Likes tea', createdAt: Date.parse(createdAt), updatedAt: Date.parse(updatedAt) },
  ]);
});
