const numberFormat = new Intl.NumberFormat('en');
const compactFormat = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const relativeFormat = new Intl.RelativeTimeFormat('en');
const dateFormat = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const dateTimeFormat = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export const number = (value: number): string => numberFormat.format(value);

export const compact = (value: number): string => compactFormat.format(value);

export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${number(count)} ${count === 1 ? one : many}`;

export const signed = (value: number): string => (value < 0 ? '−' : '+') + number(Math.abs(value));

export const shortId = (id: string): string => id.slice(0, 8);

export const isId = (text = ''): boolean => /^[0-9a-f]{8,24}$/.test(text);

/** Turns an API constant such as `item_limit` into readable words. */
export const inWords = (word: string): string => word.replaceAll('_', ' ');

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const firstLine = (text: string): string => text.trimStart().slice(0, 200).split('\n', 1)[0] ?? '';

export function bytes(count: number): string {
  if (count < 1000) return `${Math.round(count)} B`;
  const [size, unit] = count < 1e6 ? [count / 1e3, 'kB'] : [count / 1e6, 'MB'];
  return `${Number(size.toFixed(1))} ${unit}`;
}

export const duration = (milliseconds: number): string =>
  milliseconds < 1000 ? `${milliseconds} ms` : `${(milliseconds / 1000).toFixed(1)} s`;

/** Formats a cost. Prices have no currency, and a day's cost can be a small fraction of one unit. */
export const money = (amount: number): string =>
  amount.toLocaleString(
    'en',
    amount > 0 && amount < 0.1
      ? { maximumSignificantDigits: 3 }
      : { minimumFractionDigits: 2, maximumFractionDigits: 2 },
  );

export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export const fullDate = (at: string): string => dateFormat.format(new Date(at));

export const fullTime = (at: string): string => dateTimeFormat.format(new Date(at));

const UNITS = [
  ['year', 365 * 86_400],
  ['month', 30 * 86_400],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

export function fromNow(at: string, now: number): string {
  const seconds = (Date.parse(at) - now) / 1000;
  const [unit, length] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? [];
  return unit ? relativeFormat.format(Math.round(seconds / length), unit) : 'just now';
}
