import { expect, it } from 'vitest';
import { inFirstPerson, speakersIn } from './speakers.ts';

const by = (name, role = 'user') => ({ message: { name, role } });

it.each([
  ["Where is Zoë's dog, and did Zoë walk it?", 'Where is my dog, and did I walk it?'],
  ['What did Will’s sister say that she will do?', 'What did my sister say that she will do?'],
  ['Does Ana know Zoëlle?', 'Does Ana know Zoëlle?'],
])('puts "%s" in the first person of its speakers', (question, expected) => {
  expect(inFirstPerson(question, ['Zoë Adler', 'Will'])).toBe(expected);
});

it('finds the speakers that a question names, and no tool', () => {
  const found = [by('Zoë Adler'), by('Ben'), by('search', 'tool'), by(null)];
  expect(speakersIn('What did Zoë search for?', found)).toEqual(['Zoë Adler']);
});
