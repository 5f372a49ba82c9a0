import { expect, test } from 'vitest';
import { parseTime } from './times.ts';

test.each([
  ['25/12/2027', '2027-12-25T00:00Z'],
  ['25.12.2027 14:00', '2027-12-25T14:00Z'],
  ['12/25/2027', '2027-12-25T00:00Z'],
  ['20270305', '2027-03-05T00:00Z'],
  ['Fri Mar 5 14:00:00 2027 +0100', '2027-03-05T13:00Z'],
  ['Fri Mar  5 14:00:00 UTC 2027', '2027-03-05T14:00Z'],
  ['Fri Mar 05 2027 14:00:00 GMT+0100 (Central European Standard Time)', '2027-03-05T13:00Z'],
])('reads %s', (text, time) => {
  expect(parseTime(text)).toBe(Date.parse(time));
});

test.each(['01/02/2030', '13/13/2030', '31.02.2030', '20271305', 'Fri Mar 5 14:00:00 CST 2027'])(
  'refuses %s',
  (text) => {
    expect(parseTime(text)).toBeUndefined();
  },
);
