import { expect, it } from 'vitest';
import { localDateOf } from '../base/index.ts';
import { datesIn } from './dates.ts';
import { readQuestion } from './question.ts';

// This is Wednesday evening in Los Angeles, and already Thursday in UTC.
const moment = { now: Date.parse('2026-06-10T19:30:00-07:00'), zone: 'America/Los_Angeles' };
const daysOf = ({ since, until }: { since: number; until: number }) =>
  `${localDateOf(since, moment.zone)} ${localDateOf(until - 1, moment.zone)}`;

it.each([
  ['I fly tomorrow', '2026-06-11 2026-06-11'],
  ['What did I do yesterday?', '2026-06-09 2026-06-09'],
  ['What did I do last Monday?', '2026-06-08 2026-06-08'],
  ['What did I do on Friday?', '2026-06-05 2026-06-05'],
  ['I will go on Monday', '2026-06-15 2026-06-15'],
  ['What happened last week?', '2026-06-01 2026-06-07'],
  ['What do I have this week?', '2026-06-08 2026-06-14'],
  ["I'm moving in February", '2027-02-01 2027-02-28'],
  ['Where was I last weekend?', '2026-06-06 2026-06-07'],
  ['What did I buy in March?', '2026-03-01 2026-03-31'],
  ['What did I buy in October?', '2025-10-01 2025-10-31'],
  ['What happened in May?', '2026-05-01 2026-05-31'],
  ['What did I read last month?', '2026-05-01 2026-05-31'],
  ['Who did I meet three days ago?', '2026-06-07 2026-06-07'],
  ['What did I do in the past 3 days?', '2026-06-07 2026-06-10'],
  ['Where did I live in 2024?', '2024-01-01 2024-12-31'],
  ['What was due on 3 February 2026?', '2026-02-03 2026-02-03'],
])('finds the range of days in %j', async (text, days) => {
  expect((await datesIn(text, moment)).map(daysOf)).toEqual([days]);
});

it.each([
  'May I have a day off?',
  'I sat in the sun all day',
  'I have lived here for 3 years',
  'Add 3/4 of a cup each day',
  'The march went on for days',
  'Call me at 5 pm any day',
])('finds no date in %j', async (text) => expect(await datesIn(text, moment)).toEqual([]));

it.each([
  "I was ill yesterday. What is my doctor's name?",
  "I was ill yesterday, what is my doctor's name?",
  'How are you today?',
])('does not filter by date for %j', async (text) => expect((await readQuestion(text, moment)).period).toBeUndefined());
