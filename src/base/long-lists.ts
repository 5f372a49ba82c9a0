// Zod checks every element of a list before its length, and keeps an issue for each invalid one. A few megabytes of
// invalid elements would therefore take gigabytes of memory. So a large input is first checked here against its schema,
// and the check stops at the first problem in a list.
import type * as z from 'zod';
import { safeParse } from 'zod';
import { isRecord } from './collections.ts';
import { formatNumber } from './text.ts';

type Schema = z.core.$ZodType;
type Issues = z.core.$ZodIssue[] | undefined;

const parse = (schema: Schema, value: unknown) => safeParse(schema, value, { jitless: true });

const prefixPaths = (key: PropertyKey, issues: Issues): Issues =>
  issues?.map((issue) => ({ ...issue, path: [key, ...issue.path] }));

const issuesOf = (schema: Schema, value: unknown): Issues =>
  firstProblemInLists(schema, value) ?? parse(schema, value).error?.issues;

function firstIssues<Entry>(entries: Iterable<Entry>, check: (entry: Entry) => Issues): Issues {
  for (const entry of entries) {
    const issues = check(entry);
    if (issues) return issues;
  }
  return undefined;
}

/**
 * Finds a list that is too long, or the first invalid entry of a list or a record. If there is neither, a full parse is
 * safe, because it can report only a few issues.
 */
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
    const problem = firstIssues(def.options, (option) => firstProblemInLists(option, value));
    return problem && def.options.every((option) => issuesOf(option, value)) ? problem : undefined;
  }
  if (def.type === 'array' && Array.isArray(value)) {
    const maxLength = def.checks
      ?.map(({ _zod }) => Object(_zod.def))
      .find(({ check }) => check === 'max_length')?.maximum;
    if (value.length > maxLength)
      return [{ code: 'custom', path: [], message: `must have at most ${formatNumber(maxLength)} items` }];
    return firstIssues(value.keys(), (at) => prefixPaths(at, issuesOf(def.element, value[at])));
  }
  if (def.type === 'record' && isRecord(value))
    return firstIssues(Object.keys(value), (key) =>
      prefixPaths(key, issuesOf(def.keyType, key) ?? issuesOf(def.valueType, value[key])),
    );
  if (def.type === 'object' && isRecord(value))
    return firstIssues(Object.entries(def.shape), ([key, field]) =>
      prefixPaths(key, firstProblemInLists(field, value[key])),
    );
  return undefined;
}
