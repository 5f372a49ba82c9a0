// Zod checks every element of a list before its length, and keeps an issue for each bad one. A few megabytes of bad elements
// would take gigabytes that way. So a large input is first walked along its schema, up to the first problem in a list.
import type * as z from 'zod';
import { safeParse } from 'zod';
import { isRecord } from './documents.ts';
import { formatNumber } from './text.ts';

type Schema = z.core.$ZodType;
type Issues = z.core.$ZodIssue[] | undefined;

const parse = (schema: Schema, value: unknown) => safeParse(schema, value, { jitless: true });

const under = (key: PropertyKey, issues: Issues): Issues =>
  issues?.map((issue) => ({ ...issue, path: [key, ...issue.path] }));

const issuesOf = (schema: Schema, value: unknown): Issues =>
  firstProblemInLists(schema, value) ?? parse(schema, value).error?.issues;

function firstAmong<Entry>(entries: Iterable<Entry>, check: (entry: Entry) => Issues): Issues {
  for (const entry of entries) {
    const issues = check(entry);
    if (issues) return issues;
  }
  return undefined;
}

/** Finds a list that is too long, or the first bad entry of a list or a record. If there is none, parsing gives few issues. */
export function firstProblemInLists(schema: Schema, value: unknown): Issues {
  if (!(value instanceof Object)) return undefined;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ('innerType' in def) return firstProblemInLists(def.innerType, value);
  if (def.type === 'pipe') {
    if (def.in._zod.def.type !== 'transform') return firstProblemInLists(def.in, value);
    const prepared = parse(def.in, value);
    return prepared.error?.issues ?? firstProblemInLists(def.out, prepared.data);
  }
  if (def.type === 'union') {
    const problem = firstAmong(def.options, (option) => firstProblemInLists(option, value));
    return problem && def.options.every((option) => issuesOf(option, value)) ? problem : undefined;
  }
  if (def.type === 'array' && Array.isArray(value)) {
    const most = def.checks?.map(({ _zod }) => Object(_zod.def)).find(({ check }) => check === 'max_length')?.maximum;
    if (value.length > most)
      return [{ code: 'custom', path: [], message: `must have at most ${formatNumber(most)} items` }];
    return firstAmong(value.keys(), (at) => under(at, issuesOf(def.element, value[at])));
  }
  if (def.type === 'record' && isRecord(value))
    return firstAmong(Object.keys(value), (key) =>
      under(key, issuesOf(def.keyType, key) ?? issuesOf(def.valueType, value[key])),
    );
  if (def.type === 'object' && isRecord(value))
    return firstAmong(Object.entries(def.shape), ([key, field]) => under(key, firstProblemInLists(field, value[key])));
  return undefined;
}
