import { expect, test } from 'vitest';
import { markdownNotes } from './other-formats.ts';

test('an underlined heading titles the notes below it, and a rule after a list is none', () => {
  const text = 'Staging\n=======\n- Port is 80\n---\n- Debug is on\n\nProduction\n---\n\n- Port is 80';
  expect(markdownNotes(text, 'notes.md')).toEqual([
    { title: 'Staging', content: 'Port is 80' },
    { title: 'Staging', content: 'Debug is on' },
    { title: 'Production', content: 'Port is 80' },
  ]);
});
