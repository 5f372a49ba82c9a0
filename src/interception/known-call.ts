import { parseJsonOrNothing } from '../base/index.ts';
import { effectsOfToolCall, type NestedCall, readToolScript } from '../guard/index.ts';
import type { BarredPaths } from './policy.ts';
import { firstBarred, type Withheld } from './withholding.ts';

/** What policy needs to know of a tool call when its result comes. */
export interface KnownCall {
  name: string;
  reads: string[];
  writes: string[];
  /** Set if the whole result must be withheld. */
  withheld: Withheld | undefined;
  /** Whether the call may print lines of files that it does not name. A wrong yes costs only time. */
  isSearch: boolean;
  /** The running processes that the call talks to. A poll only fetches what such a process has printed since. */
  processes: { id: string; isPoll: boolean }[];
}

const SEARCH = /grep|search|\b(rg|ag|ack)\b/i;
/** The results of these tools quote the file around the change. */
const EDITOR = /edit|replace|patch|insert|diff/i;
const PROCESS_TOOL = /(^|[_.])(write_stdin|wait|BashOutput|TaskOutput)$/;

/** A call's arguments as a value, or as the plain text that some tools take. */
export const argumentsOf = (json: string): unknown => parseJsonOrNothing(json) ?? json;

/** Works out which files a tool call touches, and what must be withheld from its result. */
export async function inspectCall(
  barred: BarredPaths,
  { name, arguments: json }: { name: string; arguments: string },
): Promise<KnownCall> {
  const args = argumentsOf(json);
  const { reads, writes, runs } = await effectsOfToolCall(name, args, { isBarred: barred });
  const script = await readToolScript(name, args);
  const calls = script?.calls ?? [{ name, arguments: args }];
  const shown = calls.some((call) => EDITOR.test(call.name)) ? [...reads, ...writes] : reads;
  // A wildcard may stand for nothing, as in `.env*`.
  const paths = shown.flatMap((path) => [path, path.replaceAll('*', '') || path]);
  return {
    name,
    reads,
    writes,
    withheld: firstBarred('result', paths, barred),
    isSearch:
      script?.isComplete === false ||
      calls.some((call) => SEARCH.test(call.name) && !/web/i.test(call.name)) ||
      (runs && reads.length > 0 && SEARCH.test(json)),
    processes: calls.flatMap(processOf),
  };
}

function processOf({ name, arguments: args }: NestedCall): KnownCall['processes'] {
  const { session_id, cell_id, bash_id, task_id, chars } = Object(args);
  const id = PROCESS_TOOL.test(name) ? (session_id ?? cell_id ?? bash_id ?? task_id) : undefined;
  return id === undefined ? [] : [{ id: String(id), isPoll: !/\w\w/.test(String(chars ?? '')) }];
}

/** Stands for a call of which nothing is kept but that it read a barred path. */
export const BARRED_CALL: KnownCall = {
  name: 'a tool',
  reads: [],
  writes: [],
  withheld: { part: 'result', path: undefined, reason: 'forbidden' },
  isSearch: false,
  processes: [],
};
