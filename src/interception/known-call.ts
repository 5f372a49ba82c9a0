import { parseJsonOrNothing } from '../base/index.ts';
import { effectsOfToolCall, type NestedCall, readToolScript } from '../guard/index.ts';
import type { Policy } from './policy.ts';
import { firstBarred, type Withheld } from './withholding.ts';

/** What policy needs to know of a tool call when its result comes. */
export interface KnownCall {
  name: string;
  reads: string[];
  writes: string[];
  /** The folder in which an earlier call had left the shell, and the one in which this call leaves it. */
  folder?: string | undefined;
  movesTo?: string | undefined;
  /** Set if the whole result must be withheld. */
  withheld: Withheld | undefined;
  /** Whether the call may print lines of files that it does not name. A wrong yes costs only time. */
  isSearch: boolean;
  /** The running processes that the call talks to. A poll only fetches what such a process has printed since. */
  processes: { id: string; isPoll: boolean }[];
}

const SEARCH = /grep|search|\b(rg|ag|ack)\b/i;
const SEARCH_WITHOUT_PATHS = /grep(?: +-\S+)*? +-[a-zA-Z]*h|\brg(?: +-\S+)*? +-[a-zA-Z]*I|--no-filename/;
/** These commands print the files that they are given, or hand a list of files to another command. */
const PRINTS_FILES =
  /(?:\b|\\n)(?:cat|tac|bat|nl|head|tail|more|less|sed|awk|cut|sort|jq|yq|xxd|od|strings|base64|xargs|exec|do) /;
/** Claude Code's shell stays where a command has left it. The other agents start each command anew. */
const SHELL_THAT_KEEPS_FOLDER = 'Bash';
/** The results of these tools quote the file around the change. */
const EDITOR = /edit|replace|patch|insert|diff/i;
const PROCESS_TOOL = /(^|[_.])(write_stdin|wait|BashOutput|TaskOutput)$/;

/** A call's arguments as a value, or as the plain text that some tools take. */
export const argumentsOf = (json: string): unknown => parseJsonOrNothing(json) ?? json;

/**
 * Works out which files a tool call touches, and what must be withheld from its result. `folder` is where an earlier
 * call has left the agent's shell.
 */
export async function inspectCall(
  { barred, barredFiles, allowsEnvFiles }: Pick<Policy, 'barred' | 'barredFiles'> & { allowsEnvFiles?: boolean },
  { name, arguments: json }: { name: string; arguments: string },
  folder = '.',
): Promise<KnownCall> {
  const args = argumentsOf(json);
  const script = await readToolScript(name, args);
  const calls = script?.calls ?? [{ name, arguments: args }];
  // A search names the file of each line, so those lines can be taken out. Other output does not show where it is from.
  const printsUnnamed = SEARCH.test(json) ? SEARCH_WITHOUT_PATHS.test(json) : PRINTS_FILES.test(json);
  const search = { isBarred: barred, allowsEnvFiles, ...(printsUnnamed && barredFiles && { barredFiles }) };
  const effects = await effectsOfToolCall(name, args, search);
  const keepsFolder = name === SHELL_THAT_KEEPS_FOLDER;
  // The agent may have restarted its shell since, so both folders count.
  const moved = keepsFolder && folder !== '.' ? await effectsOfToolCall(name, args, { ...search, folder }) : undefined;

  const isEditor = calls.some((call) => EDITOR.test(call.name));
  const mayOpenListed = !effects.runs || PRINTS_FILES.test(json) || effects.tags.has('unknown');
  const shown = [effects, moved ?? effects].flatMap(({ reads, opens, writes }) => [
    ...(mayOpenListed ? reads : opens),
    ...(isEditor ? writes : []),
  ]);
  // A wildcard may stand for nothing, as in `.env*`.
  const paths = shown.flatMap((path) => [path, path.replaceAll('*', '') || path]);
  const { reads, writes, runs } = effects;
  return {
    name,
    reads,
    writes,
    folder: moved && folder,
    movesTo: keepsFolder ? (moved ?? effects).endsIn : undefined,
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
