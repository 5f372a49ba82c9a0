/**
 * Words, streams and file contents are plain strings, in which a private-use character (a "mark") replaces each part
 * that cannot be known without running something. A text's origin therefore survives pipes, variables and nested
 * shells.
 */

export const UNKNOWN = '\uE000';
/** A variable that the action has not set, and that may be empty. */
export const UNSET = '\uE001';
export const FETCHED = '\uE002';
export const DECODED = '\uE003';
/** The content of a forbidden file, or the whole environment. */
export const SECRET = '\uE004';
/** The value of a variable that is named like a token or a password. */
export const CREDENTIAL = '\uE005';
/** The output of an interactive shell. */
export const SESSION = '\uE006';

const ORIGINS = [FETCHED, DECODED, SECRET, CREDENTIAL, SESSION];
const MARKS = /[\uE000-\uE00F]/g;

export const isKnown = (value: string): boolean => value.search(MARKS) < 0;

export const replaceMarks = (value: string, replacement: string): string => value.replace(MARKS, replacement);

/** Replaces any marks in an input, so that it cannot forge an origin. */
export const unmarked = (input: string): string => replaceMarks(input, '\uFFFD');

/** Returns an unknown value that carries the origins of `values`. */
export const derivedFrom = (values: readonly string[]): string =>
  UNKNOWN + ORIGINS.filter((origin) => values.some((value) => value.includes(origin))).join('');

export const listOf = (words: string): string[] => words.split(/\s+/).filter(Boolean);

export const setOf = (words: string): ReadonlySet<string> => new Set(listOf(words));

/** Turns a table whose keys each list several names into a map by name. */
export const byName = <Entry>(...tables: Record<string, Entry>[]): Map<string, Entry> =>
  new Map(
    tables
      .flatMap((table) => Object.entries(table))
      .flatMap(([names, entry]) => listOf(names).map((name) => [name, entry] as const)),
  );

export const CREDENTIAL_NAME =
  /(^|_)(SECRETS?|TOKEN|PASSWORD|PASSWD|PASS|CREDENTIALS?|APIKEY)(_|$)|_KEY(_ID)?$|^DATABASE_URL$/;
