import { expect, it } from 'vitest';
import { Digest } from './digest.ts';

it.each(['Sorry, make that 550 euros.', 'Make it €550.', 'No, 550.', 'Oops, it should be 550 euros.'])(
  'quotes the correction "%s" with the limit that it corrects, also beside notes',
  (correction) => {
    const digest = new Digest({ quotes: 500, notes: 0, input: 0 });
    digest.add(
      ['My hard limit is 400 euros.', correction].map((content, at) => ({
        role: 'user',
        content,
        trust: 'agent',
        turn: at + 1,
      })),
    );
    const notes = { lines: ['- Wants a bicycle'], trust: 'agent', packetId: 'notes' };
    expect(digest.render({ notes, canRecall: false }).text).toContain(`400 euros.\n- Turn 2: ${correction}`);
  },
);
