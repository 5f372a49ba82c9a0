import * as z from 'zod';
import { sum } from './collections.ts';
import { DocketError } from './errors.ts';
import { firstProblemInLists } from './long-lists.ts';
import { assertNotTooDeep } from './nesting.ts';
import { formatNumber } from './text.ts';

/** Describes where a value came from, for error messages. */
export interface ValueOrigin {
  /** The name of the value, such as "task" or a file's name. */
  what: string;
  /** Returns the line number of a key, if the value came from a file. */
  lineOf?: (path: readonly PropertyKey[]) => number | undefined;
}

const MAX_PROBLEMS = 5;
const MAX_KEY_LENGTH = 200;
/** An input with more values than this is checked only up to its first problem. */
const MANY_VALUES = 1000;

/** Parses `value`, or throws one error that names each wrong key. Values are never quoted: they may be secrets. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  origin: ValueOrigin,
): z.output<Schema> {
  const isLarge = assertNotTooDeep(value, origin.what) > MANY_VALUES;
  const early = isLarge ? firstProblemInLists(schema, value) : undefined;
  if (early) throw validationError(early, origin);
  // `jitless` stops Zod from generating code for each object in the schema, which takes far longer than checking the
  // value.
  const result = schema.safeParse(value, { jitless: true });
  if (result.success) return result.data;
  throw validationError(result.error.issues, origin);
}

function validationError(issues: readonly z.core.$ZodIssue[], origin: ValueOrigin): DocketError {
  const problems = issues.slice(0, MAX_PROBLEMS).flatMap((issue) => describe(issue, origin));
  const count = sum(issues, (issue) => (issue.code === 'unrecognized_keys' ? issue.keys.length : 1));
  const more = count > MAX_PROBLEMS ? `; and ${count - MAX_PROBLEMS} more` : '';
  const onlyTooLarge = issues.every((issue) => issue.code === 'custom' && issue.params?.limit);
  return new DocketError(
    onlyTooLarge ? 'limit_exceeded' : 'invalid_input',
    `Invalid ${origin.what}: ${problems.slice(0, MAX_PROBLEMS).join('; ')}${more}`,
  );
}

/** Returns the options for a `refine` whose failure has the code `limit_exceeded`. */
export const limit = (message: string) => ({ message, params: { limit: true } });

/**
 * Limits a list's length, which is checked before its entries and fails with `limit_exceeded`. `holder` and `noun` go
 * into the message, as in "a commit holds at most 100 edits".
 */
export const limitedList = <Entry extends z.ZodType>(
  list: z.ZodArray<Entry>,
  maxLength: number,
  holder: string,
  noun: string,
) =>
  z.preprocess((entries: readonly z.input<Entry>[], context) => {
    if (Array.isArray(entries) && entries.length > maxLength) {
      const message = `${holder} holds at most ${formatNumber(maxLength)} ${noun}, and this has ${entries.length}`;
      context.addIssue({ code: 'custom', ...limit(message) });
    }
    return entries;
  }, list.max(maxLength));

function describe(issue: z.core.$ZodIssue, { lineOf }: ValueOrigin): string[] {
  const located = (path: PropertyKey[], problem: string): string => {
    const line = lineOf?.(path);
    return line === undefined ? problem : `${problem} (line ${line})`;
  };
  if (issue.code === 'unrecognized_keys') {
    return issue.keys
      .slice(0, MAX_PROBLEMS)
      .map((key) => located([...issue.path, key], `unknown key "${formatPath([...issue.path, key])}"`));
  }
  const cause = issue.code === 'invalid_key' ? (issue.issues[0] ?? issue) : issue;
  const message = rewordBounds(cause.message)
    .replace(/^Invalid input: /, '')
    .replace(/^[A-Z](?=[a-z])/, (c) => c.toLowerCase());
  return [located(issue.path, issue.path.length > 0 ? `${formatPath(issue.path)}: ${message}` : message)];
}

/** Rewrites Zod's "Too big: expected array to have <=1000 items" as "must have at most 1,000 items". */
const rewordBounds = (message: string): string =>
  message.replace(
    /Too (?:big|small): expected \w+ to (have|be) ([<>])=(\d+)/g,
    (_, verb: string, sign: string, bound: string) =>
      `must ${verb} at ${sign === '<' ? 'most' : 'least'} ${formatNumber(Number(bound))}`,
  );

const formatPath = (path: readonly PropertyKey[]): string =>
  path
    .map((key, at) =>
      typeof key === 'number' ? `[${key}]` : `${at > 0 ? '.' : ''}${String(key).slice(0, MAX_KEY_LENGTH)}`,
    )
    .join('');
