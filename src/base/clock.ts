/** Returns the time in milliseconds since 1970. The clock is injected, because time is an input of every packet. */
export type Clock = () => number;

/** The forms in which a user may pass a clock to `openDocket`. */
export type ClockInput = (() => Date | number) | { now(): Date | number };

export function toClock(input: ClockInput = Date): Clock {
  return () => Number('now' in input ? input.now() : input());
}

export const isoTime = (milliseconds: number): string => new Date(milliseconds).toISOString();

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
