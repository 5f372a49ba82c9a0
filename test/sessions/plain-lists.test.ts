import { expect, it } from 'vitest';
import { setUp } from '../support/docket.ts';
import { assistant, user } from '../support/sessions.ts';

it('imports the empty messages of a plain list, so that the others keep their numbers', async () => {
  const { sessions } = (await setUp()).owner;
  const [{ id }] = await sessions.import(JSON.stringify([user('Hello'), assistant(''), user('Anyone?')]));
  expect((await sessions.messages(id)).items.map(({ content }) => content)).toEqual(['Hello', '', 'Anyone?']);
});
